"""The paper's classes of histograms (Definitions 1.5 and 1.6), and the parameters that its statements share."""

from exactgen.kernel.numbers import ONE, ZERO, Q
from exactgen.kernel.objects.histogram import Histogram
from exactgen.kernel.objects.network import Network
from exactgen.kernel.objects.pushforward import Pushforward
from exactgen.statements.cases import Case
from exactgen.statements.definition import Whole

UNIT = (ZERO, ONE)
CELLS, ORDER = Whole(1, 1024), Whole(1, 10_000)
ON_A_GRID = {"n": CELLS, "s": ORDER, "target": Histogram}


def law_of(case: Case, network: Network, noise: tuple[Q, Q] = UNIT) -> Pushforward:
    return case.named("law", Pushforward(network, [noise]))


def assume_positive(case: Case, histogram: Histogram) -> None:
    case.assume("every weight is positive", case.measure("least-density", histogram) > 0)


def assume_equal_cells(case: Case, histogram: Histogram, n: int, d: int) -> None:
    """The class E[0,1]_n^d."""
    is_grid = histogram.is_standard and histogram.shape == (n,) * d
    case.assume(f"the histogram has {'×'.join([str(n)] * d)} equal cells on the unit cube", is_grid)
    assume_positive(case, histogram)


def exhibit_generator(case: Case, d: int) -> Network:
    network: Network = case.exhibit("network")
    is_right = (network.inputs, network.outputs) == (1, d) and not network.squash
    case.assume(f"the network is a ReLU network from 1 input to {d} outputs", is_right)
    return network
