"""Two-input networks on plain Fractions, by trying every pattern of active neurons; and a float forward pass."""

from fractions import Fraction
from itertools import combinations, pairwise, product

import numpy as np
from scipy.special import erf


def area(half_planes):
    """Of the bounded set where a·x + b·y + c ≥ 0 for every (a, b, c), by vertical slices."""
    if any(not a and not b and c < 0 for a, b, c in half_planes):
        return 0
    places = {
        (b * f - c * e) / (a * e - b * d) for (a, b, c), (d, e, f) in combinations(half_planes, 2) if a * e != b * d
    }
    result = 0
    for left, right in pairwise(sorted(places)):
        x = (left + right) / 2
        if all(a * x + c >= 0 for a, b, c in half_planes if not b):
            low = max(-(a * x + c) / b for a, b, c in half_planes if b > 0)
            high = min(-(a * x + c) / b for a, b, c in half_planes if b < 0)
            result += (right - left) * max(high - low, 0)
    return result


def cells(layers):
    """(half-planes, output maps) of each pattern that has a positive area in the unit square."""
    square = [tuple(map(Fraction, line)) for line in [(1, 0, 0), (-1, 0, 1), (0, 1, 0), (0, -1, 1)]]
    found = [(square, [square[0], square[2]])]
    for depth, (rows, bias) in enumerate(layers, 1):
        before, found = found, []
        for limits, maps in before:
            lines = [
                tuple(sum((w * maps[j][k] for j, w in row), b * (k == 2)) for k in range(3))
                for row, b in zip(rows, bias, strict=True)
            ]
            if depth == len(layers):
                found.append((limits, lines))
                continue
            for signs in product(*([1, -1] if any(line) else [1] for line in lines)):
                signed = [tuple(sign * x for x in line) for sign, line in zip(signs, lines, strict=True)]
                if area(limits + signed):
                    active = [tuple(x * (sign > 0) for x in line) for sign, line in zip(signs, lines, strict=True)]
                    found.append((limits + signed, active))
    return found


def box_mass(found, box):
    return sum(
        area(
            limits
            + [(a, b, c - low) for (a, b, c), (low, _) in zip(maps, box, strict=True) if low is not None]
            + [(-a, -b, high - c) for (a, b, c), (_, high) in zip(maps, box, strict=True) if high is not None]
        )
        for limits, maps in found
    )


def segment_mass(pieces, box):
    """The mass of a closed box under (mass, one end, the other end) segments."""
    result = 0
    for mass, start, end in pieces:
        first, last = Fraction(0), Fraction(1)
        for a, b, (low, high) in zip(start, end, box, strict=True):
            low, high = min(a, b) - 1 if low is None else low, max(a, b) + 1 if high is None else high
            if low > high or (a == b and not low <= a <= high):
                last = -1
            elif a != b:
                times = sorted([(low - a) / (b - a), (high - a) / (b - a)])
                first, last = max(first, times[0]), min(last, times[1])
        result += mass * max(last - first, 0)
    return result


ACTIVATIONS = {
    "relu": lambda x: np.maximum(x, 0),
    "tanh": np.tanh,
    "sigmoid": lambda x: (1 + np.tanh(x / 2)) / 2,
    "elu": lambda x: np.where(x > 0, x, np.exp(-abs(x)) - 1),
    "silu": lambda x: x * (1 + np.tanh(x / 2)) / 2,
    "gelu": lambda x: x * (1 + erf(x / 2**0.5)) / 2,
    "gelu_tanh": lambda x: x * (1 + np.tanh((2 / np.pi) ** 0.5 * (x + 0.044715 * x**3))) / 2,
    "erf_gated": lambda x: x * (1 + erf(x)) / 2,
}


def float_outputs(record, inputs):
    """A network in sparse JSON, on rows of floats."""
    values = inputs
    for depth, layer in enumerate(record["layers"], 1):
        weight = np.zeros(layer["shape"])
        for row, column, value in layer["entries"]:
            weight[row, column] = Fraction(value)
        values = values @ weight.T + _floats(layer["bias"])
        if depth < len(record["layers"]):
            names = np.broadcast_to(layer.get("activation", "relu"), len(weight))
            values = np.column_stack([ACTIVATIONS[name](x) for name, x in zip(names, values.T, strict=True)])
    if squash := record.get("squash"):
        values = np.tanh(values) if squash["function"] == "tanh" else 1 / (1 + np.exp(-values))
        values = values * _floats(squash["scale"]) + _floats(squash["shift"])
    return values


def _floats(texts):
    return np.array([float(Fraction(text)) for text in texts])
