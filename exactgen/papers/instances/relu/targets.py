"""Default histograms."""

from collections.abc import Callable

import numpy as np

from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_CELLS, within
from exactgen.papers.instances import Values


def counting(n: int, d: int) -> Histogram:
    """Masses in the proportions 1, 2, ..., n^d, with the last index running fastest."""
    within(n**d, MAX_CELLS, "cells")
    return Histogram(np.arange(1, n**d + 1).reshape((n,) * d))


def on_a_grid(usual: Callable[[int], Histogram], order: int = 3) -> Callable[..., Values]:
    """Instances with n, s and a target, where the target gives n or n gives the usual target."""

    def instance(n: int | None = None, s: int = order, target: Histogram | None = None) -> Values:
        return {"n": max(target.shape)} if target else {"n": n or 2, "target": usual(n or 2)}

    return instance


square = on_a_grid(lambda n: counting(n, 2))
line = on_a_grid(lambda n: counting(n, 1))
one_column = on_a_grid(lambda n: Histogram(np.tile(np.arange(1, 2 * n, 2), (n, 1))))


def cube(d: int | None = None, n: int | None = None, s: int = 2, target: Histogram | None = None) -> Values:
    target = target or counting(n or 2, d or 3)
    return {"d": target.dimension, "n": max(target.shape), "target": target}
