"""The law on the unit cube whose density is max(f, 0) for a formula f, scaled to total 1."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache
from itertools import pairwise
from math import prod

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Bounds, Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record
from exactgen.kernel.terms.cells import Cells, summarised
from exactgen.kernel.terms.extrema import lowest
from exactgen.kernel.terms.formula import Formula, call, read_formula
from exactgen.kernel.terms.integrals import Edges, cell_patches, integral, polynomial_integrals
from exactgen.kernel.terms.polynomials import Table, coefficients
from exactgen.kernel.terms.regions import Effort, box_in_words
from exactgen.kernel.views import BoxMasses, Cell, CellBounds, Continuous, Covariances, Limits, Polynomial, Recipe

MAX_DENSITY_DIMENSION = 8
MAX_DENSITY_CELLS = 1 << 19
_SIGN_SEARCH = Effort(600, Q(1, 1 << 40))
_MOMENTS = Effort(2000, Q(1, 10**8))
_SPARE_BOXES = 6000


def _axis_names(formula: Formula, dimension: int | None) -> tuple[str, ...]:
    used = set(formula.variables)
    if used <= set("xyz"):
        names = ["x", "y", "z", *(f"x{axis}" for axis in range(4, MAX_DENSITY_DIMENSION + 1))]
    elif all(re.fullmatch("x[1-9][0-9]*", name) for name in used):
        names = [f"x{axis}" for axis in range(1, MAX_DENSITY_DIMENSION + 1)]
        within(max((int(name[1:]) for name in used), default=0), MAX_DENSITY_DIMENSION, "dimensions for a density")
    else:
        raise BadInput(f"a density's variables are x, y, z or else x1, x2, ..., but it has {', '.join(sorted(used))}")
    needed = max((names.index(name) + 1 for name in used), default=1)
    if dimension is not None and not needed <= dimension <= MAX_DENSITY_DIMENSION:
        raise BadInput(f"this density's dimension must be from {needed} to {MAX_DENSITY_DIMENSION}")
    return tuple(names[: dimension or needed])


class Density(Law):
    """So that touching zero needs no proof, a root of a negative number counts as 0, as a negative value does.

    A formula that is found to need either is refused. `function` is the formula with its roots so guarded.
    """

    def __init__(self, formula: Formula, dimension: int | None = None) -> None:
        self.formula, self.names = formula, _axis_names(formula, dimension)
        self.cube = dict.fromkeys(self.names, (ZERO, ONE))
        self._are_roots_real = True
        try:
            self.function = formula.fold(self._guarded)
            self._is_non_negative = self._refuse_negative(self.function, "the density is negative")
            negated, self.positive_at = lowest(-self.function, self.cube, _SIGN_SEARCH._replace(tolerance=ZERO), ZERO)
        except Rejected as error:
            raise BadInput(str(error)) from None
        if not negated.upper < 0:  # one point will do: a formula is continuous where it is defined
            raise BadInput("the density was not found to be positive anywhere")

    def _refuse_negative(self, formula: Formula, complaint: str) -> bool:
        """Raise if a negative value is found; tell whether it was shown that there is none."""
        found, point = lowest(formula, self.cube, _SIGN_SEARCH, ZERO)
        if found.upper < 0:
            raise BadInput(f"{complaint} at {box_in_words(point)}")
        return found.lower >= 0

    def _guarded(self, head: str | Q, *operands: Formula) -> Formula:
        exponent = operands[1].value if head == "^" else None
        is_root = (head == "sqrt" and operands) or (exponent is not None and exponent > 0 and exponent.denominator > 1)
        if is_root:
            self._are_roots_real &= self._refuse_negative(
                operands[0], "the formula takes the root of a negative number"
            )
            operands = (call("max", operands[0], 0), *operands[1:])
        return Formula(head, operands)

    @property
    def dimension(self) -> int:
        return len(self.names)

    @cached_property
    def _polynomial(self) -> Table | None:
        return coefficients(self.function, self.names) if self._is_non_negative else None

    def _moment(self, weight: Formula) -> Enclosure:
        return integral(weight * self.function, self.cube, _MOMENTS, clip=not self._is_non_negative)

    @cached_property
    def total(self) -> Enclosure:
        """∫ max(f, 0)."""
        return self._moment(Formula(ONE))

    @cached_property
    def coefficients(self) -> Table | None:
        """Those of the scaled density, if it is a polynomial that was shown not to be negative."""
        if self._polynomial is None:
            return None
        scaled: Table = self._polynomial / self.total.lower
        scaled.setflags(write=False)
        return scaled

    def cells(self, edges: Edges, tolerance: Q = Q(1, 10**6)) -> Cells:  # noqa: B008
        """`tolerance` is the total width to aim at for the bounds on the masses."""
        if len(edges) != self.dimension or any((cuts[0], cuts[-1]) != (ZERO, ONE) for cuts in edges):
            raise Rejected("the grid must fill the density's unit cube")
        if not all(left < right for cuts in edges for left, right in pairwise(cuts)):
            raise Rejected("the edges of the grid must increase strictly")
        within(prod(len(cuts) - 1 for cuts in edges), MAX_DENSITY_CELLS, "cells for a density")
        return _cells(self, tuple(map(tuple, edges)), tolerance)

    def views(self) -> Views:
        views: Views = {
            Recipe: lambda: Recipe("density", (self.names, self.formula)),
            Bounds: lambda: Bounds(tuple(self.cube.values())),
            Means: lambda: Means(self._means()),
            Covariances: lambda: Covariances(self._covariance),
            BoxMasses: lambda: BoxMasses(self._mass),
            Continuous: Continuous,
            CellBounds: lambda: CellBounds(self._cell_bounds),
        }
        if self.dimension == 1 and (table := self.coefficients) is not None:
            views[Polynomial] = lambda: Polynomial(list(table))
        return views

    def _cell_bounds(self, edges: Edges, tolerance: Q) -> Iterable[Cell]:
        cells = self.cells(edges, tolerance)
        return zip(cells.lower.flat, cells.upper.flat, cells.least.flat, cells.most.flat, strict=True)

    def _mass(self, box: Limits) -> Enclosure:
        sides = [
            (ZERO if low is None else max(low, ZERO), ONE if high is None else min(high, ONE)) for low, high in box
        ]
        if any(low >= high for low, high in sides):
            return Enclosure.exactly(0)
        cube, whole = dict(zip(self.names, sides, strict=True)), self.total
        part = integral(self.function, cube, _MOMENTS, clip=self.coefficients is None)
        return Enclosure(
            max(part.lower, ZERO) / whole.upper, part.upper / whole.lower if part.upper < whole.lower else ONE
        )

    def _means(self) -> list[Enclosure]:
        small, large = self.total.lower, self.total.upper
        moments = (self._moment(Formula(name)) for name in self.names)
        return [Enclosure(m.lower / large, m.upper / small if m.upper < small else ONE) for m in moments]

    def _covariance(self, a: int, b: int) -> Enclosure:
        means = self.view(Means).values
        return self._moment(Formula(self.names[a]) * Formula(self.names[b])) / self.total - means[a] * means[b]

    def describe(self) -> str:
        cube = "[0, 1]" if self.dimension == 1 else f"[0, 1]^{self.dimension}"
        caveat = "" if self._is_non_negative else ", or 0 where that is negative"
        caveat += "" if self._are_roots_real else " (a root of a negative number counts as 0)"
        return f"the law on {cube} with density proportional to {self.formula}{caveat}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        return {"kind": "density", "formula": str(self.formula), "dimension": self.dimension}


@lru_cache(maxsize=4)
def _cells(density: Density, edges: Edges, tolerance: Q) -> Cells:
    table = density._polynomial
    effort = Effort(0 if table is not None else _SPARE_BOXES + prod(map(len, edges)), tolerance)
    pieces = cell_patches(density.function, density.names, edges, effort, clip=not density._is_non_negative)
    return summarised(pieces, edges, None if table is None else polynomial_integrals(table, edges))


def read(record: Record, known: Known) -> Density:
    dimension = record.integer("dimension", 1, MAX_DENSITY_DIMENSION) if "dimension" in record else None
    return Density(read_formula(record, "formula"), dimension)
