"""From a SOURCE to the law or network that it names."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import values
from exactgen.formats.json_objects import read_json
from exactgen.formats.tables import read_table
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import MAX_DIMENSION
from exactgen.kernel.objects import Object
from exactgen.kernel.objects.grid import Grid
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.network import Network
from exactgen.kernel.objects.points import Points

IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm")
TABLES = (".csv", ".tsv", ".txt", ".npy")


def _masses(path: str) -> NDArray[Any]:
    """The cell masses in an image or a table; a table of one row or one column is 1-D."""
    if Path(path).suffix.lower() in IMAGES:
        from exactgen.formats.images import read_image

        return read_image(path)
    table = read_table(path)
    return values.masses(table.ravel() if table.ndim == 2 and 1 in table.shape else table)


def _histogram(path: str) -> Histogram:
    return Histogram(_masses(path))


def _grid(path: str) -> Grid:
    return Grid(_masses(path))


def _samples(path: str) -> Points:
    return Points(*values.coordinates(read_table(path)))


def _density(formula: str) -> Object:
    from exactgen.formats.formulas import read_density

    return read_density(formula)


def _uniform(dimension: str) -> Histogram:
    if dimension.strip() not in map(str, range(1, MAX_DIMENSION + 1)):
        raise BadInput(f"uniform:D needs a dimension from 1 to {MAX_DIMENSION}, as in uniform:2")
    return Histogram(np.ones((1,) * int(dimension), dtype=np.int64))


PREFIXES: dict[str, Callable[[str], Object]] = {
    "hist": _histogram,
    "grid": _grid,
    "samples": _samples,
    "density": _density,
    "uniform": _uniform,
}
SUFFIXES: dict[str, Callable[[str], Object]] = {".json": read_json} | dict.fromkeys(IMAGES, _histogram)


def load(source: Object | str | os.PathLike[str]) -> Object:
    if isinstance(source, Object):
        return source
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"expected a law, a network or the name of one, not a {type(source).__name__}")
    name = os.fspath(source)
    prefix, colon, remainder = name.partition(":")
    if colon and prefix.lower() in PREFIXES:
        return PREFIXES[prefix.lower()](os.path.expanduser(remainder))
    suffix = Path(name).suffix.lower()
    if suffix in SUFFIXES:
        return SUFFIXES[suffix](name)
    if suffix in TABLES and not (colon and not os.path.exists(name)):
        raise BadInput(
            f"say what the table holds: hist:{name} (cell masses), grid:{name} (masses at the cell centres) "
            f"or samples:{name} (one point per row)"
        )
    prefixes, suffixes = ", ".join(f"{key}:" for key in PREFIXES), ", ".join(SUFFIXES)
    raise BadInput(f"cannot tell what {name} is: a source starts with {prefixes} or ends in {suffixes}")


def load_network(source: Object | str | os.PathLike[str]) -> Network:
    if not isinstance(found := load(source), Network):
        raise BadInput(f"expected a network, found {found.describe()}")
    return found
