"""Float samples. They are drawn from the exact law wherever running a network's layers in floats could collapse."""

from collections.abc import Callable, Sequence
from functools import partial, singledispatch
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from exactgen.estimates.forward import Floats, collapses, run_on_noise, squashed
from exactgen.formats import values
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import MAX_FREE_INPUTS, Pushforward
from exactgen.kernel.limits import within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import Noise, extent
from exactgen.kernel.objects import Law, expect

MAX_SAMPLE_NUMBERS = 200_000_000


def _seeded(draw: Callable[[int, np.random.Generator], Floats], dimension: int, count: int, seed: int | None) -> Floats:
    count = values.whole(count, "the number of samples", 0)
    rng = np.random.default_rng(None if seed is None else values.whole(seed, "the seed", 0))
    within(count * dimension, MAX_SAMPLE_NUMBERS, "numbers to sample")
    try:
        return draw(count, rng)
    except OverflowError:
        raise BadInput("the law reaches beyond the range of floats, so it cannot be sampled") from None


def sample(law: Law, count: int, seed: int | None) -> Floats:
    return _seeded(partial(_draw, law), law.dimension, count, seed)


def sample_network(network: Network, latent: Sequence[Noise], count: int, seed: int | None) -> Floats:
    """Any number of inputs may be free."""
    if sum(low < high for low, high in map(extent, latent)) <= MAX_FREE_INPUTS:
        return sample(Pushforward(network, latent), count, seed)
    return _seeded(partial(_run, network, latent), network.outputs, count, seed)


def choose(masses: Floats, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Independent indices with probability proportional to `masses`."""
    return rng.permutation(np.repeat(np.arange(len(masses)), rng.multinomial(count, masses / masses.sum())))


@singledispatch
def _draw(law: Law, count: int, rng: np.random.Generator) -> Floats:
    from exactgen.estimates.density_sampling import draw
    from exactgen.kernel.laws.density import Density

    return draw(expect(law, Density, "the law to sample"), count, rng)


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


def _run(network: Network, latent: Sequence[Noise], count: int, rng: np.random.Generator) -> Floats:
    if collapses(network, latent):
        raise BadInput(
            "running this network in floats gives wrong outputs, and its exact law can be sampled only "
            "with uniform noise on at most two inputs: see --latent"
        )
    return run_on_noise(network, latent, count, rng)


@_draw.register
def _(law: Pushforward, count: int, rng: np.random.Generator) -> Floats:
    core = law.core
    if core.is_curve:
        return squashed(law.network, _on_strands(core, count, rng))
    if core.is_piecewise_affine and collapses(law.network, law.latent):
        return squashed(law.network, _on_triangles(core, count, rng))
    return _run(law.network, law.latent, count, rng)


def _on_triangles(law: Pushforward, count: int, rng: np.random.Generator) -> Floats:
    chosen = choose(np.array([mass for mass, _ in law.simplices], dtype=float), count, rng)
    corners = np.array([(vertices * 3)[:3] for _, vertices in law.simplices], dtype=float)
    points: Floats = np.einsum("nk,nkd->nd", rng.dirichlet([1, 1, 1], count), corners[chosen])
    return points


def _on_strands(law: Pushforward, count: int, rng: np.random.Generator) -> Floats:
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
