"""Panels for the input side of a network: its linear regions, or its graph."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

from exactgen.estimates.forward import Floats, squashed
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.networks.outputs import is_dense
from exactgen.kernel.networks.wiring import affine, side_by_side
from exactgen.kernel.words import counted
from exactgen.show.captions import NO_CAPTIONS, Captions
from exactgen.show.curves import segment_count
from exactgen.show.pictures import BLUE, GREY, INK, ORANGE, Panel
from exactgen.show.planes import MAX_AXES, frame

MAX_GRAPH_PIECES = 1024
COLOURS = (BLUE, ORANGE, "#2a9160", "#8a4fb0")
_DEVIATIONS = 3.5  # of normal noise that are shown
_RANKS = (("an atom", "#19b5a5"), ("a segment", "#f3b27a"), ("a polygon", "#cfe0f3"))


def _shown_range(law: Pushforward, index: int) -> tuple[float, float]:
    if isinstance(noise := law.latent[index], Normal):
        mean, reach = float(noise.mean), _DEVIATIONS * float(noise.deviation)
        return mean - reach, mean + reach
    return float(noise[0]), float(noise[1])


def regions(axes: Axes, law: Pushforward) -> None:
    """Coloured by what each becomes."""
    found = law.core.regions
    polygons = [np.array(region.corners, dtype=float) for region in found]
    colours, thickness = [_RANKS[region.rank][1] for region in found], min(0.6, 12 / len(found) ** 0.5)
    is_many = len(found) > 2000
    axes.add_collection(PolyCollection(polygons, facecolors=colours, edgecolors=INK, lw=thickness, rasterized=is_many))
    axes.set(xlim=_shown_range(law, law.free[0]), ylim=_shown_range(law, law.free[1]))
    ranks = sorted({region.rank for region in found})
    axes.legend(handles=[Patch(color=_RANKS[rank][1], label=f"maps to {_RANKS[rank][0]}") for rank in ranks])
    frame(axes, f"Latent square: {counted(len(found), 'linear region')}", [f"input {index + 1}" for index in law.free])


def graph_of(law: Pushforward) -> tuple[Floats, Floats]:
    """Values of the one free input, the breakpoints among them, and a row of outputs for each."""
    found = law.core.regions
    ends = [(found[0], 0), *((region, 1) for region in found)]
    knots = np.array([region.corners[end][0] for region, end in ends], dtype=float)
    outputs = np.array([region.images[end] for region, end in ends], dtype=float)
    low, high = _shown_range(law, law.free[0])
    places = np.union1d(np.clip(knots, low, high), np.linspace(low, high, 400 if law.network.squash else 2))
    return places, squashed(law.network, np.column_stack([np.interp(places, knots, row) for row in outputs.T]))


def graphs(axes: Axes, laws: Sequence[Pushforward], names: Sequence[str], title: str) -> None:
    """`names` go with the outputs of all the laws, in order."""
    lines = [(places, row) for places, outputs in map(graph_of, laws) for row in outputs.T]
    for (places, row), name, colour in zip(lines, names, COLOURS, strict=False):
        axes.plot(places, row, color=colour, lw=1.3 if len(places) < 100 else 0.7, label=name)
    if len(lines) > 1:
        axes.legend()
    axes.grid(color=GREY, alpha=0.2)
    axes.set(title=title, xlabel="input")


def has_graph(law: Pushforward) -> bool:
    """Are there few linear pieces? Those with one image are one in the law, but not once the input is an output."""
    if len(law.free) != 1 or not law.has_regions:
        return False
    core = law.core
    if not core.is_curve or is_dense(core.network):
        return len(core.regions) <= MAX_GRAPH_PIECES
    if segment_count(core) > MAX_GRAPH_PIECES:
        return False
    free_input = affine([[int(index in law.free) for index in range(len(law.latent))]])
    return segment_count(Pushforward(side_by_side(free_input, core.network), law.latent)) <= MAX_GRAPH_PIECES


def latent_panels(law: Pushforward, captions: Captions = NO_CAPTIONS) -> list[Panel]:
    if len(law.free) == 2 and law.has_regions:
        return [partial(regions, law=law)]
    names = [captions.axis_label(axis, law.dimension) for axis in range(min(law.dimension, MAX_AXES))]
    return [partial(graphs, laws=[law], names=names, title="The network's output")] if has_graph(law) else []
