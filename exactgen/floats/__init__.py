"""The float path for networks: quick, and never certified."""
