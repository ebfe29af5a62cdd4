"""Counts in words."""


def counted(count: int, noun: str) -> str:
    """`1 layer`, `2,000 layers`."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
