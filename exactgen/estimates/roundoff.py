"""A bound on how far a network's layers, run in floats, can be from the exact ones anywhere in a box of inputs.

It covers the rounding of inputs, weights, products and sums, in any order of summation. Neurons whose rows are
proportional are functions relu(a·t + b) of one *channel* t. What they add to a channel of the next layer is a
piecewise-linear function of t, whose range and largest slope are found at its knots. So a fold of a sawtooth doubles
an error, where the sizes of its weights would multiply it by six.

The analysis runs in the longest float type. Its own rounding is counted as a further error of each neuron.
"""

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.networks.network import Layer
from exactgen.kernel.objects import Box

Long = NDArray[np.longdouble]
Indices = NDArray[np.intp]
MANY_TERMS = 12
_EPS = np.finfo(np.longdouble).eps


class Bounds(NamedTuple):
    """For each output: a range that holds both the exact and the computed value, and a bound on their difference."""

    low: Long
    high: Long
    error: Long


class _Neurons(NamedTuple):
    """Neuron r is gain[r]·t + bias[r], give or take noise[r], for t in channels[channel[r]]; then perhaps a ReLU."""

    channels: Bounds
    channel: Indices
    gain: Long
    bias: Long
    noise: Long

    def bounds(self) -> Bounds:
        low, high, error = (part[self.channel] * self.gain for part in self.channels)
        slack = self.noise + 2 * _EPS * (np.maximum(abs(low), abs(high)) + abs(self.bias))
        low, high = np.minimum(low, high) + self.bias - slack, np.maximum(low, high) + self.bias + slack
        return Bounds(low, high, abs(error) + self.noise)


def _long(numbers: Sequence[Q]) -> Long:
    """To the full length of the type. What is too small for float64 keeps its sign."""
    heads = list(map(float, numbers))
    result = np.array(heads, dtype=np.longdouble)
    for index, (head, number) in enumerate(zip(heads, numbers, strict=True)):
        if head != number:
            result[index] += float(number - Q(head)) if head else 5e-324 if number > 0 else -5e-324
    return result


class LongLayer(NamedTuple):
    rows: Indices
    columns: Indices
    weights: Long
    bias: Long


def long_layer(layer: Layer) -> LongLayer:
    """Raises OverflowError for a weight beyond float64."""
    rows, columns = (np.fromiter(map(itemgetter(part), layer.entries), np.intp) for part in (0, 1))
    return LongLayer(rows, columns, _long(list(map(itemgetter(2), layer.entries))), _long(layer.bias))


def _half_step(size: Long, dtype: str) -> Long:
    """The most that rounding changes a number of at most this size; infinite if it may overflow."""
    info, (fraction, exponent) = np.finfo(dtype), np.frexp(size)
    step = np.ldexp(np.longdouble(info.eps) / 4, exponent - (fraction == 0.5))
    return np.where(size <= info.max, np.maximum(step, info.smallest_subnormal) * (size > 0), np.inf)


def _runs(keys: Indices) -> Iterator[Indices]:
    """The positions in each run of equal keys, as one table for each length of run."""
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    lengths = np.diff(starts, append=len(keys))
    for length in np.unique(lengths):
        yield starts[lengths == length, None] + np.arange(length)


def _summed(terms: Long, owners: Indices, count: int, *, independent: bool = False) -> Long:
    """The sum for each owner; with `independent`, that of many terms is the root of the sum of their squares."""
    sums = np.zeros(count, np.longdouble)
    np.add.at(sums, owners, terms)
    if not independent:
        return sums
    return np.where(np.bincount(owners, minlength=count) < MANY_TERMS, sums, np.sqrt(_summed(terms**2, owners, count)))


def _channels(rows: Indices, columns: Indices, weights: Long, count: int) -> tuple[Indices, Long]:
    """For each neuron, the first one with a proportional row, and the first entry of its own row."""
    first, gain = np.arange(count), np.ones(count, np.longdouble)
    for run in _runs(rows):
        owners, seen = rows[run[:, 0]], dict[bytes, int]()
        gain[owners] = weights[run[:, 0]]
        shape = weights[run] / gain[owners, None]
        fraction, exponent = np.frexp(shape)
        keys = np.hstack([columns[run], exponent, head := fraction.astype(float), (fraction - head).astype(float)])
        first[owners] = [seen.setdefault(key.tobytes(), owner) for key, owner in zip(keys, owners, strict=True)]
    return first, gain


def _passed_on(
    before: _Neurons, rows: Indices, columns: Indices, weights: Long, count: int, *, relu: bool, independent: bool
) -> Bounds:
    """Bounds on `count` linear forms of the neurons."""
    low, high, error = (part[before.channel] for part in before.channels)
    knots = np.clip(-before.bias / before.gain, low, high) if relu else np.where(before.gain > 0, low, high)
    at_low = np.maximum(before.gain * low + before.bias, 0 if relu else -np.inf)
    sizes = abs(before.gain) * np.maximum(abs(low), abs(high)) + abs(before.bias)
    place = np.argsort(np.lexsort((knots, before.channel)))
    order = np.argsort(rows * len(place) + place[columns], kind="stable")
    rows, columns, weights = rows[order], columns[order], weights[order]
    parts = [(rows[:0], *(weights[:0],) * 3)]
    for run in _runs(rows * len(place) + before.channel[columns]):
        weight, neurons, one = weights[run], columns[run], columns[run[:, :1]]
        bends = weight * abs(before.gain[neurons])
        slopes = np.hstack([-(bends * (before.gain[neurons] < 0)).sum(axis=1, keepdims=True), bends]).cumsum(axis=1)
        widths = np.diff(np.hstack([low[one], knots[neurons], high[one]]), axis=1)
        values = np.hstack([(weight * at_low[neurons]).sum(axis=1, keepdims=True), slopes * widths]).cumsum(axis=1)
        slack = 4 * (run.shape[1] + 2) * _EPS
        steepest = (abs(slopes) * (widths > 0)).max(axis=1) + slack * abs(bends).sum(axis=1)
        least, most = values.min(axis=1), values.max(axis=1)
        noise = (abs(weight) * before.noise[neurons]).sum(axis=1)
        radius = (most - least) / 2 + noise + slack * (abs(weight) * sizes[neurons]).sum(axis=1)
        parts.append((rows[run[:, 0]], (least + most) / 2, radius, steepest * error[one[:, 0]] + noise))
    owners, centres, radii, errors = map(np.concatenate, zip(*parts, strict=True))
    centre, slack = _summed(centres, owners, count), (np.bincount(owners, minlength=count) + 4) * _EPS
    radius, error = (_summed(part, owners, count, independent=independent) * (1 + slack) for part in (radii, errors))
    radius += slack * _summed(abs(centres), owners, count)
    return Bounds(centre - radius, centre + radius, error)


def _through(before: _Neurons, layer: LongLayer, dtype: str, *, relu: bool, independent: bool) -> _Neurons:
    (rows, columns, weights, bias), count, (low, high, _) = layer, len(layer.bias), before.bounds()
    if relu:
        low, high = np.maximum(low, 0), np.maximum(high, 0)
    size = np.maximum(abs(low), abs(high))
    rows, columns, weights = (part[size[columns] != 0] for part in (rows, columns, weights))  # dead neurons add nothing
    first, gain = _channels(rows, columns, weights, count)
    chosen = first[rows] == rows
    forms = rows[chosen], columns[chosen], weights[chosen] / gain[rows[chosen]]
    exact = _Neurons(_passed_on(before, *forms, count, relu=relu, independent=independent), first, gain, bias, 0 * bias)

    def per_row(terms: Long) -> Long:
        return _summed(terms, rows, count, independent=independent)

    stored, stored_bias = (part.astype(dtype).astype(np.longdouble) for part in (weights, bias))
    ends, info = (stored * low[columns], stored * high[columns]), np.finfo(dtype)
    ups, downs = np.maximum(np.maximum(*ends), 0), np.maximum(-np.minimum(*ends), 0)
    products = np.where(abs(np.frexp(stored)[0]) == 0.5, 0, _half_step(np.maximum(ups, downs), dtype))
    own = 4 * _EPS * abs(weights) + np.longdouble(5e-324)
    noise = per_row((abs(stored - weights) + own) * size[columns] + products + info.smallest_subnormal)
    noise += abs(stored_bias - bias) + 4 * _EPS * abs(bias)
    # Every partial sum lies between the sums of the negative and of the positive terms; the last one is the result.
    terms = np.bincount(rows, minlength=count) + (bias != 0)
    partial = np.maximum(per_row(ups) + np.maximum(bias, 0), per_row(downs) + np.maximum(-bias, 0))
    step = _half_step((partial + noise) * np.exp(terms * np.longdouble(info.eps)), dtype)
    sums = np.maximum(terms - 2, 0)
    noise += step * (np.where(terms < MANY_TERMS, sums, np.sqrt(sums)) if independent else sums)
    low, high, _ = exact.bounds()
    noise += (terms > 1) * np.minimum(step, _half_step(np.maximum(abs(low), abs(high)) + noise, dtype))
    return exact._replace(noise=noise * (1 + 4 * (terms + 4) * _EPS))


def roundoff(layers: Sequence[LongLayer], box: Box, dtype: str, *, independent: bool = False) -> Bounds:
    """The error is infinite if a number may overflow.

    With `independent`, sums of many terms grow as if their signs were random. That is an estimate, and no bound.
    """
    with np.errstate(all="ignore"):
        low, high = map(_long, zip(*box, strict=True))
        size = np.maximum(abs(low), abs(high))
        noise, zeros = _half_step(size, dtype) + _EPS * size, np.zeros_like(size)
        channels = Bounds(low - 2 * noise, high + 2 * noise, noise)
        neurons = _Neurons(channels, np.arange(len(box)), zeros + 1, zeros, zeros)
        for depth, layer in enumerate(layers):
            neurons = _through(neurons, layer, dtype, relu=depth > 0, independent=independent)
        low, high, error = neurons.bounds()
        return Bounds(low, high, np.where(np.isfinite(high - low + error), error, np.inf))
