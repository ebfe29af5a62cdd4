"""W1, W2 and TV for every pair of kinds of law, on a small input and on one ten times as large.

Each distance is found in a process of its own, forked once the solvers are loaded. Names choose a part of the run:
`pairs.py plane w2 normal noisy` takes the pairs among those two kinds, and one kind alone is set against all.
"""

import json
import os
import pkgutil
import resource
import signal
import sys
import time
from argparse import ArgumentParser
from importlib import import_module
from itertools import combinations_with_replacement, product
from pathlib import Path
from typing import NamedTuple

import numpy as np

import exactgen as eg

sys.path.insert(0, str(Path(__file__).with_name("overview")))
from commands import SCALES
from inputs import layers, picture

SPACES, METRICS = {"line": 1, "plane": 2}, ("w1", "w2", "tv")
MOST_GROWTH = 15
LEAST_SECONDS, LEAST_MEBIBYTES = 0.02, 8  # less is noise, and counts as so much in a ratio


def table(rng, dimension, side, scale):
    """Hills and grain on `scale` times side² cells."""
    found = picture(rng, side, scale)
    return found if dimension == 2 else picture(rng, side * side, scale * scale)[0]


def centres(rng, dimension, count):
    """Their mean does not depend on the count: near laws cost more, so a pair keeps its distance as it grows."""
    mean, offsets = rng.uniform(0.2, 0.8, dimension), rng.normal(0, 0.15, (count, dimension))
    return mean + offsets - offsets.mean(axis=0)


def formula(rng, dimension, scale):
    def bump(centre):
        square = "+".join(f"({name}-{x:.2f})^2" for name, x in zip("xy", centre, strict=False))
        return f"exp(-{rng.integers(5, 20)}*({square}))"

    return eg.Density("+".join([f"{scale}/10", *map(bump, centres(rng, dimension, scale))]))


def normal(rng, centre, spread):
    factor = spread * (np.eye(len(centre)) + rng.normal(0, 0.3, (len(centre), len(centre))))
    return eg.Normal(centre, covariance=np.round(factor @ factor.T, 6))


def network(rng, dimension, scale, latent, activation="relu"):
    """Its last layer is scaled so that the output lies about the unit cube, like the other laws."""
    (centre,), found = centres(rng, dimension, 1), layers(rng, dimension, 4 * scale, 12, dimension)
    draws = eg.pushforward(eg.Network(found, activation=activation), latent).sample(500, seed=0)
    (weight, bias), gain = found.pop(), 0.2 / draws.std(axis=0)
    last = weight * gain[:, None], (bias - draws.mean(axis=0)) * gain + centre
    found.append(tuple(part.astype(np.float32) for part in last))
    return eg.pushforward(eg.Network(found, activation=activation), latent)


KINDS = {  # from a random generator, the dimension and the scale; a normal law has only one size
    "points": lambda rng, d, k: eg.Points(rng.beta(*rng.uniform(1, 4, (2, d)), (100 * k, d))),
    "grid": lambda rng, d, k: eg.Grid(table(rng, d, 10, k)),
    "histogram": lambda rng, d, k: eg.Histogram(table(rng, d, 10, k)),
    "density": formula,
    "normal": lambda rng, d, k: normal(rng, *centres(rng, d, 1), 0.2),
    "mixture": lambda rng, d, k: eg.Mixture([normal(rng, centre, 0.1) for centre in centres(rng, d, 2 * k)]),
    "generator": lambda rng, d, k: eg.pushforward(eg.build(eg.Histogram(table(rng, d, 4, k)), s=10)),
    "relu": lambda rng, d, k: network(rng, d, k, "-1:1"),
    "noisy": lambda rng, d, k: network(rng, d, k, "normal"),
    "smooth": lambda rng, d, k: network(rng, d, k, "normal", "tanh"),
}


class Run(NamedTuple):
    seconds: float
    mebibytes: float = 0  # by which the peak rose
    gap: float = 1
    note: str = ""  # empty if the gap was met

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.mebibytes:.0f} MiB, gap {self.gap:.2%} {self.note}".strip()


def laws(space, kinds, scale, seed):
    generators = (np.random.default_rng([seed, side, list(KINDS).index(kind)]) for side, kind in enumerate(kinds))
    return [KINDS[kind](rng, SPACES[space], scale) for kind, rng in zip(kinds, generators, strict=True)]


def peak():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)


def measured(metric, pair, gap):
    start, before = time.process_time(), peak()
    try:
        result = getattr(eg, metric)(*pair, gap=gap)
        found = float(1 - result.lower / result.upper) if result.upper else 0, "" if result.meets_gap else "missed"
    except eg.ExactgenError:
        found = 1, "refused"
    return Run(time.process_time() - start, peak() - before, *found)


def forked(metric, pair, gap, cap):
    """The timer's signal ends the child."""
    source, sink = os.pipe()
    if not (child := os.fork()):
        try:
            signal.setitimer(signal.ITIMER_PROF, cap)
            os.write(sink, json.dumps(measured(metric, pair, gap)).encode())
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(0)
    os.close(sink)
    with os.fdopen(source, "rb") as pipe:
        answer = pipe.read()
    if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGPROF:
        return Run(cap, note="capped")
    return Run(*json.loads(answer)) if answer else sys.exit("a distance ended with a fault")


def load_everything():
    for package in map(import_module, ("exactgen.kernel", "exactgen.search")):
        for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
            import_module(module.name)
    for metric, kind in product(("w1", "w2"), ("points", "histogram", "density", "relu", "noisy")):
        getattr(eg, metric)(*laws("plane", ("points", kind), 10, 0), gap="1/20")
    for kind, scale in product(("histogram", "relu"), SCALES):  # a narrow gap calls on further compiled code
        eg.w1(*laws("plane", ("grid", kind), scale, 0))


def growth(small, large):
    floors = LEAST_SECONDS, LEAST_MEBIBYTES
    return [max(after, least) / max(before, least) for before, after, least in zip(small, large, floors, strict=False)]


def cell(runs):
    """The larger input's seconds, and how many times the smaller's time and memory it takes."""
    notes, (small, large) = {run.note for run in runs}, runs
    if "refused" in notes or (min(run.gap for run in runs) == 1 and "capped" not in notes):
        return "–"
    if "capped" in notes:
        return f"**>{max(small.seconds, large.seconds):.0f}**"
    text = f"{large.seconds:.1f} ×{max(growth(*runs)):.0f}"
    text += f" ({max(small.gap, large.gap):.1%})" * ("missed" in notes)
    return f"**{text}**" if "missed" in notes or max(growth(*runs)) > MOST_GROWTH else text


def show(title, found):
    kinds = [kind for kind in KINDS if any(kind in pair for pair in found)]
    rows = [[title, *kinds], ["---", *["--:"] * len(kinds)]]
    rows += [[a, *(cell(found[a, b]) if (a, b) in found else "" for b in kinds)] for a in kinds]
    print("", *("| " + " | ".join(row) + " |" for row in rows), sep="\n")


def main():
    parser = ArgumentParser("scripts/benchmark pairs", description=__doc__)
    parser.add_argument("names", nargs="*", help=", ".join([*SPACES, *METRICS, *KINDS]))
    parser.add_argument("--gap", default="1/100")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cap", type=float, default=5, help="processor seconds for one distance")
    parser.add_argument("--total", type=float, default=300, help="processor seconds after which the rest is left out")
    args = parser.parse_args()
    if unknown := set(args.names) - {*SPACES, *METRICS, *KINDS}:
        parser.error(f"unknown: {', '.join(sorted(unknown))}")
    spaces, metrics, kinds = ([x for x in known if x in args.names] or known for known in (SPACES, METRICS, KINDS))
    is_wanted = any if len(kinds) == 1 else all
    pairs = [pair for pair in combinations_with_replacement(KINDS, 2) if is_wanted(kind in kinds for kind in pair)]
    load_everything()
    tables, left_out = {}, 0
    for space, metric, pair in product(spaces, metrics, pairs):
        if sum(os.times()[:4]) + len(SCALES) * args.cap > args.total:
            left_out += 1
            continue
        runs = [forked(metric, laws(space, pair, scale, args.seed), args.gap, args.cap) for scale in SCALES]
        tables.setdefault(f"{metric.upper()}, {space}", {})[pair] = runs
        print(space, metric, *pair, "|", " | ".join(map(str, runs)), file=sys.stderr, flush=True)
    for title, found in tables.items():
        show(title, found)
    print("\nSeconds for the larger input, and × the greater growth of time and memory. A missed gap is in brackets.")
    print(f"– is refused, or has no bound. In all, {sum(os.times()[:4]):.0f} processor seconds.")
    if left_out:
        print(f"{left_out} cases were left out for lack of time: raise --total.")


if __name__ == "__main__":
    main()
