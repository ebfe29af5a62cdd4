"""Panels for laws on a line: densities with their atoms, and distribution functions."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from exactgen.estimates.forward import Floats
from exactgen.kernel.arithmetic.numbers import ONE
from exactgen.kernel.geometry.profiles import Profile
from exactgen.kernel.laws.atoms import MAX_ATOMS
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.lines.lines import line_profile, near_profile
from exactgen.show import anatomy as pieces
from exactgen.show.curves import segment_count
from exactgen.show.pictures import BLUE, GREY, ORANGE, Panel
from exactgen.show.rasters import Raster, binned, drawn_samples, float_masses, float_points, raster, widened

MAX_STEMS = 200
MAX_PIECES = 2000  # more are averaged over bins
_BINS, _POINTS = 400, 2000
_NONE = np.zeros((0, 2))


class Outline(NamedTuple):
    """Rows (x, height). The density leaves out the atoms that are listed."""

    density: Floats
    atoms: Floats
    source: str = ""

    def below(self, places: Floats) -> Floats:
        """The distribution function."""
        spots, masses = self.atoms[self.atoms[:, 0].argsort()].T
        levels: Floats = np.append(0, masses.cumsum())[np.searchsorted(spots, places, side="right")]
        if not len(self.density):
            return levels
        x, height = self.density.T
        before = np.append(0, (np.diff(x) * (height[:-1] + height[1:]) / 2).cumsum())
        inside = np.clip(places, x[0], x[-1])
        index = np.searchsorted(x, inside, side="right") - 1
        return np.asarray(
            levels + before[index] + (inside - x[index]) * (height[index] + np.interp(inside, x, height)) / 2
        )


def _steps(found: Raster, atoms: Floats = _NONE) -> Outline:
    heights = np.pad(found.density.repeat(2), 1) * (1 - atoms[:, 1].sum())
    return Outline(np.column_stack([found.edges[0].repeat(2), heights]), atoms, found.source)


def _exact(profile: Profile) -> Outline:
    """A piece whose ends floats cannot tell apart is drawn as an atom."""
    corners, atoms = [], list(profile.atoms())
    for left, right, a, b in profile.densities():
        if float(left) < float(right):
            corners += [(left, a), (right, b)]
        elif a or b:
            atoms.append((left, (right - left) * (a + b) / 2))
    closed = [(corners[0][0], 0), *corners, (corners[-1][0], 0)] if corners else []
    return Outline(np.array(closed, dtype=float).reshape(-1, 2), np.array(atoms, dtype=float).reshape(-1, 2))


def _of_network(law: Pushforward) -> Outline:
    if law.is_piecewise_affine and (segment_count(law) if law.is_curve else len(law.simplices)) <= MAX_PIECES:
        return _exact(line_profile(law))
    atoms = _NONE
    if law.has_regions and pieces.census(law)["atom"] <= MAX_ATOMS:
        atoms = np.array([(at.lower, mass.upper) for (at,), mass in pieces.atoms(law)], dtype=float).reshape(-1, 2)
    if law.is_piecewise_affine and not len(atoms):
        ((low, high),) = law.bounding_box()
        edges = np.linspace(*widened(float(low), float(high)), _BINS + 1)
        near = _exact(near_profile(law, (high - low or ONE) / (64 * _BINS))[0])
        return _steps(Raster([edges], np.diff(near.below(edges[1:]), prepend=0), "binned"))
    points = drawn_samples(law)
    source = f"{len(points):,} samples"
    for place, _ in atoms[:MAX_STEMS]:
        points = points[~np.isclose(points[:, 0], place, rtol=1e-10, atol=1e-14)]
    return _steps(binned(points, None, source), atoms[:MAX_STEMS]) if len(points) else Outline(_NONE, atoms)


def outline(law: Law) -> Outline:
    if isinstance(law, Pushforward):
        return _of_network(law)
    if law.offers(Profile):
        return _exact(law.view(Profile))
    if law.offers(Points):
        law = law.view(Points)
        places, owners = np.unique(float_points(law)[:, 0], return_inverse=True)
        return Outline(_NONE, np.column_stack([places, np.bincount(owners, float_masses(law))]))
    found = raster(law, [0])
    (edges,) = found.edges
    return _steps(found if len(edges) <= MAX_PIECES else found.on([np.linspace(edges[0], edges[-1], _BINS + 1)]))


def densities(axes: Axes, outlines: Sequence[Outline], names: Sequence[str]) -> None:
    """Atoms stand as stems, on a scale of their own."""
    stems, handles = None, []
    for found, name, colour, dashes in zip(outlines, names, (BLUE, ORANGE), ("-", "--"), strict=False):
        if len(found.atoms) > MAX_STEMS and not len(found.density):
            found = _steps(binned(found.atoms[:, :1], found.atoms[:, 1], f"{len(found.atoms):,} atoms, binned"))
        if found.density[:, 1].any():
            axes.fill_between(*found.density.T, color=colour, alpha=0.15, lw=0)
            label = name + f" ({found.source})" * bool(found.source)
            handles += axes.plot(*found.density.T, dashes, color=colour, lw=1.3, label=label)
        if len(found.atoms):
            stems = stems or axes.twinx()
            stems.vlines(found.atoms[:, 0], 0, found.atoms[:, 1], color=colour, lw=1.5)
            handles += stems.plot(*found.atoms.T, "o", color=colour, markersize=5, label=f"{name}: atoms")
    for scale in filter(None, (axes, stems)):
        scale.set_ylim(0, 1.3 * scale.get_ylim()[1])
    if stems:
        stems.set_ylabel("mass of an atom")
        stems.grid(visible=False)
        stems.spines.right.set_visible(True)
    axes.set(title="Density and atoms" if stems else "Density", xlabel="x", ylabel="density")
    axes.yaxis.set_visible(bool(axes.lines))
    (stems or axes).legend(handles=handles, loc="upper right", ncols=2 if len(handles) > 2 else 1)


def _places(outlines: Sequence[Outline]) -> Floats:
    known = np.concatenate([rows[:, 0] for found in outlines for rows in (found.density, found.atoms)])
    low, high = widened(known.min(), known.max())
    return np.linspace(low - (high - low) / 50, high + (high - low) / 50, _POINTS)


def distributions(axes: Axes, outlines: Sequence[Outline], names: Sequence[str]) -> None:
    places = _places(outlines)
    levels = [found.below(places) for found in outlines]
    for level, name, colour, dashes in zip(levels, names, (BLUE, ORANGE), ("-", "--"), strict=False):
        axes.plot(places, level, dashes, color=colour, lw=1.3, label=name)
    if len(levels) == 2:
        axes.fill_between(
            places, levels[0], levels[1], color=GREY, alpha=0.3, lw=0, label="its area is W1", rasterized=True
        )
        axes.legend(loc="upper left")
    axes.set(title="Distribution function", xlabel="x", ylabel="cumulative mass")


def line_panels(laws: Sequence[Law], names: Sequence[str]) -> list[Panel]:
    outlines = list(map(outline, laws))
    return [partial(panel, outlines=outlines, names=names) for panel in (densities, distributions)]
