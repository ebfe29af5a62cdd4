"""What `push` finds, in words and as JSON."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from exactgen.api.bounds import Bounds
from exactgen.api.confidence import Estimate
from exactgen.api.pushing import Findings
from exactgen.cli.output import quantity
from exactgen.formats.labels import fingerprint_in_words
from exactgen.kernel.arithmetic.decimals import briefly, decimal
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits
from exactgen.kernel.networks.noise import REACH
from exactgen.kernel.records import Json
from exactgen.kernel.rules.statistics import box_in_words
from exactgen.kernel.words import counted
from exactgen.show.anatomy import SHAPES

MOST_LINES = 12  # of any one list, in words


def _brief(value: Fraction) -> str:
    return briefly(Enclosure(Q(value), Q(value))) if bits(Q(value)) <= 40 else f"≈{decimal(Q(value), upward=False)}"


def _counted(count: int, noun: str) -> str:
    return counted(count, noun) if count < 10**15 else f"over 2^{(count - 1).bit_length() - 1} {noun}s"


def _section(title: str, lines: Sequence[str], count: int = 0) -> Iterator[str]:
    """The first lines of a list of `count`."""
    shown = [*lines, f"and {count - len(lines):,} more; --json lists them all"] if len(lines) < count else lines
    return (f"{'' if index else title + ':':12}{line}" for index, line in enumerate(shown))


def _atom_lines(findings: Findings) -> Iterator[str]:
    def place(x: Bounds) -> str:
        if not findings.certified:
            return f"≈{decimal(Q(x.lower), upward=False)}"
        return _brief(x.lower) if x.is_exact else x.in_words()

    if (atoms := findings.atoms) is None:
        yield from _section("Atoms", ["too many to list"] * ("atoms" in findings.left_out))
        return
    places = [f"at ({', '.join(map(place, at))}), mass {_words(findings, mass)}" for at, mass in atoms[:MOST_LINES]]
    if not _is_cut_off(findings):
        yield from _section("Atoms", places or ["none"], len(atoms))
        return
    yield from _section("Atoms", places, len(atoms))
    scope = f"within {REACH} deviations of the noise's mean; beyond that, none were looked for"
    yield from _section("Atoms", [f"none {scope}"]) if not places else [f"{'':12}these lie {scope}"]


def _is_cut_off(findings: Findings) -> bool:
    return any(isinstance(noise, str) for noise in findings.law.latent)


def _words(findings: Findings, found: Bounds) -> str:
    if isinstance(found, Estimate):
        return found.in_words()
    return found.in_words() if findings.certified else f"about {decimal(Q(found.lower), upward=False)}"


def findings_lines(findings: Findings) -> Iterator[str]:
    law, mean, pairs = findings.law, findings.mean, findings.pairs()
    yield from _section("Law", [law.describe(), fingerprint_in_words(law.reading.found)])
    origin = [f"these bounds hold all at once; they are {one.origin()}" for one in findings.estimates()[:1]]
    yield from _section("Note", origin or ["computed in floats: NOT certified"] * (not findings.certified))
    if census := findings.census:
        counts = ", ".join(_counted(census[shape], shape) for shape in SHAPES if census[shape])
        scope = f", before the {law.network.final}" if law.network.final else ""
        yield from _section("Pieces", [counts + scope + f", within {REACH} deviations" * _is_cut_off(findings)])
    names = ["y"] if law.dimension == 1 else [f"y{axis + 1}" for axis in range(law.dimension)]
    means = [f"{y}: {_words(findings, one)}" for y, one in zip(names, mean[:MOST_LINES], strict=False)]
    yield from _section("Mean", means, len(mean))
    entries = [f"{names[a]}, {names[b]}: {_words(findings, findings.covariance[a][b])}" for a, b in pairs[:MOST_LINES]]
    yield from _section("Covariance", entries, len(pairs))
    yield from _atom_lines(findings)
    density = findings.density or ()
    slopes = [
        f"on ({_brief(left)}, {_brief(right)}): {_brief(start)}" + f" to {_brief(end)}, linearly" * (start != end)
        for left, right, start, end in density[:MOST_LINES]
    ]
    yield from _section("Density", slopes, len(density))
    for title, found in (("CDF", findings.cdf), ("Mass", findings.mass)):
        yield from _section(title, [f"{box_in_words(box)}: {_words(findings, mass)}" for box, mass in found])
    yield from _section("Event", [f"{text}: {_words(findings, chance)}" for text, chance in findings.events])


def findings_json(findings: Findings) -> dict[str, Json]:
    law, atoms = findings.law, findings.atoms
    result: dict[str, Any] = {"certified": findings.certified, "mean": list(map(quantity, findings.mean))}
    listed = [{"at": list(map(quantity, at)), "mass": quantity(mass)} for at, mass in atoms or ()]
    result["atoms"] = None if atoms is None else listed
    result["cdf"], result["mass"] = ([quantity(mass) for _, mass in found] for found in (findings.cdf, findings.mass))
    result["event"] = [quantity(chance) for _, chance in findings.events]
    result["fingerprints"] = {"law": law.fingerprint, "network": law.network.fingerprint}
    if sampled := findings.estimates():
        result |= sampled[0].sampling.to_json(sampled[0].samples)
    elif _is_cut_off(findings) and (findings.census or not findings.certified):
        result["deviations_searched"] = REACH
    if law.network.rounded:
        result["rounded"] = law.network.rounded
    if findings.covariance:
        result["covariance"] = [list(map(quantity, row)) for row in findings.covariance]
    if findings.census:
        result["pieces"] = {f"{shape}s": str(Q(findings.census[shape])) for shape in SHAPES}
    if findings.density is not None:
        result["density"] = [{key: str(Q(x)) for key, x in piece._asdict().items()} for piece in findings.density]
    return result
