"""What Perekrestenko, Müller and Bölcskei promise for a histogram on the unit cube, in two dimensions or more."""

from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import Q, sqrt


class Promise(NamedTuple):
    theorem: str
    w1: Q  # rounded up
    connectivity: int
    depth: int


def promise(construction: str, shape: tuple[int, ...], s: int) -> Promise:
    n, d = max(shape), len(shape)
    if construction == "thm-4.3":
        return Promise("4.3", sqrt(Q(8)).upper / 2**s, 6 * n + 24 * s + 2, s + 3)
    if construction in ("lean", "paper"):
        return Promise("4.4", sqrt(Q(8)).upper / (shape[0] * 2**s), 88 * (n * n + n * s), s + 5)
    error = sqrt(Q(d)).upper / (min(shape) * 2**s)
    return Promise("5.1", error, 22 * 2**d * n ** (d - 1) * (n + s), (d - 1) * (s + 3) + 2)
