"""Questions with their exact answers, and the JSON lines that carry them."""

import json
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice
from random import Random
from typing import NamedTuple

from exactgen.api.costs import transport
from exactgen.api.distances import tv, w1, w2
from exactgen.api.laws import Histogram, Points, pushforward
from exactgen.api.networks import Network
from exactgen.conformance.maps import DIMENSIONS, value_at
from exactgen.conformance.questions import SUITES, Question, maps
from exactgen.formats.values import exact, whole
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.kernel.limits import within
from exactgen.kernel.progress import tracked
from exactgen.kernel.records import Json

MAX_CASES = 10_000
GAP = Q(1, 10**12)  # asked of the answers that are irrational


def written(value: Json) -> str:
    """JSON in which each float has all of its digits, so that an exact reader gets the same number."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)}: {written(entry)}" for key, entry in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(written, value)) + "]"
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
        return written(record).encode() + b"\n"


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
        point = value_at(question["map"], question["weights"], question["s"], Q(question["t"]))
        return list(map(Enclosure.exactly, point))
    if "cost" in question:
        return [transport(question["a"], question["b"], question["cost"], total=1).fact.enclosure]
    if suite == "pushforward":
        return [pushforward(_network(question["network"])).mass(question["box"]).fact.enclosure]
    a, b = _law(question["a"]), _law(question["b"])
    if suite == "w2":
        return [w2(a, b, gap=GAP).squared.fact.enclosure]
    found = tv(a, b) if suite == "tv" else w1(a, b, ground=question.get("ground", "l2"), gap=GAP)
    if not found.meets_gap:
        raise Undecided(f"the bounds on an answer of the suite {suite} missed their gap, so they cannot grade a reply")
    return [found.fact.enclosure]


def answered(suite: str, number: int, kind: str, question: Question) -> Case:
    return Case(suite, number, kind, question, _answer(suite, question))


def cases(suite: str, count: int, seed: int, chosen_maps: Sequence[str] = ()) -> list[Case]:
    if (suite := suite.lower()) not in SUITES:
        raise BadInput(f"unknown suite {suite!r}: choose from {', '.join(SUITES)}")
    if chosen_maps and suite != "transport":
        raise BadInput(f"--map chooses among the cases of the suite transport, and {suite} has no maps")
    if unknown := [name for name in chosen_maps if name not in DIMENSIONS]:
        raise BadInput(f"unknown map {unknown[0]!r}: choose from {', '.join(DIMENSIONS)}")
    within(whole(count, "the number of cases"), MAX_CASES, "cases")
    rng = Random(f"{suite} {seed}")
    questions = list(islice(maps(rng, chosen_maps) if chosen_maps else SUITES[suite](rng), count))
    return [
        answered(suite, number, *entry) for number, entry in enumerate(tracked(questions, "Computing exact answers"), 1)
    ]
