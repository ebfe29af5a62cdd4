"""What `push` finds, in words, as JSON and as claims."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

from exactgen.api.certificates import stated
from exactgen.api.objects import FloatPushforward, Pushforward
from exactgen.cli.output import note, quantity
from exactgen.formats.certificates import certificate_of
from exactgen.kernel.arithmetic.decimals import decimal, in_words
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.limits import work_budget
from exactgen.kernel.records import Json
from exactgen.kernel.rules.statistics import box_in_words, box_to_json
from exactgen.kernel.views import Limits
from exactgen.show.anatomy import SHAPES, Atom, DensityPiece, census

MOST_LINES = 12  # of any one list, in words
MOST_FOR_COVARIANCE = 8  # outputs
MOST_FOR_DENSITY = 100  # linear pieces, unless the density is asked for

Weighed = Sequence[tuple[Limits, Enclosure]]


def _brief(value: Q) -> str:
    return str(value) if bits(value) <= 40 else f"≈{decimal(value, upward=False)}"


def _counted(count: int, noun: str) -> str:
    return (
        f"{count:,} {noun}{'s' * (count != 1)}" if count < 10**15 else f"over 2^{(count - 1).bit_length() - 1} {noun}s"
    )


def _section(title: str, lines: Sequence[str], most: int | None = MOST_LINES) -> Iterator[str]:
    shown = list(lines[:most])
    if len(shown) < len(lines):
        shown.append(f"and {len(lines) - len(shown):,} more; --json lists them all")
    return (f"{'' if index else title + ':':12}{line}" for index, line in enumerate(shown))


@dataclass(frozen=True)
class Findings:
    """Where `certified` is false, each enclosure is merely the float that was computed."""

    law: Pushforward
    certified: bool
    mean: Sequence[Enclosure]
    covariance: Sequence[Sequence[Enclosure]]  # empty for many outputs
    atoms: Sequence[Atom] | None  # None if they are too many to list
    cdf: Weighed
    mass: Weighed
    census: Counter[str] | None = None
    density: Sequence[DensityPiece] | None = None

    def _words(self, found: Enclosure) -> str:
        return in_words(found) if self.certified else f"about {decimal(found.lower, upward=False, digits=7)}"

    def _pairs(self) -> Iterator[tuple[int, int]]:
        return combinations_with_replacement(range(len(self.covariance)), 2)

    def lines(self) -> Iterator[str]:
        yield from _section("Law", [self.law.describe()])
        if not self.certified:
            yield from _section("Note", ["computed in floats: NOT certified"])
        if self.census:
            counts = ", ".join(_counted(self.census[shape], shape) for shape in SHAPES if self.census[shape])
            squash = self.law.network.squash
            yield from _section("Pieces", [counts + (f", before the {squash.function}" if squash else "")])
        names = ["y"] if self.law.dimension == 1 else [f"y{axis + 1}" for axis in range(self.law.dimension)]
        yield from _section("Mean", [f"{y}: {self._words(mean)}" for y, mean in zip(names, self.mean, strict=True)])
        entries = [f"{names[a]}, {names[b]}: {self._words(self.covariance[a][b])}" for a, b in self._pairs()]
        yield from _section("Covariance", entries)
        places = [
            f"at ({', '.join(_brief(x.lower) for x in at)}), mass {self._words(mass)}" for at, mass in self.atoms or ()
        ]
        yield from _section("Atoms", places or ["too many to list" if self.atoms is None else "none"])
        slopes = [
            f"on ({_brief(left)}, {_brief(right)}): {_brief(start)}" + f" to {_brief(end)}, linearly" * (start != end)
            for left, right, start, end in self.density or ()
        ]
        yield from _section("Density", slopes)
        for title, found in (("CDF", self.cdf), ("Mass", self.mass)):
            yield from _section(title, [f"{box_in_words(box)}: {self._words(mass)}" for box, mass in found], None)

    def as_json(self) -> dict[str, Json]:
        result: dict[str, Json] = {"certified": self.certified, "mean": list(map(quantity, self.mean))}
        listed = [{"at": list(map(quantity, at)), "mass": quantity(mass)} for at, mass in self.atoms or ()]
        result["atoms"] = None if self.atoms is None else listed
        result["cdf"], result["mass"] = ([quantity(mass) for _, mass in found] for found in (self.cdf, self.mass))
        if self.law.network.rounded:
            result["rounded"] = self.law.network.rounded
        if self.covariance:
            result["covariance"] = [list(map(quantity, row)) for row in self.covariance]
        if self.census:
            result["pieces"] = {f"{shape}s": str(Q(self.census[shape])) for shape in SHAPES}
        if self.density is not None:
            result["density"] = [{key: str(x) for key, x in piece._asdict().items()} for piece in self.density]
        return result

    def certificate(self) -> dict[str, Json]:
        places = [at for at, _ in (self.atoms or ())[:MOST_LINES] if all(x.is_exact for x in at)]
        boxes = [*(box for box, _ in (*self.cdf, *self.mass)), *([(x.lower, x.upper) for x in at] for at in places)]
        facts = [stated("mean", self.law, axis=axis) for axis in range(len(self.mean))]
        facts += [stated("covariance", self.law, axes=[b, a]) for a, b in self._pairs()]
        facts += [stated("mass", self.law, box=box_to_json(box)) for box in boxes]
        return certificate_of(facts, {"network": self.law.network, "law": self.law})


def exact_findings(
    law: Pushforward, cdfs: Sequence[Limits], boxes: Sequence[Limits], *, with_density: bool
) -> Findings:
    counts = census(law)
    is_short = law.dimension == 1 and law.is_piecewise_affine and counts.total() <= MOST_FOR_DENSITY
    density = law.density() if with_density or is_short else None
    cdf, mass = ([(box, law.mass(box)) for box in asked] for asked in (cdfs, boxes))
    with work_budget():
        mean = law.mean()
    atoms, covariance = None, []
    try:
        atoms = law.atoms()
    except LimitExceeded as error:
        note(f"The atoms are left out: {error}")
    try:
        covariance = law.covariance() if law.dimension <= MOST_FOR_COVARIANCE else []
    except LimitExceeded as error:
        note(f"The covariance is left out: {error}")
    return Findings(law, True, mean, covariance, atoms, cdf, mass, counts, density)


def float_findings(
    law: Pushforward, floats: FloatPushforward, cdfs: Sequence[Limits], boxes: Sequence[Limits]
) -> Findings:
    def point(value: float) -> Enclosure:
        return Enclosure.exactly(Q(f"{value:.12e}"))

    rows = floats.covariance().tolist() if law.dimension <= MOST_FOR_COVARIANCE else []
    atoms = [Atom(tuple(map(point, at)), point(mass)) for at, mass in floats.atoms()]
    cdf, mass = ([(box, point(floats.box_mass(box))) for box in asked] for asked in (cdfs, boxes))
    return Findings(
        law, False, list(map(point, floats.mean())), [list(map(point, row)) for row in rows], atoms, cdf, mass
    )
