"""Measures on a line."""
