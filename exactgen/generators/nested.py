"""A generator for histograms in any dimension, within the bounds of Theorem 5.1. In one, it is Theorem 3.3."""

from itertools import pairwise

from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.statements.builder import Builder, Form, quantile, summed


def nested(target: Histogram, s: int) -> Network:
    """Draw one coordinate at a time. Folding its position within its cell gives fresh noise for the next.

    There is a branch for each choice of cells so far; all but one of them hold zero.
    """
    net = Builder()
    noises: list[Form] = net.inputs
    finished: list[Form] = []
    for axis, edges in enumerate(target.edges):
        cuts = [edge - edges[0] for edge in edges]
        masses = target.weights.reshape(len(noises), len(cuts) - 1, -1).sum(axis=2).tolist()
        draws = [net.through(quantile(row, cuts), noise) for row, noise in zip(masses, noises, strict=True)]
        finished = list(map(net.relu, finished))
        net.next_layer()
        if axis == target.dimension - 1:
            finished.append(summed(draws))
            break
        draws, finished = list(map(net.relu, draws)), list(map(net.relu, finished))
        net.next_layer()
        finished.append(summed(draws))
        noises = [(draw - left) * (1 / (right - left)) for draw in draws for left, right in pairwise(cuts)]
        for stage in [net.fold] * s + [net.relu]:
            noises, finished = list(map(stage, noises)), list(map(net.relu, finished))
            net.next_layer()
    return net.finish([x + edges[0] for x, edges in zip(finished, target.edges, strict=True)])
