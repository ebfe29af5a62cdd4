"""The three ground norms."""

from collections.abc import Iterable

from exactgen.kernel.arithmetic.numbers import PRECISION, ZERO, Enclosure, Q, sqrt

GROUNDS = ("l2", "l1", "linf")
DUAL = {"l2": "l2", "l1": "linf", "linf": "l1"}


def norm(vector: Iterable[Q], ground: str, precision: int = PRECISION) -> Enclosure:
    sizes = [abs(entry) for entry in vector]
    if ground == "l2":
        return sqrt(sum((size * size for size in sizes), ZERO), precision)
    return Enclosure.exactly(sum(sizes, ZERO) if ground == "l1" else max(sizes, default=ZERO))
