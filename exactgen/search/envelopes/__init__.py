"""Searches on envelopes: they grow trees of halvings where a bound is widest."""
