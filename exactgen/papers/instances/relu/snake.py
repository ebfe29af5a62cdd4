"""The snake map as printed."""

from contextlib import suppress

import numpy as np

from exactgen.generators.plans import generator_for
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.objects import expect
from exactgen.papers.instances import Check, Need, Values
from exactgen.search.evidence import Evidence
from exactgen.search.generators import generator_evidence
from exactgen.search.w1 import w1_evidence
from exactgen.statements.relu.snake import READINGS

# The test function (x − 1/2)(y − 1/2) sees that the curve avoids a corner, and keeps the certificate small.
_SQUARE = [["0", "1"], ["0", "1"]]
_POTENTIAL = {"rule": "potential", "edges": _SQUARE, "potential": [1, -1, -1, 1]}
_SADDLE = {"rule": "raster", "cells": [64, 64], "box": _SQUARE, "rest": [_POTENTIAL, {"rule": "moments"}]}


def _heavy_top(
    n: int | None = None, s: int = 6, target: Histogram | None = None, reading: str = READINGS[-1]
) -> Values:
    target = target or Histogram(np.tile(np.arange(1, 2 * (n or 2), 2), (n or 2, 1)))
    return {"n": max(target.shape), "target": target}


def _rough_bounds(need: Need, values: Values) -> Evidence | None:
    if need.quantity != "w1":
        return None
    law, target, n, s = expect(need.about[0], Pushforward, "w1"), values["target"], values["n"], values["s"]
    if values["reading"] == READINGS[-1] and target.weights.min() == target.weights.max():  # the repaired map
        return generator_evidence(law, generator_for(target, s, None, n, "snake"), target)
    with suppress(LimitExceeded):
        evidence = Evidence(law, target)
        if evidence.add(_SADDLE).lower > Q(3, 2 * n * 2**s):
            return evidence
    return w1_evidence(law, target, "l2", Q(1, 2))


CHECKS = {"relu/snake": Check(_heavy_top, [{"reading": reading} for reading in READINGS], witnesses=_rough_bounds)}
