"""Questions with their exact answers, and the JSON lines that carry them."""

import json
from decimal import Decimal
from itertools import islice
from random import Random
from typing import NamedTuple

from exactgen.api.certifying import build
from exactgen.api.distances import tv, w1
from exactgen.api.laws import Histogram, Points, pushforward
from exactgen.api.networks import Network
from exactgen.conformance.questions import SUITES, Question
from exactgen.formats.values import exact, whole
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.kernel.limits import within
from exactgen.kernel.progress import tracked
from exactgen.kernel.records import Json

MAX_CASES = 10_000
GAP = Q(1, 10**12)  # asked of the answers that are irrational


def _written(value: Json) -> str:
    """JSON in which each float has all of its digits, so that an exact reader gets the same number."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {_written(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_written, value)) + "]"
    return f"{Decimal(value + 0.0):f}" if isinstance(value, float) else json.dumps(value)


class Case(NamedTuple):
    suite: str
    number: int
    kind: str
    question: Question
    answer: list[Enclosure]

    def line(self, *, with_answer: bool = False) -> bytes:
        record = {"id": self.number, "suite": self.suite, "kind": self.kind, **self.question}
        if with_answer:
            record["exact"] = [{"lower": str(part.lower), "upper": str(part.upper)} for part in self.answer]
        return _written(record).encode() + b"\n"


def _network(record: Json) -> Network:
    return Network([(layer["weight"], layer["bias"]) for layer in record["layers"]])


def _law(record: Json) -> Histogram | Points:
    if record["kind"] == "points":
        return Points(record["points"], record["weights"])
    return Histogram(record["weights"], record["edges"])


def _answer(suite: str, question: Question) -> list[Enclosure]:
    if suite == "forward":
        return [Enclosure.exactly(exact(x, "an output")) for x in _network(question["network"])(question["input"])]
    if suite == "transport":
        name = {"thm-3.3": None, "thm-4.4": "paper"}.get(question["map"], question["map"])
        network = build(Histogram(question["weights"]), s=question["s"], construction=name)
        return [Enclosure.exactly(exact(x, "an output")) for x in network(question["t"])]
    if suite == "pushforward":
        return [pushforward(_network(question["network"])).mass(question["box"]).fact.enclosure]
    a, b = _law(question["a"]), _law(question["b"])
    found = tv(a, b) if suite == "tv" else w1(a, b, ground=question.get("ground", "l2"), gap=GAP)
    if not found.meets_gap:
        raise Undecided(f"the bounds on an answer of the suite {suite} missed their gap, so they cannot grade a reply")
    return [found.fact.enclosure]


def cases(suite: str, count: int, seed: int) -> list[Case]:
    if (suite := suite.lower()) not in SUITES:
        raise BadInput(f"unknown suite {suite!r}: choose from {', '.join(SUITES)}")
    within(whole(count, "the number of cases"), MAX_CASES, "cases")
    questions = list(islice(SUITES[suite](Random(f"{suite} {seed}")), count))
    return [
        Case(suite, number, kind, question, _answer(suite, question))
        for number, (kind, question) in enumerate(tracked(questions, "Computing exact answers"), 1)
    ]
