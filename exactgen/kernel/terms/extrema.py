"""The least value of a formula on a box: below from the leaves of a tree of halvings, and above from one point."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, longest_bits
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.halvings import Tree, halves
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Box
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.intervals import Region, enclose
from exactgen.kernel.terms.polynomials import along_axes, bernstein_matrix, coefficients
from exactgen.kernel.terms.regions import box_in_words

_BERNSTEIN_SIZE = 12  # coefficients per axis up to which their bound is worth its cost
_coefficients = lru_cache(maxsize=1)(coefficients)


class Floor(NamedTuple):
    level: Q | None  # a lower bound on a box, or None if the formula is not shown to be defined there
    face: Box  # of that box, with the same minimum


def centre(names: Sequence[str], box: Box) -> Region:
    return {name: ((low + high) / 2,) * 2 for name, (low, high) in zip(names, box, strict=True)}


@lru_cache(maxsize=4096)  # a search has often just asked
def floor(formula: Formula, names: tuple[str, ...], box: Box) -> Floor:
    spend(30 * len(box), longest_bits(list(chain(*box))))
    face, drift = dict(zip(names, box, strict=True)), []
    if (values := enclose(formula, face)) is None:
        return Floor(None, box)
    for name, (low, high) in zip(names, box, strict=True):
        slopes = enclose(derivative(formula, name), face) if low < high else Enclosure.exactly(0)
        if slopes and (slopes.lower >= 0 or slopes.upper <= 0):
            face[name] = (low, low) if slopes.lower >= 0 else (high, high)
        else:
            drift.append(abs(slopes).upper * (high - low) / 2 if slopes else None)
    sides = tuple(face.values())
    levels = [found.lower for found in [values if sides == box else enclose(formula, face)] if found]
    if None not in drift and (middle := enclose(formula, centre(names, sides))):
        levels.append(middle.lower - sum(filter(None, drift), ZERO))
    if drift and (table := _coefficients(formula, names)) is not None and max(table.shape) <= _BERNSTEIN_SIZE:
        bases = [bernstein_matrix(size, *side) for size, side in zip(table.shape, sides, strict=True)]
        levels.append(along_axes(table, bases).min())
    return Floor(max(levels, default=None), sides)


def require_level(found: Floor, names: Sequence[str]) -> Q:
    if found.level is None:
        place = {name: (Q(round(low * 1000), 1000),) * 2 for name, (low, _) in zip(names, found.face, strict=True)}
        raise Rejected(f"the formula is not shown to be defined and bounded near {box_in_words(place)}")
    return found.level


def lower_bound(formula: Formula, box: Region, tree: Tree) -> Q:
    """It also shows that the formula is defined on the whole box."""
    names = tuple(box)

    def halve(nodes: list[Floor], axes: list[int]) -> Iterator[Floor]:
        for node, axis in zip(nodes, axes, strict=True):
            yield from (floor(formula, names, half) for half in halves(node.face, axis))

    leaves = tree.leaves_of([floor(formula, names, tuple(box.values()))], len(names), halve)
    return min(require_level(leaf, names) for leaf in leaves)


def minimum(formula: Formula, box: Region, tree: Tree, point: Region) -> Enclosure:
    if point.keys() != box.keys() or not all(low <= point[name][0] <= high for name, (low, high) in box.items()):
        raise Rejected("the point is not inside the box")
    least = lower_bound(formula, box, tree)
    if (value := enclose(formula, point)) is None:
        raise Rejected("the formula is not shown to be defined at that point")
    return Enclosure(least, value.upper)
