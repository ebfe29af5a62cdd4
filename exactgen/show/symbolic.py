"""Networks, densities and numbers as SymPy expressions. They are built node by node: SymPy parses no text."""

import operator
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import sympy

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.laws.density import Density
from exactgen.kernel.limits import within, work_budget
from exactgen.kernel.networks.graphs import Graph
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.lines.lines import has_profile, line_profile
from exactgen.kernel.terms.formula import Formula
from exactgen.show.anatomy import density_pieces

MAX_PIECES, MAX_TRACED, MAX_STEPS = 2_000, 100_000, 30_000_000
_PIECES = "pieces for a SymPy expression"
_OPERATIONS: dict[str, Callable[..., Any]] = {
    **{"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": operator.pow},
    **{"neg": operator.neg, "abs": sympy.Abs, "min": sympy.Min, "max": sympy.Max, "sqrt": sympy.sqrt},
    **{"exp": sympy.exp, "log": sympy.log, "sin": sympy.sin, "cos": sympy.cos},
}


def rational(value: Q | Fraction | int) -> Any:
    return sympy.Rational(int(value.numerator), int(value.denominator))


def between(lower: Fraction, upper: Fraction) -> Any:
    return rational(lower) if lower == upper else sympy.Interval(rational(lower), rational(upper))


def latex(expression: Any) -> str:
    try:
        return str(sympy.latex(expression))
    except ValueError:
        raise LimitExceeded("a number has too many digits for LaTeX") from None


def _symbol(given: Any) -> Any:
    if not isinstance(given, str | sympy.Symbol):
        raise BadInput(f"the variable is a name or a SymPy symbol, not a {type(given).__name__}")
    return sympy.Symbol(given) if isinstance(given, str) else given


def _line(x: Any, place: Q, value: Q, slope: Q) -> Any:
    return rational(slope) * x + rational(value - slope * place)


def _graphs(network: Network) -> list[Polyline]:
    """Of each output, from within its left affine tail to within its right one."""
    strands = Graph(network, None).strands
    within(sum(strand.copies * (len(strand.times) - 1) for strand in strands), MAX_TRACED, f"traced {_PIECES}")
    parts = (part for strand in strands for part in strand.unfolded())
    knots, *outputs = zip(
        *sorted({point for part in parts for point in zip(*part.coordinates, strict=True)}), strict=True
    )
    return [Polyline(knots, values) for values in outputs]


def _function(graph: Polyline, x: Any, form: str) -> Any:
    (knots, values), slopes = graph, graph.slopes()
    turns = [i for i in range(1, len(slopes)) if slopes[i] != slopes[i - 1]]
    within(len(turns) + 1, MAX_PIECES, _PIECES)
    if form == "relu":
        ramps = (
            rational(slopes[i] - slopes[i - 1]) * sympy.Max(0, x - rational(knots[i]), evaluate=False) for i in turns
        )
        return sympy.Add(_line(x, knots[0], values[0], slopes[0]), *ramps)
    lines = [_line(x, knots[i], values[i], slopes[i]) for i in (0, *turns)]
    return _cases(lines, [sympy.Le(x, rational(knots[i]), evaluate=False) for i in turns])


def _cases(values: Sequence[Any], tests: Sequence[Any]) -> Any:
    return sympy.Piecewise(*zip(values, [*tests, True], strict=True), evaluate=False) if tests else values[0]


def of_network(network: Network, variable: Any, form: str) -> Any:
    if form not in ("piecewise", "relu"):
        raise BadInput("form is 'piecewise' or 'relu'")
    if network.inputs != 1 or network.smooth or network.squash:
        raise BadInput(f"a SymPy expression needs one input and only ReLUs, and this is {network.describe()}")
    with work_budget(MAX_STEPS):
        functions = [_function(graph, _symbol(variable), form) for graph in _graphs(network)]
    return functions[0] if len(functions) == 1 else sympy.ImmutableMatrix(functions)


def _of_formula(formula: Formula, x: Any) -> Any:
    def node(head: str | Q, *operands: Any) -> Any:
        if isinstance(head, Q):
            return rational(head)
        return _OPERATIONS[head](*operands) if operands else sympy.pi if head == "pi" else x

    return formula.fold(node)


def _of_density(law: Density, x: Any) -> Any:
    if law.coefficients is not None:
        inside = sympy.Add(*(rational(Q(factor)) * x**power for power, factor in enumerate(law.coefficients)))
    else:
        t = sympy.Dummy("t")
        shapes = [_of_formula(law.function, symbol) for symbol in (x, t)]
        top, bottom = (shape if law.is_non_negative else sympy.Max(0, shape) for shape in shapes)
        inside = top / sympy.Integral(bottom, (t, 0, 1))
    return _cases([0, inside, 0], [sympy.Lt(x, 0, evaluate=False), sympy.Le(x, 1, evaluate=False)])


def of_law(law: Law, variable: Any) -> Any:
    x = _symbol(variable)
    if isinstance(law, Density) and law.dimension == 1:
        return _of_density(law, x)
    with work_budget(MAX_STEPS):
        if not has_profile(law):
            kinds = "a formula, a histogram, points, or a ReLU network with uniform noise"
            raise BadInput(f"a SymPy density needs a law on a line from {kinds}, and this is {law.describe()}")
        profile = line_profile(law)
        pieces, atoms = density_pieces(profile), list(profile.atoms())
    within(len(pieces) + len(atoms), MAX_PIECES, _PIECES)
    values, ends = [], list[Q]()
    for left, right, start, end in pieces:
        if ends[-1:] != [left]:
            values.append(sympy.S.Zero)
            ends.append(left)
        values.append(_line(x, left, start, (end - start) / (right - left)))
        ends.append(right)
    continuous = _cases([*values, sympy.S.Zero], [sympy.Lt(x, rational(end), evaluate=False) for end in ends])
    return sympy.Add(continuous, *(rational(mass) * sympy.DiracDelta(x - rational(at)) for at, mass in atoms))
