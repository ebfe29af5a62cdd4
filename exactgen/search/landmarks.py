"""Places that show where laws lie, from which grids start."""

from collections.abc import Iterable, Iterator

from exactgen.kernel.arithmetic.numbers import Q, distinct, round_down
from exactgen.kernel.laws.family import Family
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.views import Mixed

FEW_POINTS = 64


def leaves(law: Law, share: Q = Q(1)) -> Iterator[tuple[Q, Law]]:  # noqa: B008
    """The laws that are no mixtures, with their shares."""
    if not law.offers(Mixed):
        yield share, law
        return
    for weight, part in law.view(Mixed).parts:
        yield from leaves(part, share * weight)


def middle(low: Q, high: Q) -> Q:
    """A short binary fraction near the middle."""
    width = high - low
    unit = Q(2) ** (width.numerator.bit_length() - width.denominator.bit_length() - 4)
    return round((low + high) / 2 / unit) * unit


def _marks(law: Law, axis: int) -> list[Q]:
    if law.offers(Normal) or law.offers(Family):
        line = law.view(Normal).marginals[axis] if law.offers(Normal) else law.view(Family).line
        scale = round_down(line.scale.upper, 4)
        return [line.loc + k * scale for k in (-4, -1, 0, 1, 4)] + [x for x in (line.low, line.high) if x is not None]
    if law.offers(Points) and len((points := law.view(Points)).weights) <= FEW_POINTS:
        return [Q(x) / points.denominator for x in points.coordinates[:, axis].tolist()]
    return list(law.bounding_box()[axis]) if law.offers(Bounds) else [Q(-1), Q(1)]


def landmarks(laws: Iterable[Law], axis: int) -> list[Q]:
    return distinct(*(_marks(part, axis) for law in laws for _, part in leaves(law)))
