"""The graph x ↦ (x, Φ(x)) of a one-input network, as strands, so that a deep sawtooth stays folded."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.folding import trace
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, side_by_side
from exactgen.kernel.records import Record

Interval = tuple[Q, Q] | None  # None is the whole line


class Peak(NamedTuple):
    value: Q
    at: Q


def read_interval(claim: Record) -> Interval:
    if "on" not in claim:
        return None
    low, high = claim.rationals("on", 2)
    if not low < high:
        raise Malformed(f"{claim.at('on')}: an interval must run from low to high")
    return low, high


def interval_in_words(on: Interval) -> str:
    return "on the whole line" if on is None else f"on [{on[0]}, {on[1]}]"


def _tail(network: Network, side: Q) -> tuple[Q, Sequence[Q]]:
    """A distance t beyond which no neuron changes sign along x = side·t, and each output's slope in t there."""
    reach, offsets, slopes = ZERO, [ZERO], [side]
    for level, layer in enumerate(network.layers):
        if level:
            pairs = list(zip(slopes, offsets, strict=True))
            reach = max([reach, *(-offset / slope for slope, offset in pairs if slope)])
            offsets = [offset if (slope, offset) > (ZERO, ZERO) else ZERO for slope, offset in pairs]
            slopes = [max(slope, ZERO) for slope in slopes]
        offsets, slopes = layer(offsets), [image - b for image, b in zip(layer(slopes), layer.bias, strict=True)]
    return reach, slopes


class Graph:
    """On the whole line, it is traced over an interval that reaches into both of its affine tails."""

    def __init__(self, network: Network, on: Interval) -> None:
        if network.inputs != 1:
            raise Rejected(f"this is about networks with one input, and here there are {network.inputs}")
        graph = side_by_side(affine([[1]]), network)
        self._axes = range(1, graph.outputs)
        self._outward: Sequence[Q] = []
        if on is None:
            (left, falling), (right, rising) = _tail(network, -ONE), _tail(network, ONE)
            on, self._outward = (-left - 1, right + 1), [*falling, *rising]
        self.strands = trace(graph, on[:1], on[1:])

    def peak(self, sign: int) -> Peak:
        """The greatest value of sign·Φ_i(x), over all outputs and the traced interval."""
        peaks = []
        for strand in self.strands:
            strand.pay(3)
            spend(5 * len(strand.steps) * len(self._axes))
            for axis in self._axes:
                value, x = max(zip((sign * y for y in strand.coordinates[axis]), strand.coordinates[0], strict=True))
                for step, count in strand.steps:
                    if sign * step[axis] > 0:
                        value, x = value + (count - 1) * sign * step[axis], x + (count - 1) * step[0]
                peaks.append(Peak(value, x))
        return max(peaks)

    def supremum(self, sign: int) -> Q:
        if any(sign * slope > 0 for slope in self._outward):
            raise Rejected("it is unbounded on the whole line")
        return self.peak(sign).value

    def slope(self, ground: str) -> Enclosure:
        """The Lipschitz constant: the steepest piece. Translates of a piece have its slope."""
        slopes = []
        for strand in self.strands:
            strand.pay(20)
            for (x0, *before), (x1, *after) in pairwise(zip(*strand.coordinates, strict=True)):
                slopes.append(norm(((b - a) / (x1 - x0) for a, b in zip(before, after, strict=True)), ground))
        return Enclosure(max(slope.lower for slope in slopes), max(slope.upper for slope in slopes))
