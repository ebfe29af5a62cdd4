"""The user's own words on a picture: names of laws, of coordinates and of their units. They stay plain text."""

from __future__ import annotations

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from exactgen.formats.readings import Axis, Reading
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.words import counted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.text import Text

MOST_TICKS = 12
LONGEST_NAME = 40  # of those that come from a file
Ticks = Sequence[tuple[float, str]]


def axis_name(axis: int, dimension: int) -> str:
    """What panels call a coordinate."""
    return "xyz"[axis] if dimension <= 3 else f"x{axis + 1}"


def plain(text: str) -> str:
    """With no character that an SVG file may not hold, and no leading underscore, which hides an entry of a legend."""
    text = "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)
    return " " * text.startswith("_") + text


def _short(name: Hashable, longest: int = LONGEST_NAME) -> str:
    text = plain(" ".join(str(name).split()))
    return text if len(text) <= longest else f"{text[: longest // 2]}…{text[1 - longest // 2 :]}"


def _axis_label(sides: Sequence[Axis], default: str) -> str:
    name = " / ".join(dict.fromkeys(_short(side.name) for side in sides if side.name)) or default
    unit = next((_short(side.unit) for side in sides if side.unit), "")
    return f"{name} ({unit})" if unit and not name.endswith((f"({unit})", f"[{unit}]")) else name


def _ticks(reading: Reading, index: int) -> Ticks:
    """Categories stand at whole numbers, and a table's labels at the centres of its cells."""
    axis, law = reading.axes[index], reading.found
    if axis.categories:
        return [(place, _short(name, 16)) for place, name in enumerate(axis.categories)]
    if not (axis.labels and isinstance(law, Histogram | Grid)):
        return ()
    edges = np.array(law.edges[index], float) if isinstance(law, Histogram) else np.linspace(0, 1, law.shape[index] + 1)
    return [(place, _short(name, 16)) for place, name in zip((edges[1:] + edges[:-1]) / 2, axis.labels, strict=True)]


@dataclass(frozen=True)
class Captions:
    """What is left empty takes the picture's own words."""

    laws: Sequence[str] = ()
    axes: Sequence[str] = ()  # one for each coordinate
    ticks: Sequence[Ticks] = ()  # likewise
    title: str | None = None
    into: Sequence[Axes] = ()  # the user's axes

    def of(self, readings: Sequence[Reading], dimension: int) -> Captions:
        """Whatever the user has not said is taken from the sources."""
        wanted = ("labels", self.laws, len(readings), "law"), ("axis_labels", self.axes, dimension, "coordinate")
        for option, given, count, noun in wanted:
            if given and len(given) != count:
                raise BadInput(f"{option} needs one text for each {noun}: {counted(count, 'text')}, not {len(given)}")
        names = [_short(re.sub("^(samples|hist|grid):", "", reading.source or "")) for reading in readings]
        if len(names) == 2:
            names = [name or letter for name, letter in zip(names, "AB", strict=True)]
        named = [reading for reading in readings if reading.axes]
        axes = [_axis_label([one.axes[k] for one in named], axis_name(k, dimension)) for k in range(dimension)]
        found = [{tuple(_ticks(one, k)) for one in named} - {()} for k in range(dimension)]
        ticks = [options.pop() if len(options) == 1 else () for options in found]
        are_usable = all(names) and len(set(names)) == len(names)
        return replace(self, laws=self.laws or (names if are_usable else ()), axes=self.axes or axes, ticks=ticks)

    def axis_label(self, axis: int, dimension: int) -> str:
        return self.axes[axis] if self.axes else axis_name(axis, dimension)

    def label(self, axes: Axes) -> None:
        """Rename each axis of a finished panel that shows a coordinate."""
        coordinates = {axis_name(index, len(self.axes)): index for index in range(len(self.axes))}
        for axis in (axes.xaxis, axes.yaxis):
            if (index := coordinates.get(axis.get_label_text())) is None:
                continue
            axis.set_label_text(self.axes[index])
            if self.ticks and (ticks := self.ticks[index]):
                places, names = zip(*ticks[:: -(-len(ticks) // MOST_TICKS)], strict=True)
                is_crowded = axis is axes.xaxis and sum(map(len, names)) > 30
                slant: dict[str, Any] = {"rotation": 45, "ha": "right"} if is_crowded else {}
                axis.set_ticks(places, names, parse_math=False, usetex=False, **slant)


NO_CAPTIONS = Captions()


def texts_of(axes: Axes) -> list[Text]:
    """Those that may hold the user's words, with the legends of twin axes."""
    legends = [twin.get_legend() for twin in axes.get_shared_x_axes().get_siblings(axes)]
    titles: list[Any] = [child for child in axes.get_children() if hasattr(child, "get_usetex")]
    return [*titles, axes.xaxis.label, axes.yaxis.label, *(t for one in legends if one for t in one.get_texts())]


def keep_plain(text: Text) -> None:
    """Dollar signs are escaped rather than mathtext turned off, so that the user can still set a formula there."""
    text.set_usetex(False)
    if text.get_parse_math():
        text.set_text(text.get_text().replace("$", r"\$"))
