"""The building blocks of Yarotsky, "Error bounds for approximations with deep ReLU networks", with rational weights."""

from collections.abc import Sequence
from itertools import product

from exactgen.kernel.arithmetic.numbers import HALF, Q
from exactgen.kernel.networks.network import Network
from exactgen.statements.builder import Builder, Form, summed

Node = tuple[int, ...]
OPEN = Form({})  # a gate that changes nothing


def absolute(net: Builder, form: Form, gate: Form = OPEN) -> Form:
    """ρ(|form| − gate), for a gate that is not negative."""
    return net.relu(form - gate) + net.relu(-form - gate)


def squares(
    net: Builder, forms: Sequence[Form], stages: int, carried: Sequence[Form] = ()
) -> tuple[list[Form], list[Form]]:
    """s_m of each form, which must lie in [0, 1], and the non-negative `carried`, all m layers later.

    s_m(x) = x − t_1 − ... − t_m with t_0 = x and t_k = ρ(t_(k−1))/2 − ρ(t_(k−1) − 2·4^−k). It interpolates x² on 2^m
    equal cells, so 0 ≤ s_m(x) − x² ≤ 4^(−m−1), and no weight exceeds 1.
    """
    teeth, sums, kept = list(forms), list(forms), list(carried)
    for stage in range(1, stages + 1):
        for index, tooth in enumerate(teeth):
            whole = net.relu(tooth)
            teeth[index] = whole * HALF - net.relu(tooth - Q(2, 4**stage))
            sums[index] = (whole if stage == 1 else net.relu(sums[index])) - teeth[index]
        kept = [net.relu(form) for form in kept]
        net.next_layer()
    return sums, kept


def products(
    net: Builder, factors: Sequence[tuple[Form, Form, Form]], stages: int, carried: Sequence[Form] = ()
) -> tuple[list[Form], list[Form]]:
    """a·b for each (a, b, gate), and the non-negative `carried`, all m + 1 layers later.

    s_m(|a + b|/2) − s_m(|a − b|/2) is within 4^(−m−1) of a·b on [−1, 1]², and exactly 0 if a = 0, whatever b is. The
    gate may be positive only there. It switches off the two equal squares, whose kinks would be checked for nothing.
    """
    halves = [absolute(net, (a + b * sign) * HALF, gate) for a, b, gate in factors for sign in (1, -1)]
    kept = [net.relu(form) for form in carried]
    net.next_layer()
    squared, kept = squares(net, halves, stages, kept)
    return [plus - minus for plus, minus in zip(squared[::2], squared[1::2], strict=True)], kept


def cones(
    net: Builder, point: Sequence[Form], cells: int, carried: Sequence[Form] = ()
) -> tuple[dict[Node, Form], list[Form]]:
    """A cone at each node of the unit interval or square, and the non-negative `carried`, one layer later.

    The cone at k/N is 1 − |u|, or 1 − (|u| + |v| + |u − v|)/2, where (u, v) = N·point − k. The positive parts are
    hats that sum to 1. In the plane they are linear on the triangles between the grid and its rising diagonals.
    """
    sides = [{k: absolute(net, form * cells - k) for k in range(cells + 1)} for form in point]
    offsets = range(-cells, cells + 1) if len(point) == 2 else ()
    diagonal = {k: absolute(net, (point[0] - point[1]) * cells - k) for k in offsets}
    kept = [net.relu(form) for form in carried]
    net.next_layer()
    found = {}
    for node in product(range(cells + 1), repeat=len(point)):
        reach = summed(side[k] for side, k in zip(sides, node, strict=True))
        found[node] = -((reach + diagonal[node[0] - node[1]]) * HALF if diagonal else reach) + 1
    return found, kept


def hats(net: Builder, cells: int) -> dict[Node, Form]:
    """The partition of unity in the inputs, after two layers."""
    found = {node: net.relu(cone) for node, cone in cones(net, net.inputs, cells)[0].items()}
    net.next_layer()
    return found


def squaring_network(stages: int) -> Network:
    net = Builder()
    return net.finish(squares(net, net.inputs, stages)[0])


def product_network(stages: int) -> Network:
    net = Builder(2)
    return net.finish(products(net, [(net.inputs[0], net.inputs[1], OPEN)], stages)[0])


def three_square_product_network(stages: int) -> Network:
    """Yarotsky's own form for [0, 1]²: x·y ≈ 2·(s_m((x + y)/2) − s_m(x/2) − s_m(y/2))."""
    net = Builder(2)
    x, y = net.inputs
    (middle, first, second), _ = squares(net, [(x + y) * HALF, x * HALF, y * HALF], stages)
    return net.finish([(middle - first - second) * 2])


def partition_network(cells: int, dimension: int = 1) -> Network:
    """One output per node: its hat."""
    net = Builder(dimension)
    return net.finish(list(hats(net, cells).values()))


def trapezoid_network(cells: int) -> Network:
    """Yarotsky's own partition of [0, 1]: ψ(3N·x − 3k), where ψ is 1 on [−1, 1] and 0 outside [−2, 2]."""
    net = Builder()
    ramps = [
        [net.relu(net.inputs[0] * (3 * cells) - (3 * k + knot)) for knot in (-2, -1, 1, 2)] for k in range(cells + 1)
    ]
    net.next_layer()
    return net.finish([a - b - c + d for a, b, c, d in ramps])
