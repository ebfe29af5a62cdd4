"""The files that a PATH stands for."""

from pathlib import Path

from exactgen.kernel.errors import BadInput


def json_files(path: Path) -> list[Path]:
    """The file itself, or every JSON file at any depth in a folder."""
    if not path.is_dir():
        return [path]
    found = sorted(file for file in path.rglob("*") if file.suffix.lower() == ".json" and not file.is_dir())
    if not found:
        raise BadInput(f"the folder {path} holds no certificate")
    return found
