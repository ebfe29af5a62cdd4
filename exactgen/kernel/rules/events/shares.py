"""The share of each box on which a condition holds. Shares are multiples of 2^−40, so their sums are exact."""

from itertools import product
from math import factorial

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.arithmetic.zonotopes import Floats, Zonotopes, floats, rounding, weighted
from exactgen.kernel.geometry.dyadic import MAX_NUMBERS, Boxes
from exactgen.kernel.lemmas.polynomials import Condition, Monomial, Sign
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks.envelopes import LEAST_SHARE, Cubes
from exactgen.kernel.rules.events.conditions import combined, polynomials, signs

MOST_AXES, FLAT = 6, 2.0**-7  # an affine part keeps so many axes, and none that is this small beside the first
_GRAIN = 2.0**40


def _corner(sizes: Floats, depth: Floats) -> tuple[Floats, Floats]:
    """P(Σ sizes·e ≤ depth − Σ sizes) by inclusion and exclusion, and its rounding error. Each row starts with 1."""
    count = sizes.shape[1]
    subsets = np.array(list(product((0.0, 2.0), repeat=count)))
    bases = powers = np.maximum(depth[:, None] - sizes @ subsets.T, 0)
    for _ in range(count - 1):
        powers = powers * bases
    scale = factorial(count) * (2 * sizes).prod(axis=1)
    greatest = np.repeat(2 * sizes.sum(axis=1, keepdims=True), count - 1, axis=1).prod(axis=1)
    return powers @ np.where(subsets.sum(axis=1) % 4, -1.0, 1.0) / scale, 2.0**-40 * count * greatest / scale


def _surely(centre: Floats, sizes: Floats, error: Floats) -> Floats:
    """A lower bound on P(centre + Σ sizes·e > error), for rows of sizes that decrease and are zero where left out."""
    margin, whole = centre - error, sizes.sum(axis=1)
    found: Floats = (margin > whole).astype(np.float64)
    counts = (sizes > 0).sum(axis=1) * (np.abs(margin) < whole)
    for count in np.unique(counts[counts > 0]).tolist():
        rows = np.flatnonzero(counts == count)
        unit, is_most = sizes[rows, 0], margin[rows] > 0
        corner, doubt = _corner(sizes[rows, :count] / unit[:, None], (whole[rows] - np.abs(margin[rows])) / unit)
        found[rows] = np.floor(np.maximum(np.where(is_most, 1 - corner, corner) - doubt, 0) * _GRAIN) / _GRAIN
    return found


class Event:
    """A condition, made ready for floats."""

    def __init__(self, condition: Condition, dimension: int) -> None:
        self.condition, found = condition, polynomials(condition)
        self._column = {polynomial: column for column, polynomial in enumerate(found)}
        starts = {term[:end] for one in found for term in one.terms for end in range(2, len(term) + 1)}
        monomials = [*((axis,) for axis in range(dimension)), *sorted(starts, key=lambda term: (len(term), term))]
        place: dict[Monomial, int] = {monomial: index for index, monomial in enumerate(monomials)}
        self.width, self._signs = len(monomials) + len(found), sum(1 for _ in signs(condition))
        within(len(monomials) * len(found), MAX_NUMBERS, "monomials times comparisons in an event")
        levels = ([term for term in monomials if len(term) == size] for size in range(2, len(monomials[-1]) + 1))
        self._products = [([place[term[:-1]] for term in level], [term[-1] for term in level]) for level in levels]
        self._matrix, self._bias = np.zeros((len(monomials), len(found))), np.zeros(len(found))
        for column, polynomial in enumerate(found):
            for monomial, weight in zip(polynomial.terms, floats(polynomial.terms.values()), strict=True):
                (self._matrix[place[monomial]] if monomial else self._bias)[column] = weight

    def sides(self, values: Zonotopes) -> tuple[Floats, Floats]:
        """Turn the values into the polynomials. Gives least shares on which each is positive, and negative."""
        for left, right in self._products:
            values.multiply(left, right)
        values.map(self._matrix, self._bias)
        shape = values.centre.shape
        spend(2000 + len(values.centre) * (shape[1] * (4 + values.free) + self._signs))
        sizes = -np.sort(-np.abs(values.rows[: values.free]).reshape(values.free, values.centre.size).T, axis=1)
        is_kept = (sizes > FLAT * sizes[:, :1]) & (np.arange(values.free) < MOST_AXES)
        error = (values.error() + rounding(4 * values.free) * values.size).ravel() + (sizes * ~is_kept).sum(axis=1)
        above, below = (
            _surely(sign * values.centre.ravel(), (sizes * is_kept)[:, :MOST_AXES], error) for sign in (1, -1)
        )
        return above.reshape(shape), below.reshape(shape)

    def joined(self, above: Floats, below: Floats) -> tuple[Floats, Floats]:
        def of(sign: Sign) -> tuple[Floats, Floats]:
            positive, negative = above[:, self._column[sign.polynomial]], below[:, self._column[sign.polynomial]]
            return (0 * positive, 1 - positive - negative) if sign.relation == "==" else (positive, 1 - negative)

        low, high = combined(self.condition, of)
        return low + np.zeros(len(above)), high + np.zeros(len(above))

    def shares(self, values: Zonotopes) -> tuple[Floats, Floats]:
        """The least and the greatest share of each box."""
        return self.joined(*self.sides(values))

    def on(self, cubes: Cubes, boxes: Boxes) -> list[Floats]:
        return cubes.each(boxes, self.shares, width=self.width)


def by_envelopes(cubes: Cubes, condition: Condition, boxes: Boxes) -> Enclosure:
    """The chance of failing bounds it from the other side, which keeps a sure event sure."""
    (low, high), masses = Event(condition, len(cubes.drift)).on(cubes, boxes), cubes.masses(boxes)
    raised = Q(LEAST_SHARE) * 64 * len(cubes.shares) * bool(cubes.shares.min() <= LEAST_SHARE)
    holds, fails = (weighted(masses, a).hull(weighted(masses, b)) for a, b in ((low, high), (1 - high, 1 - low)))
    return (
        holds.widened(cubes.escape + raised).meet((1 - fails).widened(cubes.escape + raised)).meet(Enclosure(ZERO, ONE))
    )
