"""The law on the unit cube whose density is max(f, 0) for a formula f, scaled to total 1."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache, partial
from itertools import pairwise
from math import prod

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.geometry.halvings import Tree, Trees
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Bounds, Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record
from exactgen.kernel.terms.cells import Cells, summarised
from exactgen.kernel.terms.formula import Formula, call, read_formula
from exactgen.kernel.terms.integrals import Edges, Tiles, integral, polynomial_integrals, tiles
from exactgen.kernel.terms.intervals import Region
from exactgen.kernel.terms.polynomials import Table, coefficients
from exactgen.kernel.terms.probing import lowest
from exactgen.kernel.terms.regions import box_in_words
from exactgen.kernel.views import BoxMasses, Cell, CellBounds, Continuous, Covariances, Limits, Polynomial, Recipe

MAX_DENSITY_DIMENSION = 8
MAX_DENSITY_CELLS = 1 << 19
_BOXES, _NEAR_ZERO = 600, Q(1, 1 << 40)  # where the search for a sign gives up


def axis_names(formula: Formula, dimension: int | None) -> tuple[str, ...]:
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

    def __init__(self, formula: Formula, dimension: int | None = None, shown_as: Region | None = None) -> None:
        """Messages name a point as it lies in the box `shown_as`."""
        self._shown_as = shown_as or {}
        self.formula, self.names = formula, axis_names(formula, dimension)
        self.cube = dict.fromkeys(self.names, (ZERO, ONE))
        self._are_roots_real = True
        try:
            self.function = formula.fold(self._guarded)
            self.is_non_negative = self._refuse_negative(self.function, "the density is negative")
            negated, self.positive_at, _ = lowest(-self.function, self.cube, _BOXES, ZERO, ZERO)
        except Rejected as error:
            raise BadInput(str(error)) from None
        if not negated.upper < 0:  # one point will do: a formula is continuous where it is defined
            raise BadInput("the density was not found to be positive anywhere")

    def _refuse_negative(self, formula: Formula, complaint: str) -> bool:
        """Raise if a negative value is found; tell whether it was shown that there is none."""
        found, point, _ = lowest(formula, self.cube, _BOXES, _NEAR_ZERO, ZERO)
        if found.upper < 0:
            for name, (low, high) in self._shown_as.items():
                point = {**point, name: (x := low + (high - low) * point[name][0], x)} if name in point else point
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
        return coefficients(self.function, self.names) if self.is_non_negative else None

    def integrand(self, axes: tuple[int, ...]) -> Formula:
        return prod((Formula(self.names[axis]) for axis in axes), start=Formula(ONE)) * self.function

    def moment(self, axes: tuple[int, ...], tree: Tree) -> Enclosure:
        """∫ max(f, 0), times these coordinates."""
        return _moment(self, axes, tree)

    @cached_property
    def coefficients(self) -> Table | None:
        """Those of the scaled density, if it is a polynomial that was shown not to be negative."""
        if self._polynomial is None:
            return None
        scaled: Table = self._polynomial / self.moment((), Tree()).lower
        scaled.setflags(write=False)
        return scaled

    def tiles(self, edges: Edges) -> Tiles:
        if len(edges) != self.dimension or any((cuts[0], cuts[-1]) != (ZERO, ONE) for cuts in edges):
            raise Rejected("the grid must fill the density's unit cube")
        if not all(left < right for cuts in edges for left, right in pairwise(cuts)):
            raise Rejected("the edges of the grid must increase strictly")
        within(prod(len(cuts) - 1 for cuts in edges), MAX_DENSITY_CELLS, "cells for a density")
        return tiles(self.function, self.names, tuple(map(tuple, edges)), not self.is_non_negative)

    def cells(self, edges: Edges, tree: Tree) -> Cells:
        return _cells(self, tuple(map(tuple, edges)), tree)

    def guided(self, witness: Record) -> Views:
        return {
            Means: lambda: Means(self._means(witness)),
            BoxMasses: lambda: BoxMasses(partial(self._mass, witness)),
            Covariances: lambda: Covariances(partial(self._covariance, witness)),
        }

    def views(self) -> Views:
        views: Views = {
            Recipe: lambda: Recipe("density", (self.names, self.formula)),
            Bounds: lambda: Bounds(tuple(self.cube.values())),
            **self.guided(Record({}, "a density")),
            Continuous: Continuous,
            CellBounds: lambda: CellBounds(self._cell_bounds),
        }
        if self.dimension == 1 and (table := self.coefficients) is not None:
            views[Polynomial] = lambda: Polynomial(list(table))
        return views

    def _cell_bounds(self, edges: Edges, tree: Tree) -> Iterable[Cell]:
        cells = self.cells(edges, tree)
        return zip(cells.lower.flat, cells.upper.flat, cells.least.flat, cells.most.flat, strict=True)

    def within_cube(self, box: Limits) -> Region | None:
        """The part of a box that can have mass, if there is any."""
        sides = [
            (ZERO if low is None else max(low, ZERO), ONE if high is None else min(high, ONE)) for low, high in box
        ]
        return dict(zip(self.names, sides, strict=True)) if all(low < high for low, high in sides) else None

    def _mass(self, witness: Record, box: Limits) -> Enclosure:
        with Trees(witness) as trees:
            if (part := self.within_cube(box)) is None:
                return Enclosure.exactly(0)
            whole = self.moment((), trees.take())
            return _share(integral(self.function, part, trees.take(), clip=self.coefficients is None), whole)

    def _means(self, witness: Record) -> list[Enclosure]:
        with Trees(witness) as trees:
            whole = self.moment((), trees.take())
            return [_share(self.moment((axis,), trees.take()), whole) for axis in range(self.dimension)]

    def _covariance(self, witness: Record, a: int, b: int) -> Enclosure:
        with Trees(witness) as trees:
            whole, *parts = [self.moment(axes, trees.take()) for axes in ((), (a,), (b,), (a, b))]
        first, second, both = (_share(part, whole) for part in parts)
        return both - first * second

    @property
    def caveat(self) -> str:
        caveat = "" if self.is_non_negative else ", or 0 where that is negative"
        return caveat + ("" if self._are_roots_real else " (a root of a negative number counts as 0)")

    def describe(self) -> str:
        cube = "[0, 1]" if self.dimension == 1 else f"[0, 1]^{self.dimension}"
        return f"the law on {cube} with density proportional to {self.formula}{self.caveat}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        return {"kind": "density", "formula": str(self.formula), "dimension": self.dimension}


def _share(part: Enclosure, whole: Enclosure) -> Enclosure:
    """A quotient that is known to lie in [0, 1], by a divisor that is known to be positive."""
    return Enclosure(max(part.lower, ZERO) / whole.upper, part.upper / whole.lower if part.upper < whole.lower else ONE)


@lru_cache(maxsize=16)
def _moment(density: Density, axes: tuple[int, ...], tree: Tree) -> Enclosure:
    return integral(density.integrand(axes), density.cube, tree, clip=not density.is_non_negative)


@lru_cache(maxsize=4)
def _cells(density: Density, edges: Edges, tree: Tree) -> Cells:
    table, leaves = density._polynomial, density.tiles(edges).leaves(tree)
    tiles.cache_clear()  # those of a fine grid are too many to keep
    return summarised(leaves, edges, None if table is None else polynomial_integrals(table, edges))


def read(record: Record, known: Known) -> Density:
    dimension = record.integer("dimension", 1, MAX_DENSITY_DIMENSION) if "dimension" in record else None
    return Density(read_formula(record, "formula"), dimension)
