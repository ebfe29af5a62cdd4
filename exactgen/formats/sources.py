"""From a SOURCE to the law or network that it names."""

import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from exactgen.formats import values
from exactgen.formats.alignment import aligned
from exactgen.formats.json_objects import read_json
from exactgen.formats.networks.archives import read_npz, read_safetensors
from exactgen.formats.networks.checkpoints import read_checkpoint
from exactgen.formats.networks.nnet import read_nnet
from exactgen.formats.options import Options
from exactgen.formats.readings import Reading
from exactgen.formats.tables import read_masses, read_points
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import MAX_DIMENSION
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object

Source = Reading | Object | str | os.PathLike[str]  # or anything that keeps a Reading as its `reading`
IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm")
TABLES = (".csv", ".tsv", ".txt", ".dat", ".npy")
_KERAS = 'in Keras, load it and call model.export("model.onnx", format="onnx")'
_SKLEARN = "load it yourself and export it to ONNX, with skl2onnx.to_onnx or torch.onnx.export"
_SHEET = "save the sheet as CSV, and give it as hist:FILE, grid:FILE or samples:FILE"
UNREAD = {
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), f"is a pickle, which can run code: {_SKLEARN}"),
    **dict.fromkeys((".h5", ".hdf5", ".keras"), f"is not read directly: {_KERAS}"),
    **dict.fromkeys((".xls", ".xlsx", ".ods"), f"is not read directly: {_SHEET}"),
}


def _masses(path: str) -> NDArray[Any]:
    """The cell masses in an image or a table; a table of one row or one column is 1-D."""
    if Path(path).suffix.lower() in IMAGES:
        from exactgen.formats.images import read_image

        return values.masses(read_image(path))
    table = read_masses(path)
    return table.ravel() if table.ndim == 2 and 1 in table.shape else table


def _histogram(path: str) -> Histogram:
    return Histogram(_masses(path))


def _grid(path: str) -> Grid:
    return Grid(_masses(path))


def _samples(path: str) -> Points:
    if Path(path).suffix.lower() in IMAGES:
        raise BadInput(f"an image holds masses, not samples: use {path} or grid:{path}")
    return Points(*read_points(path))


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


def _onnx(path: str, _: str | None) -> Network:
    from exactgen.formats.networks.onnx_graphs import read_onnx

    return read_onnx(path)


SUFFIXES: dict[str, Callable[[str, str | None], Object]] = {
    ".json": lambda path, _: read_json(path),
    ".onnx": _onnx,
    ".nnet": lambda path, _: read_nnet(path),
    ".safetensors": read_safetensors,
    ".npz": read_npz,
    **dict.fromkeys((".pt", ".pth", ".ckpt"), read_checkpoint),
    **dict.fromkeys(IMAGES, lambda path, _: _histogram(path)),
}


def _read(source: Source, options: Options) -> Reading | Object:
    if isinstance(reading := getattr(source, "reading", source), Reading):
        return reading
    if isinstance(source, Object):
        return source
    if "torch" in sys.modules and isinstance(source, sys.modules["torch"].nn.Module):
        from exactgen.formats.networks.torch_modules import from_module

        return from_module(source, options.get("inputs"))
    if not isinstance(source, str | os.PathLike):
        raise BadInput(f"expected a law, a network or the name of one, not a {type(source).__name__}")
    name = os.fspath(source)
    prefix, colon, remainder = name.partition(":")
    suffix = Path(name).suffix.lower()
    if suffix in UNREAD:
        raise BadInput(f"{name} {UNREAD[suffix]}")
    if colon and prefix.lower() in PREFIXES:
        return PREFIXES[prefix.lower()](os.path.expanduser(remainder))
    if suffix in SUFFIXES:
        return SUFFIXES[suffix](name, options.get("activation"))
    if suffix in TABLES and not (colon and not os.path.exists(name)):
        raise BadInput(
            f"say what the table holds: hist:{name} (cell masses), grid:{name} (masses at the cell centres) "
            f"or samples:{name} (one point per row)"
        )
    prefixes, suffixes = ", ".join(f"{key}:" for key in PREFIXES), ", ".join(SUFFIXES)
    raise BadInput(f"cannot tell what {name} is: a source starts with {prefixes} or ends in {suffixes}")


def read_all(sources: Sequence[Source], **options: Unpack[Options]) -> list[Reading]:
    """Each option serves the sources that it suits."""
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {name!r}")
    found = [_read(source, options) for source in sources]
    return [one if isinstance(one, Reading) else Reading(one) for one in found]


def read(source: Source, **options: Unpack[Options]) -> Reading:
    return read_all([source], **options)[0]


def read_pair(
    first: Source, second: Source, *, by_place: bool = True, **options: Unpack[Options]
) -> tuple[Reading, Reading]:
    """Whatever compares two laws reads them here, so that names, labels and units are matched. See `aligned`."""
    one, other = read_all([first, second], **options)
    return aligned(one, other, by_place=by_place)


def load(source: Source, **options: Unpack[Options]) -> Object:
    """The law or network alone."""
    return read(source, **options).numeric()


def load_network(source: Source, **options: Unpack[Options]) -> Network:
    if not isinstance(found := load(source, **options), Network):
        raise BadInput(f"expected a network, found {found.describe()}")
    return found
