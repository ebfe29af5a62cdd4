"""Laws with a density formula, as users meet them. They load Arb, which other laws do without."""

from typing import Any

from exactgen.api.laws import Law
from exactgen.formats import values
from exactgen.formats.formulas import read_density
from exactgen.formats.readings import Reading
from exactgen.kernel.laws import density, stretched


class Density(Law):
    """The law whose density is proportional to a formula in x, y, z (or x1, x2, ...).

    It lies on `box`, which has a side (low, high) for each axis, or else on the unit cube.

    >>> Density("1 + x*y")
    <the law on [0, 1]^2 with density proportional to 1 + x*y>
    """

    holds = density.Density | stretched.Stretched

    def __init__(self, formula: str, dimension: int | None = None, *, box: Any = None) -> None:
        size = None if dimension is None else values.whole(dimension, "dimension")
        self.reading = Reading(read_density(formula, size, box))

    formula = property(lambda self: str(self._found.formula))
