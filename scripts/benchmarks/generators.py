"""The main job: against listing every piece, as depth and cells grow, and sampling against a forward pass.

With `--pictures FILE...`, the commands `certify` and `verify` on each picture instead, in processor time with start-up;
`--against FOLDER` compares them with another checkout.
"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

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


def command_cost(checkout, folder, arguments):
    """Processor seconds and peak MiB. Each checkout keeps its bytecode in the folder, as an installed one would."""
    settings = {"PYTHONPATH": str(checkout), "PYTHONPYCACHEPREFIX": folder, "PYTHONDONTWRITEBYTECODE": ""}
    command = [sys.executable, "-m", "exactgen", *arguments]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, env=os.environ | settings, **quiet).pid, 0)
    assert status == 0, f"{' '.join(arguments)} failed in {checkout}"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def photographs(paths, other, side=256, s=32, repeats=3):
    """The checkouts take turns, so that a busy spell slows both. Each verifies its own certificate."""
    checkouts = [Path(__file__).resolve().parents[2], *([other.resolve()] if other else [])]
    with TemporaryDirectory() as folder:
        for path in paths:
            Image.open(path).convert("L").resize((side, side), Image.Resampling.BOX).save(f"{folder}/picture.png")
            for name, options in ("certify", ["picture.png", "--s", str(s), "-o"]), ("verify", []):
                turns = [
                    [
                        command_cost(checkout, folder, [name, *options, f"{i}.json"])
                        for i, checkout in enumerate(checkouts)
                    ]
                    for _ in range(repeats)
                ]
                (ours, memory), *others = np.min(turns, axis=0)
                case = f"{name} {path.name}, {side}×{side}, s = {s}, in {memory:.0f} MiB"
                if others:
                    compare(case, ours, f"{other}, in {others[0][1]:.0f} MiB", others[0][0], 3)
                else:
                    print(f"{case}: {ours:.3g} s", flush=True)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--against", type=Path, metavar="FOLDER")
    args = parser.parse_args()
    if args.pictures:
        photographs(args.pictures, args.against)
    elif args.against:
        parser.error("--against needs --pictures")
    else:
        against_listing()
        growth("depth", (16, 100), (16, 1000))
        growth("cells", (50, 20), (158, 20))
        against_forward_pass()
