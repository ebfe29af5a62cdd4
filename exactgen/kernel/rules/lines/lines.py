"""Laws on a line as profiles: exactly, or nearly when the pieces are too many or their numbers too long."""

from collections.abc import Iterable
from dataclasses import replace

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, round_up, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.profiles import Profile, combined, tent
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.curves.columns import histogram_columns
from exactgen.kernel.rules.lines.samples import atom_profile
from exactgen.kernel.views import Curve, Mixed, Polynomial, Simplices


def profile_of(strands: Iterable[Strand]) -> Profile:
    runs = (run for strand in strands for part in strand.unfolded() for run in part.monotone_runs())
    return combined([Profile(run.coordinates[0], run.times).scaled(run.mass) for run in runs])


def has_profile(law: Law) -> bool:
    if law.offers(Mixed):
        return all(has_profile(part) for _, part in law.view(Mixed).parts)
    is_linear = law.offers(Polynomial) and len(law.view(Polynomial).coefficients) <= 2
    return is_linear or (law.dimension == 1 and any(map(law.offers, (Points, Histogram, Curve, Simplices, Profile))))


def line_profile(law: Law) -> Profile:
    """The distribution function, from any view that gives it exactly."""
    if not has_profile(law):
        raise Rejected(
            f"this rule does not apply to {law.describe()}: "
            "it needs points, a histogram, a piecewise-affine law or a linear density, on a line"
        )
    if law.offers(Mixed):
        return combined([line_profile(part).scaled(weight) for weight, part in law.view(Mixed).parts])
    if law.offers(Points):
        return atom_profile(law.view(Points))
    if law.offers(Histogram):
        return histogram_columns(law.view(Histogram))[0].profile
    if law.offers(Curve):
        return profile_of(law.view(Curve).strands)
    if law.offers(Simplices):
        return combined([tent(mass, [x for (x,) in vertices]) for mass, vertices in law.view(Simplices).simplices])
    if law.offers(Profile):
        return law.view(Profile)
    return Profile([ZERO, ONE], [ZERO, ONE], [sum(law.view(Polynomial).coefficients[1:], ZERO) / 2])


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
    if law.dimension != 1 or not (law.offers(Curve) or law.offers(Simplices)):
        return line_profile(law), ZERO
    if law.offers(Curve):
        parts = [with_fewer_copies(strand, spacing) for strand in law.view(Curve).strands]
        return profile_of([strand for strand, _ in parts]), total(moved for _, moved in parts).upper
    simplices = law.view(Simplices).simplices
    places, count = [x for _, vertices in simplices for (x,) in vertices], len(simplices)
    low, high = min(places), max(places)
    spend(20 * count, bits(spacing) + bits(simplices[0].mass))
    unit = Q(1, count * (int((high - low) // spacing) + 1))
    masses = [mass // unit * unit for mass, _ in simplices]
    masses[0] += 1 - sum(masses, ZERO)  # less than count·unit moves, by at most high − low
    corners = ([round(x / spacing) * spacing for (x,) in vertices] for _, vertices in simplices)
    return combined(list(map(tent, masses, corners))), 3 * spacing / 2
