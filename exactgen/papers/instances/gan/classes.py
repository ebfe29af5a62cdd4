"""Instances of the results about classes of networks: clipping, the oracle inequality, sampling and covering."""

import numpy as np

from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q
from exactgen.kernel.facts import Witness
from exactgen.kernel.laws.points import Points
from exactgen.kernel.networks.wiring import affine, chained
from exactgen.kernel.rules.classes.architectures import Architecture
from exactgen.papers.instances import Check, Need, Values
from exactgen.papers.instances.proofs import proved_by_file
from exactgen.search.coverings import farthest_pair, packing_and_cover
from exactgen.statements.builder import interpolant

IDENTITY = affine([[1]])
ORIGIN = Points(np.zeros((1, 1), dtype=np.int64))
VALLEY = interpolant([-ONE, HALF, ONE], [Q(3, 2), ZERO, HALF])  # |x − 1/2| from −1 on

STEEP_CRITIC = {
    "target": ORIGIN,
    "sample": ORIGIN,
    "generators": [affine([[0]], [Q(1, 4)]), affine([[0]], [HALF])],
    "critics": [interpolant([ZERO, Q(1, 4), HALF, ONE], [ZERO, ONE, ZERO, ZERO])],
    "tests": [IDENTITY],
    "lipschitz": "yes",
    "B": 1,
}
WEAK_CRITIC = {  # no term vanishes
    "target": "density:1/2+x",
    "sample": Points(np.array([[3], [6], [9]]), 10),
    "generators": [IDENTITY, affine([[HALF]], [Q(1, 3)]), affine([[0]], [Q(3, 5)])],
    "critics": [chained(test, affine([[Q(9, 10)]])) for test in (IDENTITY, VALLEY)],
    "tests": [IDENTITY, VALLEY],
    "lipschitz": "no",
}
DRAWS = Points(np.array([[1], [3], [5], [7]]), 8)
NARROW_RAMPS = [affine([[Q(1, 32)]], [start]) for start in (Q(1, 4), HALF)]  # so that E4 > 0
SIGNS = {"law": Points(np.array([[-1], [1]])), "critics": [IDENTITY]}
THREE_POINTS = {"law": Points(np.array([[0], [1], [2]]), 2), "critics": [affine([[1]], [-HALF]), VALLEY], "n": 4}
NARROW = {"d": 1, "L": 1, "p": 1, "kappa": 1, "B": 1}
WIDE = {"d": 2, "L": 3, "p": 2, "kappa": 1, "B": 1}


def _architecture(values: Values) -> Architecture:
    return Architecture(*(values[name] for name in ("d", "L", "p", "kappa", "B")))


def _pair(need: Need, values: Values) -> Witness:
    return {"pairs": [farthest_pair(_architecture(values), values["h"])]}


def _packing(need: Need, values: Values) -> Witness:
    return packing_and_cover(_architecture(values), values["R"], values["K"], values["delta"])


CHECKS = {
    "gan/clip": Check({"R": 1}),
    "gan/clip-corrected": Check({"R": 1}, instances=[{}, {"R": "7/3"}]),
    "gan/lem-4": Check(STEEP_CRITIC),
    "gan/lem-4-corrected": Check(STEEP_CRITIC, instances=[{}, WEAK_CRITIC]),
    "gan/appendix-e": Check(STEEP_CRITIC | {"noise": DRAWS}, instances=[{}, {"generators": NARROW_RAMPS}]),
    **proved_by_file("gan/inequality-7", "gan/appendix-e-corrected", "gan/lipschitz-covering"),
    "gan/lem-4-example": Check(),
    "gan/lem-7": Check(THREE_POINTS, instances=[{"n": 1}, {"n": 8}, SIGNS | {"n": 16}, SIGNS | {"n": 256}]),
    "gan/perturbation": Check(
        NARROW | {"L": 4, "h": "1/100"},
        instances=[{}, {"kappa": "11/10"}, {"d": 3, "L": 1, "h": 1}],
        witnesses=_pair,
    ),
    "gan/perturbation-corrected": Check(
        WIDE | {"h": "1/100"}, instances=[{}, {"L": 40, "h": "1/1000000"}], witnesses=_pair
    ),
    "gan/lem-8": Check(
        NARROW | {"K": 1, "R": 1, "delta": "4/5"},
        instances=[{}, {"d": 3, "delta": "49/1000"}, {"L": 2, "kappa": "1/12", "delta": "1/24"}],
        witnesses=_packing,
    ),
    "gan/lem-8-corrected": Check(
        WIDE | {"K": 4, "R": 1, "delta": "2/5"},
        instances=[
            {},
            {"d": 1, "L": 1, "K": 1, "delta": "1/10"},
            NARROW | {"kappa": 2, "B": 4, "K": 1, "R": 8, "delta": "3/2"},  # N is at least half of the bound
        ],
        witnesses=_packing,
    ),
}
