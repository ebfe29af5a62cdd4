"""Reading tables and networks exactly, beside the plain exact way and the float readers."""

import csv
import tempfile
from fractions import Fraction
from pathlib import Path

import numpy as np

import exactgen as eg

from timing import best_time, compare


def fractions(path):
    with path.open() as file:
        return [list(map(Fraction, row)) for row in csv.reader(file)]


def table(path, shape, form):
    numbers = np.random.default_rng(7).normal(size=shape).ravel().tolist()
    path.write_text((",".join([form] * shape[1]) + "\n") * shape[0] % tuple(numbers))
    case = f"{shape[0]:,}×{shape[1]} CSV, {form}"
    ours, _ = best_time(lambda: eg.load(f"samples:{path}"), 2)
    compare(case, ours, "csv and Fraction", best_time(lambda: fractions(path), 1)[0], 2)
    compare(case, ours, "numpy.loadtxt, in floats", best_time(lambda: np.loadtxt(path, delimiter=","), 2)[0], 0.5)


def network(path, width):
    rng = np.random.default_rng(7)
    shapes = [(width, 2), (width, width), (width, width), (2, width)]
    layers = [(rng.normal(size=shape).astype(np.float32), np.ones(shape[0])) for shape in shapes]
    eg.Network(layers).save(path, dtype="float32")
    peer, _ = best_time(lambda: [[list(map(Fraction, row)) for row in weight.tolist()] for weight, _ in layers], 1)
    print(f"{width}-wide ONNX: {best_time(lambda: eg.load(path))[0]:.4g} s; its weights as Fractions: {peer:.4g} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for shape, form in [
            ((100_000, 1), "%.6f"),
            ((1_000_000, 1), "%.6f"),
            ((500_000, 2), "%r"),
            ((500_000, 2), "%.18e"),
        ]:
            table(Path(folder, "table.csv"), shape, form)
        for width in (64, 256):
            network(Path(folder, "network.onnx"), width)
