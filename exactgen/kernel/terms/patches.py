"""What ball arithmetic shows about a formula on each of many small boxes: its mean, range and slopes.

Along one axis of width w, the mean differs from the two-point Gauss rule by w⁴/4320 times a value of the fourth
derivative, and from the value at the centre by at most w/4 times the largest slope. Both rules have positive
weights, so they can be applied one axis after another and their errors add.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, product
from math import prod
from typing import NamedTuple

import numpy as np
from flint import arb

from exactgen.kernel.arithmetic.balls import precise, real
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, longest_bits, round_down, round_up
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Box
from exactgen.kernel.progress import checkpoint
from exactgen.kernel.terms.balls import BITS, Balls, ends, evaluate
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import enclose


class Patch(NamedTuple):
    box: Box
    integral: Enclosure | None  # None where the formula was not shown to be defined
    values: Enclosure | None
    slopes: tuple[Q | None, ...]  # per axis, a bound on |∂f|


def _meet(first: Enclosure | None, second: Enclosure | None) -> Enclosure | None:
    return first.meet(second) if first and second else first or second


def _balls(formula: Formula, names: Sequence[str], centres: Sequence[Balls], widths: Sequence[Balls]) -> list[Balls]:
    """The Gauss enclosure of the mean, the range, the value at the centre, and each axis's slopes."""
    axes = list(zip(centres, widths, strict=True))
    boxes = {name: centre + width * arb(0, 1) / 2 for name, (centre, width) in zip(names, axes, strict=True)}
    offset = arb(12).rsqrt()
    nodes = product(*[(centre - width * offset, centre + width * offset) for centre, width in axes])
    mean = sum(evaluate(formula, dict(zip(names, node, strict=True))) for node in nodes) / 2 ** len(names)
    for name, width in zip(names, widths, strict=True):
        mean = mean + evaluate(derivative(formula, name, 4), boxes) * (width**4 / 4320)
    middle = evaluate(formula, dict(zip(names, centres, strict=True)))
    slopes = [evaluate(derivative(formula, name), boxes) for name in names]
    return [np.asarray(mean), evaluate(formula, boxes), middle, *slopes]


def _patch(formula: Formula, names: Sequence[str], box: Box, found: Sequence[Enclosure | None], clip: bool) -> Patch:
    mean, values, middle, *ranges = found
    slopes = tuple([None if slope is None else abs(slope).upper for slope in ranges])
    if values is None or (clip and values.lower < 0):
        exact = enclose(formula, dict(zip(names, box, strict=True)))
        # Rounded, or the denominators would pile up in a sum over many patches.
        values = _meet(values, exact and Enclosure(round_down(exact.lower), round_up(exact.upper)))
    if values is None:
        return Patch(box, None, None, slopes)
    spend(40, bits(values.lower) + bits(values.upper))
    volume, drift = ONE, ZERO
    for (low, high), slope in zip(box, slopes, strict=True):
        volume, drift = volume * (high - low), drift + (high - low) * (slope or ZERO) / 4
    if middle and None not in slopes:
        values, mean = values.meet(middle.widened(2 * drift)), _meet(mean, middle.widened(drift))
    mean = mean.meet(values) if mean else values
    if clip and values.lower < 0:  # f ≤ max(f, 0) ≤ f − min f
        top = max(values.upper, ZERO)
        mean, values = Enclosure(max(mean.lower, ZERO), min(mean.upper - values.lower, top)), Enclosure(ZERO, top)
    return Patch(box, Enclosure(mean.lower * volume, mean.upper * volume), values, slopes)


def patches(
    formula: Formula, names: Sequence[str], sides: Sequence[Sequence[tuple[Q, Q]]], *, crossed: bool, clip: bool
) -> Iterator[Patch]:
    """One patch per box: every choice of a side for each axis if `crossed`, else the k-th sides together.

    With `clip`, the patches are about max(f, 0).
    """
    shape = tuple(map(len, sides if crossed else sides[:1]))
    spend(prod(shape) * (200 + 2 ** len(names)), sum(longest_bits(list(chain(*axis))) for axis in sides))
    with precise(BITS):
        centres = [np.array([real((low + high) / 2) for low, high in axis], dtype=object) for axis in sides]
        widths = [np.array([real(high - low) for low, high in axis], dtype=object) for axis in sides]
        balls = _balls(formula, names, *(np.ix_(*part) if crossed else part for part in (centres, widths)))
        columns = [np.broadcast_to(np.frompyfunc(ends, 1, 1)(np.atleast_1d(part)), shape).flat for part in balls]
    for box, *found in zip(product(*sides) if crossed else zip(*sides, strict=True), *columns, strict=True):
        checkpoint()
        yield _patch(formula, names, box, found, clip)
