"""The report: one HTML page that needs no other file. Nothing is shown as valid that was not just checked again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from exactgen import __version__, statements
from exactgen.formats.files import Location, read_text
from exactgen.formats.folders import json_files
from exactgen.formats.labels import described_objects
from exactgen.kernel.arithmetic.decimals import in_words
from exactgen.kernel.errors import BadInput, ExactgenError
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.progress import tracked
from exactgen.kernel.records import Record, parse_json
from exactgen.show.claims import Beside, beside_the_paper, certificate_picture
from exactgen.show.rate_results import JudgedRates, judged_rates, rate_result
from exactgen.show.runs import Run, certified_runs, in_order, sampled_run
from exactgen.show.slopes import rates_picture
from exactgen.show.templating import filled
from exactgen.statements.judging import Judgement
from exactgen.verifying import verify

_WORKING_FOLDERS = {"parts", "generators"}  # that `rates` keeps beside its results


@dataclass
class Entry:
    """What the page says of one file."""

    path: str
    status: int = 0  # as `verify` gives it
    reason: str = ""  # why it is not valid
    rates: JudgedRates | None = None
    judgement: Judgement | None = None
    claims: Sequence[tuple[str, str]] = ()  # the subject and its bounds, in words
    objects: Sequence[tuple[str, str]] = ()
    beside: Sequence[Beside] = ()
    runs: Sequence[Run] = ()
    picture: dict[str, str] = field(default_factory=dict, repr=False)

    @property
    def verdict(self) -> str:
        if self.status:
            return "invalid"
        if any(run.confidence for run in self.runs):
            return "unchecked"
        return "monte-carlo" if self.rates else self.judgement.verdict if self.judgement else "valid"

    def __repr__(self) -> str:
        return f"<{self.path}: {self.verdict}>"


def _entry(path: Path) -> Entry:
    entry = Entry(str(path))
    try:
        text = read_text(path)
        if result := rate_result(text):
            entry.rates = judged_rates(result)
        elif run := sampled_run(text):
            return Entry(str(path), runs=[run])
        else:
            certificate = parse_json(text)
            Record(certificate, "certificate")  # `verify` would take a bare string for a path
            checked = verify(certificate)
            entry.judgement = checked.judgement
            entry.beside = [] if checked.judgement else list(beside_the_paper(checked))
            entry.claims = [(claim.subject, in_words(claim.bounds)) for claim in checked.claims]
            digests = Digests()
            entry.objects = [(one.name, str(one)) for one in described_objects(checked, digests)]
            entry.runs = [] if checked.judgement else list(certified_runs(checked, digests))
    except ExactgenError as error:
        return Entry(str(path), error.status, str(error))
    try:
        if picture := rates_picture([entry.rates]) if entry.rates else certificate_picture(checked):
            entry.picture = {"address": picture.data_address(), "words": picture.title or "A picture of the claim"}
    except ExactgenError as error:
        entry.picture = {"failure": str(error)}
    return entry


def _is_working_file(file: Path) -> bool:
    return file.parent.name in _WORKING_FOLDERS and all((file.parent.parent / n).is_dir() for n in _WORKING_FOLDERS)


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise BadInput(f"cannot read {path}: there is no such file or folder")
    found = [file for file in json_files(path) if file == path or not _is_working_file(file)]
    if not found:
        raise BadInput(f"the folder {path} holds no finished result")
    return found


def read_entries(paths: Sequence[Location]) -> list[Entry]:
    """Invalid files come first, and statements in the order of their papers."""
    files = list(dict.fromkeys(file for path in paths for file in _files(Path(path))))
    entries = list(map(_entry, tracked(files, "Verifying and drawing")))
    order = {name: index for index, name in enumerate(statements.catalogue(), 1)}
    return sorted(entries, key=lambda e: (not e.status, bool(e.rates), order[e.judgement.id] if e.judgement else 0))


def page(entries: Sequence[Entry]) -> bytes:
    """Errata without a certificate of their own are listed too, for each paper that the entries come from."""
    shown = {entry.judgement.id for entry in entries if entry.judgement}
    papers = {name.partition("/")[0] for name in shown}
    others = {
        name: statement
        for name, statement in statements.catalogue().items()
        if name not in shown and name.partition("/")[0] in papers and statement.errata
        if statement.verdict == "not-checkable" or f"{name}-corrected" in shown
    }
    counts = Counter(entry.verdict for entry in entries)
    known = {"find": statements.find, "papers": statements.PAPERS, "version": __version__}
    runs = in_order([(number, run) for number, entry in enumerate(entries, 1) for run in entry.runs])
    html = filled("report.html", entries=entries, counts=counts, others=others, runs=runs, **known)
    return html.encode(errors="replace")
