"""For a function and intervals [low, high]: a line, and a bound on the function's distance from it there."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from flint import arb, arb_series

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.arithmetic.zonotopes import Floats
from exactgen.kernel.errors import Undecided
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.activations import FUNCTIONS

CELLS, EDGE, DEGREE = 1024, 32, 6  # a table has so many cells on [−EDGE, EDGE]
FUZZ = 2.0**-39  # covers the change of a rest beyond EDGE, its curvature there, and all roundings in and from a table
CLIP = 10.0  # normal noise is clipped at so many deviations
BEYOND = Q(1, 1 << 75)  # exceeds the chance of that, and the mean and the mean square of the change that it makes
_PER_UNIT = CELLS // (2 * EDGE)


class Line(NamedTuple):
    slope: Floats
    offset: Floats
    error: Floats


def _near(ball: arb) -> float:
    """Within 2^−60 and one rounding."""
    found = enclosed(ball, 64)
    if found.width > Q(1, 1 << 60):
        raise Undecided("a value could not be enclosed")
    return int(found.lower.numerator) / int(found.lower.denominator)


class _Table:
    """On each cell the rest of an activation is a polynomial in s ∈ [−1, 1], with an uncertain last coefficient."""

    def __init__(self, name: str) -> None:
        rest, radius, rows = FUNCTIONS[name].rest, Q(1, 2 * _PER_UNIT), []
        with precise(96):
            for cell in range(CELLS):
                centre = (2 * cell + 1) * radius - EDGE
                sign = 1 if centre > 0 else -1
                at, over = (
                    rest(arb_series([real(abs(centre)) + arb(0, spread), real(sign * radius)], prec=DEGREE + 1), sign)
                    for spread in (0, real(radius))
                )
                if min(at.prec, over.prec) <= DEGREE:
                    raise Undecided("python-flint's ctx.cap is too low for envelopes")
                rows.append([*(_near(at[k]) for k in range(DEGREE)), _near(over[DEGREE].abs_upper())])
        self.terms, sizes = np.array(rows).T.copy(), np.abs(rows)
        powers = np.arange(DEGREE + 1)
        value, wobble = self.terms[0], sizes[:, 1:].sum(axis=1) + FUZZ
        second = powers * (powers - 1) * (2 * _PER_UNIT) ** 2
        curvature, doubt = second[2] * self.terms[2], sizes[:, 3:] @ second[3:] + FUZZ
        # maxima[:, level, cell]: bounds on rest, −rest, f'' and −f'' over 2^level cells from this one on
        levels = [np.array([value + wobble, wobble - value, curvature + doubt, doubt - curvature])]
        while (step := 1 << len(levels) - 1) < CELLS:
            levels.append(np.maximum(levels[-1], np.roll(levels[-1], -step, axis=1)))
        self._maxima = np.stack(levels, axis=1).reshape(4, -1)
        self._level = np.array([max(count.bit_length() - 1, 0) for count in range(CELLS + 1)])

    def rest(self, x: Floats) -> tuple[Integers, Floats, Floats]:
        """The cell, the value, and a bound on its error but for FUZZ."""
        place = np.clip(x, -EDGE, EDGE) * _PER_UNIT
        left = np.minimum(np.floor(place), CELLS // 2 - 1)
        cell, s, value = left.astype(np.intp) + CELLS // 2, 2 * (place - left) - 1, np.zeros_like(x)
        for terms in self.terms[DEGREE - 1 :: -1]:
            value = value * s + terms[cell]
        return cell, value, self.terms[DEGREE][cell]

    def maxima(self, first: Integers, last: Integers) -> Floats:
        level = self._level[last - first + 1]
        starts = level * CELLS + first, level * CELLS + last + 1 - (1 << level)
        found: Floats = np.maximum(*(self._maxima.take(start, axis=1) for start in starts))
        return found


_table = cache(_Table)


def _relu(low: Floats, high: Floats) -> Line:
    """Half way between the chord and the parallel through the knot. Needs low < high."""
    above, below = np.maximum(high, 0), np.maximum(-low, 0)
    slope = above / (above + below)
    half = slope * below / 2
    return Line(slope, half, half)


def activation_line(name: str, low: Floats, high: Floats) -> Line:
    """The better of two lines: along the chord, or that of the base with the whole range of the rest."""
    if name == "relu":
        return _relu(low, high)
    spend(1000 + low.size)
    table, has_relu = _table(name), FUNCTIONS[name].has_relu
    (first, left, left_error), (last, right, right_error) = table.rest(low), table.rest(high)
    up, down, convex, concave = table.maxima(first, last)
    base = _relu(low, high) if has_relu else Line(*np.zeros((3, *low.shape)))
    wide = base.slope, base.offset + (up - down) / 2, base.error + (up + down) / 2
    if has_relu:
        left, right = left + np.maximum(low, 0), right + np.maximum(high, 0)
    slope, sag = np.clip((right - left) / (high - low), -2, 2), (high - low) * (high - low) / 8
    left, right = left - slope * low, right - slope * high
    top = np.maximum(left + left_error, right + right_error) + sag * np.maximum(concave, 0)
    bottom = np.minimum(left - left_error, right - right_error) - sag * np.maximum(convex, 0)
    chord = slope, (top + bottom) / 2, (top - bottom) / 2
    slope, offset, error = (np.where(chord[2] <= wide[2], *pair) for pair in zip(chord, wide, strict=True))
    return Line(slope, offset, error + 2 * FUZZ * (1 + np.abs(low) + np.abs(high)))


@lru_cache(maxsize=1 << 18)
def _quantile(level: float) -> float:
    """Of clipped standard normal noise. No level is so near to 0 or 1 that it is clipped, but those two."""
    if level > 0.5:
        return -_quantile(1 - level)
    with precise(96):
        return _near(-arb(2).sqrt() * arb(2 * level).erfcinv()) if level else -CLIP


def quantile_line(low: Floats, side: Floats) -> Line:
    """The normal quantile on [low, low + side], as a function of the place e ∈ [−1, 1] in that interval.

    An inner interval lies on one side of 1/2, so the quantile leaves its chord in one direction only, and by at most
    twice as much as in the middle. At either end of [0, 1] only its range is used.
    """
    levels, places = np.unique(np.stack([low, low + side / 2, low + side]).ravel(), return_inverse=True)
    spend(300 * len(levels))
    left, middle, right = np.array(list(map(_quantile, levels.tolist())))[places].reshape(3, -1)
    half, mean, is_end = (right - left) / 2, (left + right) / 2, (low == 0) | (low + side == 1)
    error = np.where(is_end, half, np.abs(middle - mean)) + FUZZ
    return Line(np.where(is_end, 0, half), np.where(is_end, mean, middle), error)
