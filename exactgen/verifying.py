"""Verifying a certificate, from a file or from memory, with the trusted code alone."""

from collections.abc import Mapping
from os import PathLike

from exactgen.formats.files import read_text
from exactgen.kernel.certificate import Checked, check
from exactgen.kernel.errors import Malformed
from exactgen.kernel.records import Json, parse_json


def verify(certificate: Mapping[str, Json] | str | PathLike[str]) -> Checked:
    """The checked claims of a certificate, or of the file that holds one. Raises `Rejected` if any is unproved."""
    checked = check(parse_json(read_text(certificate)) if isinstance(certificate, str | PathLike) else certificate)
    if checked.statement is not None:
        raise Malformed("certificate.statement: unknown statement")
    return checked
