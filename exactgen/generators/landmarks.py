"""Places that show where laws lie, from which grids start."""

from collections.abc import Iterable, Iterator

from exactgen.kernel.arithmetic.numbers import ONE, Q, distinct, root, round_down
from exactgen.kernel.laws.family import Family, Scaled
from exactgen.kernel.laws.normal import Normal
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Bounds, Law
from exactgen.kernel.views import Mixed

FEW_POINTS, FEW_PARTS, MOST_RUNGS = 64, 4, 200


def leaves(law: Law, share: Q = ONE) -> Iterator[tuple[Q, Law]]:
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


def _ladder(line: Scaled, chance: Q, is_crowded: bool) -> Iterator[Q]:
    """From the middle towards each end of the support, by factors of two, until only `chance` lies beyond.

    In a crowd, laws on the whole line keep to a binary lattice, so that neighbours share their rungs.
    """
    is_peaked = len(line.moments) > 1 and line.standard.noun != "log-normal"
    step = round_down((root(line.moments[1]) * line.scale if is_peaked else line.scale).upper, 3)
    centre = line.mean.lower if is_peaked else line.loc + (line.scale.lower if line.low is not None else 0)
    if is_crowded and line.low is None and line.high is None:
        step = Q(2) ** (step.numerator.bit_length() - step.denominator.bit_length())
        centre = round(centre / step) * step
    yield centre
    for sign, end in ((-1, line.low), (1, line.high)):
        place = centre
        for rung in range(MOST_RUNGS):
            further = centre + sign * step * 2**rung
            place = further if end is None or sign * (2 * further - place - end) < 0 else (place + end) / 2
            yield place
            if (line.cdf(place) if sign < 0 else 1 - line.cdf(place)).upper < chance:
                break
        if end is not None:
            yield end


def _marks(law: Law, axis: int, chance: Q, is_crowded: bool) -> Iterable[Q]:
    if law.offers(Normal) or law.offers(Family):
        line = law.view(Normal).marginals[axis] if law.offers(Normal) else law.view(Family).line
        return _ladder(line, chance, is_crowded)
    if law.offers(Points) and len((points := law.view(Points)).weights) <= FEW_POINTS:
        return [Q(x) / points.denominator for x in points.coordinates[:, axis].tolist()]
    return law.bounding_box()[axis] if law.offers(Bounds) else ()


def landmarks(laws: Iterable[Law], axis: int, chance: Q) -> list[Q]:
    parts = [part for law in laws for _, part in leaves(law)]
    return distinct(*(_marks(part, axis, chance, len(parts) > FEW_PARTS) for part in parts))


def extent(law: Law) -> Q:
    """About the longest side of a box that holds most of the mass; 1 for a point."""
    marks = [landmarks([law], axis, Q(1, 10)) for axis in range(law.dimension)]
    return max((row[-1] - row[0] for row in marks if row), default=ONE) or ONE
