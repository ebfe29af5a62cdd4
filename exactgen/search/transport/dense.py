"""A rounded problem whose costs are all in a table: the simplex runs on the few arcs of least slack at each node."""

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.rules.transport.costs import ROUGH_BITS
from exactgen.search.transport.bases import Problem
from exactgen.search.transport.compiled import cheapest, hang, pivot
from exactgen.search.transport.multiscale import KEEP, MAX_WORK, rounded_masses
from exactgen.search.transport.simplex import perturbed
from exactgen.search.transport.trees import overlaps

_BLOCK = 1 << 16


def _table(problem: Problem) -> Integers:
    (height, width), size = problem.cost.shape, problem.cost.highest.bit_length()
    shift = max(0, size - min(ROUGH_BITS, 60 - len(problem.masses).bit_length()))
    rows_of, table = problem.cost.rough(shift + shift % 2)[0], np.empty((height, width), dtype=np.int64)
    for start in range(0, height, step := 1 + _BLOCK // width):
        table[start : start + step] = rows_of(slice(start, start + step))
    return table if len(problem.masses) == height + width else table[np.ix_(problem.rows, problem.columns)]


def _greedy(supplies: Integers, tails: Integers, heads: Integers) -> tuple[Integers, Integers]:
    """A first tree: each arc in turn carries all that it can, and what is left goes by the north-west corner rule."""
    left, arcs = abs(supplies).tolist(), []
    for tail, head in zip(tails.tolist(), heads.tolist(), strict=True):
        if left[tail] and left[head]:
            amount = min(left[tail], left[head])
            left[tail] -= amount
            left[head] -= amount
            arcs.append((tail, head))
    rest = np.array(left)
    sources, sinks = (np.flatnonzero(sign * np.sign(supplies) * rest > 0) for sign in (1, -1))
    ours, theirs, _ = overlaps(rest[sources].cumsum(), rest[sinks].cumsum())
    first, second = np.array(arcs).T
    return np.append(first, sources[ours]), np.append(second, sinks[theirs])


def best_tree(problem: Problem) -> Integers:
    """Each node's parent."""
    table, split, count = _table(problem), problem.split, len(problem.masses)
    masses, nodes, shuffle = rounded_masses(problem.masses), np.arange(count), np.random.default_rng(0)
    potential = np.append(least := table.min(axis=1), np.full(count - split, -1))
    for start in range(0, split, rows := 1 + _BLOCK // table.shape[1]):
        slacks = (table[start : start + rows] - least[start : start + rows, None]).min(axis=0)
        potential[split:] = np.maximum(potential[split:], -1 - slacks) if start else -1 - slacks
    arcs, allowance, flow = cheapest(table, potential, 2 * KEEP), MAX_WORK, perturbed(masses)
    tails, heads = np.divmod(arcs, count)
    order = np.argsort(table[tails, heads - split] - potential[tails] + potential[heads])
    parent = hang(*_greedy(flow, tails[order], heads[order]), flow)
    step = np.sign(flow) * table[np.minimum(nodes, parent) % split, np.maximum(nodes, parent) - split]
    while allowance > 0:
        tails, heads = np.divmod(arcs := shuffle.permutation(arcs), count)
        costs = table[tails, heads - split]
        potential, _, work = pivot(parent, flow, step, tails, heads, costs, allowance)
        allowance -= work + table.size
        if not len(fresh := cheapest(table, potential, KEEP)):
            break
        slack, room = costs - potential[tails] + potential[heads], min(len(arcs) - 1, KEEP * count)
        arcs = np.sort(np.concatenate([fresh, arcs[slack <= np.partition(slack, room)[room]]]))
        arcs = arcs[np.diff(arcs, prepend=-1) > 0]
    return np.asarray(parent)
