"""Verifying a certificate, from a file or from memory, with the trusted code alone."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

from exactgen.formats.files import read_text
from exactgen.formats.labels import Described, described_objects, parts_of
from exactgen.formats.options import Options
from exactgen.kernel.certificate import Checked, Claim, Proofs, check
from exactgen.kernel.errors import BadInput, ExactgenError, Rejected
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.limits import work_budget
from exactgen.kernel.records import Json, Record, parse_json
from exactgen.runtime.watchdog import watched

if TYPE_CHECKING:
    from exactgen.statements.judging import Judgement

Ways = Sequence[Sequence[tuple[str, str]]]  # to read some sources: in each way, their names and full hashes


@dataclass(frozen=True)
class Verified(Checked):
    judgement: "Judgement | None"  # on the statement, if the certificate names one

    def __repr__(self) -> str:
        shown = "; ".join(map(str, self.claims[:4])) + f"; and {len(self.claims) - 4} more" * (len(self.claims) > 4)
        return f"<valid: {shown}>"


def _upgrade(top: Record) -> Proofs:
    from exactgen.upgrade.witnesses import Witnesses

    return Witnesses(top)


def _judged(checked: Checked) -> "Judgement":
    from exactgen.statements.judging import judge_certificate

    return judge_certificate(checked)


def _verified(read: Callable[[], Json]) -> Verified:
    def task() -> Verified:
        with work_budget():
            checked = check(read(), _upgrade)
            judgement = None if checked.statement is None else _judged(checked)
        return Verified(**vars(checked), judgement=judgement)

    return watched(task)


def verify(certificate: Mapping[str, Json] | str | PathLike[str]) -> Verified:
    """The checked claims of a certificate, or of the file that holds one. Raises `Rejected` if any is unproved."""
    if isinstance(certificate, str | PathLike):
        return _verified(lambda: parse_json(read_text(certificate)))
    return _verified(lambda: certificate)


def read_about(given: Sequence[Any], latent: Any, **options: Unpack[Options]) -> Ways:
    """The readers are loaded only if there is a source to read."""
    if not given:
        if any(value is not None for value in (latent, *options.values())):
            raise BadInput("the noise and the reading options are for a source: give it with --about (about=)")
        return ()
    from exactgen.formats import about

    return about.read_about(given, latent, **options)


class Match(NamedTuple):
    source: str
    objects: tuple[str, ...]  # the names that it has in the certificate
    claims: tuple[int, ...]  # those that are about it, counted from 0


def matches(checked: Checked, ways: Ways, digests: Digests) -> tuple[Match, ...]:
    """For each source, the claims about it; one about a network's law is about the network. Raises if there is none."""
    names = {id(found): name for name, found in checked.objects.items()}
    parts = list(map(parts_of, checked.facts))

    def match(source: str, digest: str) -> Match:
        found = [(names[id(part)], k) for k, own in enumerate(parts) for part in own if digests.of(part) == digest]
        return Match(source, tuple(sorted({name for name, _ in found})), tuple(sorted({k for _, k in found})))

    tried = [tuple(match(*wanted) for wanted in way) for way in ways]
    best = max(tried, key=lambda found: sum(bool(one.claims) for one in found), default=())
    if missing := [one.source for one in best if not one.claims]:
        raise Rejected(f"its claims are true, but none of them is about {', or about '.join(missing)}")
    return best


class FileTask(NamedTuple):
    path: str
    text: str | None = None  # for a worker that does not share our files
    about: Ways = ()


class FileResult(NamedTuple):
    path: str
    status: int  # 0 if the certificate is valid, and about all that it should be about
    reason: str = ""
    claims: tuple[Claim, ...] = ()
    objects: tuple[Described, ...] = ()
    judgement: "Judgement | None" = None
    about: tuple[Match, ...] = ()


def verify_file(task: FileTask) -> FileResult:
    """`verify` as a task for a worker: the result is small and can be pickled, and a rejection is a result."""
    path, text, ways = task
    digests = Digests()
    try:
        found = _verified(lambda: parse_json(read_text(path) if text is None else text))
        about = matches(found, ways, digests)
        return FileResult(path, 0, "", found.claims, described_objects(found, digests), found.judgement, about)
    except ExactgenError as error:
        return FileResult(path, error.status, str(error))
