"""Choosing a construction, its grid and its sawtooth order for a target."""

from dataclasses import dataclass
from itertools import pairwise
from math import prod

from exactgen.formats.values import whole
from exactgen.generators.nested import nested
from exactgen.generators.planar import lean, one_column, paper
from exactgen.generators.regrid import filled, on_equal_cells, regridded
from exactgen.generators.snake import snake, snake_strips
from exactgen.kernel.arithmetic.numbers import ZERO, Q, sqrt
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import MAX_FAMILIES, within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law

CONSTRUCTIONS = {"lean": lean, "paper": paper, "thm-4.3": one_column, "thm-5.1": nested, "snake": snake}
DEFAULT_EPS = Q(1, 10**6)
DEFAULT_DENSITY_EPS = Q(1, 1000)  # ten times this from three dimensions up
MAX_ORDER = 10_000
MAX_GENERATOR_CELLS = 1 << 21
_EMPTY_SHARE = Q(1, 1024)  # of the error, spent on crossing empty cells
_GRID_SHARE = Q(15, 16)  # of the error, at most spent on replacing a density by a histogram
_CHEAP_CELLS = 1 << 10


@dataclass(frozen=True)
class Generator:
    network: Network
    construction: str
    s: int
    histogram: Histogram  # what the network is built for, before its empty cells are filled
    strips: list[int]  # sweeps per cell: one number for all, or one each
    default_eps: Q | None = None  # the accuracy that was aimed at because the user gave none
    to_target: Fact | None = None  # W1 from the target to the histogram, if that was found on the way


def _error_at_order_zero(histogram: Histogram) -> Q:
    """The W1 error of order s is at most this over 2^s."""
    widths = [max(b - a for a, b in pairwise(cuts)) for cuts in histogram.edges[: max(histogram.dimension - 1, 1)]]
    return widths[0] / 3 if len(widths) == 1 else sqrt(sum((width**2 for width in widths), ZERO) / 6).upper


def _order(histogram: Histogram, eps: Q) -> int:
    error = _error_at_order_zero(histogram) * (1 if histogram.weights.all() else 1 + 2 * _EMPTY_SHARE)
    return max(1, int(-(-error // eps) - 1).bit_length())


def _construction(name: str | None, dimension: int) -> str:
    if name is None:
        return "lean" if dimension == 2 else "thm-5.1"
    if (name := str(name).lower()) not in CONSTRUCTIONS:
        raise BadInput(f"unknown construction {name!r}: choose from {', '.join(CONSTRUCTIONS)}")
    if dimension > 2 and name != "thm-5.1":
        raise BadInput(f"the construction {name} is for 2-D targets; this one is {dimension}-D, so use thm-5.1")
    return name if dimension == 2 else "thm-5.1"


def _single_column(histogram: Histogram) -> Histogram:
    across, heights = histogram.edges
    column = regridded(histogram, [(across[0], across[-1]), heights])
    if regridded(column, histogram.edges).weights.tolist() != histogram.weights.tolist():
        raise BadInput("the construction thm-4.3 needs a density that does not depend on x")
    return column


def _check_size(shape: tuple[int, ...]) -> tuple[int, ...]:
    if prod(shape) > MAX_GENERATOR_CELLS:
        raise LimitExceeded(f"a generator has at most {MAX_GENERATOR_CELLS:,} cells: choose fewer per side with --n")
    within(prod(shape[:-1]) << len(shape), MAX_FAMILIES, "families of segments (choose fewer cells per side with --n)")
    return shape


def _density_plan(target: Law, eps: Q | None, n: int | None) -> tuple[Histogram, Q, Q | None]:
    """The histogram for a density, the error left for the sweeps, and the accuracy if it is our own choice."""
    from exactgen.generators.binning import binned, binned_within
    from exactgen.kernel.laws.density import MAX_DENSITY_CELLS, Density

    if not isinstance(target, Density):
        raise BadInput(f"cannot build a generator for {target.describe()}: give a histogram, an image or a density")
    d = target.dimension
    if n is not None:
        histogram, _, error = binned(target, _check_size((whole(n, "n"),) * d))
        if eps is None or eps <= error:
            return histogram, error / 4 or DEFAULT_EPS, None
        return histogram, eps - error, None
    goal = eps or (DEFAULT_DENSITY_EPS if d <= 2 else DEFAULT_DENSITY_EPS * 10)
    # While cells are cheap, leave most of the error to the sweeps, so that the lower bound is not zero.
    histogram, _, error = binned_within(target, goal / 4, _CHEAP_CELLS)
    if error > goal * _GRID_SHARE:
        if (error / goal) ** d * histogram.weights.size**2 > 2 * MAX_DENSITY_CELLS**2:
            raise LimitExceeded(f"that accuracy needs more than {MAX_DENSITY_CELLS:,} cells: choose a larger --eps")
        histogram, _, error = binned_within(target, goal * _GRID_SHARE, MAX_DENSITY_CELLS)
    _check_size(histogram.shape)
    return histogram, goal - error if error < goal else error / 4, None if eps else goal


def generator_for(
    target: Law, s: int | None, eps: Q | None, n: int | None, construction: str | None, is_squared: bool = False
) -> Generator:
    """If `is_squared`, the accuracy is one in W2, where a stray mass costs its root."""
    if s is not None and eps is not None:
        raise BadInput("give s or eps, not both")
    d, name = target.dimension, _construction(construction, target.dimension)
    if s is not None:
        within(whole(s, "s"), MAX_ORDER, "folds (s)")
    if isinstance(target, Histogram):
        shape = _check_size(target.shape if n is None else (whole(n, "n"),) * d)
        histogram = target if n is None else on_equal_cells(target, shape)
        sweep_error, default_eps = eps or DEFAULT_EPS, DEFAULT_EPS if s is None and eps is None and d > 1 else None
    else:
        histogram, sweep_error, default_eps = _density_plan(target, eps, n)
    if name == "thm-4.3":
        histogram = _single_column(histogram)
    order = _order(histogram, sweep_error * (Q(4, 5) if is_squared else 1)) if s is None else whole(s, "s")
    within(order, MAX_ORDER, "folds (s)")
    extent = sum((high - low for low, high in histogram.bounding_box()), ZERO)
    share = _EMPTY_SHARE * _error_at_order_zero(histogram) / (extent * 2**order)
    network = CONSTRUCTIONS[name](filled(histogram, share**2 if is_squared else share), order)
    strips = snake_strips(histogram, order) if name == "snake" else [2**order]
    return Generator(network, "thm-3.3" if d == 1 else name, order, histogram, strips, default_eps)
