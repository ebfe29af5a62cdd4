"""Formulas by sampling: at a few points with 400 digits, or on a grid in floats. Sampling refutes; it never proves."""

import ast
import operator
import random
from fractions import Fraction
from functools import reduce
from itertools import islice, product

import mpmath
import numpy as np

from oracles.claims.networks import box_cell, traced
from oracles.claims.ranges import OutOfReach, Range, at_most, ends, exactly, roughly
from oracles.polygons import float_outputs

mp = mpmath.mp.clone()
mp.dps = 400
NOISE = Fraction(1, 10**300)
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv}


def _real(value):
    if not isinstance(value, mp.mpf) or not mp.isfinite(value):
        raise ArithmeticError
    at_most(abs(mp.mag(value)) if value else 0, 20_000)
    return value


def _walk(text, names, number, functions, checked):
    source = text.strip().replace("^", "**")

    def value(node):
        match node:
            case ast.Constant():
                return number(Fraction(source[node.col_offset : node.end_col_offset]))
            case ast.Name(id=name):
                return functions["pi"] if name == "pi" else names[name]
            case ast.UnaryOp(op=sign, operand=operand):
                return -value(operand) if isinstance(sign, ast.USub) else value(operand)
            case ast.BinOp(left=left, op=sign, right=right):
                return checked(_OPERATORS.get(type(sign), functions["pow"])(value(left), value(right)))
        operands, function = list(map(value, node.args)), functions[node.func.id]
        return checked(reduce(function, operands) if len(operands) > 1 else function(*operands))

    return value(ast.parse(source, mode="eval").body)


def variables(*texts):
    trees = (ast.parse(text.strip(), mode="eval") for text in texts)
    return sorted({node.id for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Name)} - set(_FLOAT))


_PLAIN = ("exp", "log", "sqrt", "sin", "cos")
_PRECISE = {name: getattr(mp, name) for name in _PLAIN} | {"abs": abs, "min": min, "max": max, "pow": pow, "pi": +mp.pi}
_FLOAT = {name: getattr(np, name) for name in (*_PLAIN, "abs", "pi")}
_FLOAT |= {"min": np.minimum, "max": np.maximum, "pow": np.power}


def at_point(text, point):
    """The value as a Fraction, or None where the formula is not defined."""

    def number(value):
        return mp.mpf(value.numerator) / value.denominator

    try:
        value = _walk(text, {name: number(Fraction(x)) for name, x in point.items()}, number, _PRECISE, _real)
    except ArithmeticError:
        return None
    return Fraction(*map(int, mpmath.libmp.to_rational(value._mpf_)))


def on_grid(text, names):
    """The values, in floats, at arrays of one shape."""
    return _walk(text, names, np.float64, _FLOAT, lambda value: value) + sum(0.0 * axis for axis in names.values())


def _margins(small, large, points):
    """large − small wherever both are defined, as 0 where it is lost in the noise."""
    for point in points:
        a, b = at_point(small["text"], point), at_point(large["text"], point)
        if a is not None and b is not None:
            yield 0 if abs(b - a) <= NOISE * (1 + abs(a)) else b - a


def _inside(chance, low, high):
    share = Fraction(chance.randrange(1, 1009), 1009) ** chance.choice([1, 3])
    if low is not None and high is not None:
        return low + share * (high - low)
    reach = share / (1 - share)
    return low + reach if low is not None else high - reach if high is not None else chance.choice([reach, -reach])


def _scattered(box, count):
    chance = random.Random(0)
    return [{name: _inside(chance, *side) for name, side in box.items()} for _ in range(count)]


def identity(_, first, second):
    names = variables(first["text"], second["text"])
    points = [point for low in (None, 0) for point in _scattered(dict.fromkeys(names, (low, None)), 3)]
    if not (margins := list(_margins(first, second, points))):
        raise OutOfReach
    return exactly(not any(margins))


def inequality(claim, small, large):
    """The witness's point is one more place to look at, if it is in the box."""
    box, is_strict = {name: ends(side) for name, side in claim["box"].items()}, claim["strict"] == "yes"

    def is_allowed(point):
        gaps = [
            sign * (Fraction(point[name]) - end)
            for name in box
            for sign, end in zip((1, -1), box[name], strict=True)
            if end is not None
        ]
        return all(gap > 0 if is_strict else gap >= 0 for gap in gaps)

    corners = islice(product(*([end for end in side if end is not None] or [0] for side in box.values())), 8)
    points = [*_scattered(box, 12), *(dict(zip(box, corner, strict=True)) for corner in corners), *claim["hints"]]
    margins = _margins(small, large, filter(is_allowed, points))
    return exactly(all(margin > 0 if is_strict else margin >= 0 for margin in margins))


def value(claim, formula):
    if (found := at_point(formula["text"], claim["at"])) is None:
        raise OutOfReach
    return Range(found, found, NOISE * (1 + abs(found)))


def _sampled(text, box):
    """Values at the nodes of a grid on the box, the grid's steps, and the nodes."""
    at_most(len(box), 3)
    sides = [[float(end) for end in ends(side)] for side in box.values()]
    if any(high - low < 1e-6 * max(1, abs(low)) for low, high in sides):
        raise OutOfReach
    cells = [0, 4096, 96, 24][len(box)]
    nodes = dict(zip(box, np.meshgrid(*(np.linspace(*side, cells + 1) for side in sides), indexing="ij"), strict=True))
    return np.asarray(on_grid(text, nodes)), [(high - low) / cells for low, high in sides], nodes


def wobble(values):
    """How much the values change from one node to the next: an estimate of what lies between nodes."""
    return sum(np.abs(np.diff(values, axis=axis)).max() for axis in range(values.ndim))


def _peak(values, size):
    return roughly(values.max(), above=wobble(values), size=size)


def maximum(claim, formula):
    values = _sampled(formula["text"], claim["box"])[0]
    return _peak(values, 1 + np.abs(values).max())


def minimum(claim, formula):
    low, high, noise = maximum(claim, {"text": f"-({formula['text']})"})
    return Range(-high, -low, noise)


def integral(claim, formula):
    values, steps, _ = _sampled(formula["text"], claim["box"])
    fine, coarse, sizes = values, values[(slice(None, None, 2),) * values.ndim], np.abs(values)
    for step in reversed(steps):
        fine, coarse, sizes = np.trapezoid(fine, dx=step), np.trapezoid(coarse, dx=2 * step), sizes.sum(axis=-1) * step
    doubt = 3 * abs(fine - coarse) + 1e-7 * sizes
    return roughly(float(fine), float(doubt), float(doubt), 1 + float(sizes))


def lipschitz(claim, formula):
    values, steps, _ = _sampled(formula["text"], claim["box"])
    if not steps:
        return exactly(0)
    inner = (slice(-1),) * values.ndim
    slopes = [np.diff(values, axis=axis, append=0)[inner] / step for axis, step in enumerate(steps)]
    sizes = np.linalg.norm(slopes, {"l2": 2, "l1": np.inf, "linf": 1}[claim["ground"]], axis=0)
    doubt = sum(map(wobble, slopes))
    return roughly(sizes.max(), doubt, doubt, 1 + 1e-3 * np.abs(values).max() / min(steps))


def formula_error(claim, network, *formulas):
    box, ranges = dict(zip("xy", claim["box"], strict=False)), []
    corners = [corner for cell in traced(network, box_cell(claim["box"])) for corner in cell]
    for index, formula in enumerate(formulas):
        values, _, nodes = _sampled(formula["text"], box)
        outputs = float_outputs(network, np.stack([axis.ravel() for axis in nodes.values()], axis=1))[:, index]
        errors = np.abs(values - outputs.reshape(values.shape))
        places = np.array([place for place, _ in corners], float).T
        bends = {name: axis.min() + np.ptp(axis) * t for (name, axis), t in zip(nodes.items(), places, strict=True)}
        at_bends = np.abs(on_grid(formula["text"], bends) - [float(ys[index]) for _, ys in corners])
        size = 1 + np.abs(values).max() + np.abs(outputs).max()
        ranges.append(roughly(max(errors.max(), at_bends.max()), above=wobble(errors), size=size))
    return Range(*map(max, zip(*ranges, strict=True)))


QUANTITIES = {
    "formula-error": formula_error,
    "identity": identity,
    "inequality": inequality,
    "integral": integral,
    "lipschitz": lipschitz,
    "maximum": maximum,
    "minimum": minimum,
    "value": value,
}
