"""Whether a network may be run in floats: each output's error bound must be small beside that output's spread."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice, product

import numpy as np

from exactgen.estimates.forward import NUMBERS_AT_ONCE, Floats, draw_noise, float_layer, through
from exactgen.estimates.roundoff import MANY_TERMS, Bounds, Long, LongLayer, long_layer, roundoff
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import Noise, extent
from exactgen.kernel.objects import Box

POINTS = 256  # at which the spread is seen; it can only come out too small, which errs towards refusing
EXACT_POINTS = 8
ROUNDING = 1e-9  # far above an ordinary error in float64
HALVINGS, DOUBTFUL_POINTS = 11, 12


def _allowance(network: Network, spread: Floats, size: Floats, share: float, relative: float) -> Floats:
    """Before a tanh or sigmoid, an error counts against their own scale as well."""
    if network.squash:
        return share * np.minimum(spread, 1) + np.minimum(relative * size, share)
    return share * spread + relative * size


def _exact_spread(network: Network, box: Box, bounds: Bounds, dtype: str) -> Floats:
    """For outputs whose spread floats do not show; a constant is measured against its size, or 1.

    Without an exact law, an output counts as constant if its range is a few roundings wide and corners agree.
    """
    with suppress(BadInput), work_budget():
        ends = Pushforward(network.core, box).bounding_box()
        return np.array([high - low or max(abs(low), 1) for low, high in ends], dtype=np.float64)
    is_narrow = bounds.high - bounds.low <= 1000 * np.finfo(dtype).eps * np.maximum(abs(bounds.low), 1)
    corners = islice(zip(product(*box), product(*(side[::-1] for side in box)), strict=True), EXACT_POINTS)
    columns = zip(*(network.core.evaluate(corner) for pair in corners for corner in pair), strict=True)
    sizes = [max(abs(column[0]), 1) if len(set(column)) == 1 else 0 for column in columns]
    return np.where(is_narrow, np.array(sizes, dtype=np.float64), 0)


def _holds_along_curve(layers: Sequence[LongLayer], box: Box, dtype: str, allowed: Floats) -> bool:
    """For one free input. On a short part most neurons are dead, and the bound is much tighter.

    A generator can have too many steep pieces to settle so. Then the bound must hold on average over points of the
    parts that are still in doubt: the halving has closed in on any lone place where floats fail.
    """

    def error(start: Q, end: Q) -> Long:
        part = tuple((low + start * (high - low), low + end * (high - low)) for low, high in box)
        return roundoff(layers, part, dtype).error

    doubtful = deque([(ZERO, ONE)])
    for _ in range(HALVINGS):
        start, end = doubtful.popleft()
        halves = (start, (start + end) / 2), ((start + end) / 2, end)
        doubtful.extend(half for half in halves if not (error(*half) <= allowed).all())
        if not doubtful:
            return True
    left = DOUBTFUL_POINTS * allowed.astype(np.longdouble)
    for index, share in enumerate(np.random.default_rng(0).random(DOUBTFUL_POINTS)):
        start, end = doubtful[index * len(doubtful) // DOUBTFUL_POINTS]
        point = start + Q(share) * (end - start)
        if not ((left := left - error(point, point)) >= 0).all():
            return False
    return True


def _is_likely(
    network: Network, long: Sequence[LongLayer], box: Box, dtype: str, inputs: Floats, allowed: Floats
) -> bool:
    """For layers that add up many neurons, where the worst case of a deep network is far beyond what ever happens.

    The bound for independent errors must hold with room to spare, and floats must match some exact outputs.
    """
    if not any(len(layer.entries) >= MANY_TERMS * layer.outputs for layer in network.layers[1:-1]):
        return False
    if not (4 * roundoff(long, box, dtype, independent=True).error <= allowed).all():
        return False
    layers = [(matrix.astype(dtype), bias.astype(dtype)) for matrix, bias in map(float_layer, network.layers)]
    beyond = 1 + Q(1, 3 << 53)  # like real noise, the points have more digits than a float
    exact = np.array([network.core.evaluate([Q(x) * beyond for x in row]) for row in inputs.tolist()], dtype=float)
    return bool((4 * abs(through(layers, inputs.astype(dtype), network) - exact) <= allowed).all())


def _makes_an_atom(network: Network, inputs: Floats, seen: Floats, errors: Long) -> bool:
    """Do floats merge different outputs? A few huge values can set the spread, and so hide the collapse of the rest."""
    for axis in np.flatnonzero(errors > ROUNDING * np.maximum(abs(seen).min(axis=0), 1))[:EXACT_POINTS]:
        values, counts = np.unique(seen[:, axis], return_counts=True)
        tied = inputs[seen[:, axis] == (value := values[counts.argmax()])]
        if len(tied) >= EXACT_POINTS:
            exact = [network.core.evaluate(list(map(Q, row)))[axis] for row in tied[:3].tolist()]
            if max(exact) - min(exact) > ROUNDING * max(abs(value), 1):
                return True
    return False


def _matches_at_points(network: Network, latent: Sequence[Noise], dtype: str, share: float, relative: float) -> bool:
    """For smooth activations there is no bound; floats must match the true outputs at some points, with room."""
    inputs = draw_noise(latent, 4 * EXACT_POINTS, np.random.default_rng(0))
    beyond = 1 + Q(1, 3 << 53)
    with suppress(OverflowError, Undecided), np.errstate(all="ignore"):
        found = [network.core.enclose([Q(x) * beyond for x in row]) for row in inputs.tolist()]
        low, high = np.array([[(y.lower, y.upper) for y in row] for row in found], dtype=float).transpose(2, 0, 1)
        layers = [(matrix.astype(dtype), bias.astype(dtype)) for matrix, bias in map(float_layer, network.affine_maps)]
        seen, spread, size = through(layers, inputs.astype(dtype), network), np.ptp(low, axis=0), abs(low).min(axis=0)
        allowed = _allowance(network, np.where(spread > 0, spread, np.maximum(size, 1)), size, share, relative)
        return bool((4 * np.maximum(high - seen, seen - low) <= allowed).all())
    return False


def runs_in_floats(
    network: Network, latent: Sequence[Noise], dtype: str = "float64", share: float = 1e-6, relative: float = 1e-11
) -> bool:
    """Is every output's error, over the noise's range, within a `share` of its spread plus `relative` of its size?"""
    if network.smooth:
        return _matches_at_points(network, latent, dtype, share, relative)
    box = tuple(map(extent, latent))
    with suppress(OverflowError), np.errstate(all="ignore"):
        bounds = roundoff(long := list(map(long_layer, network.layers)), box, dtype)
        inputs = draw_noise(latent, POINTS, np.random.default_rng(0))
        layers, batches = list(map(float_layer, network.layers)), POINTS * network.width // NUMBERS_AT_ONCE + 1
        seen = np.concatenate([through(layers, part, network) for part in np.array_split(inputs, min(batches, POINTS))])
        spread, size = np.ptp(seen, axis=0), abs(seen).min(axis=0)
        if not np.isfinite(spread).all() or _makes_an_atom(network, inputs, seen, bounds.error):
            return False
        # An output that is flat here may vary elsewhere, by at most the width of its range.
        width = np.minimum(bounds.high - bounds.low - 2 * bounds.error, 1).astype(float)
        is_constant = (spread == 0) & (bounds.high - bounds.low <= 8 * np.finfo(dtype).eps * size)
        scale = np.where(spread > 0, spread, np.where(is_constant, size, np.fmax(width, 0)))
        allowed = _allowance(network, scale, size, share, relative)
        if (is_safe := bounds.error <= allowed).all():
            return True
        if _is_likely(network, long, box, dtype, inputs[:EXACT_POINTS], allowed):
            return True
        if sum(low < high for low, high in box) == 1 and _holds_along_curve(long, box, dtype, allowed):
            return True
        if (spread <= ROUNDING * np.maximum(size, 1))[~is_safe].all():
            exact = _exact_spread(network, box, bounds, dtype)
            return bool((is_safe | (bounds.error <= _allowance(network, exact, size, share, relative))).all())
    return False
