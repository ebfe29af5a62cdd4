"""A law with envelopes, as the mixture of its affine parts. Their numbers are rounded to whole units."""

from collections.abc import Sequence

import numpy as np

from exactgen.kernel.arithmetic.arrays import dot
from exactgen.kernel.arithmetic.numbers import ZERO, Q, root
from exactgen.kernel.arithmetic.zonotopes import Floats, Zonotopes, rounding
from exactgen.kernel.errors import LimitExceeded, Rejected
from exactgen.kernel.geometry.dyadic import MAX_NUMBERS, Boxes
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks.envelopes import Cubes
from exactgen.kernel.networks.tangents import BEYOND
from exactgen.kernel.objects import Box

MAX_SIZE = 2.0**50  # units


def _coefficients(values: Zonotopes) -> Sequence[Floats]:
    return values.centre, values.rows[: values.free].transpose(1, 0, 2).copy(), values.error()


class AffineParts:
    """With the chance masses[k]/2^bits or less, the point is centres[k] + e·slopes[k], for e uniform on [−1, 1]^n.

    That law is within `charge` of the true one, in W2.
    """

    def __init__(self, cubes: Cubes, boxes: Boxes, unit: Q, bits: int) -> None:
        if not Q(1, 1 << 200) <= unit <= 1 << 200 or int(unit.numerator * unit.denominator).bit_count() > 1:
            raise Rejected("for envelopes, the unit must be a power of two from 2^-200 to 2^200")
        self.dimension, self._unit = len(cubes.drift), unit
        within(numbers := len(boxes.rows) * (cubes.free + 2) * self.dimension, MAX_NUMBERS, "numbers to enclose")
        spend(2 * numbers)
        # To the nearest: many values are whole but for the floats' errors, whose signs differ between processors.
        centres, slopes, errors = (np.rint(array / float(unit)) for array in cubes.each(boxes, _coefficients))
        errors += cubes.free + 2  # a unit for each number that was rounded
        self._reach = np.abs(slopes).sum(axis=1)
        if not (np.abs(centres) + self._reach + errors < MAX_SIZE).all():
            raise LimitExceeded("an envelope reaches past 2^50 units")
        self.centres, self.slopes = centres.astype(np.int64), slopes.astype(np.int64)
        masses = np.ceil(cubes.masses(boxes) * (1 + rounding(100)) * 2.0**bits)
        self.masses = np.array(list(map(int, masses.tolist())), dtype=object)
        square = dot(self.masses, (errors.astype(np.int64).astype(object) ** 2).sum(axis=1)) / 2**bits
        self.charge = unit * root(square).upper + sum(cubes.drift, ZERO) * root(1 / BEYOND).upper

    def bounding_box(self) -> Box:
        lows, highs = (self.centres - self._reach).min(axis=0), (self.centres + self._reach).max(axis=0)
        return tuple((int(low) * self._unit, int(high) * self._unit) for low, high in zip(lows, highs, strict=True))
