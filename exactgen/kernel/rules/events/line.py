"""On a line: the knots, and the open intervals between them, each lie inside an event, outside it, or in doubt."""

from collections.abc import Sequence
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, summed
from exactgen.kernel.errors import Rejected
from exactgen.kernel.lemmas.polynomials import FALSE, NOUGHT, TRUE, UNIT, Condition, Polynomial
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.events.conditions import settled
from exactgen.kernel.views import Levels

Span = tuple[Q | None, Q | None]  # open, and None is no limit; equal ends are a knot


def on_span(condition: Condition, span: Span) -> Condition:
    """As t runs through the positive numbers, top/bottom runs through the span. Like coefficients in t fix a sign."""
    (low, high), t = span, Polynomial.of(1, 0)
    top = (-UNIT if low is None else Polynomial.of(low)) + t.scaled(ONE if high is None else high)
    bottom = (NOUGHT if low is None else UNIT) + (NOUGHT if high is None else t)

    def sign_of(polynomial: Polynomial) -> int | None:
        value, power = NOUGHT, UNIT
        for degree in reversed(range(max(map(len, polynomial.terms)) + 1)):
            value, power = value * top + power.scaled(polynomial.terms.get((0,) * degree, ZERO)), power * bottom
        found = {1 if weight > 0 else -1 for weight in value.terms.values()} or {0}
        return found.pop() if len(found) == 1 else None

    return settled(condition, sign_of)


def by_line(law: Law, condition: Condition, knots: Sequence[Q]) -> Enclosure:
    if law.dimension != 1 or not knots or any(left >= right for left, right in pairwise(knots)):
        raise Rejected("this needs a law on a line, and one knot or more, increasing strictly")
    levels = [end for level in law.view(Levels).along(0, knots) for end in (level.below, level.up_to)]
    spans = pairwise([None, *(knot for knot in knots for _ in "ab"), None])
    masses = [b - a for a, b in pairwise([Enclosure.exactly(0), *levels, Enclosure.exactly(1)])]
    verdicts = list(zip((on_span(condition, span) for span in spans), masses, strict=True))
    holds, fails = (summed(mass for found, mass in verdicts if found == wanted).lower for wanted in (TRUE, FALSE))
    return Enclosure(max(holds, ZERO), min(1 - fails, ONE))
