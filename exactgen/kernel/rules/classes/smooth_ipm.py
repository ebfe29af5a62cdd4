"""The Hölder IPM with β = 2 on a line: the largest E_μ f − E_ν f over |f′| ≤ 1 and |f″| ≤ 1."""

from collections.abc import Sequence
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Fact, Measured
from exactgen.kernel.objects import Law, Object
from exactgen.kernel.records import Record, rational
from exactgen.kernel.rules import require
from exactgen.kernel.rules.classes.smoothness import Difference, enclosure
from exactgen.kernel.rules.distances import between, two_laws

WORDING = "the Hölder IPM (β = 2) between {0} and {1}"


def _on_a_line(about: Sequence[Object], witness: Record) -> tuple[Law, Law]:
    first, second = two_laws(about, witness)
    if first.dimension != 1:
        raise Rejected(f"{witness.place}: this metric is about laws on a line")
    return first, second


def below_w1(about: Sequence[Object], witness: Record, w1: Fact) -> Measured:
    """Its functions are 1-Lipschitz, so the metric never exceeds W1."""
    require(w1, "w1", _on_a_line(about, witness), witness)
    return Measured(Enclosure(ZERO, w1.enclosure.upper), WORDING)


def smooth_ipm(about: Sequence[Object], witness: Record) -> Measured:
    first, second = _on_a_line(about, witness)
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
    return Measured(between(found.lower, found.upper), WORDING)
