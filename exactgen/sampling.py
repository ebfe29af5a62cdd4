"""The float path: samples drawn from an exact law. Running a deep network's layers in floats would collapse."""

from functools import singledispatch
from itertools import pairwise
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Law
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.points import Points
from exactgen.kernel.objects.pushforward import Pushforward

Floats = NDArray[np.float64]
MAX_SAMPLE_NUMBERS = 200_000_000


def sample(law: Law, count: int, seed: int | None) -> Floats:
    if not isinstance(count, Integral) or count < 0:
        raise BadInput(f"the number of samples must be a whole number from 0 up, not {count!r}")
    if seed is not None and (not isinstance(seed, Integral) or seed < 0):
        raise BadInput(f"the seed must be a whole number from 0 up, not {seed!r}")
    within(count * law.dimension, MAX_SAMPLE_NUMBERS, "numbers to sample")
    try:
        return _draw(law, count, np.random.default_rng(seed))
    except OverflowError:
        raise BadInput("the law reaches beyond the range of floats, so it cannot be sampled") from None


def choose(masses: Floats, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Independent indices with probability proportional to `masses`."""
    return rng.permutation(np.repeat(np.arange(len(masses)), rng.multinomial(count, masses / masses.sum())))


@singledispatch
def _draw(law: Law, count: int, rng: np.random.Generator) -> Floats:
    raise BadInput(f"cannot sample {law.describe()}")


@_draw.register
def _(law: Histogram, count: int, rng: np.random.Generator) -> Floats:
    cells = np.unravel_index(choose((law.weights.ravel() / law.total).astype(float), count, rng), law.shape)
    points = rng.random((count, law.dimension))
    for axis, (index, cuts) in enumerate(zip(cells, law.edges, strict=True)):
        edges = np.array(cuts, dtype=float)
        points[:, axis] = edges[index] + points[:, axis] * np.diff(edges)[index]
    return points


@_draw.register
def _(law: Points, count: int, rng: np.random.Generator) -> Floats:
    chosen = law.coordinates[choose((law.weights / law.total).astype(float), count, rng)]
    return np.asarray(chosen / law.denominator, dtype=float)


@_draw.register
def _(law: Pushforward, count: int, rng: np.random.Generator) -> Floats:
    strands = law.strands
    masses = [float(s.mass * (end - start)) for s in strands for start, end in pairwise(s.times)]
    paths = [np.array(strand.coordinates, dtype=float).T for strand in strands]
    piece = choose(np.array(masses), count, rng)
    points: Floats = np.concatenate([np.diff(path, axis=0) for path in paths]).take(piece, axis=0)
    points *= rng.random((count, 1))
    points += np.concatenate([path[:-1] for path in paths]).take(piece, axis=0)
    owner = np.repeat(np.arange(len(strands)), [len(path) - 1 for path in paths]).take(piece)
    for slot in range(max(len(strand.steps) for strand in strands)):
        numbers, strides = np.ones(len(strands), dtype=np.int64), np.zeros((len(strands), law.dimension))
        for index, strand in enumerate(strands):
            if slot < len(strand.steps):
                step, number = strand.steps[slot]
                numbers[index] = coarse = min(number, 1 << 53)  # floats cannot tell more translates apart
                strides[index] = [float(x * number / coarse) for x in step]
        points += np.floor(rng.random(count) * numbers.take(owner))[:, None] * strides.take(owner, axis=0)
    return points
