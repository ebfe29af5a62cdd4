"""The statements about general densities."""

from functools import partial

import numpy as np

from exactgen.formats.formulas import read_formula
from exactgen.generators.binning import binned
from exactgen.generators.regrid import filled
from exactgen.halving.integrals import total_of
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, round_up
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.terms.regions import box_json
from exactgen.papers.instances import Check, Values
from exactgen.papers.instances.relu.generators import built, papers_own
from exactgen.papers.instances.relu.targets import counting
from exactgen.search.claims import measured

_EMPTY_SHARE = Q(1, 1 << 20)


def _lipschitz(
    n: int = 4, s: int = 10, target: Density | None = None, lipschitz: Q | None = None, usual: str = "x + y"
) -> Values:
    """Unless it is given, Λ is the kernel's bound on the slope, rounded up."""
    target = target or Density(read_formula(usual))
    cube = box_json(dict.fromkeys(target.formula.variables, (ZERO, ONE)))
    slope = measured("lipschitz", target.formula, box=cube, ground="l2").enclosure / total_of(target)
    return {"target": target, "lipschitz": round_up(slope.upper, 10)}


def _averages(n: int, target: Density, **_: object) -> Histogram:
    return filled(binned(target, (n,) * target.dimension)[0], _EMPTY_SHARE / n)


def _at(cell: int) -> Histogram:
    """All of the mass in one of 16 cells."""
    return Histogram(np.eye(16, dtype=np.int64)[cell])


_PLANAR: list[Values] = [
    {},
    {"n": 3, "s": 6, "target": "density:1 + sin(2*pi*x)*y/2"},
    {"n": 6, "s": 3, "target": "density:1/4 + x^2*y", "network": papers_own},
    {"n": 12, "s": 1, "target": "density:1 + x*y"},
    {"n": 32, "s": 5, "target": "density:x + 0*y"},  # the printed bound is below 0.05, and the uniform law is at 1/6
]

CHECKS = {
    "relu/thm-1.4": Check(
        {"first": counting(3, 1), "second": Histogram(np.array([3, 1]))},
        [{}, {"first": "density:2*x", "second": "uniform:1"}, {"first": _at(0), "second": _at(15)}],
    ),
    "relu/thm-2.1": Check(
        _lipschitz,
        [{}, {"n": 2, "target": "density:max(x - 1/2, 0)"}, {"n": 16, "target": "density:x"}],
        {"histogram": _averages},
    ),
    "relu/thm-2.2": built("lean", _lipschitz, _PLANAR),
    "relu/thm-2.2-any-d": built(
        "thm-5.1",
        partial(_lipschitz, n=3, s=6, usual="1/4 + x*y*z"),
        [{}, {"n": 4, "target": "density:x + 0*z"}, {"n": 2, "s": 4, "target": "density:1 + x1 + x2*x3*x4"}],
    ),
    "relu/thm-2.2-sharp": built("lean", _lipschitz, _PLANAR),
}
