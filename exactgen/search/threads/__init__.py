"""Witnesses on a mesh that follows a plane curve, for the rules `thread-flux` and `thread-potential`."""
