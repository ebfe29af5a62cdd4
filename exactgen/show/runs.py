"""The report's table of runs: a row for each distance, so that generators can be compared."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactgen.kernel.arithmetic.decimals import decimal
from exactgen.kernel.arithmetic.norms import GROUNDS
from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.certificate import Checked
from exactgen.kernel.errors import Malformed
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.noise import all_described
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record


class Side(NamedTuple):
    """One law of a run. A network's law goes by the network's fingerprint, and its noise."""

    name: str
    fingerprint: str
    noise: str

    @staticmethod
    def of(law: Object, source: str | None, digests: Digests) -> "Side":
        if not isinstance(law, Pushforward):
            return Side(source or law.describe(), digests.fingerprint(law), "")
        return Side(source or law.network.describe(), digests.fingerprint(law.network), all_described(law.latent))


class Run(NamedTuple):
    model: Side
    target: Side
    metric: str
    bounds: Enclosure
    confidence: str = ""  # empty if the kernel has just checked the bounds

    @property
    def ends(self) -> tuple[str, str]:
        return decimal(self.bounds.lower, upward=False, digits=5), decimal(self.bounds.upper, upward=True, digits=5)

    @property
    def gap(self) -> str:
        lower, upper = self.bounds.lower, self.bounds.upper
        return "0" if lower == upper else decimal(100 * (upper - lower) / upper, upward=True, digits=2) + "%"


def _run(sides: Sequence[Side], metric: str, bounds: Enclosure, confidence: str = "") -> Run:
    first, second = sides if sides[0].noise or not sides[1].noise else sides[::-1]
    return Run(first, second, metric, bounds, confidence)


def source_of(checked: Checked, name: str) -> str | None:
    """The file that the author says an object came from; for a network's law, that of the network."""
    found = checked.objects[name]
    network = found.network if isinstance(found, Pushforward) else None
    names = [name, *(key for key, other in checked.objects.items() if other is network)]
    return next(filter(None, (checked.labels.get(key, {}).get("source") for key in names)), None)


def certified_runs(checked: Checked, digests: Digests) -> Iterator[Run]:
    for claim in checked.claims:
        if claim.quantity in ("w1", "tv"):
            sides = [Side.of(checked.objects[name], source_of(checked, name), digests) for name in claim.about]
            bounds = Enclosure(max(claim.bounds.lower, Q(0)), claim.bounds.upper)
            yield _run(sides, "TV" if claim.quantity == "tv" else f"W1 ({claim.options['ground']})", bounds)


def sampled_run(text: str) -> Run | None:
    """If the text is what `distance --confidence --json` prints, that run as written: nothing in it can be checked."""
    try:
        document = json.loads(text) if '"confidence"' in text else None
    except (ValueError, RecursionError):
        return None
    if not (isinstance(document, dict) and document.get("certified") is False and "w1" in document):
        return None
    record = Record(document, "result")
    lower, upper = map(record.record("w1").rational, ("lower", "upper"))
    sides = [Side(*(side.text(key) for key in Side._fields)) for side in record.records("laws")]
    confidence = record.raw("confidence")
    if not (isinstance(confidence, float) and 0 < confidence < 1 and 0 <= lower <= upper and len(sides) == 2):
        raise Malformed("result: expected a confidence between 0 and 1, bounds in order, and two laws")
    return _run(sides, f"W1 ({record.choice('ground', GROUNDS)})", Enclosure(lower, upper), repr(confidence))


def in_order(runs: Sequence[tuple[int, Run]]) -> list[tuple[int, Run]]:
    """Runs with one target and metric stand together, the least upper bound first. Each comes with its entry."""
    return sorted(runs, key=lambda row: (row[1].target[1:], row[1].metric, row[1].bounds.upper))
