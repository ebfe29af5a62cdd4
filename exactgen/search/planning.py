"""The histogram that a generator is built for, when its target is a law on the whole space or on a box of its own."""

from dataclasses import replace
from math import floor, isqrt, log10

from exactgen.formats.values import whole
from exactgen.generators.landmarks import extent
from exactgen.generators.plans import DEFAULT_DENSITY_EPS, Generator, generator_for
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.objects import Law
from exactgen.search.evidence import far_end, joined
from exactgen.search.levels import MOST_ON_A_LINE, histogram_fact
from exactgen.search.targets import moves_for, require_means, sides

_GRID_SHARE = Q(1, 2)  # of the error; the sweeps take the rest


def _fact_with(law: Law, side: int, error: Q, n: int | None) -> Fact:
    (move,) = moves_for([law], side, "l2")
    near = far_end(move, law) if move else law
    if move and isinstance(near, Histogram):
        return move
    last = histogram_fact(near, error / 2 if move else error, n)
    return joined(law, far_end(last, near), move, last) if move else last


def _to_histogram(law: Law, error: Q, n: int | None) -> Fact:
    side, most = sides(law.dimension)
    side = n or max(side // 4, 2)
    while (fact := _fact_with(law, side, error, n)).enclosure.upper > error and n is None:
        if side == most or fact.enclosure.upper * side**2 > 16 * error * most**2:
            raise LimitExceeded(f"that accuracy needs more than {most:,} cells a side: choose a larger --eps")
        side = min(max(isqrt(int(side * side * fact.enclosure.upper / error)) + 1, side * 9 // 8 + 1), 4 * side, most)
    return fact


def _usual_eps(law: Law) -> Q:
    """As for a density on the unit cube, times the power of ten nearest below the law's extent."""
    size = extent(law)
    digits = floor(log10(int(size.numerator)) - log10(int(size.denominator)))
    return DEFAULT_DENSITY_EPS * Q(10) ** (digits + (law.dimension > 1) + (law.dimension > 2))


def target_generator(law: Law, s: int | None, eps: Q | None, n: int | None, construction: str | None) -> Generator:
    if s is not None and eps is not None:
        raise BadInput("give s or eps, not both")
    require_means(law)
    goal, cells = eps or _usual_eps(law), None if n is None else whole(n, "n")
    if cells and cells > (most := min(sides(law.dimension)[1], MOST_ON_A_LINE)):
        raise LimitExceeded(f"this target takes at most {most:,} cells a side: choose a smaller --n")
    fact = _to_histogram(law, goal * _GRID_SHARE, cells)
    error = fact.enclosure.upper
    left = goal - error if error < goal else error / 4
    found = generator_for(far_end(fact, law), s, None if s is not None else left, None, construction)
    return replace(found, to_target=fact, default_eps=None if eps or n or s else goal)
