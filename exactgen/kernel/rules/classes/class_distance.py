"""sup_{f ∈ A} inf_{g ∈ B} ‖f − g‖∞ on an interval, for symmetric classes of networks with one input and one output.

A is ± the first `count` objects. B is ± the others, and every 1-Lipschitz function if `lipschitz` is "yes".
"""

from collections.abc import Sequence
from itertools import accumulate
from operator import sub

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits, distinct
from exactgen.kernel.errors import Malformed
from exactgen.kernel.facts import Measured
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes.reading import critics, listed, read_box


def _from_lipschitz(knots: Sequence[Q], values: Sequence[Q]) -> Q:
    """Half the largest f(x) − f(y) − |x − y|: so much is needed, and inf_y f(y) + |x − y| raised by it is as near."""
    excess: list[Q] = []
    for sign in (1, -1):
        tilted = [sign * value - knot for knot, value in zip(knots, values, strict=True)]
        excess += map(sub, tilted, accumulate(tilted, min))
    return max(excess) / 2


def class_distance(about: Sequence[Object], claim: Record) -> Measured:
    networks, (box, where) = critics(about, claim.at("of"), 1), read_box(claim, 1)
    count, is_lipschitz = claim.integer("count", 1, len(about)), claim.choice("lipschitz", ("yes", "no")) == "yes"
    if count == len(about) and not is_lipschitz:
        raise Malformed(f"{claim.place}: the second class is empty")
    regions = (region for network in networks for region in Pushforward(network, box).regions)
    knots = distinct(box[0], (x for region in regions for corner in region.corners for x in corner))
    spend(20 * len(knots) * len(networks))
    tables = [[network.evaluate([knot])[0] for knot in knots] for network in networks]
    spend(8 * len(knots) * count * (len(about) - count + 1), max(bits(y) for table in tables for y in table))
    nearest = []
    for f in tables[:count]:
        gaps = [max(abs(a + sign * b) for a, b in zip(f, g, strict=True)) for g in tables[count:] for sign in (1, -1)]
        nearest.append(min(gaps + ([_from_lipschitz(knots, f)] if is_lipschitz else [])))
    second = " and ".join(filter(None, [listed(count, len(about)), "the 1-Lipschitz functions" * is_lipschitz]))
    return Measured(
        Enclosure.exactly(max(nearest)), f"the largest sup distance on {where} from {listed(0, count)} to {second}"
    )
