"""Float samples. They are drawn from the exact law wherever running a network's layers in floats could collapse."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.estimates.forward import Draw, Floats, runner, squashed
from exactgen.estimates.safety import runs_in_floats
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import Noise
from exactgen.kernel.objects import Law
from exactgen.kernel.progress import tracked
from exactgen.kernel.records import shown
from exactgen.kernel.views import Curve, Mixed, Simplices, Tallies

MAX_SAMPLE_NUMBERS = 200_000_000
BATCH_NUMBERS = 1 << 20


@contextmanager
def _in_range() -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except (OverflowError, FloatingPointError):
        raise BadInput("the law reaches beyond the range of floats, so it cannot be sampled") from None


class Samples:
    """Drawn batch by batch, so that any number of them can be written out."""

    def __init__(self, prepare: Callable[[], Draw], dimension: int, count: int, seed: int | None) -> None:
        for number, what in ((count, "the number of samples"), (0 if seed is None else seed, "the seed")):
            if not isinstance(number, Integral) or isinstance(number, bool) or number < 0:
                raise BadInput(f"{what} must be a whole number from 0 up, not {shown(number)}")
        within(int(count) * dimension, MAX_SAMPLE_NUMBERS, "numbers to sample")
        self.shape, self._seed = (int(count), dimension), seed
        with _in_range():
            self._draw = prepare()

    def batches(self) -> Iterator[Floats]:
        (count, dimension), rng = self.shape, np.random.default_rng(self._seed)
        size = BATCH_NUMBERS // dimension + 1
        for start in tracked(range(0, count, size), f"Sampling, in batches of {size:,}"):
            with _in_range():
                batch = self._draw(min(size, count - start), rng)
            yield batch

    def array(self) -> Floats:
        if 0 < self.shape[0] * self.shape[1] <= BATCH_NUMBERS:  # one batch needs no copy
            [points] = self.batches()
            return np.ascontiguousarray(points, dtype=np.float64)
        points, start = np.empty(self.shape), 0
        for batch in self.batches():
            points[start : (start := start + len(batch))] = batch
        return points


def law_samples(law: Law, count: int, seed: int | None) -> Samples:
    return Samples(lambda: _sampler(law), law.dimension, count, seed)


def network_samples(network: Network, latent: Sequence[Noise], count: int, seed: int | None) -> Samples:
    return law_samples(Pushforward(network, latent), count, seed)


def sample(law: Law, count: int, seed: int | None) -> Floats:
    return law_samples(law, count, seed).array()


def sample_network(network: Network, latent: Sequence[Noise], count: int, seed: int | None) -> Floats:
    return network_samples(network, latent, count, seed).array()


def drawer(law: Law) -> Draw:
    return _sampler(law)


def choose(masses: Floats, count: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """Independent indices with probability proportional to `masses`."""
    return rng.permutation(np.repeat(np.arange(len(masses)), rng.multinomial(count, masses / masses.sum())))


def _sampler(law: Law) -> Draw:
    for view, sampler_of in _SAMPLERS.items():
        if law.offers(view):
            return sampler_of(law.view(view))
    if law.offers(Tallies):
        from exactgen.estimates.families import family_sampler

        return family_sampler(law)
    from exactgen.estimates.density_sampling import sampler
    from exactgen.kernel.laws.density import Density
    from exactgen.kernel.laws.stretched import Stretched

    if law.offers(Stretched):
        core, (lows, highs) = sampler(law.view(Stretched).core), np.array(law.bounding_box(), dtype=float).T
        return lambda count, rng: lows + (highs - lows) * core(count, rng)
    if not law.offers(Density):
        raise BadInput(f"there is no way to sample {law.describe()}")
    return sampler(law.view(Density))


def _on_cells(law: Histogram) -> Draw:
    masses, cuts = (law.weights.ravel() / law.total).astype(float), [np.array(axis, dtype=float) for axis in law.edges]

    def draw(count: int, rng: np.random.Generator) -> Floats:
        cells = np.unravel_index(choose(masses, count, rng), law.shape)
        points = rng.random((count, law.dimension))
        for axis, (index, edges) in enumerate(zip(cells, cuts, strict=True)):
            points[:, axis] = edges[index] + points[:, axis] * np.diff(edges)[index]
        return points

    return draw


def _on_atoms(law: Points) -> Draw:
    masses = (law.weights / law.total).astype(float)
    return lambda count, rng: np.asarray(law.coordinates[choose(masses, count, rng)] / law.denominator, dtype=float)


def _safe_runner(network: Network, latent: Sequence[Noise]) -> Draw:
    if not runs_in_floats(network, latent):
        raise BadInput(
            "running this network in floats gives wrong outputs, or may, and its exact law can be sampled only "
            "with ReLUs and uniform noise on at most two inputs: see --latent"
        )
    return runner(network, latent)


def _of_network(law: Pushforward) -> Draw:
    core = law.core
    if not core.is_piecewise_affine:
        return _safe_runner(law.network, law.latent)
    if not core.is_curve and runs_in_floats(law.network, law.latent):
        return runner(law.network, law.latent)
    return on_pieces(law)


def on_pieces(law: Pushforward) -> Draw:
    """From the exact pieces, so that the network is never run in floats."""
    core = law.core
    draw = _on_strands(core.view(Curve)) if core.is_curve else _on_triangles(core.view(Simplices))
    return lambda count, rng: squashed(law.network, draw(count, rng))


def _on_triangles(law: Simplices) -> Draw:
    masses = np.array([mass for mass, _ in law.simplices], dtype=float)
    corners = np.array([(vertices * 3)[:3] for _, vertices in law.simplices], dtype=float)
    origins, sides = corners[:, 0], corners[:, 1:] - corners[:, :1]  # so that an atom is always the same float

    def draw(count: int, rng: np.random.Generator) -> Floats:
        chosen = choose(masses, count, rng)
        points: Floats = np.einsum("nk,nkd->nd", rng.dirichlet([1, 1, 1], count)[:, 1:], sides[chosen])
        points += origins[chosen]
        return points

    return draw


def _on_strands(law: Curve) -> Draw:
    strands = law.strands
    masses = np.array([float(s.mass * (end - start)) for s in strands for start, end in pairwise(s.times)])
    paths = [np.array(strand.coordinates, dtype=float).T for strand in strands]
    starts, sides = np.concatenate([path[:-1] for path in paths]), np.concatenate([np.diff(p, axis=0) for p in paths])
    owners = np.repeat(np.arange(len(strands)), [len(path) - 1 for path in paths])
    slots = max(len(strand.steps) for strand in strands)
    numbers, strides = np.ones((slots, len(strands)), dtype=np.int64), np.zeros((slots, len(strands), starts.shape[1]))
    for index, strand in enumerate(strands):
        for slot, (step, number) in enumerate(strand.steps):
            numbers[slot, index] = coarse = min(number, 1 << 53)  # floats cannot tell more translates apart
            strides[slot, index] = [float(x * number / coarse) for x in step]

    def draw(count: int, rng: np.random.Generator) -> Floats:
        piece = choose(masses, count, rng)
        points: Floats = sides.take(piece, axis=0)
        points *= rng.random((count, 1))
        points += starts.take(piece, axis=0)
        owner = owners.take(piece)
        for number, stride in zip(numbers, strides, strict=True):
            points += np.floor(rng.random(count) * number.take(owner))[:, None] * stride.take(owner, axis=0)
        return points

    return draw


def _of_mixture(law: Mixed) -> Draw:
    return mixed(np.array([float(share) for share, _ in law.parts]), [_sampler(part) for _, part in law.parts])


def mixed(shares: Floats, draws: Sequence[Draw]) -> Draw:
    def draw(count: int, rng: np.random.Generator) -> Floats:
        counts = rng.multinomial(count, shares / shares.sum()).tolist()
        points = np.concatenate([one(number, rng) for one, number in zip(draws, counts, strict=True)])
        return points.take(rng.permutation(count), axis=0)

    return draw


_SAMPLERS: dict[type, Callable[[Any], Draw]] = {
    Mixed: _of_mixture,
    Pushforward: _of_network,
    Histogram: _on_cells,
    Points: _on_atoms,
    Curve: _on_strands,
    Simplices: _on_triangles,
}
