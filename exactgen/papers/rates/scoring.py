"""Each estimate's error, as an enclosure from the kernel: the measurement has no sampling floor."""

from bisect import bisect_left
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from exactgen.formats import sources, values
from exactgen.formats.latent import as_law
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.points import Points
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.classes.norms import interval_bound, largest_weight
from exactgen.papers.rates.models import Array
from exactgen.papers.rates.sizes import Limits
from exactgen.search.claims import measured
from exactgen.search.evidence import Evidence
from exactgen.search.smooth_ipm import smooth_ipm
from exactgen.search.strips import strip_evidence
from exactgen.search.w1 import w1_evidence

GAPS = {1: Q(1, 100), 2: Q(1, 10), 3: Q(1, 5)}  # by dimension; a gap g can tilt the tail's slope by g/2.8
CELL_GAP = Q(1, 8)  # from a histogram, where a narrower gap is cheap


@cache
def target_law(source: str) -> Density:
    if not isinstance(law := sources.load(source), Density):
        raise BadInput("the target of a rate experiment is a formula, such as density:1/2+x")
    return law


def require_member(network: Network, limits: Limits, role: str) -> None:
    """The kernel confirms that the network lies in the paper's class; its final clipping bounds its output."""
    output = interval_bound(network, ((ZERO, ONE),) * network.inputs)
    found: tuple[Q | int, ...] = (
        output,
        largest_weight(network.layers),
        network.depth,
        network.width,
        network.connectivity,
    )
    for name, value, limit in zip(Limits._fields, found, limits, strict=True):
        if not value <= limit:
            raise Rejected(f"a trained {role} is outside its class: the bound {limit} on its {name} fails")


def holder_error(estimate: Law, target: Law, beta: int) -> Enclosure:
    gap = GAPS[target.dimension]
    return (
        w1_evidence(estimate, target, "l2", gap).enclosure if beta == 1 else smooth_ipm(estimate, target, gap).enclosure
    )


def generator_error(generator: Network, target: Law, beta: int) -> Enclosure:
    return holder_error(as_law(generator), target, beta)


def cell_error(generator: Network, histogram: Histogram, folds: int, target: Law) -> Enclosure:
    """W1 from the network's own law, by way of the histogram that it was built to sweep."""
    law = as_law(generator)
    if target.dimension == 1:
        return holder_error(law, target, 1)
    evidence, near = Evidence(law, target), strip_evidence(law, histogram, [2**folds], "l2", is_built=True)
    return evidence.add_through(0, near, lambda a, b: w1_evidence(a, b, "l2", CELL_GAP))


@cache
def _ramp_means(target: Law, cells: int) -> list[Enclosure]:
    """The mean of clip(x − left, 0, right − left) for each cell: its distance from its mean at the origin, zero."""
    origin = Points(np.zeros((1, 1)))
    cuts = pairwise(equal_edges(cells))
    ramps = (Network(values.layers([([[1], [1]], [-left, -right]), ([[1, -1]], [0])])) for left, right in cuts)
    return [measured("ipm", target, origin, ramp).enclosure for ramp in ramps]


def critic_class_error(samples: Array, target: Law, cells: int) -> Enclosure:
    """The distance on a line in the class of critics with slopes in [−1, 1] on equal cells: Σ |Δ mean of a ramp|."""
    xs = list(map(Q, np.sort(samples.ravel()).tolist()))
    sums, n = [ZERO, *accumulate(xs)], len(xs)
    capped = [(sums[k] + (n - k) * cut) / n for cut in equal_edges(cells) for k in [bisect_left(xs, cut)]]
    error = Enclosure.exactly(0)
    for (before, after), mean in zip(pairwise(capped), _ramp_means(target, cells), strict=True):
        low, high = after - before - mean.upper, after - before - mean.lower
        error += Enclosure(max(low, -high, ZERO), max(high, -low))
    return error
