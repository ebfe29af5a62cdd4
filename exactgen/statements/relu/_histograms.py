"""The paper's classes of histograms (Definitions 1.5 and 1.6), and what its statements share."""

from collections.abc import Sequence
from itertools import pairwise, product

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.kernel.words import counted
from exactgen.statements.cases import Case
from exactgen.statements.definition import Kind, Whole

UNIT = (ZERO, ONE)
CELLS, ORDER = Whole(1, 1024), Whole(1, 10_000)
ON_A_GRID: dict[str, Kind] = {"n": CELLS, "s": ORDER, "target": Histogram}
# For statements that build the printed networks themselves.
ON_A_SMALL_GRID: dict[str, Kind] = {"n": Whole(1, 16), "s": Whole(1, 64), "target": Histogram}


def law_of(case: Case, network: Network, noise: tuple[Q, Q] = UNIT) -> Pushforward:
    return case.named("law", Pushforward(network, [noise]))


def weights_of(histogram: Histogram, n: int) -> list[list[Q]]:
    """The paper's weights w, the density on n equal cells a side: one row per x-column, or one row on a line."""
    spend(50 * n**histogram.dimension, n * histogram.total.bit_length())  # for sums over n unlike denominators
    scale, masses = Q(histogram.weights.size, histogram.total), histogram.weights
    for axis, cells in enumerate(histogram.shape):
        masses = masses.repeat(n // cells, axis)
    return [[mass * scale for mass in row] for row in masses.reshape(-1, n).tolist()]


def assume_shape(case: Case, name: str, network: Network, outputs: int) -> None:
    case.assume(f"{name} is a ReLU network from 1 input to {counted(outputs, 'output')}", network.is_relu(1, outputs))


def assume_positive(case: Case, histogram: Histogram) -> None:
    case.assume("every weight is positive", case.measure("least-density", histogram) > 0)


def assume_equal_cells(case: Case, histogram: Histogram, n: int, d: int) -> None:
    """The class E[0,1]_n^d. It holds the histograms whose own cells are unions of these."""
    is_grid = histogram.is_standard and histogram.dimension == d and not any(n % cells for cells in histogram.shape)
    case.assume(f"the histogram has {'×'.join([str(n)] * d)} equal cells on the unit cube", is_grid)
    assume_positive(case, histogram)


def exhibit_generator(case: Case, d: int) -> Network:
    network: Network = case.exhibit("network")
    assume_shape(case, "the generator", network, d)
    return network


def conclude_cell_masses(case: Case, law: Law, weights: Sequence[Sequence[Q]]) -> None:
    n = len(weights)
    for (i, column), (j, row) in product(enumerate(pairwise(equal_edges(n))), repeat=2):
        mass = case.measure("mass", law, box=[column, row])
        case.conclude(f"cell ({i}, {j}) has the target's mass", mass.equals(weights[i][j] / (n * n)))


def conclude_histogram(case: Case, law: Pushforward) -> None:
    """The law, on a line, is a histogram with positive weights. An atom rules out every histogram at once."""
    atoms = case.measure("atoms", law)
    case.conclude("the law has no atom, as a histogram has none", atoms.equals(0))
    if atoms.lower == 0:
        histogram = case.exhibit("histogram")
        case.assume("the histogram is on a line", histogram.dimension == 1)
        assume_positive(case, histogram)
        case.conclude("the law is the histogram", case.measure("w1", law, histogram, ground="l2").equals(0))
