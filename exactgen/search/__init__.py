"""Floats and heuristics propose witnesses here. Only the kernel turns one into a bound."""
