"""Small programs for `conform`, each with one typical bug. The argument names it; "none" is the right program."""

import json
import sys
from fractions import Fraction

import numpy as np

from oracles.flows import cheapest_plan

BUG = sys.argv[1]


def masses(weights):
    kept = [1 if BUG == "weights ignored" else weight for weight in weights]
    return np.array([Fraction(weight, sum(kept)) for weight in kept])


def greedy(a, b, cost):
    a, b, plan = a.copy(), b.copy(), 0 * cost
    for i, j in sorted(np.ndindex(cost.shape), key=cost.__getitem__):
        plan[i, j] = min(a[i], b[j])
        a[i], b[j] = a[i] - plan[i, j], b[j] - plan[i, j]
    return plan


def solved(a, b, cost):
    if BUG == "greedy":
        return greedy(a, b, cost)
    if BUG == "shared mass stays" and len(a) == len(b) and (a != b).any():
        shared = np.minimum(a, b)
        return np.diag(shared) + np.array(cheapest_plan(a - shared, b - shared, cost)) * (1 - shared.sum())
    if BUG == "smoothed":
        return np.array(cheapest_plan(a, b, cost)) * Fraction(999, 1000) + np.outer(a, b) / 1000
    return np.array(cheapest_plan(a, b, abs(cost) if BUG == "negative costs" else cost))


def w2(case):
    x, y = (np.array(case[side]["points"], dtype=object) for side in "ab")
    a, b = (masses(case[side]["weights"]) for side in "ab")
    squares = (x[:, None] - y) ** 2
    if BUG == "axis by axis":
        return sum((solved(a, b, cost) * cost).sum() for cost in squares.transpose(2, 0, 1))
    if BUG == "expanded square":
        x, y = x.astype(float), y.astype(float)
        squares = np.vectorize(Fraction)((x * x).sum(1)[:, None] + (y * y).sum(1) - 2 * x @ y.T)[..., None]
    value = (solved(a, b, cost := squares.sum(axis=2)) * cost).sum()
    return value / 2 if BUG == "half" else float(value) ** 0.5 if BUG == "root" else value


def plans(case):
    plan = solved(masses(case["a"]), masses(case["b"]), np.array(case["cost"], dtype=object))
    if BUG == "zero masses dropped":
        return plan[plan.any(axis=1)]
    return plan.T if BUG == "transposed" and len(plan) == len(plan.T) else plan


def costs(case):
    return (plans(case) * case["cost"]).sum()


for text in sys.stdin:
    question = json.loads(text, parse_float=Fraction)
    answer = np.array({"w2": w2, "costs": costs, "plans": plans}[question["suite"]](question), dtype=object)
    print(json.dumps({"answer": answer.astype(str).tolist()}))
