"""Exact numbers and arrays, and enclosures of the numbers that are not rational."""
