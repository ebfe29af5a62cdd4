"""W1 from a density formula to any law: through a histogram of it, on cells that shrink until the gap is met."""

from contextlib import suppress
from functools import lru_cache
from math import isqrt

from gmpy2 import iroot

from exactgen.generators.binning import binned
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.errors import BadInput, LimitExceeded, Rejected
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.lines.bernstein import MAX_HALVINGS
from exactgen.kernel.rules.lines.lines import has_profile
from exactgen.search.evidence import Evidence, Search
from exactgen.search.line import line_evidence
from exactgen.search.listing import is_listable
from exactgen.search.tv import proportional_fact

MOST_CELLS = {1: 1 << 18, 2: 1 << 16}  # by dimension
MOST_CELLS_BEYOND = 1 << 15
_FIRST_CELLS = 64
_ROUGH_GAP = Q(1, 8)
_LINE_CELLS = 1 << 10  # past this many, a polynomial on a line is integrated directly


@lru_cache(maxsize=64)
def histogram_near(density: Density, n: int, ground: str = "l2") -> Evidence:
    """Evidence from the density to its histogram with n cells per side."""
    histogram, witness, _ = binned(density, (n,) * density.dimension)
    evidence = Evidence(density, histogram, ground)
    evidence.add(witness)
    return evidence


def _sides(first: Law, second: Law) -> list[int]:
    """Doubling numbers of cells per side, chosen to nest with a histogram's own."""
    d, side = first.dimension, 1
    for law in (first, second):
        if isinstance(law, Histogram) and law.is_standard and len(set(law.shape)) == 1:
            odd = law.shape[0] // (law.shape[0] & -law.shape[0])
            side = odd if odd**d <= 16 * _FIRST_CELLS else 1
    sides = [side << k for k in range(20) if (side << k) ** d <= MOST_CELLS.get(d, MOST_CELLS_BEYOND)]
    return [side for side in sides if side**d >= _FIRST_CELLS]


def _through(inner: Search, first: Law, second: Law, ground: str, side: int, gap: Q) -> Evidence:
    """Evidence with each density replaced by its histogram."""
    evidence = Evidence(first, second, ground)
    if isinstance(first, Density):
        near = histogram_near(first, side, ground)
        evidence.add_through(0, near, lambda a, b: _through(inner, a, b, ground, side, gap))
    elif isinstance(second, Density):
        near = histogram_near(second, side, ground)
        evidence.add_through(1, near, lambda a, b: inner(a, b, ground, gap))
    else:
        return inner(first, second, ground, gap)
    return evidence


def _width(evidence: Evidence) -> Q:
    return evidence.enclosure.upper - evidence.enclosure.lower


def _against_points(inner: Search, first: Law, second: Law, ground: str, gap: Q) -> Evidence | None:
    """A spread law is seldom nearer to n points than n^(−1/d)/4, so the cells can be chosen without a rough pass."""
    density, atoms = (first, second) if isinstance(first, Density) else (second, first)
    if not (isinstance(density, Density) and isinstance(atoms, Points)) or density.dimension == 1:
        return None
    count = len(atoms.weights)
    distance = Q(1, 4 * int(iroot(count, density.dimension)[0]))
    for side in _sides(first, second):
        if side**density.dimension > 4 * count:
            break
        if (share := 2 * histogram_near(density, side, ground).enclosure.upper / distance) <= gap / 4:
            return _through(inner, first, second, ground, side, gap - share)
    return None


def _polynomial_evidence(first: Law, second: Law, ground: str, gap: Q) -> Evidence:
    """Each halving gains two bits near a simple crossing."""
    evidence = Evidence(first, second, ground)
    halvings = int(1 / gap).bit_length() // 2 + 4 if gap else 100
    while True:
        evidence.add({"rule": "bernstein", "halvings": min(halvings, MAX_HALVINGS)})
        if evidence.meets(gap) or halvings >= MAX_HALVINGS or not gap:
            return evidence
        halvings *= 2


def density_evidence(first: Law, second: Law, ground: str, gap: Q, inner: Search) -> Evidence:
    densities = [law for law in (first, second) if isinstance(law, Density)]
    if all(has_profile(law) for law in densities):
        return line_evidence(first, second, ground, gap)
    is_polynomial = first.dimension == 1 and all(law.coefficients is not None for law in densities)
    is_direct = is_polynomial and is_listable(first) and is_listable(second)
    if is_direct and len(densities) == 2:
        return _polynomial_evidence(first, second, ground, gap)
    if len(densities) == 2:
        with suppress(Rejected, BadInput):
            (evidence := Evidence(first, second, ground)).add({"rule": "same"}, proportional_fact(first, second))
            return evidence
    if (best := _against_points(inner, first, second, ground, gap)) and best.meets(gap):
        return best
    sides, is_rough = _sides(first, second), first.dimension > 1 and gap < _ROUGH_GAP
    while sides:
        side = sides[0]
        if is_direct and side > _LINE_CELLS:
            return _polynomial_evidence(first, second, ground, gap)
        try:
            error = sum((histogram_near(law, side, ground).enclosure.upper for law in densities), ZERO)
            room = gap - 2 * error / best.enclosure.upper if best else gap / 2
            found = _through(
                inner, first, second, ground, side, _ROUGH_GAP if is_rough else max(room * Q(9, 10), gap / 2)
            )
        except LimitExceeded:
            if best is None:
                raise
            break
        best = found if best is None or _width(found) < _width(best) else best
        if best.meets(gap) or (not is_rough and 16 * error < _width(found)):
            break  # or the histogram is not what holds the gap open
        # The two bounds each lose the error, which is of order 1/side²; leave half the gap for the rest.
        allowed = gap * (best.enclosure.lower + best.enclosure.upper) / 8
        wanted = isqrt(int(side * side * error / allowed)) if allowed else sides[-1]
        if first.dimension > 1 and wanted > 4 * side:  # the error on so few cells overstates that on many
            finer = sum((histogram_near(law, 4 * side, ground).enclosure.upper for law in densities), ZERO)
            wanted = max(isqrt(int(16 * side * side * finer / allowed)), 4 * side) if allowed else wanted
        later = sides if is_rough else sides[1:]
        sides, is_rough = [n for n in later if n >= wanted] or later[-1:], False
    if best is None:
        raise LimitExceeded("a density in this many dimensions has too many cells")
    return best
