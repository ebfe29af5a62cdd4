"""The two ways in which a law is cut up for a sketch: into its own pieces, or by boxes of its noise."""

from math import inf

import numpy as np

from exactgen.generators.landmarks import leaves
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.arithmetic.zonotopes import Floats
from exactgen.kernel.facts import Witness
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.views import Enveloped, Simplices
from exactgen.search.envelopes.trees import PATIENCE, Cover

_FIRST_LEAVES, _MOST_CORNERS = 256, 1 << 21
_FEW_AXES = 6  # a box with more has too many corners for a lower bound
MOST_IN_A_PLANE, MOST_POINTS_BEYOND = 1 << 17, 1 << 13  # on a side
MOST_POINTS = {1: 1 << 17, 2: MOST_IN_A_PLANE, 3: 1 << 16}  # in the dimensions in which a grid gathers them


def has_pieces(law: Law) -> bool:
    return all(any(map(part.offers, (Points, Histogram, Simplices))) for _, part in leaves(law))


class Side:
    """The kernel cuts the law's own pieces, which have no errors."""

    has_errors, has_few_corners = False, True

    def __init__(self, law: Law) -> None:
        self._law = law

    def box(self) -> Box:
        return self._law.bounding_box()

    def extent(self) -> Q:
        """About the longest side of a box that holds most of the mass."""
        return max(high - low for low, high in self.box())

    def error(self) -> float:
        return 0

    def sharpen(self, allowed: float) -> None:
        """Bring the error down so far, if that can be done."""

    def written(self, size: Q) -> Witness:
        """What the witness needs besides, for pieces of about this size."""
        return {}


class _RootMeanSquare(Cover):
    @property
    def errors(self) -> Floats:
        """Scaled so that their mean is the root of their mean square."""
        squares: Floats = np.square(self.found[2]).sum(axis=1)
        return squares / (float(self.masses @ squares) ** 0.5 or 1)


class _Noise(Side):
    has_errors = True

    def __init__(self, law: Law) -> None:
        cubes = law.view(Enveloped).cubes
        self._cover = cover = _RootMeanSquare(cubes, "l2")
        self.has_few_corners = cubes.free <= _FEW_AXES
        corners = _MOST_CORNERS if law.dimension in MOST_POINTS else MOST_POINTS_BEYOND
        cover.most = min(cover.most, corners >> cubes.free * self.has_few_corners)
        while len(cover) < _FIRST_LEAVES and cover.grow(cover.errors + cover.spreads):
            pass
        cover.sharpen(float(self.extent()) / 200 or inf, cover.most / PATIENCE)

    def box(self) -> Box:
        means, variances, errors = self._cover.found
        reach = np.sqrt(3 * self._cover.cubes.free * variances) + errors
        return tuple(zip(map(Q, (means - reach).min(axis=0)), map(Q, (means + reach).max(axis=0)), strict=True))

    def extent(self) -> Q:
        masses, (means, variances, _) = self._cover.masses, self._cover.found
        return Q(6 * float((masses @ (np.square(means - masses @ means) + variances)).max()) ** 0.5)

    def error(self) -> float:
        return self._cover.error

    def sharpen(self, allowed: float) -> None:
        self._cover.sharpen(allowed)

    def written(self, size: Q) -> Witness:
        """The leaves get the mean variance of a square of that side, or less."""
        cover = self._cover
        while (excess := cover.masses @ (variances := cover.found[1].sum(axis=1)) / (float(size) ** 2 / 8)) > 1:
            if cover.is_hopeless(excess) or not cover.grow(variances):
                break
        return {"splits": cover.written()[0]}


def side_for(law: Law) -> Side:
    return Side(law) if has_pieces(law) else _Noise(law)
