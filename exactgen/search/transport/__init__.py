"""Optimal transport between weighted points: a network simplex, run from coarse to fine."""
