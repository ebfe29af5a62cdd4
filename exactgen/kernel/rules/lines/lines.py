"""Laws on a line as profiles: exactly, or nearly when the pieces are too many or their numbers too long."""

from collections.abc import Iterable
from dataclasses import replace

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, round_up, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.profiles import Profile, combined, tent
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.curves.columns import histogram_columns
from exactgen.kernel.rules.lines.samples import atom_profile

MAX_LISTED = 1 << 19  # pieces of translates that an exact method lists one by one


def listed_pieces(strands: Iterable[Strand]) -> int:
    """How many more pieces there are once the translates are listed."""
    return sum((strand.copies - 1) * (len(strand.times) - 1) for strand in strands)


def is_listable(law: Law) -> bool:
    """Are its pieces at hand one by one? True of all but a network that is smooth or folds too often."""
    if not isinstance(law, Pushforward):
        return True
    return listed_pieces(law.strands) <= MAX_LISTED if law.is_curve else law.is_piecewise_affine


def _runs(strands: Iterable[Strand]) -> Profile:
    runs = (run for strand in strands for part in strand.unfolded() for run in part.monotone_runs())
    return combined([Profile(run.coordinates[0], run.times).scaled(run.mass) for run in runs])


def line_profile(law: Law) -> Profile:
    """The distribution function of points, a histogram, a piecewise-affine network's law or a linear density."""
    if law.dimension == 1 and isinstance(law, Points):
        return atom_profile(law)
    if law.dimension == 1 and isinstance(law, Histogram):
        return histogram_columns(law)[0].profile
    if law.dimension == 1 and isinstance(law, Pushforward):
        if law.is_curve:
            return _runs(law.strands)
        return combined([tent(mass, [x for (x,) in vertices]) for mass, vertices in law.simplices])
    if law.dimension == 1 and (slope := linear_slope(law)) is not None:
        return Profile([ZERO, ONE], [ZERO, ONE], [slope / 2])
    raise Rejected(f"this rule does not apply to {law.describe()}")


def linear_slope(law: Law) -> Q | None:
    """The slope of a density formula on [0, 1] that is shown to be linear."""
    from exactgen.kernel.laws.density import Density

    if not isinstance(law, Density) or law.dimension != 1 or law.coefficients is None or len(law.coefficients) > 2:
        return None
    return sum(law.coefficients[1:], ZERO)


def with_fewer_copies(strand: Strand, spacing: Q) -> tuple[Strand, Q]:
    """Spread fewer translates over the same range, and bound the mean move.

    Translates r apart are within |r|/4 in W1 of the uniform law on the interval whose equal cells they centre.
    """
    steps, shift, moved = [], ZERO, ZERO
    for (step,), count in strand.steps:
        fewer = min(count, int(count * abs(step) // spacing) + 1)
        wider = step * count / fewer
        shift += (wider - step) / 2
        moved += (abs(step) + abs(wider)) / 4 if fewer < count else ZERO
        steps.append(((wider,), fewer))
    strand.pay(1)
    path = [x + shift for x in strand.coordinates[0]]
    return replace(strand, coordinates=[path], steps=steps), round_up(strand.mass * moved)


def near_profile(law: Law, spacing: Q) -> tuple[Profile, Q]:
    """A probability law that ignores a network's detail below `spacing`, and a bound on its W1 distance to `law`."""
    if not isinstance(law, Pushforward) or law.dimension != 1:
        return line_profile(law), ZERO
    if law.is_curve:
        parts = [with_fewer_copies(strand, spacing) for strand in law.strands]
        return _runs([strand for strand, _ in parts]), total(moved for _, moved in parts).upper
    ((low, high),), count = law.bounding_box(), len(law.simplices)
    spend(20 * count, bits(spacing) + bits(law.simplices[0].mass))
    unit = Q(1, count * (int((high - low) // spacing) + 1))
    masses = [mass // unit * unit for mass, _ in law.simplices]
    masses[0] += 1 - sum(masses, ZERO)  # less than count·unit moves, by at most high − low
    corners = ([round(x / spacing) * spacing for (x,) in vertices] for _, vertices in law.simplices)
    return combined(list(map(tent, masses, corners))), 3 * spacing / 2
