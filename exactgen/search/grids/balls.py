"""The ball of the ground's dual norm, for many vectors at once. The first index runs over coordinates."""

from functools import reduce
from itertools import combinations

import numpy as np

from exactgen.search.grids.poisson import Floats


def dual_norms(vectors: Floats, ground: str) -> Floats:
    if ground == "l2":
        return np.asarray(np.sqrt(np.einsum("i...,i...->...", vectors, vectors)))
    return np.asarray(np.abs(vectors).max(axis=0) if ground == "l1" else np.abs(vectors).sum(axis=0))


def projected(vectors: Floats, ground: str, radius: float = 1) -> Floats:
    """The nearest points of the ball."""
    if ground == "l2":
        norms = dual_norms(vectors, ground)
        return np.asarray(vectors * np.divide(radius, np.maximum(norms, radius, out=norms), out=norms))
    if ground == "l1":
        return np.clip(vectors, -radius, radius)
    sizes = np.abs(vectors)
    groups = (group for count in range(len(sizes)) for group in combinations(sizes, count + 1))
    cut = reduce(np.maximum, ((reduce(np.add, group) - radius) / len(group) for group in groups), 0)
    return np.asarray(vectors - np.clip(vectors, -cut, cut))
