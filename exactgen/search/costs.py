"""The least cost between two point sets, exactly: under a matrix, the squared distance, or the arcs of a circle."""

from collections.abc import Sequence
from copy import copy

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.facts import Fact, Witness, derive
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules.lines.samples import signed_masses
from exactgen.kernel.rules.transport.costs import Arcs, Cost, Listed, Squares
from exactgen.kernel.rules.transport.coupling import read_problem
from exactgen.search.transport.bases import Basis, Problem, polished
from exactgen.search.transport.simplex import hang, perturbed
from exactgen.search.transport.solving import SMALL
from exactgen.search.transport.trees import corner_arcs

MAX_TABLE = 1 << 26  # pairs whose rounded costs are held at once
_FEW_AXES = 4  # with more, clusters tell little, and a table is quicker


def flipped(cost: Cost) -> Cost:
    """The same cost, from the second side to the first."""
    other = copy(cost)
    other.shape = cost.shape[::-1]
    if isinstance(other, Listed):
        other.entries = other.entries.T
    elif isinstance(other, Arcs | Squares):
        other.xs, other.ys = other.ys, other.xs
    return other


def problem_of(objects: Sequence[Object], options: Witness) -> Problem:
    first, second, cost, _ = read_problem(objects, Record(options, "transport"))
    return Problem(cost, flipped(cost), signed_masses(first, second)[0])


def _corner_tree(problem: Problem) -> Integers:
    return hang(*corner_arcs(problem.masses), perturbed(problem.masses))


def _first_tree(problem: Problem, tolerance: float = 0) -> Integers:
    """The best tree for rounded costs and masses."""
    cost = problem.cost
    pairs = cost.shape[0] * cost.shape[1]
    if isinstance(cost, Squares) and (len(cost.spans) <= _FEW_AXES or pairs > MAX_TABLE):
        from exactgen.search.transport.multiscale import Solver

        points = np.concatenate([cost.xs[problem.rows], cost.ys[problem.columns]])
        return Solver(points, problem.masses, "squared").best_tree(tolerance)
    within(pairs, MAX_TABLE, "pairs of points")
    from exactgen.search.transport.dense import best_tree

    return best_tree(problem)


def _witness(basis: Basis, flows: Integers) -> Witness:
    problem = basis.problem
    prices = -basis.potential(problem.at(basis.tails, basis.heads))[problem.split :]
    prices, used = problem.spread(prices, problem.columns, problem.cost.shape[1]), np.flatnonzero(flows > 0)
    return {
        "from": problem.rows[basis.tails[used]],
        "to": problem.columns[basis.heads[used] - problem.split],
        "masses": list(map(str, flows[used].tolist())),
        "prices": [str(price * problem.cost.unit) for price in prices.tolist()],
    }


def rough_witness(problem: Problem, tolerance: float) -> Witness:
    """A plan and prices within about this share of the best. The plan may miss the masses by their rounding."""
    if len(problem.masses) <= SMALL:
        basis = polished(Basis(problem, _corner_tree(problem)), is_small=True)
    else:
        basis = Basis(problem, _first_tree(problem, tolerance))
    return _witness(basis, basis.flows(problem.masses))


def _checked(objects: Sequence[Object], options: Witness, basis: Basis) -> Fact | None:
    flows = basis.flows(basis.problem.masses)
    return derive("coupling", objects, options | _witness(basis, flows)) if flows.min() >= 0 else None


def coupling_fact(objects: Sequence[Object], options: Witness) -> Fact:
    """Exact, unless a limit on the work ends the search; `options` are those of the quantity `transport`."""
    problem = problem_of(objects, options)
    is_small, fact = len(problem.masses) <= SMALL, None
    basis = Basis(problem, _corner_tree(problem) if is_small else _first_tree(problem))
    if not is_small:
        fact = _checked(objects, options, basis)
    if not (fact and fact.enclosure.is_exact):
        fact = _checked(objects, options, polished(basis, is_small)) or fact
    if fact is None:
        raise LimitExceeded("too much work: no plan with exactly these masses was found")
    return fact
