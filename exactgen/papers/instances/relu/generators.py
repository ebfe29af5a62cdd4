"""The statements that promise a generator."""

from collections.abc import Sequence
from typing import Any

from exactgen.generators.plans import Generator, generator_for
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.papers.gaps import gap_or
from exactgen.papers.instances import Check, Need, Values
from exactgen.papers.instances.relu.polylines import polyline
from exactgen.papers.instances.relu.targets import cube, one_column, square
from exactgen.search.generators import generator_evidence
from exactgen.search.w1 import w1_evidence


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


_MANY: list[Values] = [{"s": 1}, {"n": 3, "s": 20}, *({"n": n, "s": s} for n, s in ((1, 3), (2, 6), (5, 5), (8, 4)))]
_MANY += [{"n": n, "s": s, "network": papers_own} for n, s in ((2, 1), (4, 2), (6, 9))]

CHECKS = {
    "relu/thm-4.3": built("thm-4.3", one_column, [{"s": 1}, {"n": 3, "s": 20}]),
    "relu/thm-4.4": built("lean", square, _MANY),
    "relu/thm-4.4-sharp": built("lean", square, [{"s": 4}, {"n": 3, "s": 20}]),
    "relu/thm-5.1": built("thm-5.1", cube, [{"d": 1}, {"d": 2, "n": 3}, {"d": 3, "s": 10}, {"d": 4, "s": 1}]),
    "relu/snake-corrected": built("snake", square, [{"s": 1}, {"n": 3, "s": 6}]),
    "relu/depth-corrected": built("lean", square, [{}], is_flat=True),
}
