"""Bounds from samples. They hold with a stated chance, and have no certificate."""

import os
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

from exactgen.api.bounds import Bounds
from exactgen.formats import values
from exactgen.kernel.arithmetic.decimals import decimal
from exactgen.kernel.arithmetic.numbers import ONE, Q, to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Json, shown
from exactgen.kernel.views import Limits
from exactgen.search.anytime import tolerance

if TYPE_CHECKING:
    from exactgen.estimates.confidence.averages import Event
    from exactgen.estimates.confidence.rounds import Outcome, Request

LEAST_RISK = Q(1, 10**15)
NO_CERTIFICATE = "bounds from samples have no certificate"
NO_TV = (
    "TV has no bounds from samples: finitely many cannot tell a law from one on very many points, which may lie at "
    "TV 1 from it; use W1, or leave out --confidence (in Python, confidence=)"
)


class Sampling(NamedTuple):
    """What the user asked of a run."""

    confidence: Q
    seed: int
    gap: Q
    atol: Q

    def in_words(self) -> str:
        return f"confidence {decimal(self.confidence, upward=False, digits=16)}"

    def to_json(self, samples: int) -> dict[str, Json]:
        return {"certified": False, "confidence": float(self.confidence), "seed": self.seed, "samples": samples}

    def request(self) -> "Request":
        from exactgen.estimates.confidence.rounds import Request

        room = Q(199, 200)  # for rounding outward to decimals
        gap, atol = min(self.gap, Q(2)) * room, min(self.atol, Q(10**300)) * room
        return Request(float(1 - self.confidence), float(gap), float(atol), self.seed)


def read_sampling(confidence: Any, seed: Any, gap: Any) -> Sampling | None:
    """None if no confidence is given. Without a seed, one is drawn, so that the run can be repeated."""
    if confidence is None:
        if seed is not None:
            raise BadInput("a seed is for bounds from samples: give --confidence too (in Python, confidence=)")
        return None
    chance = values.exact(repr(float(confidence)) if isinstance(confidence, float) else confidence, "confidence")
    if not 0 < chance <= ONE - LEAST_RISK:
        raise BadInput(f"confidence is a chance above 0 and at most 1 − 1e-15, such as 0.999; not {shown(confidence)}")
    seed = int.from_bytes(os.urandom(4)) if seed is None else values.whole(seed, "the seed", 0)
    return Sampling(chance, seed, values.positive(gap, "gap"), tolerance.get())


def _outward(lower: float, upper: float) -> tuple[Fraction, Fraction]:
    """To the decimal place of a thousandth of the width, or of the upper end's third digit if they meet."""
    low, high = Q(lower), Q(upper)
    step = Q(10) ** (int(f"{upper - lower or upper:e}".partition("e")[2]) - 3)
    return to_fraction(low // step * step), to_fraction(-(-high // step) * step)


class Estimate(Bounds):
    """A number that lies between `lower` and `upper`, with a chance of at least `confidence` over the samples.

    It is not certified. `seed` repeats the run, and `meets_gap` says whether the bounds are as narrow as was asked.
    """

    certified = False

    def __init__(self, sampling: Sampling, outcome: "Outcome", index: int = 0) -> None:
        super().__init__(*_outward(outcome.lower[index], outcome.upper[index]))
        self.sampling, self.samples, self.meets_gap = sampling, outcome.samples, outcome.meets_gap[index]
        self.confidence, self.seed = float(sampling.confidence), sampling.seed

    def in_words(self) -> str:
        return f"{super().in_words()}, at {self.sampling.in_words()}"

    def origin(self) -> str:
        return f"from samples with seed {self.seed}, and not certified"

    def __repr__(self) -> str:
        return f"<{self}; {self.origin()}{'' if self.meets_gap else '; the gap asked for was not reached'}>"

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(NO_CERTIFICATE if name == "certificate" else f"an Estimate has no attribute {name!r}")


class EstimatedDistance(Estimate):
    """An `Estimate` of the distance between two `laws`."""

    def __init__(self, name: str, laws: tuple[Any, Any], ground: str, sampling: Sampling) -> None:
        from exactgen.estimates.confidence.samplers import sampler
        from exactgen.estimates.confidence.wasserstein import w1_interval
        from exactgen.search.transport.floats import solve

        first, second = (sampler(law.reading.found) for law in laws)
        super().__init__(sampling, w1_interval(first, second, ground, solve, sampling.request()))
        self.name, self.laws, self.ground = name, laws, ground

    def to_json(self) -> dict[str, Json]:
        """All but the bounds. With those, it is a run that `report` can list."""
        from exactgen.show.runs import Side

        sides = [Side.of(law.reading.found, law.reading.source, Digests())._asdict() for law in self.laws]
        return self.sampling.to_json(self.samples) | {"ground": self.ground, "laws": sides}

    def __str__(self) -> str:
        return f"{self.name} is {self.in_words()}"


def box_events(boxes: Sequence[Limits]) -> list["Event"]:
    from exactgen.estimates.confidence.averages import box_event

    return list(map(box_event, boxes))


def estimates(law: Law, events: Sequence["Event"], sampling: Sampling, *, with_means: bool) -> list[Estimate]:
    """The events' chances, and then the means. They hold all at once."""
    from exactgen.estimates.confidence.averages import chances_and_means
    from exactgen.estimates.confidence.samplers import sampler

    outcome = chances_and_means(sampler(law), events, sampling.request(), with_means=with_means)
    return [Estimate(sampling, outcome, index) for index in range(len(outcome.lower))]
