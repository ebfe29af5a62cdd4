"""From a SOURCE to the law or network that it names."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, Unpack

import numpy as np

from exactgen.formats import values
from exactgen.formats.alignment import aligned
from exactgen.formats.counts import Counts, grid, histogram
from exactgen.formats.json_objects import read_json
from exactgen.formats.networks.archives import read_npz, read_safetensors
from exactgen.formats.networks.checkpoints import read_checkpoint
from exactgen.formats.networks.nnet import read_nnet
from exactgen.formats.options import Options
from exactgen.formats.readings import Reading
from exactgen.formats.tables import READERS, read_counts, read_points
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_DIMENSION
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object


class Holder(Protocol):
    reading: Reading


Source = Reading | Holder | Object | str | os.PathLike[str]
IMAGES = (".png", ".jpg", ".jpeg", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm")
TABLES = (".csv", ".tsv", ".txt", ".dat", ".npy", *READERS)
_KERAS = 'in Keras, load it and call model.export("model.onnx", format="onnx")'
_SKLEARN = "load it yourself and export it to ONNX, with skl2onnx.to_onnx or torch.onnx.export"
_SHEET = "save the sheet as .xlsx or CSV, and give it as hist:FILE, grid:FILE or samples:FILE"
UNREAD = {
    **dict.fromkeys((".pkl", ".pickle", ".joblib"), f"is a pickle, which can run code: {_SKLEARN}"),
    **dict.fromkeys((".h5", ".hdf5", ".keras"), f"is not read directly: {_KERAS}"),
    **dict.fromkeys((".xls", ".ods"), f"is not read directly: {_SHEET}"),
}


def _counts(path: str, columns: Any = None, weights: Any = None) -> Counts:
    if Path(path).suffix.lower() in IMAGES:
        from exactgen.formats.images import read_image

        return Counts(values.masses(read_image(path)))
    return read_counts(path, columns, weights)


def _samples(path: str, columns: Any, weights: Any) -> Reading:
    if Path(path).suffix.lower() in IMAGES:
        raise BadInput(f"an image holds masses, not samples: use {path} or grid:{path}")
    return read_points(path, columns, weights)


def _density(formula: str) -> Object:
    from exactgen.formats.formulas import read_density

    return read_density(formula)


def _uniform(dimension: str) -> Histogram:
    if dimension.strip() not in map(str, range(1, MAX_DIMENSION + 1)):
        raise BadInput(f"uniform:D needs a dimension from 1 to {MAX_DIMENSION}, as in uniform:2")
    return Histogram(np.ones((1,) * int(dimension), dtype=np.int64))


PREFIXES: dict[str, Callable[[str, Any, Any], Reading | Object]] = {  # given the rest, the columns and the weights
    "hist": lambda *table: histogram(_counts(*table)),
    "grid": lambda *table: grid(_counts(*table)),
    "samples": _samples,
    "density": lambda formula, *_: _density(formula),
    "uniform": lambda dimension, *_: _uniform(dimension),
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
    **dict.fromkeys(IMAGES, lambda path, _: Histogram(_counts(path).masses)),
}


def _read(source: Source, options: Options) -> Reading | Object:
    if isinstance(reading := getattr(source, "reading", source), Reading):
        return reading
    if isinstance(source, Object):
        return source
    if "torch" in sys.modules and isinstance(source, sys.modules["torch"].nn.Module):
        from exactgen.formats.networks.torch_modules import from_module

        return from_module(source, options.get("inputs"))
    if any(kind.__module__.startswith("scipy.stats") for kind in type(source).__mro__):
        from exactgen.formats.scipy_laws import scipy_law

        return scipy_law(source)
    if not isinstance(source, str | os.PathLike):
        remedy = ": say what it holds, with Points(samples) or Histogram(masses)" * hasattr(source, "__len__")
        raise BadInput(f"expected a law, a network or the name of one, not a {type(source).__name__}{remedy}")
    name = os.fspath(source)
    prefix, colon, remainder = name.partition(":")
    suffix = Path(name).suffix.lower()
    if suffix in UNREAD:
        raise BadInput(f"{name} {UNREAD[suffix]}")
    if colon and prefix.lower() in PREFIXES:
        return PREFIXES[prefix.lower()](os.path.expanduser(remainder), options.get("columns"), options.get("weights"))
    if suffix in SUFFIXES:
        return SUFFIXES[suffix](name, options.get("activation"))
    if suffix in TABLES and not (colon and not os.path.exists(name)):
        raise BadInput(
            f"say what the table holds: hist:{name} (cell masses), grid:{name} (masses at the cell centres) "
            f"or samples:{name} (one point per row)"
        )
    prefixes, suffixes = ", ".join(f"{key}:" for key in PREFIXES), ", ".join(SUFFIXES)
    raise BadInput(f"cannot tell what {name} is: a source starts with {prefixes} or ends in {suffixes}")


def _tables_among(sources: Sequence[Source]) -> list[Source]:
    """Those that `columns` and `weights` are about: the tables of samples, or else the tables of masses."""
    names = [name for name in sources if isinstance(name, str) and Path(name).suffix.lower() not in IMAGES]
    samples: list[Source] = [name for name in names if name.lower().startswith("samples:")]
    return samples or [name for name in names if name.lower().startswith(("hist:", "grid:"))]


def _label(source: Source) -> str | None:
    """A file's own name, so that neither a folder nor the way to it gets into a certificate."""
    if not isinstance(source, str | os.PathLike):
        return None
    prefix, colon, remainder = os.fspath(source).partition(":")
    if not (colon and prefix.lower() in PREFIXES):
        return Path(source).name
    return None if prefix.lower() in ("density", "uniform") else f"{prefix.lower()}:{Path(remainder).name}"


def read_all(sources: Sequence[Source], **options: Unpack[Options]) -> list[Reading]:
    """Each option serves the sources that it suits."""
    for name in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"got an unexpected keyword argument {name!r}")
    tables, others = _tables_among(sources), options.copy()
    if (others.pop("columns", None), others.pop("weights", None)) != (None, None) and not tables:
        raise BadInput(
            "--columns and --weights choose from a table file, and there is none here; for a frame, give them to Points"
        )
    found = [_read(source, options if any(source is table for table in tables) else others) for source in sources]
    readings = [one if isinstance(one, Reading) else Reading(one) for one in found]
    return [replace(one, source=_label(source) or one.source) for one, source in zip(readings, sources, strict=True)]


def read_tables(settings: dict[str, str], **options: Unpack[Options]) -> dict[str, Reading]:
    """Those of the named values that are tables."""
    names = [name for name, value in settings.items() if _tables_among([value])]
    return dict(zip(names, read_all([settings[name] for name in names], **options), strict=True))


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
