"""Reading within the size limit, and writing so that a failure leaves the earlier files as they were."""

import io
import json
import os
import secrets
from collections.abc import Mapping
from pathlib import Path

from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_FILE_BYTES, within

Location = str | os.PathLike[str]


def read_bytes(path: Location) -> bytes:
    try:
        with open(path, "rb") as file:
            size = os.fstat(file.fileno()).st_size
            within(size, MAX_FILE_BYTES, f"bytes in {path}")
            data = file.read(size or MAX_FILE_BYTES + 1)  # a pipe reports no size
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise BadInput(f"cannot read {path}: {error}") from None
    within(len(data), MAX_FILE_BYTES, f"bytes in {path}")
    return data


def read_text(path: Location) -> str:
    """With every kind of line end as a newline."""
    try:
        return io.TextIOWrapper(io.BytesIO(read_bytes(path)), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text: save it again as UTF-8") from None


def json_bytes(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def check_writable(*paths: Location | None) -> None:
    """Refuse before the work is done, rather than after."""
    places = [Path(path) for path in paths if path is not None]
    for place in places:
        if os.path.isdir(place):
            raise BadInput(f"cannot write {place}: it is a folder")
        if not os.path.isdir(place.parent):
            raise BadInput(f"cannot write {place}: the folder {place.parent} does not exist")
    if len({place.resolve() for place in places}) < len(places):
        raise BadInput("two outputs have the same file name")


def make_folder(path: Location) -> None:
    try:
        os.makedirs(path, exist_ok=True)
    except OSError as error:
        raise BadInput(f"cannot make the folder {path}: {error.strerror}") from None


def write_files(contents: Mapping[Location, bytes]) -> None:
    """Write every file beside its destination, and only then move them all into place."""
    check_writable(*contents)
    staged: dict[Path, Path] = {}
    try:
        for name, data in contents.items():
            if os.path.exists(name) and not os.path.isfile(name):
                Path(name).write_bytes(data)  # a device or a pipe
                continue
            place = Path(name).resolve()
            staged[place] = place.with_name(f".{secrets.token_hex(8)}.part")
            staged[place].write_bytes(data)
        for name, part in staged.items():
            part.replace(name)
    except OSError as error:
        raise BadInput(f"cannot write {name}: {error.strerror}") from None
    finally:
        for part in staged.values():
            part.unlink(missing_ok=True)
