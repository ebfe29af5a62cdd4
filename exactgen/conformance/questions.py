"""The questions of each suite: fixed hard ones, then seeded random ones that grow in size.

Every number is an integer or a short binary fraction, so exact and floating-point programs read the same value.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, pairwise, product
from math import prod
from random import Random

import numpy as np

from exactgen.conformance.maps import DIMENSIONS
from exactgen.kernel.records import Json

Question = dict[str, Json]
Questions = Iterator[tuple[str, Question]]  # with the kind of fault that each looks for


def _number(rng: Random, reach: int = 2, steps: int = 8) -> float:
    return rng.randint(-reach * steps, reach * steps) / steps


def _network(*layers: tuple[Json, Json]) -> Json:
    return {"kind": "network", "layers": [{"weight": weight, "bias": bias} for weight, bias in layers]}


def _random_network(rng: Random, widths: list[int]) -> Json:
    return _network(
        *(
            ([[_number(rng) for _ in range(inputs)] for _ in range(outputs)], [_number(rng, 1) for _ in range(outputs)])
            for inputs, outputs in pairwise(widths)
        )
    )


def _sawtooth(order: int) -> Json:
    return _network(([[1], [1]], [0, -0.5]), *[([[2, -4], [2, -4]], [0, -0.5])] * (order - 1), ([[2, -4]], [0]))


def _fine(rng: Random) -> float:
    """A point of [0, 1] that needs most of a double's mantissa."""
    return (rng.getrandbits(50) | 1) / 2**50


def _points(rows: Json, weights: Json = None) -> Json:
    rows = [row if isinstance(row, list) else [row] for row in rows]
    return {"kind": "points", "points": rows, "weights": weights or [1] * len(rows)}


def _random_points(rng: Random, most: int, dimension: int, steps: int = 8) -> Json:
    rows = [[_number(rng, 2, steps) for _ in range(dimension)] for _ in range(rng.randint(1, most))]
    return _points(rows, [rng.randint(1, 9) for _ in rows] if rng.random() < 0.7 else None)


def _table(rng: Random, shape: list[int], least: int) -> Json:
    masses = [max(rng.randint(least, 9), 0) for _ in range(prod(shape) - 1)]
    return np.reshape([*masses, rng.randint(1, 9)], shape).tolist()


def _histogram(weights: Json, *edges: list[float]) -> Json:
    return {"kind": "histogram", "weights": weights, "edges": list(edges)}


def _random_histogram(rng: Random, most: int, dimension: int) -> Json:
    edges = [
        [k / 8 for k in sorted(rng.sample(range(-8, 17), rng.randint(2, min(most, 9) + 1)))] for _ in range(dimension)
    ]
    return _histogram(_table(rng, [len(cuts) - 1 for cuts in edges], 0), *edges)


_UNIFORM = _histogram([1], [0, 1])
_NARROW = _network(([[2**-20]], [0]), ([[2**20]], [0]))
_CLIPPED = _network(([[4], [4]], [-1, -2]), ([[1, -1]], [0]))
_MASSES = _points([0, 1, 2], [3, 1, 0]), _points([0, 1, 2], [0, 1, 3])


def _forward(rng: Random) -> Questions:
    yield "no ReLU on the output", {"network": _network(([[1]], [0]), ([[-1]], [-1])), "input": [1]}
    yield "narrow range", {"network": _NARROW, "input": [0.75]}
    for order in (3, 20, 25, 30, 40, 48):
        yield "deep sawtooth", {"network": _sawtooth(order), "input": [_fine(rng)]}
    for index in count():
        widths = [rng.randint(1, min(2 + index // 6, 8)) for _ in range(rng.randint(2, 5))]
        yield "random", {"network": _random_network(rng, widths), "input": [_number(rng) for _ in range(widths[0])]}


def maps(rng: Random, names: Sequence[str] = tuple(DIMENSIONS)) -> Questions:
    def question(name: str, n: int, s: int, t: float, least: int = 1) -> Question:
        shape = [n] * DIMENSIONS[name]
        weights = [_table(rng, [n], least)] * n if name == "thm-4.3" else _table(rng, shape, least)
        return {"map": name, "weights": weights, "s": s, "t": t}

    if "thm-4.4" in names:
        yield "conditional weights", {"map": "thm-4.4", "weights": [[1, 2], [3, 4]], "s": 1, "t": 0.5}
        for order in (3, 25, 40):
            yield "deep sawtooth", {"map": "thm-4.4", "weights": [[1]], "s": order, "t": _fine(rng)}
    for name, end in product(names, (0, 1)):
        yield f"t = {end}", question(name, 3, 2, end)
    if "thm-3.3" in names:
        for t in (0, 0.25, 0.75, 1):
            yield "empty cells", {"map": "thm-3.3", "weights": [0, 1, 0, 0, 1, 0], "s": 1, "t": t}
    for index in count():
        name, turn = names[index % len(names)], index // len(names)
        s, t = rng.randint(1, 4), rng.randint(0, 1024) / 1024
        if turn % 3 == 1:  # so fine a t never falls on a jump, where floats could take either side
            yield "empty cells", question(name, rng.randint(2, 5), s, (rng.getrandbits(30) | 1) / 2**30, -6)
        elif turn % 3 == 2:
            yield "large n", question(name, rng.randint(5, (100, 17, 7)[DIMENSIONS[name] - 1]), s, t)
        else:
            yield name, question(name, rng.randint(1, 4), s, t)


def _pushforward(rng: Random) -> Questions:
    def mass(network: Json, *box: list[float | None]) -> Question:
        return {"network": network, "box": list(box)}

    yield "fold", mass(_network(([[3], [-3]], [-1, 1]), ([[1, 1]], [0])), [None, 1])
    yield "sum of uniforms", mass(_network(([[1, 1]], [0])), [None, 0.5])
    yield "narrow range", mass(_NARROW, [0.75, 1])
    yield "shear", mass(_network(([[1, 2], [0, 1]], [2, -2])), [2, 3], [-2, -1])
    for box in ([None, 0], [1, 1], [0, 0.5]):
        yield "atoms", mass(_CLIPPED, list(box))
    for order in (6, 60):
        yield "deep sawtooth", mass(_sawtooth(order), [0.25, 0.625])
    for index in count():
        hidden = [rng.randint(1, min(2 + index // 10, 6)) for _ in range(rng.randint(1, 2))]
        widths = [rng.randint(1, 2), *hidden, rng.randint(1, 2)]
        network = _random_network(rng, widths)
        # Boxes are drawn around the output at a random input, so that they hold some of the mass.
        centre = np.array([rng.randint(0, 8) / 8 for _ in range(widths[0])])
        for depth, layer in enumerate(network["layers"]):
            centre = np.array(layer["weight"]) @ (centre.clip(0) if depth else centre) + layer["bias"]
        ends = [[None if index % 2 else x - rng.randint(0, 4) / 8, x + rng.randint(0, 2) / 8] for x in centre.tolist()]
        yield "random CDF" if index % 2 else "random box", mass(network, *ends)


def _w1_line(rng: Random) -> Questions:
    yield "masses on shared points", dict(zip("ab", _MASSES, strict=True))
    yield "unsorted with weights", {"a": _points([3, 0, 1], [4, 1, 3]), "b": _points([2, 0], [3, 1])}
    yield "small shift", {"a": _points(list(range(20))), "b": _points([k + 0.5 for k in range(20)])}
    yield "one huge coordinate", {"a": _points([5, 6, 9, 10**16]), "b": _points([7, 6, 5, 10**16])}
    yield (
        "one huge coordinate",
        {"a": _points([0, 10**16], [1, 2]), "b": _points([1, 10**16, 10**16, 10**16], [3, 1, 2, 3])},
    )
    yield "density against points", {"a": _UNIFORM, "b": _points([0.25, 0.75])}
    for index in count():
        most = min(2 + index // 2, 60)
        if index % 6 == 5:
            yield "histograms", {side: _random_histogram(rng, most, 1) for side in "ab"}
        else:
            yield "random", {side: _random_points(rng, most, 1) for side in "ab"}


def _w1_points(rng: Random) -> Questions:
    for ground in ("l2", "l1", "linf"):
        yield "cost is not squared", {"a": _points([[0, 0]]), "b": _points([[3, 4]]), "ground": ground}
    yield "masses on shared points", dict(zip("ab", _MASSES, strict=True), ground="l2")
    yield "one huge coordinate", {"a": _points([5, 6, 9, 10**16]), "b": _points([7, 6, 5, 10**16]), "ground": "l2"}
    for ground in ("l1", "linf"):
        a, b = ([[_number(rng), _number(rng)] for _ in range(3)] + [[10**16, 0]] for _ in "ab")
        yield "one huge coordinate", {"a": _points(a), "b": _points(b), "ground": ground}
    far = [_points([[10**8 + k + shift, 10**8] for k in range(4)]) for shift in (0, 0.5)]
    yield "far from the origin", dict(zip("ab", far, strict=True), ground="l2")
    for index in count():
        dimension, ground = rng.randint(2, 3), ("l2", "l1", "linf")[index % 3]
        yield (
            "random",
            {side: _random_points(rng, min(2 + index // 5, 12), dimension) for side in "ab"} | {"ground": ground},
        )


def _tv(rng: Random) -> Questions:
    yield "masses on shared points", dict(zip("ab", _MASSES, strict=True))
    yield "factor one half", {"a": _points([0]), "b": _points([1])}
    yield "repeated points", {"a": _points([1, 0, 1]), "b": _points([0, 1], [1, 2])}
    yield "density against points", {"a": _UNIFORM, "b": _points([0.25, 0.75])}
    yield "histograms", {"a": _UNIFORM, "b": _histogram([1, 3], [0, 0.25, 1])}
    for index in count():
        dimension, most = rng.randint(1, 2), min(2 + index // 4, 30)
        if index % 3 == 2:
            yield "histograms", {side: _random_histogram(rng, most, dimension) for side in "ab"}
        else:
            yield "random", {side: _random_points(rng, 2 * most, dimension, steps=1) for side in "ab"}


def _w2(rng: Random) -> Questions:
    yield "not the square of W1", {"a": _points([0, 0]), "b": _points([0, 2])}
    yield "no root, and no half", {"a": _points([[0, 0]]), "b": _points([[3, 4]])}
    yield "masses on shared points", dict(zip("ab", _MASSES, strict=True))
    yield "shared mass moves too", {"a": _points([0, 1, 2]), "b": _points([1, 2, 3])}
    yield "unsorted with weights", {"a": _points([3, 0, 1], [4, 1, 3]), "b": _points([2, 0], [3, 1])}
    yield "axes are not independent", {"a": _points([[0, 0], [1, 1]]), "b": _points([[0, 1], [1, 0]])}
    yield "a law against itself", {side: _points([[0, 0], [0.125, 0], [0, 0.25]], [1, 2, 3]) for side in "ab"}
    far = [_points([[10**8 + k + shift, 10**8] for k in range(4)]) for shift in (0, 0.5)]
    yield "far from the origin", dict(zip("ab", far, strict=True))
    for index in count():
        dimension, most = rng.randint(1, 3), min(2 + index // 3, 24)
        a, b = (_random_points(rng, most, dimension, steps=8 if index % 3 else 1) for _ in "ab")
        if index % 4 == 3:
            a["weights"] = _table(rng, [len(a["points"])], -3)
        yield "zero masses" if index % 4 == 3 else "random" if index % 3 else "ties", {"a": a, "b": b}


def _costs(rng: Random) -> Questions:
    def problem(a: Json, b: Json, cost: Json) -> Question:
        return {"a": a, "b": b, "cost": cost}

    yield "zero masses", problem([1, 0, 0], [0, 0, 1], [[0, 1, 1], [1, 0, 1], [1, 1, 0]])
    yield "greedy is not best", problem([1, 1], [1, 1], [[1, 2], [2, 9]])
    yield "not symmetric", problem([3, 1], [1, 3], [[0, 1], [5, 0]])
    yield "shared mass moves too", problem([1, 1, 0], [0, 1, 1], [[0, 1, 4], [1, 0, 1], [4, 1, 0]])
    yield "negative costs", problem([1, 1], [1, 1], [[-3, 1], [0, -1]])
    yield "mass must split", problem([1], [1, 2, 5], [[4, 2, 1]])
    yield "all costs tie", problem([1, 2], [2, 1, 3], [[2, 2, 2], [2, 2, 2]])
    yield "nearly a tie", problem([1, 1], [1, 1], [[1 + 2**-16, 1], [1, 1 + 2**-16]])
    yield "one huge cost", problem([1, 1, 1], [1, 1, 1], [[3, 1, 10**16], [1, 3, 10**16], [10**16, 10**16, 0]])
    for index in count():
        kind = ("random", "ties", "zero masses", "negative costs")[index % 4]
        n, m = (rng.randint(1, min(2 + index // 3, 20)) for _ in "ab")
        least, steps = -4 * (kind == "negative costs"), 1 if kind == "ties" else 16
        cost = [[rng.randint(least * steps, 3 * steps) / steps for _ in range(m)] for _ in range(n)]
        a, b = (_table(rng, [size], -4 if kind == "zero masses" else 1) for size in (n, m))
        yield kind, problem(a, b, cost)


SUITES: dict[str, Callable[[Random], Questions]] = {
    "forward": _forward,
    "transport": maps,
    "pushforward": _pushforward,
    "w1-line": _w1_line,
    "w1-points": _w1_points,
    "tv": _tv,
    "w2": _w2,
    "costs": _costs,
    "plans": _costs,
}
