"""The files that a PATH stands for."""

from pathlib import Path

from exactgen.formats.files import note_input
from exactgen.kernel.errors import BadInput


def json_files(path: Path) -> list[Path]:
    """The file itself, or every JSON file at any depth in a folder."""
    found = [path]
    if path.is_dir():
        found = sorted(file for file in path.rglob("*") if file.suffix.lower() == ".json" and not file.is_dir())
    if not found:
        raise BadInput(f"the folder {path} holds no certificate")
    for file in found:
        note_input(file)
    return found
