"""Verifying a certificate, from a file or from memory, with the trusted code alone."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import NamedTuple

from exactgen.formats.files import read_text
from exactgen.kernel.certificate import Checked, Claim, check
from exactgen.kernel.errors import ExactgenError
from exactgen.kernel.limits import work_budget
from exactgen.kernel.records import Json, parse_json
from exactgen.statements.judging import Judgement, judge_certificate


@dataclass(frozen=True)
class Verified(Checked):
    judgement: Judgement | None  # on the statement, if the certificate names one


def verify(certificate: Mapping[str, Json] | str | PathLike[str]) -> Verified:
    """The checked claims of a certificate, or of the file that holds one. Raises `Rejected` if any is unproved."""
    with work_budget():
        checked = check(parse_json(read_text(certificate)) if isinstance(certificate, str | PathLike) else certificate)
        judgement = None if checked.statement is None else judge_certificate(checked)
    return Verified(checked.objects, checked.claims, checked.statement, judgement)


class FileResult(NamedTuple):
    path: str
    status: int  # 0 if the certificate is valid
    reason: str = ""
    claims: tuple[Claim, ...] = ()
    objects: tuple[tuple[str, str], ...] = ()  # name and description
    judgement: Judgement | None = None


def verify_file(path: str) -> FileResult:
    """`verify` as a task for a worker: the result is small and can be pickled, and a rejection is a result."""
    try:
        found = verify(path)
    except ExactgenError as error:
        return FileResult(path, error.status, str(error))
    objects = tuple((name, entry.describe()) for name, entry in found.objects.items())
    return FileResult(path, 0, "", found.claims, objects, found.judgement)
