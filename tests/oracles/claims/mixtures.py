"""A law's record as an exact mixture of simplices or boxes, or as a cloud of weighted points in floats."""

import struct
from base64 import b64decode
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
from scipy.special import ndtri

from oracles.claims.formulas import on_grid, variables, wobble
from oracles.claims.networks import box_cell, size, traced
from oracles.claims.ranges import OutOfReach, at_most, ends
from oracles.claims.targets import KINDS, target_cloud
from oracles.polygons import float_outputs


def _shares(weights):
    table = np.array(weights, dtype=object)
    masses = [Fraction(weight) for weight in table.flat]
    at_most(len(masses), 300)
    whole = sum(masses)
    return [mass / whole for mass in masses], table.shape


def _rows(record):
    if "points" in record:
        return list(map(ends, record["points"]))
    flat = record.get("numerators")
    for name, code in (("int64", "<q"), ("float64", "<d")):
        flat = [x for (x,) in struct.iter_unpack(code, b64decode(record[name]))] if name in record else flat
    flat, d = [Fraction(x) / Fraction(record["denominator"]) for x in flat], record["dimension"]
    return [tuple(flat[start : start + d]) for start in range(0, len(flat), d)]


def boxes(record):
    """(mass, sides) of each cell of a histogram or a grid."""
    masses, shape = _shares(record["weights"])
    edges = record.get("edges") or [[Fraction(i, cells) for i in range(cells + 1)] for cells in shape]
    return list(zip(masses, product(*(pairwise(ends(cuts)) for cuts in edges)), strict=True))


def is_discrete(record):
    return record["kind"] in ("points", "grid")


def is_smooth(record):
    if record["kind"] != "pushforward":
        return record["kind"] in ("density", *KINDS)
    is_bent = any(layer.get("activation", "relu") != "relu" for layer in record["network"]["layers"])
    return is_bent or "squash" in record["network"] or any(isinstance(noise, dict) for noise in record["latent"])


def fan(cell):
    """A cell's simplices."""
    return [cell] if len(cell) < 3 else [[cell[0], b, c] for b, c in pairwise(cell[1:])]


def simplices(record):
    """(mass, vertices) of each piece."""
    if is_smooth(record):
        raise OutOfReach
    if record["kind"] == "points":
        rows = _rows(record)
        return list(zip(_shares(record.get("weights", [1] * len(rows)))[0], ([row] for row in rows), strict=True))
    if record["kind"] == "grid":
        return [(mass, [tuple((low + high) / 2 for low, high in box)]) for mass, box in boxes(record)]
    if record["kind"] == "histogram":
        cells = [(mass, box_cell(box)) for mass, box in boxes(record)]
    else:
        cells = [(1, cell) for cell in traced(record["network"], box_cell(record["latent"]))]
    return [(mass * size(part), [values for _, values in part]) for mass, cell in cells for part in fan(cell)]


def density_names(record):
    used = variables(record["formula"])
    names = ["x", "y", "z"] if set(used) <= set("xyz") else ["x1", "x2", "x3"]
    at_most(len(set(used) - set(names)) + max(0, record.get("dimension", 1) - 3), 0)
    return names[: record.get("dimension", max((names.index(name) + 1 for name in used), default=1))]


def _centres(count, dimension):
    cells = max(2, round(count ** (1 / dimension)))
    return np.meshgrid(*[(np.arange(cells) + 0.5) / cells] * dimension, indexing="ij"), cells


def density_grid(record, count):
    """Points and the density at them, on a grid of about that many cells; the cells a side."""
    names = density_names(record)
    axes, cells = _centres(count, len(names))
    values = np.maximum(on_grid(record["formula"], dict(zip(names, axes, strict=True))), 0)
    if not (values.mean() > 1e-6 and wobble(values) < values.max() / 2):  # the grid does not resolve it
        raise OutOfReach
    return np.stack(axes, axis=-1).reshape(-1, len(names)), values / values.mean(), cells


def _smooth_cloud(record, count):
    """The distance moved is an estimate, from the steps between neighbours."""
    if record["kind"] == "density":
        points, values, cells = density_grid(record, count)
        return points, values.ravel() / values.size, values.ndim * (1 / 4 + wobble(values) / 4) / cells
    free = [noise for noise in record["latent"] if isinstance(noise, dict) or len(set(ends(noise))) > 1]
    axes, _ = _centres(count, max(len(free), 1))
    unused, inputs = iter(axes), []
    for noise in record["latent"]:
        if isinstance(noise, dict):
            inputs.append(float(Fraction(noise["mean"])) + float(Fraction(noise["deviation"])) * ndtri(next(unused)))
        else:
            low, high = map(float, ends(noise))
            inputs.append(low + (high - low) * (next(unused) if noise in free else 0 * axes[0]))
    layers = record["network"]["layers"]
    at_most(max(abs(Fraction(x)) for layer in layers for x in [*layer["bias"], *(e[2] for e in layer["entries"])]), 1e4)
    at_most(np.abs(inputs).max(), 1e4)
    points = float_outputs(record["network"], np.stack(inputs, axis=-1).reshape(-1, len(inputs)))
    table = points.reshape(*axes[0].shape, -1)
    moved = sum(np.abs(np.diff(table, axis=axis)).sum(axis=-1).mean() for axis in range(len(axes)))
    return points, np.full(len(points), 1 / len(points)), moved


def _parts(corners, count):
    """Centres of about that many equal parts of a simplex, and the factor by which the parts are smaller."""
    if not np.ptp(corners, axis=0).any():
        return corners[:1], 1
    if len(corners) == 2:
        return corners[0] + (np.arange(count)[:, None] + 0.5) / count * (corners[1] - corners[0]), count
    n = round(count**0.5)
    shares = [(i + k / 3, j + k / 3) for k in (1, 2) for i in range(n) for j in range(n - i + 1 - k)]
    return corners[0] + np.array(shares) / n @ (corners[1:] - corners[0]), n


def cloud(record, count, ground="l1"):
    """About that many points, their masses, and a bound on their W1 distance to the law."""
    if record["kind"] in KINDS:
        return target_cloud(record, count, cloud)
    if is_smooth(record):
        return _smooth_cloud(record, count)

    def spread(variances):
        return np.sqrt(variances).sum() if ground == "l1" else np.sqrt(variances.sum())

    found = []
    if record["kind"] == "histogram":
        for mass, box in boxes(record):
            lows, highs = np.array(box, float).T
            axes, cells = _centres(float(mass) * count, len(box))
            points = lows + (highs - lows) * np.stack(axes, axis=-1).reshape(-1, len(box))
            found.append((float(mass), points, spread((highs - lows) ** 2 / 12) / cells))
    else:
        for mass, vertices in simplices(record):
            corners = np.array(vertices, float)
            points, shrunk = _parts(corners, 1 + int(mass * count))
            found.append((float(mass), points, spread(corners.var(axis=0) / (len(corners) + 1)) / shrunk))
    masses = np.concatenate([np.full(len(points), mass / len(points)) for mass, points, _ in found])
    return np.concatenate([points for _, points, _ in found]), masses, sum(mass * moved for mass, _, moved in found)
