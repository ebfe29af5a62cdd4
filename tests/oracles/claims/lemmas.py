"""A lemma is false if it fails at a simple point. If it holds at them all, that shows little."""

from fractions import Fraction

from oracles.claims.ranges import OutOfReach, Range, exactly
from oracles.lemmas import Text


def lemma(question, record):
    if record.get("networks"):
        raise OutOfReach
    text = Text(record["text"], {"f": abs})
    if not any(map(text.fails_somewhere, question["givens"])) and text.fails_somewhere(question["lemma"]):
        return exactly(0)
    return Range(Fraction(0), Fraction(1))


QUANTITIES = {"lemma": lemma}
