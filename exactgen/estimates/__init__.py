"""The float path: quick, and never certified."""
