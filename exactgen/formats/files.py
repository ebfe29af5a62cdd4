"""Reading within the size limit, and writing so that neither an input nor, on failure, an earlier file is lost."""

import io
import json
import os
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_FILE_BYTES, within

Location = str | os.PathLike[str]

unfinished: set[Path] = set()  # files that are being written, for whoever ends the process to remove
_uses: ContextVar[dict[str, dict[tuple[int, int], Location]] | None] = ContextVar("uses", default=None)


@contextmanager
def keeping_inputs() -> Iterator[None]:
    """Inside, no file that is read may also be written, under any of its names. A nested scope is the outer one."""
    token = _uses.set(_uses.get() or {"input": {}, "output": {}})
    try:
        yield
    finally:
        _uses.reset(token)


def _identity(path: Location) -> tuple[int, int] | None:
    """The same for every spelling and link. Only an existing, regular file has contents to lose."""
    with suppress(OSError, ValueError):
        if stat.S_ISREG((status := os.stat(path)).st_mode) and status.st_ino:
            return status.st_dev, status.st_ino
    return None


def _note(path: Location, use: str) -> None:
    if (uses := _uses.get()) and (file := _identity(path)):
        uses[use][file] = path
        if file in uses["input"] and file in uses["output"]:
            output, source = uses["output"][file], uses["input"][file]
            raise BadInput(f"the output {output} would overwrite the input {source}: give the output another name")


def note_input(path: Location) -> None:
    """For a file that is read later, or by other means than `read_bytes`."""
    _note(path, "input")


@contextmanager
def _failing_as(words: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadInput(f"{words}: {error.strerror}") from None


def read_bytes(path: Location) -> bytes:
    note_input(path)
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
    return json.dumps(value, separators=(",", ":"), check_circular=False).encode() + b"\n"


def _check_writable(path: Location) -> None:
    if os.path.isdir(path) or os.fspath(path).endswith(os.sep):
        raise BadInput(f"cannot write {path}: it is a folder")
    if not os.path.isdir(Path(path).parent):
        raise BadInput(f"cannot write {path}: the folder {Path(path).parent} does not exist")
    with _failing_as(f"cannot write {path}"):
        with suppress(FileNotFoundError):
            mode = os.stat(path).st_mode
            if not os.access(path, os.W_OK):
                raise BadInput(f"cannot write {path}: it is read-only")
            if not stat.S_ISREG(mode):
                return
        _try_writing(Path(path).resolve().parent)


def _try_writing(folder: Path) -> None:
    from tempfile import TemporaryFile

    TemporaryFile(dir=folder).close()


def check_writable(*paths: Location | None) -> None:
    """Refuse before the work is done, rather than after. From now on, none of these may be read as an input."""
    named = [path for path in paths if path is not None]
    for path in named:
        _check_writable(path)
        _note(path, "output")
    if len({_identity(path) or Path(path).resolve() for path in named}) < len(named):
        raise BadInput("two outputs have the same file name")


def check_folder(folder: Location, names: Iterable[str] = ()) -> None:
    """`check_writable` for files in a folder that may still have to be made."""
    nearest = next(place for place in (Path(folder), *Path(folder).parents) if os.path.lexists(place))
    if not os.path.isdir(nearest):
        raise BadInput(f"cannot write into {folder}: {'it' if nearest == Path(folder) else nearest} is not a folder")
    with _failing_as(f"cannot write into {folder}"):
        _try_writing(nearest)
    if os.path.isdir(folder):
        check_writable(*(Path(folder, name) for name in names))


def make_folder(path: Location) -> None:
    with _failing_as(f"cannot make the folder {path}"):
        os.makedirs(path, exist_ok=True)


def _inherit(part: Path, earlier: Path) -> None:
    """The owner, the group and the permissions of the file that is replaced, as far as we may set them."""
    with suppress(OSError):
        status = earlier.stat()
        for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
            with suppress(OSError):
                os.chown(part, *owner)
        part.chmod(stat.S_IMODE(status.st_mode))


def write_files(contents: Mapping[Location, bytes | Iterable[bytes]]) -> None:
    """Write every file beside its destination, and only then move them all into place. A file may come in pieces."""
    check_writable(*contents)
    staged: dict[Location, Path] = {}
    try:
        for name, data in contents.items():
            place = Path(name).resolve()
            if os.path.isfile(name) or not os.path.exists(name):  # not a device or a pipe
                staged[name] = place.with_name(f".{os.urandom(8).hex()}.part")
                unfinished.add(staged[name])
            with _failing_as(f"cannot write {name}"), open(staged.get(name, name), "wb") as file:
                if name in staged:
                    _inherit(staged[name], place)
                file.writelines([data] if isinstance(data, bytes) else data)
        for name, part in staged.items():
            with _failing_as(f"cannot write {name}"):
                part.replace(Path(name).resolve())
    finally:
        for part in staged.values():
            part.unlink(missing_ok=True)
            unfinished.discard(part)
