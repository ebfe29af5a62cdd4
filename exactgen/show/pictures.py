"""A picture: panels on a Matplotlib figure that owes nothing to pyplot or to the user's settings."""

from __future__ import annotations

import io
import textwrap
import warnings
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from exactgen.formats.files import Location, write_files
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import work_budget
from exactgen.kernel.words import counted
from exactgen.show.captions import NO_CAPTIONS, Captions, keep_plain, texts_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Panel = Callable[["Axes"], object]
BLUE, ORANGE, GREY, INK = "#1f66b0", "#d9660b", "#8a9099", "#1c2430"
_UNDATED: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}
_STYLE = {
    "text.parse_math": False,
    "svg.hashsalt": "exactgen",
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8,
    "legend.edgecolor": "none",
    "legend.framealpha": 0.9,
    "figure.constrained_layout.h_pad": 0.08,
    "figure.constrained_layout.w_pad": 0.08,
    "lines.markersize": 4,
    "image.cmap": "magma",
}
_LETTERS_PER_INCH = 11


def image_format(path: Location) -> str:
    if (kind := Path(path).suffix.lower()[1:]) not in _UNDATED:
        raise BadInput(f"a plot is written as PNG, SVG or PDF: end the name {path} in .png, .svg or .pdf")
    return kind


@contextmanager
def preparing() -> Iterator[None]:
    """The limits under which panels are prepared and drawn."""
    try:
        with (
            warnings.catch_warnings(),
            np.errstate(over="raise", divide="raise"),
            work_budget(),
        ):
            warnings.simplefilter("ignore", UserWarning)  # such as a letter that the font lacks
            yield
    except (OverflowError, FloatingPointError):
        raise BadInput(
            "the numbers are too large or too close together for floats, so they cannot be plotted"
        ) from None


@contextmanager
def drawing() -> Iterator[None]:
    """Our own style, for our own figures."""
    from matplotlib import style

    with style.context(["default", _STYLE]), preparing():
        yield


def _draw_into(chosen: Sequence[Axes], panels: Sequence[Panel], heading: str, captions: Captions) -> None:
    """In the user's style. Only these axes change, and what they held stays."""
    if len(chosen) > len(panels):
        raise BadInput(f"ax holds {len(chosen)} axes, but this picture has only {counted(len(panels), 'panel')}")
    for index, (axes, panel) in enumerate(zip(chosen, panels, strict=False)):
        before = {id(text): text.get_text() for text in texts_of(axes)}
        with preparing():
            panel(axes)
            captions.label(axes)
        if heading and not index:
            axes.set_title(heading if len(chosen) == 1 else f"{heading}\n{axes.get_title()}")
        for text in texts_of(axes):
            if before.get(id(text)) != text.get_text():
                keep_plain(text)


class Picture:
    """Shows itself in a notebook. `figure` is the Matplotlib figure, for changes before `save`."""

    def __init__(
        self,
        title: str,
        panels: Sequence[Panel],
        columns: int = 3,
        size: tuple[float, float] = (3.9, 3.5),
        captions: Captions = NO_CAPTIONS,
        heading: str = "",
    ) -> None:
        """`size` is that of one panel, in inches. In the user's axes, the short `heading` stands for the title."""
        from matplotlib.figure import Figure

        if captions.title is not None:
            title = heading = captions.title
        self.title, self._is_ours = title, not captions.into
        if captions.into:
            self.figure: Figure = captions.into[0].figure.figure  # of a subfigure too
            _draw_into(captions.into, panels, heading, captions)
            return
        columns = min(columns, len(panels))
        rows, width = -(-len(panels) // columns), size[0] * columns
        lines = textwrap.wrap(title, int(width * _LETTERS_PER_INCH), max_lines=3, placeholder=" …")
        with drawing():
            self.figure = Figure((width, size[1] * rows + 0.2 * len(lines)), layout="constrained")
            if lines:
                self.figure.suptitle("\n".join(lines), fontsize=11)
            grid = self.figure.add_gridspec(rows, columns)
            for index, panel in enumerate(panels):
                panel(axes := self.figure.add_subplot(grid[divmod(index, columns)]))
                captions.label(axes)
            self.figure.get_layout_engine().execute(self.figure)  # type: ignore[union-attr]
            self.figure.set_layout_engine(None)  # each further run would move the panels a little

    def rendered(self, kind: str, dpi: int = 100) -> bytes:
        buffer = io.BytesIO()
        with drawing() if self._is_ours else nullcontext():
            self.figure.savefig(buffer, format=kind, dpi=dpi, metadata=_UNDATED[kind])
        return buffer.getvalue()

    def data_address(self) -> str:
        """A small PNG of 256 colours, to stand inside a page."""
        from PIL import Image

        buffer = io.BytesIO()
        image = Image.open(io.BytesIO(self.rendered("png", dpi=90))).convert("RGB")
        image.quantize(method=Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(buffer, "png")
        return "data:image/png;base64," + b64encode(buffer.getvalue()).decode()

    def as_file(self, path: Location) -> dict[Location, bytes]:
        """For `write_files`."""
        return {path: self.rendered(image_format(path))}

    def save(self, path: Location) -> None:
        """Write a `.png`, `.svg` or `.pdf` file."""
        write_files(self.as_file(path))

    def _repr_png_(self) -> bytes | None:
        """The user's own figure shows itself."""
        return self.rendered("png", dpi=90) if self._is_ours else None

    def __repr__(self) -> str:
        return f"<a picture: {self.title}>"


def colour_bar(axes: Axes, image: Any, label: str, extend: str = "neither") -> None:
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), extend=extend)
    bar.set_label(label, fontsize=8)
    bar.ax.tick_params(labelsize=8)
