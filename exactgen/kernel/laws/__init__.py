"""Probability laws, a file for each kind."""
