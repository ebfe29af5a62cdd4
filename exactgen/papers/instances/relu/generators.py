"""The statements that promise a generator."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from exactgen.generators import planar
from exactgen.generators.plans import Generator, generator_for
from exactgen.kernel.arithmetic.numbers import HALF, Q
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, chained
from exactgen.kernel.objects import expect_law
from exactgen.papers.gaps import gap_or
from exactgen.papers.instances import Check, Need, Values
from exactgen.papers.instances.relu.polylines import polyline
from exactgen.papers.instances.relu.targets import cube, one_column, square
from exactgen.search.generators import generator_evidence
from exactgen.search.w1 import w1_evidence
from exactgen.statements.builder import Builder


def _generator(construction: str, values: Values) -> Generator:
    return generator_for(values["target"], values["s"], None, values["n"], construction)


def papers_own(**values: Any) -> Any:
    """As an instance's `network`: the paper's, in place of the lean one."""
    return _generator("paper", values).network


def built(construction: str, instance: Any, instances: Sequence[Values], *, is_flat: bool = False) -> Check:
    """A check whose exhibit is that construction, or the same curve at depth 2."""

    def network(**values: Any) -> Any:
        deep = _generator(construction, values).network
        return polyline(deep) if is_flat else deep

    def witnesses(need: Need, values: Values) -> Fact | None:
        if need.quantity != "w1" or not isinstance(law := need.about[0], Pushforward):
            return None
        ours = (make(**values).to_json(str) for make in [network, papers_own][: 1 + (construction == "lean")])
        if law.network.to_json(str) not in ours:
            return w1_evidence(law, values["target"], "l2", gap_or(Q(1, 100))).fact
        return generator_evidence(law, _generator(construction, values), values["target"]).fact

    return Check(instance, instances, {"network": network}, witnesses)


def _on_one_noise(rival: Network, s: int) -> Network:
    """The rival, fed (t, g_s(t)). Its own first layer is kept as it is, behind a neuron for each of the two."""
    net = Builder()
    x = net.relu(net.inputs[0])
    sweep = x * 2 - net.relu(net.inputs[0] - HALF) * 4
    net.next_layer()
    for stage in [net.fold] * (s - 1) + [net.relu]:
        sweep, x = stage(sweep), net.relu(x)
        net.next_layer()
    return chained(net.finish([x, sweep]), rival)


def _near_the_rival(need: Need, values: Values) -> Fact | None:
    if need.quantity != "w1":
        return None
    first, second = (expect_law(law, "w1") for law in need.about)
    return w1_evidence(first, second, "l2", gap_or(Q(1, 2))).fact


def _counted() -> Check:
    def lean_column(target: Histogram, s: int, n: int, **_: Any) -> Network:
        return planar.one_column(Histogram(target.weights[:1]), s)

    def lean_map(**values: Any) -> Network:
        return _generator("lean", values).network

    def instance(d: int | None = None, n: int | None = None, s: int = 2, target: Histogram | None = None) -> Values:
        return cube(d or 2, n, s, target)

    nested = built("thm-5.1", instance, [{"s": 1}, {"n": 3, "s": 4}, {"d": 3}, {"d": 4, "s": 1}])
    return replace(nested, exhibits={**nested.exhibits, "lean_column": lean_column, "lean_map": lean_map})


_SUM = affine([[HALF, HALF]])  # a triangular density
_FOLDED = Network([*affine([[1, 0], [0, 1], [1, -1]]).layers, *affine([[1, 0, -HALF], [0, 1, Q(1, 4)]]).layers])
_MANY: list[Values] = [{"s": 1}, {"n": 3, "s": 20}, *({"n": n, "s": s} for n, s in ((1, 3), (2, 6), (5, 5), (8, 4)))]
_MANY += [{"n": n, "s": s, "network": papers_own} for n, s in ((2, 1), (4, 2), (6, 9))]

CHECKS = {
    "relu/thm-4.3": built("thm-4.3", one_column, [{"s": 1}, {"n": 3, "s": 20}]),
    "relu/thm-4.4": built("lean", square, _MANY),
    "relu/thm-4.4-sharp": built("lean", square, [{"s": 4}, {"n": 3, "s": 20}]),
    "relu/thm-5.1": built("thm-5.1", cube, [{"d": 1}, {"d": 2, "n": 3}, {"d": 3, "s": 10}, {"d": 4, "s": 1}]),
    "relu/snake-corrected": built("snake", square, [{"s": 1}, {"n": 3, "s": 6}]),
    "relu/count-formulas-networks": _counted(),
    "relu/one-noise": Check(
        {"rival": _FOLDED, "s": 3}, [{}, {"rival": _SUM, "s": 6}], {"network": _on_one_noise}, _near_the_rival
    ),
    "relu/depth-corrected": built("lean", square, [{}], is_flat=True),
}
