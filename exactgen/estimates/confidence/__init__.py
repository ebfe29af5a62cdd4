"""Bounds from samples, which hold with a stated chance. The argument is in docs/confidence.md."""
