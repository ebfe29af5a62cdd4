"""Mutants of valid certificates: each must be rejected, or still be true."""
