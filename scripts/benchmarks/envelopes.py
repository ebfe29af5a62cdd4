"""Envelopes on trained models, in processor time.

The folder is the first argument, or $EXACTGEN_MODELS. It holds ring_z2.onnx, ring_z2_f16_weights.onnx, ring.json,
mix1d_z1.onnx, mix1d.json and acasxu_4_3.onnx. A second argument names a script to compare the ACAS Xu event with. It
is run as `SCRIPT MODEL BOXES plain`, and its last line must end in `SECONDS s [LOW%, HIGH%]`.
"""

import os
import re
import resource
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import ot

import exactgen as eg

ACAS_BOX = "0.6:0.679857769,-0.5:0.5,-0.5:0.5,0.45:0.5,-0.5:-0.45"


def timed(action):
    start = time.process_time()
    result = action()
    return time.process_time() - start, result


def report(case, seconds, found, remark=""):
    bounds = f"[{float(found.lower):.6g}, {float(found.upper):.6g}]"
    print(f"{case}: {seconds:.3g} s; {bounds}; gap {'met' if found.meets_gap else 'missed'}{remark}", flush=True)


def ring(folder):
    model, target = folder / "ring_z2.onnx", folder / "ring.json"
    eg.w1(model, target, latent="normal", gap="1/2")  # compiles the solver
    seconds, found = timed(lambda: eg.w1(model, target, latent="normal", gap="1/20"))
    checking, _ = timed(lambda: eg.verify(found.certificate))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    x, y = eg.load(model).sample(4096, latent="normal", seed=0), eg.load(target).sample(4096, seed=1)
    peer, _ = timed(lambda: ot.emd2([], [], ot.dist(x, y, "euclidean"), numItermax=10**8))
    remark = f"; verify {checking:.3g} s; {megabytes} MB; {seconds / peer:.3g} times ot.emd2's {peer:.3g} s (at most 5)"
    report("ring, gap 1/20", seconds, found, remark)
    report("float16 copy", *timed(lambda: eg.w1(model, folder / "ring_z2_f16_weights.onnx", latent="normal")))


def acas(folder, script):
    law = eg.pushforward(model := folder / "acasxu_4_3.onnx", ACAS_BOX)
    seconds, found = timed(lambda: law.probability("y1 >= max(y2, y3, y4, y5)", gap="1/5"))
    report("ACAS Xu", seconds, found)
    if script:
        run = subprocess.run(
            [sys.executable, script, model, "900000", "plain"], capture_output=True, text=True, check=True
        )
        rows = np.array(re.findall(r"([0-9.]+) s +\[([0-9.]+)%, ([0-9.]+)%\]", run.stdout), dtype=float)
        width = np.exp(np.interp(np.log(seconds), np.log(rows[:, 0]), np.log(rows[:, 2] - rows[:, 1]))) / 100
        ratio = float(found.upper - found.lower) / width
        print(f"  {ratio:.3g} times the script's width of {width:.3g} at that time, interpolated (at most 0.5)")


def three_inputs():
    rng, shapes = np.random.default_rng(0), pairwise([3, 16, 16, 3])
    layers = [(rng.normal(size=(b, a)) * (2 / a) ** 0.5, rng.normal(size=b) / 4) for a, b in shapes]
    for name, network in (("", eg.Network(layers)), (" with a sigmoid", eg.Network(layers, final="sigmoid"))):
        report(f"3-16-16-3{name}", *timed(lambda law=network: eg.w1(law, eg.Density("1 + x*y*z"), gap="1/5")))


if __name__ == "__main__":
    if models := sys.argv[1] if sys.argv[1:] else os.environ.get("EXACTGEN_MODELS"):
        ring(models := Path(models))
        report("mix1d", *timed(lambda: eg.w1(models / "mix1d_z1.onnx", models / "mix1d.json", latent="normal")))
        acas(models, sys.argv[2] if sys.argv[2:] else None)
        report("ring, gap 1/100", *timed(lambda: eg.w1(models / "ring_z2.onnx", models / "ring.json", latent="normal")))
    three_inputs()
