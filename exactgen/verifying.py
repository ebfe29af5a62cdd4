"""Verifying a certificate, from a file or from memory, with the trusted code alone."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple

from exactgen.formats.files import read_text
from exactgen.kernel.certificate import Checked, Claim, Proofs, check
from exactgen.kernel.errors import ExactgenError
from exactgen.kernel.limits import work_budget
from exactgen.kernel.objects import Known
from exactgen.kernel.records import Json, Record, parse_json
from exactgen.runtime.watchdog import watched
from exactgen.statements.judging import Judgement, judge_certificate


@dataclass(frozen=True)
class Verified(Checked):
    judgement: Judgement | None  # on the statement, if the certificate names one

    def __repr__(self) -> str:
        shown = "; ".join(map(str, self.claims[:4])) + f"; and {len(self.claims) - 4} more" * (len(self.claims) > 4)
        return f"<valid: {shown}>"


def _upgrade(top: Record, known: Known) -> Proofs:
    from exactgen.upgrade.witnesses import Witnesses

    return Witnesses(top, known)


def _verified(read: Callable[[], Json]) -> Verified:
    def task() -> Verified:
        with work_budget():
            checked = check(read(), _upgrade)
            judgement = None if checked.statement is None else judge_certificate(checked)
        return Verified(checked.objects, checked.facts, checked.claims, checked.statement, judgement)

    return watched(task)


def verify(certificate: Mapping[str, Json] | str | PathLike[str]) -> Verified:
    """The checked claims of a certificate, or of the file that holds one. Raises `Rejected` if any is unproved.

    >>> from exactgen import Points, w1
    >>> verify(w1(Points([0]), Points([3])).certificate)
    <valid: W1 (l2) between 'first' and 'second' is exactly 3>
    """
    if isinstance(certificate, str | PathLike):
        return _verified(lambda: parse_json(read_text(certificate)))
    return _verified(lambda: certificate)


class FileTask(NamedTuple):
    path: str
    text: str | None = None  # for a worker that does not share our files


class FileResult(NamedTuple):
    path: str
    status: int  # 0 if the certificate is valid
    reason: str = ""
    claims: tuple[Claim, ...] = ()
    objects: tuple[tuple[str, str], ...] = ()  # name and description
    judgement: Judgement | None = None


def verify_file(task: FileTask) -> FileResult:
    """`verify` as a task for a worker: the result is small and can be pickled, and a rejection is a result."""
    path, text = task
    try:
        found = _verified(lambda: parse_json(read_text(path) if text is None else text))
    except ExactgenError as error:
        return FileResult(path, error.status, str(error))
    return FileResult(path, 0, "", found.claims, found.descriptions(), found.judgement)
