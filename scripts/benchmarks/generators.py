"""The main job: against listing every piece, as depth and cells grow, and sampling against a forward pass."""

import json
import sys
from pathlib import Path

import numpy as np

import exactgen as eg

from timing import best_time, compare, peak_bytes

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests"))
from oracles import tracer

rng = np.random.default_rng()


def picture(n):
    return rng.integers(1, 256, (n, n))


def certify_and_verify(table, s):
    return eg.verify(json.loads(json.dumps(eg.certify(eg.Histogram(table), s=s))))


def against_listing():
    table = picture(8)
    ours, _ = best_time(lambda: certify_and_verify(table, 10))
    layers = tracer.layers_of(eg.build(eg.Histogram(table), s=10).reading.found.to_json(str))
    peer, vertices = best_time(lambda: tracer.vertices(layers), repeats=1)
    compare("certify and verify, n = 8, s = 10", ours, f"listing {len(vertices) - 1:,} pieces", peer, 100)


def growth(what, small, large):
    costs = []
    for n, s in (small, large):
        table = picture(n)
        job = lambda table=table, s=s: certify_and_verify(table, s)  # noqa: E731
        costs.append((best_time(job, repeats=2)[0], peak_bytes(job)))
    (time_small, memory_small), (time_large, memory_large) = costs
    factors = time_large / time_small, memory_large / memory_small
    print(
        f"ten times the {what}, (n, s) = {small} to {large}: {time_small:.3g} s to {time_large:.3g} s, "
        f"{factors[0]:.3g}x the time, {factors[1]:.3g}x the memory "
        f"(at most 15x, {'met' if max(factors) <= 15 else 'SHORT'})",
        flush=True,
    )


def forward(layers, noise, batch=2048):
    outputs = []
    for start in range(0, len(noise), batch):
        values = noise[start : start + batch]
        for depth, (weight, bias) in enumerate(layers, 1):
            values = values @ weight
            values += bias
            if depth < len(layers):
                np.maximum(values, 0, out=values)
        outputs.append(values)
    return np.concatenate(outputs)


def against_forward_pass(count=1_000_000):
    network = eg.build(eg.Histogram(picture(64)), s=20)
    layers = []
    for layer in network.layers:
        weight = np.zeros((layer.inputs, layer.outputs))
        for row, column, value in layer.entries:
            weight[column, row] = value
        layers.append((weight, np.array(layer.bias, dtype=float)))
    ours, points = best_time(lambda: eg.pushforward(network).sample(count))
    peer, reference = best_time(lambda: forward(layers, rng.random((count, 1))), repeats=1)
    assert np.allclose(points.mean(axis=0), reference.mean(axis=0), atol=0.005)
    compare("a million samples, n = 64, s = 20, law included", ours, "NumPy forward pass", peer, 20)


if __name__ == "__main__":
    against_listing()
    growth("depth", (16, 100), (16, 1000))
    growth("cells", (50, 20), (158, 20))
    against_forward_pass()
