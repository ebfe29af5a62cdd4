"""On a line, W1 is ∫|F − G|."""

from exactgen.kernel.arithmetic.numbers import PRECISION, ZERO, Enclosure, Q
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.profiles import Profile, area, combined
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1
from exactgen.kernel.rules.lines.lines import line_profile, near_profile
from exactgen.kernel.rules.lines.samples import atom_profile, sample_distance

MAX_PRECISION = 1 << 13


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    precision = witness.integer("bits", 8, MAX_PRECISION) if "bits" in witness else PRECISION
    spacing = witness.positive("spacing") if "spacing" in witness else None
    if first.dimension != 1:
        raise Rejected(f"{witness.place}: this rule is about laws on a line")
    if first.offers(Points) and second.offers(Points):
        return between(exact := sample_distance(first.view(Points), second.view(Points)), exact)

    def profile(law: Law) -> tuple[Profile, Q]:
        return (line_profile(law), ZERO) if spacing is None else near_profile(law, spacing)

    spread, other = (second, first) if first.offers(Points) else (first, second)
    one, moved = profile(spread)
    two, more = (atom_profile(other.view(Points), one), ZERO) if other.offers(Points) else profile(other)
    distance = area(combined([one, two.scaled(-1)]), precision)
    return between(distance.lower - moved - more, distance.upper + moved + more)
