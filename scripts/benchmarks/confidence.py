"""How often bounds from samples hold a value that is known, over many seeds. Usage: confidence.py [SEEDS]"""

import sys
from math import erf, pi, sqrt

import numpy as np

import exactgen as eg

CONFIDENCE, INPUTS = 0.9, 16


def normal(deviation: float) -> eg.Pushforward:
    """A round normal law in the plane, as a ReLU network of 16 normal inputs."""
    mixing = np.array([[1] * INPUTS, [1, -1] * (INPUTS // 2)]) * deviation / sqrt(INPUTS)
    layers = [(np.vstack([mixing, -mixing]), [0] * 4), (np.hstack([np.eye(2), -np.eye(2)]), [0, 0])]
    return eg.Pushforward(eg.Network(layers), "normal")


def main(seeds: int) -> int:
    narrow, wide = normal(1), normal(2)
    cases = {
        "W1": (sqrt(pi / 2), lambda **options: eg.w1(narrow, wide, gap="1/2", **options)),  # the map x ↦ 2x is optimal
        "mass": (erf(1 / sqrt(2)) ** 2, lambda **options: narrow.mass([(-1, 1)] * 2, gap="1/10", **options)),
        "mean": (0, lambda **options: narrow.mean(gap="1/5", **options)[0]),
    }
    is_sound = True
    for name, (value, bounds) in cases.items():
        runs = [bounds(confidence=CONFIDENCE, seed=seed) for seed in range(seeds)]
        held = sum(run.lower <= value <= run.upper for run in runs)
        width = np.median([float(run.upper - run.lower) for run in runs])
        print(f"{name} = {value:.5f}: held in {held} of {seeds} runs at {CONFIDENCE}; median width {width:.3f}")
        is_sound &= held >= CONFIDENCE * seeds
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if len(sys.argv) > 1 else 200))
