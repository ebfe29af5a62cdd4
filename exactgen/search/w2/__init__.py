"""Witnesses for W2."""
