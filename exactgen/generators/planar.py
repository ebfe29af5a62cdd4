"""Generators for histograms in the plane, after Theorems 4.3 and 4.4. Every cell must have mass."""

from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.statements.builder import Builder, Form, on_ramps, quantile, summed


def _marginal(target: Histogram) -> Polyline:
    return quantile(target.weights.sum(axis=1).tolist(), target.edges[0])


def _height(net: Builder, target: Histogram, sweeps: list[Form]) -> Form:
    """Σ_i Q_i(z_i), Q_i being column i's conditional quantile map; z_i is zero outside its column."""
    columns = zip(target.weights.tolist(), sweeps, strict=True)
    return summed(net.through(quantile(masses, target.edges[1]), z) for masses, z in columns) + target.edges[1][0]


def paper(target: Histogram, s: int) -> Network:
    """Equation (4) of the paper: a three-neuron sawtooth per column, joined to its neighbours by identities.

    Each column's weights are divided by that column's own sum. The columns share the first layer.
    """
    net, across = Builder(), target.edges[0]
    x = net.through(_marginal(target), net.inputs[0]) + across[0]
    net.next_layer()
    sweeps = [net.identity((x - left) * (1 / (right - left))) for left, right in pairwise(across)]
    for stage in [net.tent] * s + [net.identity]:
        x = net.identity(x)
        net.next_layer()
        sweeps = list(map(stage, sweeps))
    x = net.identity(x)
    net.next_layer()
    y, x = _height(net, target, sweeps), net.identity(x)
    net.next_layer()
    return net.finish([x, y])


def lean(target: Histogram, s: int) -> Network:
    """The same map from one sawtooth, shared by all columns: it folds a zigzag that crosses [0, 1] per column."""
    net, marginal = Builder(), _marginal(target)
    origin = target.edges[0][0]
    across = [edge - origin for edge in target.edges[0]]
    ramps = net.ramps(net.inputs[0], marginal.knots[:-1])
    x = on_ramps(marginal, ramps)
    sweep = on_ramps(Polyline(marginal.knots, [Q(index % 2) for index in range(len(across))]), ramps)
    net.next_layer()
    for _ in range(s):
        sweep, x = net.fold(sweep), net.relu(x)
        net.next_layer()
    # A column's gate is the distance from x to that column; the sweep is at most `steepest` times as large.
    steepest = 2**s / min(right - left for left, right in pairwise(across))
    gates = [
        summed([net.relu(-x + left)] if left > 0 else []) + summed([net.relu(x - right)] if right < across[-1] else [])
        for left, right in pairwise(across)
    ]
    sweep, x = net.relu(sweep), net.relu(x)
    net.next_layer()
    sweeps, x = [net.relu(sweep - gate * steepest) for gate in gates], net.relu(x)
    net.next_layer()
    y, x = _height(net, target, sweeps), net.relu(x)
    net.next_layer()
    return net.finish([x + origin, y])


def one_column(target: Histogram, s: int) -> Network:
    """Theorem 4.3, for a histogram of a single column: t ↦ (t, Q(g_s(t)))."""
    net, (left, right) = Builder(), target.edges[0]
    x = net.relu(net.inputs[0])
    sweep = x * 2 - net.relu(net.inputs[0] - Q(1, 2)) * 4
    net.next_layer()
    for stage in [net.fold] * (s - 1) + [net.relu]:
        sweep, x = stage(sweep), net.relu(x)
        net.next_layer()
    y, x = _height(net, target, [sweep]), net.relu(x)
    net.next_layer()
    return net.finish([x * (right - left) + left, y])
