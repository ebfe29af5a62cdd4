"""Building a generator to a given W2, and the evidence for it."""

from exactgen.formats.values import whole
from exactgen.generators.plans import DEFAULT_DENSITY_EPS, Generator, generator_for
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Fact
from exactgen.kernel.objects import Law
from exactgen.kernel.views import CellBounds, Mixed, Tallies
from exactgen.search.evidence import far_end, joined
from exactgen.search.generators import planned
from exactgen.search.w1 import DEFAULT_GAP
from exactgen.search.w2.choosing import ROUGH_GAP, w2_evidence
from exactgen.search.w2.nearby import flattened, is_flattened, near, swept


def planned_for_w2(
    target: Law, s: int | None, eps: Q | None, n: int | None, name: str | None
) -> tuple[Generator, Fact | None]:
    """The generator; and W2 from the target to its histogram, if that was made by flattening a density."""
    move = None
    if is_flattened(target):
        goal = eps or DEFAULT_DENSITY_EPS * (1 if target.offers(CellBounds) and target.dimension <= 2 else 10)
        move = flattened(target, whole(n, "n")) if n is not None else near(target, goal * 3 / 4)
    elif target.offers(Tallies) or target.offers(Mixed):  # its grid is chosen by W1
        target, n = planned(target, s, eps, n, name).histogram, None
    if not move:
        return generator_for(target, s, eps, n, name, is_squared=True), None
    error = move.enclosure.upper
    rest = None if s is not None and eps is None else goal - error if error < goal else error / 4
    return generator_for(far_end(move, target), s, rest, None, name, is_squared=True), move


def generator_fact(law: Law, generator: Generator, target: Law, move: Fact | None, is_built: bool) -> Fact:
    histogram = generator.histogram
    if target.dimension == 1:
        fact = w2_evidence(law, histogram, DEFAULT_GAP).fact
    else:
        fact = swept(law, histogram, generator.strips, is_built)
    if histogram is target:
        return fact
    return joined(law, target, fact, move or w2_evidence(histogram, target, ROUGH_GAP).fact)
