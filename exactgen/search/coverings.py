"""Witnesses about whole classes of networks: the pair that moves most, a packing, and the coarsest grid that covers."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.facts import Witness
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.wiring import affine
from exactgen.kernel.rules.classes.architectures import Architecture
from exactgen.kernel.rules.classes.norms import sup_norm

MOST_LEVELS = 24  # steps between the least and the greatest value of one parameter
MOST_MEMBERS = 128
MOST_AXES = 4
MOST_CANDIDATES = 2000


def _filled(family: Architecture, value: Q) -> Network:
    shapes = pairwise(family.widths)
    return Network(affine([[value] * inputs] * outputs, [value] * outputs).layers[0] for inputs, outputs in shapes)


def farthest_pair(family: Architecture, step: Q) -> Witness:
    """Every parameter κ against every parameter κ − h: for h ≤ κ, no pair is farther apart."""
    first, second = (_filled(family, value) for value in (family.weight, max(family.weight - step, -family.weight)))
    return {"first": first.to_json(str), "second": second.to_json(str), "point": [str(family.radius)] * family.inputs}


def _path(family: Architecture, axis: int, sign: int, weight: Q, bias: Q) -> Network:
    """bias + weight·(one input, passed with weights κ through one neuron per hidden layer)."""
    factors = [family.weight if weight else ZERO] * (family.depth - 1) + [weight]
    first = Layer(family.inputs, [(0, axis, sign * factors[0])], [ZERO if family.depth > 1 else bias])
    last = len(factors) - 1
    return Network([first, *(Layer(1, [(0, 0, w)], [bias * (i == last)]) for i, w in enumerate(factors) if i)])


def _levels(reach: Q, apart: Q) -> list[Q]:
    """Values in [−reach, reach] that are more than `apart` from each other, the outermost first."""
    steps = min(int(-(-2 * reach // apart)) - 1, MOST_LEVELS)
    return sorted((reach * Q(2 * k - steps, steps) for k in range(steps + 1)), key=abs)[::-1] if steps else [reach]


def _candidates(family: Architecture, size: Q, radius: Q) -> Iterator[Network]:
    gain = family.weight ** (family.depth - 1) * family.radius
    biases = _levels(min(family.weight, size), 2 * radius)
    weights = _levels(min(family.weight, size / gain), 2 * radius / gain)
    yield from (_path(family, 0, 1, ZERO, bias) for bias in biases)
    for bias in (ZERO, *biases):
        for axis in range(min(family.inputs, MOST_AXES)):
            yield from (_path(family, axis, sign, weight, bias) for sign in (1, -1) for weight in weights)


def _packing(family: Architecture, size: Q, nonzero: int, radius: Q, points: Sequence[list[Q]]) -> list[Network]:
    members: list[Network] = []
    tables: list[list[Q]] = []
    for network in islice(_candidates(family, size, radius), MOST_CANDIDATES):
        if len(members) < MOST_MEMBERS and network.connectivity <= nonzero:
            values = [network.evaluate(point)[0] for point in points]
            is_apart = all(any(abs(a - b) > 2 * radius for a, b in zip(values, row, strict=True)) for row in tables)
            if is_apart and sup_norm(network, family.cube).upper <= size:
                members.append(network)
                tables.append(values)
    return members


def _fewest_steps(family: Architecture, radius: Q) -> int:
    """By bisection, to about 60 bits."""
    enough = int(family.sensitivity(family.weight) // radius) * family.depth + family.depth
    too_few = 0
    while enough - too_few > 1 + (enough >> 60):
        middle = (enough + too_few) // 2
        too_few, enough = (
            (too_few, middle) if family.sensitivity(family.weight / middle) <= radius else (middle, enough)
        )
    return enough


def packing_and_cover(family: Architecture, size: Q, nonzero: int, radius: Q) -> Witness:
    ends = [(axis, end) for axis in range(min(family.inputs, MOST_AXES)) for end in (-family.radius, family.radius)]
    points = [[end * (index == axis) for index in range(family.inputs)] for axis, end in ends]
    return {
        "packing": [network.to_json(str) for network in _packing(family, size, nonzero, radius, points)],
        "points": [list(map(str, point)) for point in points],
        "steps": str(Q(_fewest_steps(family, radius))),
    }
