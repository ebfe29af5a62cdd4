"""What a statement consists of, and the kinds of value that it can be about."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from exactgen.kernel.arithmetic.numbers import bits
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Known, Object, expect, named
from exactgen.kernel.records import Json, integer, rational, sequence, shown

MAX_PARAMETER_BITS = 4096

Verdict = Literal["proved", "certified", "refuted", "undecided", "not-checkable"]


@dataclass(frozen=True)
class Whole:
    least: int
    most: int


@dataclass(frozen=True)
class Rational:
    pass


class Choice:
    def __init__(self, *words: str) -> None:
        self.words = words


@dataclass(frozen=True)
class Many:
    """A tuple of values of one kind, with at least one."""

    kind: "Kind"
    most: int = 64


Kind = Whole | Rational | Choice | Many | type[Object]


def read_value(kind: Kind, value: Json, known: Known, place: str) -> Any:
    """A value as a certificate writes it; an object is given by its name."""
    if isinstance(kind, Whole):
        return integer(value, place, kind.least, kind.most)
    if isinstance(kind, Rational):
        number = rational(value, place)
        within(bits(number), MAX_PARAMETER_BITS, f"bits in {place}")
        return number
    if isinstance(kind, Choice):
        if value not in kind.words:
            raise Malformed(f"{place}: expected one of {', '.join(kind.words)}, found {shown(value)}")
        return value
    if isinstance(kind, Many):
        if not 1 <= len(sequence(value, place)) <= kind.most:
            raise Malformed(f"{place}: expected from 1 to {kind.most} entries, found {len(value)}")
        return tuple(read_value(kind.kind, entry, known, place) for entry in value)
    return expect(named(value, known, place), kind, place)


@dataclass(frozen=True)
class Erratum:
    printed: str
    problem: str  # the counterexample, or the gap
    repair: str
    impact: str  # whether the paper's main result survives
    evidence: Literal["certified", "argued"] = "certified"
    transcription: bool = False  # it may be a slip in our copy of the text, and not the authors'


@dataclass(frozen=True, kw_only=True)
class Statement:
    """For all `parameters` that meet the hypotheses, there are `exhibits` that meet the conclusions.

    `wording(case, **parameters)` states both to a `Case`.
    """

    title: str  # where it stands in the paper
    says: str
    formula: str  # the conclusion, in plain Unicode
    scope: str = ""  # what the verdict does not show
    verdict: Verdict  # as recorded; a certificate's verdict is derived afresh
    wording: Callable[..., None] | None = None
    parameters: Mapping[str, Kind] = field(default_factory=dict)
    exhibits: Mapping[str, Kind] = field(default_factory=dict)
    errata: tuple[Erratum, ...] = ()
    reason: str = ""  # why it is not checkable, and where to look instead
