"""The network simplex. No pivot turns a flow round. For a norm mass can run either way, so every tree is feasible.

Both functions run as they are on arrays of Python integers, and compiled on int64. The last node is the root.
"""

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers


def perturbed(masses: Integers) -> Integers:
    """Orden's perturbation: no proper subset balances, so no pivot is degenerate, and an optimal tree stays one."""
    result = masses * len(masses) + (masses >= 0).astype(masses.dtype)
    result[np.flatnonzero(masses < 0)[-1]] -= result.sum()
    return np.asarray(result)


def hang(tails: Integers, heads: Integers, flow: Integers) -> Integers:
    """Each node's parent in the tree with these arcs. `flow` goes from supplies to what each node sends its parent."""
    root = len(flow) - 1
    parent, degree = np.zeros(root + 1, np.int64), np.zeros(root + 1, np.int64)
    for arc in range(len(tails)):
        for node, other in ((tails[arc], heads[arc]), (heads[arc], tails[arc])):
            degree[node] += 1
            parent[node] ^= other  # a leaf is left with its one neighbour
    for leaf in range(root):
        node = leaf
        while node != root and degree[node] == 1:
            above = parent[node]
            degree[node] = 0
            degree[above] -= 1
            parent[above] ^= node
            flow[above] += flow[node]
            node = above
    parent[root] = root
    return parent


def pivot(
    parent: Integers, flow: Integers, step: Integers, tails: Integers, heads: Integers, costs: Integers, allowance: int
) -> tuple[Integers, int, int]:
    """Improve the tree in place until no arc helps or the allowance is used up. Returns potential, pivots and work.

    step[v] is the cost of the arc above v, with the sign of flow[v], so v's potential is its parent's plus step[v].
    Only inner nodes store a potential and are linked to their siblings: a pivot never visits the leaves.
    """
    count = len(parent)
    root = count - 1
    potential = np.zeros_like(step)
    children, seen = np.zeros(count, np.int32), np.zeros(count, np.int64)
    eldest, before, after = np.full(count, -1, np.int32), np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    queue = np.zeros(count, np.int32)

    def link(node: int) -> None:
        sibling = eldest[parent[node]]
        before[node], after[node], eldest[parent[node]] = -1, sibling, node
        if sibling >= 0:
            before[sibling] = node

    def unlink(node: int) -> None:
        if before[node] >= 0:
            after[before[node]] = after[node]
        else:
            eldest[parent[node]] = after[node]
        if after[node] >= 0:
            before[after[node]] = before[node]

    def level(node: int) -> int:
        return potential[parent[node]] + step[node]  # type: ignore[no-any-return]

    def relevel(top: int) -> int:
        queue[0], done, queued = top, 0, 1
        while done < queued:
            node = queue[done]
            done += 1
            potential[node] = level(node)
            child = eldest[node]
            while child >= 0:
                queue[queued] = child
                queued += 1
                child = after[child]
        return done

    for node in range(count):
        children[parent[node]] += 1
    for node in range(root):
        if children[node]:
            link(node)
    work, pivots, arc, block = relevel(root), 0, 0, 16 + int(len(costs) ** 0.5) // 8
    while work < allowance:
        gain, entering = step[root], -1
        for scanned in range(len(costs)):
            arc = arc + 1 if arc + 1 < len(costs) else 0
            excess = level(tails[arc]) - level(heads[arc]) - costs[arc]
            if excess > gain:
                gain, entering = excess, arc
            work += 1
            if entering >= 0 and scanned >= block:
                break
        if entering < 0:
            break
        pivots += 1
        high, low = tails[entering], heads[entering]

        # Climb from both ends in turn, until one meets the other's trail.
        join, other = (low, high) if high == root else (high, low)
        while seen[join] != pivots:
            seen[join] = pivots
            join, other = other, parent[join]
            if join == root and other != root:
                join, other = other, join

        amount, leaving, side = flow[root], -1, 0
        for end, sign in ((high, 1), (low, -1)):
            node = end
            while node != join:
                against = sign * flow[node]
                if against > 0 and (leaving < 0 or against < amount):
                    amount, leaving, side = against, node, sign
                node = parent[node]
        for end, sign in ((high, 1), (low, -1)):
            node = end
            while node != join:
                flow[node] = flow[node] - sign * amount or sign  # rounded flows can tie; each keeps its direction
                node = parent[node]
                work += 2

        # Turn the path from the entering arc to the leaving one upside down.
        top, above = (high, low) if side > 0 else (low, high)
        node, carried, rise = top, side * amount, side * costs[entering]
        while above != leaving:
            former = parent[node]
            if children[node]:
                unlink(node)
            children[former] -= 1
            if not children[former]:
                unlink(former)
            if not children[above]:
                link(above)
                potential[above] = level(above)
            children[above] += 1
            parent[node] = above
            if children[node]:
                link(node)
            flow[node], carried = carried, -flow[node]
            step[node], rise = rise, -step[node]
            node, above = former, node
        work += relevel(top)
    return potential[parent] + step, pivots, work
