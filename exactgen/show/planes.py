"""Panels for laws in the plane, and for pairs of axes of laws in more dimensions."""

from collections.abc import Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.artist import setp
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from exactgen.estimates.forward import Floats
from exactgen.estimates.sampling import sample
from exactgen.kernel.arithmetic.decimals import decimal
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.kernel.words import counted
from exactgen.show import anatomy as pieces
from exactgen.show import curves
from exactgen.show.captions import axis_name
from exactgen.show.pictures import BLUE, ORANGE, Panel, colour_bar
from exactgen.show.rasters import SIDE, Raster, float_masses, float_points, raster

MAX_DOTS = 5000
MAX_AXES = 4  # whose pairs are shown
_SMALL_GRID, _SHOWN_SAMPLES = 64, 2000
_SPACE_FILLING = 6  # sweeps from which a curve is also shown as a density


def frame(axes: Axes, title: str, names: Sequence[str] = "xy") -> None:
    axes.set(title=title, xlabel=names[0], ylabel=names[1])
    axes.set_box_aspect(1)
    axes.locator_params(nbins=5)


def show_table(axes: Axes, edges: Sequence[Floats], values: Floats, **colours: Any) -> Any:
    """Values on the cells of a grid, as one image."""
    across, along = edges
    if all(np.allclose(np.diff(cuts), cuts[1] - cuts[0], atol=0) for cuts in edges):
        extent = (across[0], across[-1], along[0], along[-1])
        smoothing = "nearest" if max(values.shape) < SIDE else "antialiased"
        return axes.imshow(values.T, origin="lower", extent=extent, aspect="auto", interpolation=smoothing, **colours)
    return axes.pcolormesh(across, along, values.T, rasterized=True, **colours)


def _brightest(found: Raster) -> float:
    """The top of the colour scale. It leaves out the peaks that atoms and creases make on a fine grid."""
    density = found.density[found.masses > 1e-6 * found.masses.max()]
    if not density.size:
        return 1.0
    usual = 2 * float(np.quantile(density, 0.97))
    return min(float(density.max()), usual) if found.masses.size > 1024 else float(density.max())


def heat_map(axes: Axes, found: Raster, title: str, top: float | None = None, names: Sequence[str] = "xy") -> None:
    top, density = top or _brightest(found), found.density
    image = show_table(axes, found.edges, density, vmin=0, vmax=top)
    colour_bar(axes, image, "density", "max" if density.max() > 1.01 * top else "neither")
    axes.set_facecolor(image.cmap(0))
    frame(axes, title + f" ({found.source})" * bool(found.source), names)


def dots(axes: Axes, points: Floats, masses: Floats, colour: str, label: str = "") -> None:
    """Areas follow the masses."""
    largest = np.clip(1500 * masses.max(), 3, 60)
    across, along = points.T
    axes.scatter(across, along, s=largest * masses / masses.max(), color=colour, linewidths=0, label=label, zorder=3)


def _mark_atoms(axes: Axes, law: Law, pair: Sequence[int]) -> None:
    if isinstance(law, Pushforward) and law.has_regions and 0 < pieces.census(law)["atom"] <= MAX_DOTS:
        atoms = pieces.atoms(law)
        places = np.array([[atom.at[axis].lower for axis in pair] for atom in atoms], dtype=float)
        masses = np.array([atom.mass.upper for atom in atoms], dtype=float)
        label = f"{counted(len(atoms), 'atom')}, of mass {masses.sum():.3g}"
        across, along = places.T
        axes.scatter(
            across, along, s=30 + 150 * masses, color="#19b5a5", edgecolors="white", label=label, clip_on=False
        )
        axes.legend()


def _names(law: Law, pair: Sequence[int]) -> list[str]:
    return [axis_name(axis, law.dimension) for axis in pair]


def whole_curve(axes: Axes, law: Pushforward, title: str, pair: Sequence[int] = (0, 1)) -> None:
    """The line is thick where it holds much mass, as in an engraving."""
    ends, masses = curves.segments(law)
    ends = ends[..., pair]
    lengths = np.linalg.norm((ends[:, 1] - ends[:, 0]) / (np.ptp(ends, axis=(0, 1)) + 1e-300), axis=1)
    ink = np.divide(masses, lengths, out=np.zeros_like(masses), where=lengths > 1e-9) * lengths.sum()
    usual = min(1.6, 55 / (lengths.sum() + 1))
    thickness = usual * np.clip(ink, 0.15, 2.8)
    axes.add_collection(LineCollection(list(ends), colors=BLUE, linewidths=thickness, capstyle="round", clip_on=False))
    axes.margins(0)
    axes.autoscale_view()
    _mark_atoms(axes, law, pair)
    frame(axes, title, _names(law, pair))


def curve_or_zoom(axes: Axes, law: Pushforward, name: str) -> None:
    if curves.is_visible(law):
        whole_curve(axes, law, f"{name}: the curve, thick where heavy")
        return
    found, names = curves.window(law), ["x", "y"]
    axis, order = found.axis, -1 if found.axis else 1
    axes.add_collection(LineCollection(list(found.segments[..., ::order]), colors=BLUE, lw=1))
    axes.margins(0.02)
    axes.autoscale_view()
    shear, start, width = (decimal(x, upward=False, digits=3) for x in (found.shear, found.start, found.width))
    slant, values = (f" − c·{names[1 - axis]}", f"c ≈ {shear}, ") if found.shear else ("", "")
    names[axis] = f"({names[axis]}{slant} − a)/w\n{values}a ≈ {start}, w ≈ {width}"
    frame(axes, f"{name}: {'the' if found.is_complete else 'part of the'} curve, magnified", names)


def is_curve(law: Law) -> bool:
    return isinstance(law, Pushforward) and law.core.is_curve


def is_thin(law: Law, pair: Sequence[int] = (0, 1)) -> bool:
    """Is it better seen as dots or a line than as a density?"""
    if isinstance(law, Points):
        return len(law.weights) <= (_SMALL_GRID if isinstance(law, Grid) else MAX_DOTS)
    if not (isinstance(law, Pushforward) and is_curve(law)) or curves.segment_count(law) > curves.MAX_DRAWN:
        return False
    most = _SPACE_FILLING if law.is_folded and law.dimension == 2 else 40
    return max(curves.sweeps(law, axis) for axis in pair) < most


def _thin_panel(axes: Axes, law: Law, name: str, pair: Sequence[int], colour: str) -> None:
    if isinstance(law, Pushforward):
        whole_curve(axes, law, name, pair)
    elif isinstance(law, Points):
        dots(axes, float_points(law)[:, pair], float_masses(law), colour)
        frame(axes, name, _names(law, pair))


def _cells_for_curve(law: Law, others: Sequence[Law], pair: Sequence[int]) -> list[int]:
    """A histogram's own grid if there is one to compare with; else one too coarse to catch single sweeps."""
    for other in others:
        if isinstance(other, Histogram) and other.dimension == law.dimension and other.weights.size > 1:
            return [min(other.shape[axis], 1024) for axis in pair]
    if not (isinstance(law, Pushforward) and law.is_curve):
        return [SIDE, SIDE]
    crossings = max(curves.sweeps(law, axis) for axis in pair)
    return [int(min(max(round(crossings / 2), 2), SIDE))] * 2


def _share_view(panels: Sequence[Axes]) -> None:
    views = np.array([(axes.get_xlim(), axes.get_ylim()) for axes in panels])
    across, along = zip(views.min(axis=(0, 2)), views.max(axis=(0, 2)), strict=True)
    for axes in panels:
        axes.set(xlim=across, ylim=along)


def side_by_side(laws: Sequence[Law], names: Sequence[str], pair: Sequence[int], grid: Law | None) -> list[Panel]:
    """One panel for each law, on one colour scale if their densities are alike. Curves take the cells of `grid`."""
    others = [grid, *laws] if grid else laws
    rasters = [None if is_thin(law, pair) else raster(law, pair, _cells_for_curve(law, others, pair)) for law in laws]
    tops = [_brightest(found) for found in rasters if found]
    top = max(tops) if tops and max(tops) < 4 * min(tops) else None

    drawn: list[Axes] = []

    def panel(axes: Axes, index: int) -> None:
        law, name, found = laws[index], names[index], rasters[index]
        if found is None:
            _thin_panel(axes, law, name, pair, (BLUE, ORANGE)[index])
        else:
            cells = f", averaged on {'×'.join(map(str, found.masses.shape))} cells"
            heat_map(axes, found, name + cells * (is_curve(law) and not found.source), top, _names(law, pair))
            _mark_atoms(axes, law, pair)
        drawn.append(axes)
        _share_view(drawn)

    return [partial(panel, index=index) for index in range(len(laws))]


def together(axes: Axes, laws: Sequence[Law], names: Sequence[str]) -> None:
    """Both laws in one panel, as dots on their first two axes."""
    for law, name, colour in zip(laws, names, (BLUE, ORANGE), strict=True):
        if isinstance(law, Points) and len(law.weights) <= MAX_DOTS:
            dots(axes, float_points(law)[:, :2], float_masses(law), colour, name)
        else:
            across, along = sample(law, _SHOWN_SAMPLES, 0)[:, :2].T
            label = f"{name} ({_SHOWN_SAMPLES:,} samples)"
            axes.scatter(across, along, s=3, color=colour, alpha=0.5, linewidths=0, label=label)
    for handle in filter(None, axes.legend().legend_handles):
        setp(handle, sizes=[20], alpha=1)
    frame(axes, "", _names(laws[0], (0, 1)))


def plane_panels(laws: Sequence[Law], names: Sequence[str], grid: Law | None = None) -> list[Panel]:
    """The laws, and then each curve that was shown as a density."""
    panels = side_by_side(laws, names, (0, 1), grid)
    for law, name in zip(laws, names, strict=True):
        if isinstance(law, Pushforward) and law.is_curve and not is_thin(law):
            panels.append(partial(curve_or_zoom, law=law, name=name))
    return panels


def marginal_panels(laws: Sequence[Law], names: Sequence[str], grid: Law | None = None) -> list[Panel]:
    """Rows of three pairs of axes, the laws taking turns."""
    pairs = list(combinations(range(min(laws[0].dimension, MAX_AXES)), 2))
    columns = [side_by_side(laws, names, pair, grid) for pair in pairs]
    blocks = (columns[first : first + 3] for first in range(0, len(pairs), 3))
    return [column[row] for block in blocks for row in range(len(laws)) for column in block]
