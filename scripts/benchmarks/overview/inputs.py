"""Seeded random inputs. As a script, it writes those of the commands into the current folder."""

from itertools import pairwise
from pathlib import Path

import numpy as np
from commands import SCALES

import exactgen as eg

TENT = [([[1], [1]], [0, "-1/2"]), ([[2, -4]], [0])]


def picture(rng, side, scale):
    """Grey levels with hills and grain, on `scale` times side² cells."""
    side = round(side * scale**0.5)
    waves = np.cos(np.outer(np.linspace(0, np.pi, side), np.arange(6)))
    field = waves @ rng.normal(size=(6, 6)) @ waves.T + rng.normal(size=(side, side))
    return np.rint(1 + 254 * (field - field.min()) / np.ptp(field)).astype(np.uint8)


def layers(rng, *widths):
    return [
        ((rng.normal(size=(m, n)) * (2 / n) ** 0.5).astype(np.float32), rng.normal(0, 0.3, m).astype(np.float32))
        for n, m in pairwise(widths)
    ]


def small_certificates():
    square, other = eg.Histogram([[1, 2], [3, 4]]), eg.Histogram([[4, 1], [1, 2]])
    points, tent = eg.Points([[0, 0], ["1/2", 1], [1, "1/3"]]), eg.Network(TENT)
    smooth = eg.Network([([[1]], [0])], final="tanh")
    results = {
        "W1 on a line": eg.w1("uniform:1", eg.Points([0.25, 0.75])),
        "W1 of points": eg.w1(points, eg.Points([[1, 1], [0, 2]])),
        "W1 of histograms": eg.w1(square, other, gap="1/10"),
        "W1 of a histogram and points": eg.w1(square, points, gap="1/10"),
        "W1 of a tanh network": eg.w1(smooth, "uniform:1"),
        "TV": eg.tv(square, other),
        "an IPM": eg.holder_ipm(tent, "density:1/2+x", beta=2),
        "an approximation": eg.approximate("sin(2*x)/4", "1e-1"),
        "a statement": eg.check("relu/thm-4.4", s=4, target=square),
    }
    generators = {"a generator": eg.certify(square, s=10), "a density": eg.certify("density:1+x*y", eps="1/100")}
    return generators | {name: result.certificate for name, result in results.items()}


def main():
    from PIL import Image

    rng = np.random.default_rng(8128)
    for k in SCALES:
        for name in "ab":
            Image.fromarray(picture(rng, 60, k)).save(f"{name}{k}.png")
            np.savetxt(f"{name}{k}.csv", rng.gamma(2, size=50_000 * k), "%.8f")
        for name, draw in (("p", rng.normal), ("q", rng.logistic)):
            np.savetxt(f"{name}{k}.csv", draw(size=(300 * k, 2)), "%.8f", ",")
        np.savetxt(f"cells{k}.csv", picture(rng, 10, k), "%d", ",")
        eg.Network(layers(rng, 1, 20 * k, 64, 64, 2)).save(f"net{k}.onnx")
    eg.w1("samples:p1.csv", "samples:q1.csv")  # the solver is compiled once, after installing
    Path("small").mkdir()
    for name, certificate in small_certificates().items():
        certificate.save(f"small/{name}.json")


if __name__ == "__main__":
    main()
