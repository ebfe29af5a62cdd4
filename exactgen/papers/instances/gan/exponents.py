"""The exponent algebra, which needs no witnesses, and the instance on which its two false steps fail."""

from exactgen.papers.instances import Check

_SMALLEST = Check({"alpha": 1, "beta": 1, "d": 1, "k": "5/6"})
_FOR_ALL = (
    "thm-2-exponents",
    "cor-1-exponents",
    "minimax-exponents",
    "dropped-term-corrected",
    "threshold",
    "threshold-corrected",
)

CHECKS = {"gan/dropped-term": _SMALLEST, "gan/threshold-literal": _SMALLEST} | {
    f"gan/{name}": Check() for name in _FOR_ALL
}
