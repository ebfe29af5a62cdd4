"""The snake map as printed."""

from contextlib import suppress

import numpy as np

from exactgen.generators.plans import generator_for
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import expect
from exactgen.papers.gaps import gap_or
from exactgen.papers.instances import Check, Need, Values
from exactgen.search.evidence import Evidence, far_end, joined
from exactgen.search.generators import generator_evidence
from exactgen.search.grids.drawing import drawn
from exactgen.search.w1 import w1_evidence
from exactgen.statements.relu.snake import READINGS

# The test function (x − 1/2)(y − 1/2) sees that the curve avoids a corner, and keeps the certificate small.
_SADDLE = {"rule": "potential", "edges": [["0", "1"], ["0", "1"]], "potential": [1, -1, -1, 1]}


def _heavy_top(
    n: int | None = None, s: int = 6, target: Histogram | None = None, reading: str = READINGS[-1]
) -> Values:
    target = target or Histogram(np.tile(np.arange(1, 2 * (n or 2), 2), (n or 2, 1)))
    return {"n": max(target.shape), "target": target}


def _rough_bounds(need: Need, values: Values) -> Fact | None:
    if need.quantity != "w1":
        return None
    law, target, n, s = expect(need.about[0], Pushforward, "w1"), values["target"], values["n"], values["s"]
    if values["reading"] == READINGS[-1] and target.weights.min() == target.weights.max():  # the repaired map
        return generator_evidence(law, generator_for(target, s, None, n, "snake"), target).fact
    with suppress(LimitExceeded):
        move = drawn(law, ((ZERO, ONE),) * 2, (64, 64), "l2").fact(law)
        rest = Evidence(far_end(move, law), target)
        rest.add(_SADDLE)
        if (found := joined(law, target, move, rest.fact)).enclosure.lower > Q(3, 2 * n * 2**s):
            return found
    return w1_evidence(law, target, "l2", gap_or(Q(1, 2))).fact


CHECKS = {"relu/snake": Check(_heavy_top, [{"reading": reading} for reading in READINGS], witnesses=_rough_bounds)}
