"""The Hölder IPM with β = 2 on a line: the largest E_μ f − E_ν f over |f′| ≤ 1 and |f″| ≤ 1."""

from collections.abc import Sequence
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.objects import Object, expect_law
from exactgen.kernel.quantities import Measured, exactly_these
from exactgen.kernel.records import Record, rational
from exactgen.kernel.rules.classes.smoothness import Difference, enclosure, replaced


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    first, second = (expect_law(law, claim.at("of")) for law in exactly_these(about, 2, claim))
    if first.dimension != 1 or second.dimension != 1:
        raise Rejected(f"{claim.place}: this metric is about laws on a line")
    if len(witnesses) != 1:
        raise Malformed(f"{claim.place}: expected one witness, found {len(witnesses)}")
    with witnesses[0] as witness:
        (first, moved), (second, more) = replaced(first, witness, "first"), replaced(second, witness, "second")
        levels = [None if x is None else rational(x, witness.at("levels")) for x in witness.sequence("levels")]
        slopes = witness.rationals("slopes", len(levels) + 1)
    if not levels:
        raise Malformed(f"{witness.at('levels')}: expected at least one cell")
    difference = Difference(first, second)
    mesh = (difference.high - difference.low) / len(levels)
    if max(map(abs, slopes)) > 1:
        raise Rejected(f"{witness.at('slopes')}: a slope is above 1")
    if any(abs(after - before) > mesh for before, after in pairwise(slopes)):
        raise Rejected(f"{witness.at('slopes')}: the slopes change faster than a second derivative of 1 allows")
    found = enclosure(difference, slopes, levels)
    widened = Enclosure(max(ZERO, found.lower - moved - more), found.upper + moved + more)
    return Measured(widened.shortened(256), "the Hölder IPM (β = 2) between {0} and {1}")
