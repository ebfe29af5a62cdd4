"""The chance of a condition, which Python itself evaluates on a cloud of points."""

import ast
from fractions import Fraction

import numpy as np

from oracles.claims.mixtures import cloud, is_discrete, simplices
from oracles.claims.ranges import OutOfReach, at_most, exactly, roughly

FUNCTIONS = {"abs": abs, "min": min, "max": max, "relu": lambda x: max(x, 0)}


def holds(text, number):
    """A test of a point, with the text's numbers read by `number`."""

    class Numbers(ast.NodeTransformer):
        def visit_Constant(self, node):
            at_most(abs(node.value), 100)
            return ast.parse(f"number({ast.get_source_segment(text, node)!r})", mode="eval").body

    code = compile(Numbers().visit(ast.parse(text, mode="eval")), "an event", "eval")
    scope = FUNCTIONS | {"number": number, "__builtins__": {}}
    return lambda point: eval(code, scope, {"y": point[0]} | {f"y{k}": x for k, x in enumerate(point, 1)})  # noqa: S307


def event(claim, record):
    if len(text := claim["condition"].strip()) > 100:
        raise OutOfReach
    if is_discrete(record):
        test = holds(text, Fraction)
        return exactly(sum(mass for mass, (point,) in simplices(record) if test(point)))
    (points, masses, _), test = cloud(record, 1500), holds(text, float)
    nudges = np.random.default_rng(0).normal(size=points.shape[1]) * 1e-9
    one, other = (np.array([test(point) for point in (points + sign * nudges).tolist()]) for sign in (1, -1))
    doubt = 0.05 + masses[one != other].sum() + ("=" in text.replace("<=", "").replace(">=", ""))
    return roughly(masses[one].sum(), doubt, doubt)


QUANTITIES = {"event": event}
