"""What the four captions of Perekrestenko, Müller and Bölcskei describe. They give no weights, so these are ours."""

from functools import partial

import numpy as np

from exactgen.generators.planar import one_column, paper
from exactgen.generators.snake import snake
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, chained
from exactgen.show.latents import graphs
from exactgen.show.pictures import Panel, Picture
from exactgen.show.planes import heat_map, whole_curve
from exactgen.show.rasters import raster
from exactgen.statements.relu._maps import quantile_map, sawtooth
from exactgen.statements.relu.snake import heights

EVEN, ODD = [1, 5, 2, 8], [6, 1, 7, 2]  # masses up a column; equal sums make the x-marginal uniform


def _law(network: Network) -> Pushforward:
    return Pushforward(network, [(ZERO, ONE)])


def _graph(network: Network, title: str, output: int = 0) -> Panel:
    chosen = chained(network, affine([[int(axis == output) for axis in range(network.outputs)]]))
    return partial(graphs, laws=[_law(chosen)], names=[title], title=title)


def _quantiles(masses: list[int]) -> Network:
    return quantile_map([Q(mass * len(masses), sum(masses)) for mass in masses])


def _generated(network: Network, n: int) -> Panel:
    return partial(heat_map, found=raster(_law(network), (0, 1), (n, n)), title=f"The law, averaged on {n}×{n} cells")


def _first() -> Picture:
    network = one_column(Histogram(np.array([EVEN])), 4)
    panels = [_graph(_quantiles(EVEN), "f(x)"), _graph(network, "f(g₄(x))", 1), _generated(network, 4)]
    return Picture("After Figure 1: the map x ↦ (x, f(g₄(x)))", panels)


def _second() -> Picture:
    network = paper(Histogram(np.array([EVEN, ODD, EVEN, ODD])), 3)
    panels = [_graph(_quantiles(ODD), "f₁ = f₃"), _graph(network, "Σ fᵢ(g₃(4x − i))", 1), _generated(network, 4)]
    return Picture("After Figure 2: a general histogram; f₀ = f₂ is the f of Figure 1", panels)


def _third() -> Picture:
    panels = [_graph(sawtooth(2), "g₂ on Δ"), _graph(heights([ONE], 1, 2), "h₂ on Δ")]
    return Picture("After Figure 3: n = 1, Δ = [0, 1] and s = 2", panels)


def _fourth() -> Picture:
    network = snake(Histogram(np.array([[1, 4], [3, 2]])), 2)
    curve: Panel = partial(whole_curve, law=_law(network), title="The curve")
    panels = [_graph(network, "The first output"), _graph(network, "The second output, z", 1), curve]
    return Picture("After Figure 4: the snake map, repaired, for n = 2 and s = 2", [*panels, _generated(network, 2)], 2)


FIGURES = {1: _first, 2: _second, 3: _third, 4: _fourth}
