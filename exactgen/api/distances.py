"""Distances between any two laws: certified, or on request from samples."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, Unpack

from exactgen.api.certificates import Certificate, written
from exactgen.api.confidence import NO_TV, EstimatedDistance, read_sampling
from exactgen.api.couplings import Coupled
from exactgen.api.goals import aimed
from exactgen.api.laws import Law
from exactgen.api.objects import Source, public
from exactgen.api.results import Named, Result
from exactgen.formats import sources, values
from exactgen.formats.latent import as_law
from exactgen.formats.options import Options
from exactgen.formats.readings import Reading
from exactgen.kernel import objects
from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.facts import Fact
from exactgen.kernel.networks.network import Network
from exactgen.kernel.records import Json, shown
from exactgen.search.anytime import is_close
from exactgen.search.claims import claimed, meets
from exactgen.search.distances import best_tv, best_w1
from exactgen.search.evidence import check_dimensions
from exactgen.search.w1 import DEFAULT_GAP


class Distance(Coupled):
    """A distance between two `laws`: a `Result`, which lies between the fractions `lower` and `upper`.

    `meets_gap` says whether (upper − lower)/upper is within the gap asked for. The bounds are true either way.
    W1 and W2 between point sets also have a `plan` and `potentials`.
    """

    def __init__(self, name: str, fact: Fact, quantity: str, named: Named, gap: Q, **options: Json) -> None:
        super().__init__(fact, quantity, named, **options)
        self.name, self.meets_gap = name, meets(fact.enclosure, gap) or is_close(fact.enclosure)
        self.laws: tuple[Law, Law] = public(named["first"]), public(named["second"])

    def __str__(self) -> str:
        return f"{self.name} is {self.in_words()}"

    def __repr__(self) -> str:
        return f"<{self}{'' if self.meets_gap else '; the gap asked for was not reached'}>"

    def _repr_html_(self) -> str:
        from exactgen.show.cards import card

        rows = [(name, law.reading.describe()) for name, law in zip("AB", self.laws, strict=True)]
        return card(str(self), rows + [("gap", "not reached; the bounds are still true")] * (not self.meets_gap))


class W2(Distance):
    """`squared` is its square, which is exact between point sets. The certificate claims both."""

    squared: Result

    def __str__(self) -> str:
        is_plainer = self.squared.is_exact and not self.is_exact
        return super().__str__() + f"; its square is {self.squared.in_words()}" * is_plainer

    @cached_property
    def certificate(self) -> Certificate:
        return written([self.fact, self.squared.fact], self.named)


def named_pair(readings: Sequence[Reading], laws: Sequence[objects.Law]) -> Named:
    sides = zip(("first", "second"), readings, laws, strict=True)
    return {name: replace(reading, found=law) for name, reading, law in sides}


def _laws(
    first: Source, second: Source, latent: Any, latent_b: Any, options: Options, by_place: bool = True
) -> tuple[tuple[objects.Law, objects.Law], Named]:
    readings = sources.read_pair(first, second, by_place=by_place, **options)
    a, b = (side.found for side in readings)
    if latent_b is not None and not isinstance(b, Network):
        raise BadInput("a second latent is the noise of the second source, which is not a network")
    if latent is not None and not isinstance(a, Network) and (latent_b is not None or not isinstance(b, Network)):
        raise BadInput("latent is the noise of a network, and there is no network here for it to feed")
    noises = ((a, latent), (b, latent if latent_b is None else latent_b))
    one, other = (as_law(found, noise if isinstance(found, Network) else None) for found, noise in noises)
    return (one, other), named_pair(readings, (one, other))


@aimed
def w1(
    first: Source,
    second: Source,
    *,
    gap: Any = DEFAULT_GAP,
    atol: Any = None,
    time: Any = None,
    ground: str = "l2",
    period: Any = None,
    latent: Any = None,
    latent_b: Any = None,
    confidence: Any = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Distance | EstimatedDistance:
    """The Wasserstein-1 distance: the least E‖X − Y‖ over all couplings of the two laws.

    `ground` is the norm: "l2", "l1" or "linf". The result is exact where an exact method exists, and otherwise
    refined until (upper − lower)/upper ≤ `gap`, or upper − lower ≤ `atol`, or `time` seconds have passed.
    A network stands for the law of its output under `latent`;
    `latent_b` replaces that for the second one. With `confidence`, the result is an `Estimate`: bounds from samples,
    which hold with that chance or more and are not certified. The same `seed` gives the same ones.
    With a `period`, points lie on a circle of that length.

    >>> from exactgen import Points
    >>> w1("uniform:1", Points([0.25, 0.75])).upper
    Fraction(1, 8)
    """
    wanted = values.positive(gap, "gap")
    if not isinstance(ground, str) or ground not in GROUNDS:
        raise BadInput(f"ground must be one of {', '.join(GROUNDS)}, not {shown(ground)}")
    sampling = read_sampling(confidence, seed, gap)
    if sampling and period is not None:
        raise BadInput("a distance on a circle is between points, and exact: leave out confidence")
    length = None if period is None else values.positive(period, "period")
    laws, named = _laws(first, second, latent, latent_b, options)
    if sampling:
        check_dimensions(*laws)
        return EstimatedDistance(f"W1 ({ground})", (public(named["first"]), public(named["second"])), ground, sampling)
    if length:
        from exactgen.search.w2.choosing import circle_fact

        fact = claimed(circle_fact(*laws, "arc", length))
        name = f"W1 on a circle of length {spelled(length)}"
        return Distance(name, fact, "transport", named, wanted, cost="arc", period=str(length))
    fact = claimed(best_w1(*laws, ground, wanted), laws)
    return Distance(f"W1 ({ground})", fact, "w1", named, wanted, ground=ground)


@aimed
def w2(
    first: Source,
    second: Source,
    *,
    gap: Any = DEFAULT_GAP,
    atol: Any = None,
    time: Any = None,
    ground: str = "l2",
    period: Any = None,
    latent: Any = None,
    latent_b: Any = None,
    **options: Unpack[Options],
) -> W2:
    """The Wasserstein-2 distance: the root of the least E‖X − Y‖² over all couplings of the two laws.

    The options are those of `w1`, but the norm is always "l2". The result's `squared` is exact between point sets.

    >>> from exactgen import Points
    >>> w2(Points([0, 0]), Points([0, 2])).squared.upper
    Fraction(2, 1)
    """
    from exactgen.search.w2.choosing import w2_facts

    wanted, length = values.positive(gap, "gap"), None if period is None else values.positive(period, "period")
    if not isinstance(ground, str) or ground != "l2":
        raise BadInput(
            f"W2 is measured in the norm l2, not {shown(ground)}; for another cost between point sets, "
            "give its matrix to exactgen.transport"
        )
    laws, named = _laws(first, second, latent, latent_b, options)
    (root, square), space = w2_facts(*laws, wanted, length), {"period": str(length)} if length else {}
    name = f"W2 on a circle of length {spelled(length)}" if length else "W2"
    result = W2(name, claimed(root, laws), "w2", named, wanted, **space)
    result.squared = Result(claimed(square, laws), "transport", named, cost="squared", **space)
    return result


@aimed
def tv(
    first: Source,
    second: Source,
    *,
    gap: Any = DEFAULT_GAP,
    atol: Any = None,
    time: Any = None,
    latent: Any = None,
    latent_b: Any = None,
    confidence: Any = None,
    seed: int | None = None,
    **options: Unpack[Options],
) -> Distance:
    """The total variation distance: the largest |μ(A) − ν(A)| over all sets A, which is ½∫|p − q| for densities.

    The options are those of `w1`, but `confidence` is refused: samples cannot bound TV.

    >>> from exactgen import Histogram
    >>> tv(Histogram([3, 1, 0]), Histogram([0, 1, 3])).upper
    Fraction(3, 4)
    """
    if read_sampling(confidence, seed, gap):
        raise BadInput(NO_TV)
    wanted = values.positive(gap, "gap")
    laws, named = _laws(first, second, latent, latent_b, options, by_place=False)
    return Distance("TV", claimed(best_tv(*laws, wanted), laws), "tv", named, wanted)
