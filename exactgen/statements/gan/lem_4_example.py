"""The numbers in the counterexample to Lemma 4 with complete classes. Its erratum lists the steps that are argued."""

from itertools import pairwise

import numpy as np

from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Enclosure, Q, greatest, least
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine
from exactgen.statements.builder import Builder, summed
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement

DRAWS, WEIGHT, WIDTH, NONZERO = 4096, 4, 65, 196
SLOPE = WIDTH * WEIGHT**2
RAMP = Q(1, 32)


def _plateau(low: Q, high: Q) -> Network:
    """1 on [low, high] and −1 a ramp's length away, within [−1, 1]. Four neurons make each change of slope."""
    net = Builder()
    bends = [(low - RAMP, 1), (low, -1)] * (low > -1) + [(high, -1), (high + RAMP, 1)] * (high < 1)
    neurons = [net.relu((net.inputs[0] - knot) * WEIGHT) * (sign * WEIGHT) for knot, sign in bends for _ in range(4)]
    net.next_layer()
    return net.finish([summed(neurons) + (-1 if low > -1 else 1)])


def _loss_of_constants(case: Case, sampling: Enclosure) -> Enclosure:
    """For a constant b in [low, high], the loss is at least f(b) − E_μ̂ f, with f the plateau over that interval."""
    losses: list[Enclosure] = []
    shares: list[Enclosure] = []
    for low, high in pairwise([-ONE, *equal_edges(8, HALF, ONE)]):
        critic = case.named(f"critic-{len(losses) + 1}", _plateau(low, high))
        mean = case.measure("mean", Pushforward(critic, [(HALF, ONE)]), axis=0)
        slope = case.measure("slope", critic, on=[-ONE, ONE], ground="l2")
        losses.append(case.measure("lowest", critic, on=[low, high]) - mean - slope * sampling)
        limits = {"largest-weight": WEIGHT, "depth": 2, "width": WIDTH, "connectivity": NONZERO}
        shares += [case.measure(quantity, critic) / limit for quantity, limit in limits.items()]
        shares.append(case.measure("sup-norm", critic, box=[[-ONE, ONE]]))
    case.conclude("the critics are in F_NN(1, 4, 2, 65, 196): the largest share of a limit", greatest(*shares) <= 1)
    return least(*losses)


def wording(case: Case) -> None:
    target = case.named("target", Histogram(np.array([0, 1])))
    sample = case.named("sample", Grid(np.repeat([0, 1], DRAWS)))
    linear, constant = (Pushforward(affine([[w]], [b]), [(ZERO, ONE)]) for w, b in ((ONE, ZERO), (ZERO, Q(3, 4))))
    sampling = case.measure("w1", target, sample, ground="l2")
    loss = 2 * case.measure("tv", linear, target) + SLOPE * sampling
    case.conclude("g(z) = z has a smaller loss than any constant", loss < _loss_of_constants(case, sampling))
    left = case.measure("mean", target, axis=0) - case.measure("mean", linear, axis=0)
    right = case.measure("w1", constant, target, ground="l2") + Q(4, 64) + (1 + SLOPE) * sampling
    case.conclude("a linear generator's error exceeds E1 + 4·E2 + E3", left > right)


STATEMENT = Statement(
    title="Lemma 4, a counterexample with complete classes",
    says="The distances and critics that break Lemma 4 for G_NN(1, 1, 1, 1, 1) and F_NN(1, 4, 2, 65, 196).",
    formula="loss(z ↦ z) < loss(constant), and the error 1/4 exceeds the bound",
    scope="The steps to whole classes are only argued.",
    verdict="certified",
    wording=wording,
)
