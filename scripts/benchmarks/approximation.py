"""Size against accuracy for Yarotsky's networks, and the β = 2 IPM beside a plain floating-point linear program."""

from fractions import Fraction

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import diags_array, vstack

import exactgen as eg
from exactgen.api.approximating import approximate
from exactgen.api.classes import holder_ipm, network_class

from timing import best_time

LADDERS = [
    ("sin(2*x)/4", 1, ["1e-2", "1e-3"]),
    ("sin(2*x)/4", 2, ["1e-2", "1e-3", "1e-4"]),
    ("sin(2*x)/4", 3, ["1e-2", "1e-3", "1e-4"]),
    ("sin(x)*cos(y)", 2, ["1e-1", "3e-2"]),
    ("sin(x)*cos(y)", 3, ["1e-1", "3e-2"]),
]


def sizes():
    print("| Formula | Smoothness | ε | Certified error | Layers | Weights | Seconds |\n" + "|---" * 7 + "|")
    for formula, smoothness, accuracies in LADDERS:
        for eps in accuracies:
            seconds, found = best_time(lambda a=(formula, eps), s=smoothness: approximate(*a, smoothness=s), 1)
            row = f"`{formula}` | {smoothness} | {eps} | {float(found.upper):.2e} | {found.L} | {found.K:,}"
            print(f"| {row} | {seconds:.2f} |", flush=True)


def generator(rng, width):
    """The quantile map of the density 1/2 + x on `width` ramps, with noisy float32 weights, and its values."""
    knots = np.linspace(0, 1, width + 1)
    values = np.sort(np.clip((np.sqrt(1 + 8 * knots) - 1) / 2 + rng.normal(0, 0.01, width + 1), 0, 1))
    bends = np.diff(np.diff(values) * width, prepend=0)
    layers = [(np.ones((width, 1)), -knots[:-1]), (bends[None], values[:1])]
    return eg.Network([(w.astype(np.float32), b.astype(np.float32)) for w, b in layers]), knots, values


def float_ipm(knots, values, cells=128):
    middles = (np.arange(cells) + 0.5) / cells
    gaps = np.interp(middles, values, knots) - middles * (1 + middles) / 2
    rises = diags_array([-1.0, 1.0], offsets=[0, 1], shape=(cells - 1, cells))
    return -linprog(gaps, vstack([rises, -rises]), np.full(2 * cells - 2, 1 / cells), bounds=(-1, 1)).fun / cells


def scoring(count=100):
    rng, target = np.random.default_rng(1), eg.load("density:1/2+x")
    cases = [generator(rng, 12) for _ in range(count)]
    ours, found = best_time(lambda: [holder_ipm(network, target, beta=2) for network, _, _ in cases])
    peer, floats = best_time(lambda: [float_ipm(knots, values) for _, knots, values in cases])
    off = max(abs(Fraction(x) / result.upper - 1) for x, result in zip(floats, found, strict=True))
    print(f"β = 2 IPM, certified to 1%: {ours / count:.4f} s each; met in {sum(r.meets_gap for r in found)} of {count}")
    print(f"uncertified linear program: {peer / count:.4f} s each; off by up to {float(off):.1%}")
    print(f"class of a network: {best_time(lambda: [network_class(case[0]) for case in cases])[0] / count:.5f} s each")


if __name__ == "__main__":
    scoring()
    sizes()
