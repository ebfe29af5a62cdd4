"""A one-input network on [0, 1], listed piece by piece."""

from itertools import pairwise

from exactgen.formats.values import masses
from exactgen.kernel.arithmetic.numbers import ONE, ZERO
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import within
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, side_by_side
from exactgen.kernel.views import BoxMasses
from exactgen.statements.builder import interpolant

MAX_PIECES = 1 << 18


def polyline(network: Network) -> Network:
    """The same function at depth 2, with one neuron per piece."""
    strands = Pushforward(side_by_side(affine([[1]]), network), [(ZERO, ONE)]).strands
    within(sum(strand.copies * len(strand.times) for strand in strands), MAX_PIECES, "pieces to list one by one")
    parts = (part for strand in strands for part in strand.unfolded())
    vertices = sorted({vertex for part in parts for vertex in zip(*part.coordinates, strict=True)})
    slopes = [[(b - a) / (q[0] - p[0]) for a, b in zip(p, q, strict=True)] for p, q in pairwise(vertices)]
    bends = [vertex for vertex, (before, after) in zip(vertices[1:], pairwise(slopes), strict=False) if before != after]
    return interpolant(*zip(vertices[0], *bends, vertices[-1], strict=True))


def histogram_of(network: Network) -> Histogram:
    """The law of a network with one output and no flat piece: its density changes only at the values of its knots."""
    law = Pushforward(network, [(ZERO, ONE)])
    edges = sorted({y for strand in law.strands for part in strand.unfolded() for y in part.coordinates[0]})
    return Histogram(masses([law.view(BoxMasses).of([cell]).lower for cell in pairwise(edges)]), [edges])
