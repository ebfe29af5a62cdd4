"""The statements about maps that the paper defines, or that the user brings."""

import numpy as np

from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.wiring import affine, chained, side_by_side
from exactgen.papers.instances import Check, Values
from exactgen.papers.instances.proofs import proved_by_file
from exactgen.papers.instances.relu.polylines import histogram_of, polyline
from exactgen.papers.instances.relu.targets import counting, line, on_a_grid, one_column, square
from exactgen.statements.builder import interpolant
from exactgen.statements.relu._maps import sawtooth

_LATE_RAMP = interpolant([ZERO, HALF, ONE], [ZERO, ZERO, ONE])  # ρ(2x − 1)
_LATE_SLOPE = chained(_LATE_RAMP, affine([[HALF]]))  # ρ(x − 1/2)
_BACK_AND_FORTH = interpolant([ZERO, Q(1, 3), HALF, ONE], [ZERO, Q(3, 4), Q(1, 4), ONE])
_UNEVEN = Histogram(np.array([3, 1, 2]), [[ZERO, Q(1, 5), Q(2, 3), ONE]])


def _cells(n: int | None = None, target: Histogram | None = None, H: int = 2, a: Q = ONE, b: int = 3) -> Values:
    return line(n=n, target=target)


def _inverse(**_: object) -> str:
    import sympy

    m, s, x, y = sympy.symbols("m s x y")
    return str(sympy.solve(m * x + s - y, x)[0])


_HISTOGRAM_OF_F = {"histogram": lambda f: histogram_of(f)}

CHECKS = {
    **proved_by_file("relu/thm-3.3-all", "relu/lem-4.2-all", "relu/thm-4.3-all", "relu/thm-4.4-all"),
    **proved_by_file("relu/thm-5.1-all", "relu/snake-corrected-all"),
    "relu/lem-3.1": Check({"a": "1/3", "b": 2, "m": "5/2", "s": -1}, [{}, {"m": "-2/7"}]),
    "relu/lem-3.1-identity": Check(exhibits={"inverse": _inverse}),
    "relu/thm-3.2": Check({"f": _LATE_RAMP}, exhibits=_HISTOGRAM_OF_F),
    "relu/thm-3.2-corrected": Check({"f": _BACK_AND_FORTH}, exhibits=_HISTOGRAM_OF_F),
    "relu/thm-3.3": Check({"target": _UNEVEN}, [{}, {"target": counting(5, 1)}]),
    "relu/pushforwards": Check(
        {"network": _LATE_RAMP}, [{}, {"network": affine([[1], [1]])}], {"histogram": histogram_of}
    ),
    "relu/pushforwards-corrected": Check(
        {"network": side_by_side(_LATE_RAMP, sawtooth(3))}, [{}, {"network": _LATE_RAMP}], {"polyline": polyline}
    ),
    "relu/sawtooth": Check({"s": 1}, [{}, {"s": 2}, {"s": 20}]),
    "relu/sawtooth-doubling": Check(),
    "relu/lem-4.1": Check(_cells, [{"n": 1}, {"target": Histogram(np.array([1, 1])), "H": 1}]),
    "relu/lem-4.1-corrected": Check(_cells, [{"n": 1}, {"n": 3, "a": 0, "b": "1/4"}]),
    "relu/lem-4.2": Check({"f": _LATE_SLOPE, "s": 1}),
    "relu/lem-4.2-corrected": Check({"f": _LATE_SLOPE, "s": 1}, [{}, {"f": _BACK_AND_FORTH, "s": 3}]),
    "relu/thm-4.3-cell-mass": Check(one_column, [{"n": 1, "s": 2}]),
    "relu/thm-4.3-cell-mass-corrected": Check(one_column, [{"n": 1, "s": 2}, {"n": 3, "s": 4}]),
    "relu/thm-4.4-identity": Check(),
    "relu/conditional-weights": Check(square, [{"s": 1}]),
    "relu/conditional-weights-corrected": Check(square, [{"s": 1}, {"n": 3}]),
    "relu/counts": Check(square, [{}]),
    "relu/count-formulas": Check(),
    "relu/width": Check(on_a_grid(lambda n: counting(n, 2), order=1), [{"n": 2}, {"n": 6}]),
    "relu/snake-order": Check({"n": 4}, [{"n": 3}, {}]),
}
