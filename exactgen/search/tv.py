"""Choosing the rule and the witness for the total variation between two laws."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from exactgen.kernel.arithmetic.numbers import Q, round_down
from exactgen.kernel.errors import BadInput, LimitExceeded, Rejected
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.rules.lines.lines import has_profile
from exactgen.kernel.rules.variation.atoms import atoms_of
from exactgen.kernel.rules.variation.extremes import are_alike
from exactgen.kernel.rules.variation.flats import has_pieces, parallel_pieces, unsquashed
from exactgen.kernel.views import CellBounds, Continuous, Curve, Mixed, Polygons, Simplices, Singular
from exactgen.search.evidence import Evidence, check_dimensions
from exactgen.search.listing import MAX_LISTED, is_listable

MOST_CELLS = 1 << 18
Test = Callable[[Law], bool]


def offering(*views: type) -> Test:
    return lambda law: any(map(law.offers, views))


def fits(first: Law, second: Law, one: Test, other: Test) -> bool:
    return (one(first) and other(second)) or (one(second) and other(first))


def _is_on_a_line(law: Law) -> bool:
    return has_profile(law) and is_listable(law)


_EXACT: dict[str, tuple[Test, Test]] = {  # the first rule that fits is the quickest
    "tv-singular": (offering(Singular), offering(Continuous)),
    "tv-points": (offering(Points), offering(Points)),
    "tv-atoms": (has_pieces, offering(Points)),
    "tv-histograms": (offering(Histogram), offering(Histogram)),
    "tv-flats": (has_pieces, has_pieces),
    "tv-polygons": (offering(Polygons), offering(Histogram)),
    "tv-line": (_is_on_a_line, _is_on_a_line),
}


def _folded(first: Law, second: Law) -> Iterator[list[list[str]]]:
    """The directions whose translates no longer fit in the list. Those of one sign need none."""
    room = MAX_LISTED
    for basis, pieces in parallel_pieces(first, second).items():
        if len({mass > 0 for mass in pieces.values()}) > 1:
            if (copies := sum(piece.copies - 1 for piece in pieces)) <= room:
                room -= copies
            else:
                yield [list(map(str, row)) for _, row in basis]


def _witness(rule: str, first: Law, second: Law) -> Witness:
    cores = [unsquashed(law)[0] for law in (first, second) if has_pieces(law)]
    if rule == "tv-atoms":
        is_few = is_listable(cores[0]) or sum(piece.copies - 1 for piece, _ in atoms_of(cores[0])) <= MAX_LISTED
        return {"listed": "yes" if is_few else "no"}
    return {"folded": list(_folded(*cores))} if rule == "tv-flats" and not is_listable(*cores) else {}


def proportional_fact(first: Law, second: Law, place: str = "") -> Fact:
    from exactgen.kernel.laws.density import Density

    point = [str(x) for x, _ in first.view(Density).positive_at.values()] if first.offers(Density) else []
    return derive("tv-proportional", [first, second], {"at": point}, place=place)


def cells_fact(first: Law, second: Law, side: int, tolerance: Q, place: str = "") -> Fact:
    from exactgen.halving.integrals import cell_tree, cells_of
    from exactgen.kernel.laws.density import Density
    from exactgen.kernel.rules.variation.cellwise import density_grid

    with work_budget():
        edges = density_grid(first, second, side)
        trees = []
        for density in (law.view(Density) for law in (first, second) if law.offers(Density)):
            trees.append(cell_tree(density, edges, tolerance))
            cells_of(density, edges, tolerance)  # now, while the kernel still holds this density's patches
        return derive("tv-cells", [first, second], {"cells": side, "trees": trees}, place=place)


def exact_tv(first: Law, second: Law) -> Fact:
    """By a rule that needs no grid, which is exact unless a curve folds too often; [0, 1] if there is none."""
    laws = [first, second]
    if are_alike(first, second):
        return derive("tv-alike", laws)
    for rule, tests in _EXACT.items():
        if fits(first, second, *tests) and (rule != "tv-flats" or unsquashed(first)[1] == unsquashed(second)[1]):
            return derive(rule, laws, _witness(rule, first, second))
    if all(law.offers(CellBounds) for law in laws):
        with suppress(Rejected, BadInput):
            return proportional_fact(first, second)
    return derive("tv-range", laws)


def takes_cells(first: Law, second: Law) -> bool:
    return fits(
        first,
        second,
        lambda law: law.offers(CellBounds) and law.offers(Bounds),
        lambda law: offering(CellBounds, Histogram, Polygons)(law) or (_is_on_a_line(law) and not law.offers(Singular)),
    )


def _sides(first: Law, second: Law) -> Iterator[int]:
    """Cells a side for a density formula: doubling, from a histogram's own if it has one."""
    if takes_cells(first, second):
        grids = [law.view(Histogram) for law in (first, second) if law.offers(Histogram)]
        own = [max(law.shape) for law in grids if law.is_standard]
        side = max([1, *own])
        while side**first.dimension < 32:
            side *= 2
        yield 1 if side in own else side  # the histogram's own edges are always used
        while (side := 2 * side) ** first.dimension <= MOST_CELLS:
            yield side


def _is_plain(law: Law) -> bool:
    """Between two such laws, a grid adds nothing to the exact rules."""
    return offering(Points, Histogram, Curve, Simplices)(law) and not law.offers(Mixed)


def tv_fact(first: Law, second: Law, gap: Q) -> Fact:
    """The narrowest bounds found, whether or not they reach the relative gap."""
    check_dimensions(first, second)
    evidence = Evidence(first, second)
    evidence.keep(derive("tv-range", [first, second]))
    with suppress(LimitExceeded):
        evidence.keep(exact_tv(first, second))
        for side in _sides(first, second):
            if evidence.meets(gap):
                break
            tolerance = round_down(min(Q(1, 10**6), gap * evidence.enclosure.upper / 16), 2)
            evidence.keep(cells_fact(first, second, side, tolerance))
    if not evidence.meets(gap) and not takes_cells(first, second) and not (_is_plain(first) and _is_plain(second)):
        from exactgen.search.overlaps import grid_fact, takes_grid

        with suppress(LimitExceeded):
            if takes_grid(first, second):
                evidence.keep(grid_fact(first, second, gap))
    return evidence.fact
