"""Instances and exhibits for the papers' statements, and the rate experiments. Nothing here is trusted."""
