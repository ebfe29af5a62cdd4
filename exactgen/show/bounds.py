"""Panels of certified bounds against s and n, beside the paper's. Each point is a network that the kernel checked."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes

from exactgen.generators.plans import Generator, generator_for
from exactgen.generators.promises import Promise, promise
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.search.generators import generator_evidence
from exactgen.show.pictures import BLUE, GREY, ORANGE, Panel
from exactgen.show.scales import decades, show_powers

ORDERS = (1, 2, 3, 4, 6, 8, 10)
MAX_FIXED_ORDER = 6  # while n varies
SIDES = {2: (1, 2, 4, 8, 16), 3: (1, 2, 4)}  # by dimension; small, so that the networks are quick to certify


class Trial(NamedTuple):
    w1: Enclosure
    connectivity: int
    printed: Promise


def trial(like: Generator, n: int, s: int) -> Trial:
    """The same construction for the same histogram, averaged on n cells a side."""
    generator = generator_for(like.histogram, s, None, n, like.construction)
    law = Pushforward(generator.network, [(ZERO, ONE)])
    w1 = generator_evidence(law, generator, generator.histogram).enclosure
    return Trial(w1, generator.network.connectivity, promise(like.construction, generator.histogram.shape, s))


def _finish(axes: Axes, title: str, name: str, ticks: Sequence[float], labels: Sequence[int]) -> None:
    axes.set(title=title, xlabel=name)
    axes.set_xticks(ticks, list(map(str, labels)))
    axes.grid(color=GREY, alpha=0.2)
    show_powers(axes.yaxis)
    axes.legend()


def _errors(axes: Axes, trials: Sequence[Trial], title: str, name: str, values: Sequence[int]) -> None:
    places = [decades(Q(value)) for value in values] if name == "n" else values
    theorem = f"Theorem {trials[0].printed.theorem}"
    axes.plot(places, [decades(one.printed.w1) for one in trials], "--", color=ORANGE, label=theorem)
    axes.plot(places, [decades(one.w1.upper) for one in trials], "o-", color=BLUE, label="certified upper bound")
    lower = [decades(one.w1.lower) for one in trials]
    axes.plot(places, lower, "^:", color=BLUE, markerfacecolor="white", lw=1, label="certified lower bound")
    _finish(axes, title, name, places, values)


def _sizes(axes: Axes, trials: Sequence[Trial], title: str, values: Sequence[int]) -> None:
    places, theorem = [decades(Q(value)) for value in values], f"Theorem {trials[0].printed.theorem}"
    axes.plot(places, [decades(Q(one.printed.connectivity)) for one in trials], "--", color=ORANGE, label=theorem)
    axes.plot(places, [decades(Q(one.connectivity)) for one in trials], "o-", color=BLUE, label="counted")
    _finish(axes, title, "n", places, values)


def bound_panels(generator: Generator) -> list[Panel]:
    """None where the paper promises nothing, or from four dimensions up, where even small grids are slow."""
    histogram = generator.histogram
    if histogram.dimension not in SIDES or not histogram.is_standard:
        return []
    sides = SIDES[histogram.dimension]
    n, s = min(max(histogram.shape), sides[-2]), min(generator.s, MAX_FIXED_ORDER)
    by_order, by_side = [trial(generator, n, k) for k in ORDERS], [trial(generator, k, s) for k in sides]
    return [
        partial(_errors, trials=by_order, title=f"W1 to the histogram, at n = {n}", name="s", values=ORDERS),
        partial(_errors, trials=by_side, title=f"W1 to the histogram, at s = {s}", name="n", values=sides),
        partial(_sizes, trials=by_side, title=f"Connectivity, at s = {s}", values=sides),
    ]
