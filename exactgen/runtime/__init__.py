"""Processes, time limits and optional packages. Nothing here computes a bound."""
