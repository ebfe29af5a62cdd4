"""What `push` finds about a network's law. Each number is computed once, and only if it was asked for."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import combinations_with_replacement
from typing import Any, TypeVar, cast

from exactgen.api.bounds import Bounds
from exactgen.api.certificates import Certificate, written
from exactgen.api.chances import Narrowed, means, read_event, sampled_event
from exactgen.api.confidence import Estimate, Sampling, box_events, estimates
from exactgen.api.laws import DensityPiece, Pushforward, float_pushforward, pushforward
from exactgen.api.results import Result
from exactgen.formats.values import exact
from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.views import Limits
from exactgen.runtime.goals import Stopped, stoppable
from exactgen.show.anatomy import census, require_density

MOST_FOR_COVARIANCE = 8  # outputs
MOST_UNASKED = 100  # linear pieces, up to which the density comes unasked, and the moments beside a mass
MOST_ATOMS_CLAIMED = 12
Part = TypeVar("Part")


@dataclass
class Findings:
    """Where `certified` is false, each number is an `Estimate`, or merely the float that was computed."""

    law: Pushforward
    certified: bool
    cdf: Sequence[tuple[Limits, Bounds]]
    mass: Sequence[tuple[Limits, Bounds]]
    mean: Sequence[Bounds] = ()
    covariance: Sequence[Sequence[Bounds]] = ()
    atoms: Sequence[tuple[Sequence[Bounds], Bounds]] | None = None  # None if they are not listed
    census: Counter[str] | None = None
    density: Sequence[DensityPiece] | None = None
    left_out: dict[str, str] = field(default_factory=dict)  # what passed a limit, and which
    events: Sequence[tuple[str, Bounds]] = ()
    is_cut: bool = False  # the exact law was not reached in time

    def _chances(self) -> list[Bounds]:
        return [chance for _, chance in (*self.cdf, *self.mass, *self.events)]

    def meets_gap(self) -> bool:
        """Means that come beside a chance are as narrow as they come out."""
        numbers = [*self._chances(), *(self.mean if not (self.certified and self._chances()) else ())]
        return not self.is_cut and all(
            number.meets_gap for number in numbers if isinstance(number, Estimate | Narrowed)
        )

    def estimates(self) -> list[Estimate]:
        return [number for number in (*self.mean, *self._chances()) if isinstance(number, Estimate)]

    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations_with_replacement(range(len(self.covariance)), 2))

    def within_limits(self, name: str, compute: Callable[[], Part]) -> Part | None:
        try:
            return compute()
        except LimitExceeded as error:
            self.left_out[name] = str(error)
            return None

    def certificate(self) -> Certificate:
        numbers = [*self.mean, *(self.covariance[a][b] for a, b in self.pairs())]
        numbers += self._chances()
        numbers += [mass for at, mass in (self.atoms or ())[:MOST_ATOMS_CLAIMED] if all(x.is_exact for x in at)]
        return written([number.fact for number in numbers if isinstance(number, Result)], {"law": self.law.reading})


def exact_findings(
    law: Pushforward,
    cdfs: Sequence[Limits],
    boxes: Sequence[Limits],
    events: Sequence[str] = (),
    *,
    gap: Any = "1/100",
    with_density: bool,
    in_full: bool,
) -> Findings:
    """Events come alone. So does a mass or a CDF value, unless the rest is cheap or is wanted `in_full`."""
    texts, found = [read_event(text, law.dimension)[0] for text in events], cast(Any, law.reading.found)
    if with_density:
        found.require_regions()
        require_density(found)
    cdf, mass = ([(box, law.mass(box, gap=gap)) for box in asked] for asked in (cdfs, boxes))
    findings = Findings(law, True, cdf, mass, events=[(text, law.probability(text, gap=gap)) for text in texts])
    if not found.has_regions:
        findings.mean = () if cdfs or boxes or events else law.mean(gap=gap)
    if not found.has_regions or (events and not (cdfs or boxes or with_density)):
        return findings
    try:
        with stoppable():
            _add_exact_law(findings, gap, with_density=with_density, is_wanted=in_full or not (cdfs or boxes))
    except Stopped:
        findings.is_cut = True
        if not (findings.mean or cdfs or boxes):
            findings.mean = means(law.reading, gap)
    return findings


def _add_exact_law(findings: Findings, gap: Any, *, with_density: bool, is_wanted: bool) -> None:
    law, found = findings.law, cast(Any, findings.law.reading.found)
    findings.census = counts = census(cast(Any, pushforward(law).reading.found))
    is_small = counts.total() <= MOST_UNASKED and law.dimension <= MOST_FOR_COVARIANCE
    if with_density or (is_small and law.dimension == 1 and found.is_piecewise_affine):
        findings.density = law.density()
    if is_wanted or is_small:
        findings.mean = law.mean(gap=gap)
        findings.atoms = findings.within_limits("atoms", law.atoms)
        if law.dimension <= MOST_FOR_COVARIANCE:
            findings.covariance = findings.within_limits("covariance", law.covariance) or ()


def sampled_findings(
    law: Pushforward, cdfs: Sequence[Limits], boxes: Sequence[Limits], sampling: Sampling, events: Sequence[str] = ()
) -> Findings:
    """All from one run, so that they hold at once."""
    wanted = [*box_events([*cdfs, *boxes]), *(sampled_event(text, law.dimension) for text in events)]
    found = iter(estimates(law._numeric, wanted, sampling, with_means=True))
    cdf, mass = ([(box, next(found)) for box in asked] for asked in (cdfs, boxes))
    chances = [(text, next(found)) for text in events]
    return Findings(law, False, cdf, mass, list(found), events=chances)


def float_findings(law: Pushforward, cdfs: Sequence[Limits], boxes: Sequence[Limits]) -> Findings:
    def point(value: float) -> Bounds:
        return Bounds.of(Enclosure.exactly(exact(f"{value:.12e}", "a result in floats")))

    floats = float_pushforward(law)
    rows = floats.covariance().tolist() if law.dimension <= MOST_FOR_COVARIANCE else []
    atoms = [(tuple(map(point, at)), point(mass)) for at, mass in floats.atoms()]
    cdf, mass = ([(box, point(floats.box_mass(box))) for box in asked] for asked in (cdfs, boxes))
    covariance = [list(map(point, row)) for row in rows]
    return Findings(law, False, cdf, mass, list(map(point, floats.mean())), covariance, atoms)
