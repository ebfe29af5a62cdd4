"""The Python calls to time. With no arguments it lists them; with a job and a clock it measures that one."""

import json
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from commands import SCALES
from inputs import TENT, layers, picture

import exactgen as eg

SEED = 496


class Call(NamedTuple):
    size: str
    given: Callable  # from a random generator and the scale to the arguments; not timed
    action: Callable
    peer: tuple[str, Callable] | None = None


def scipy_line(xs, ys, *weights):
    from scipy.stats import wasserstein_distance

    return wasserstein_distance(xs, ys, *weights)


def pot_points(xs, ys, a=(), b=()):
    import ot

    return ot.emd2(np.array(a, float), np.array(b, float), ot.dist(xs, ys, "euclidean"), numItermax=10**9)


def pot_cells(first, second):
    centres = np.indices(first.shape).reshape(2, -1).T / len(first)
    return pot_points(centres, centres, *(table.ravel() / table.sum() for table in (first, second)))


def between(kind, distance=eg.w1, **options):
    return lambda first, second: distance(kind(first), kind(second), **options)


def to_samples(formula, gap):
    return lambda points: eg.w1(eg.Density(formula), eg.Points(points), gap=gap)


def pictures(side):
    return lambda rng, k: [picture(rng, side, k) for _ in range(2)]


def image(side):
    return lambda rng, k: [eg.Histogram(picture(rng, side, k))]


def network(inputs, outputs):
    return lambda rng, k: [eg.Network(layers(rng, inputs, 8 * k, 32, outputs))]


def samples(count, *dimension):
    return lambda rng, k: [rng.random((count * k, *dimension))]


def named(pattern):
    return lambda rng, k: [pattern.format(k=k)]


def saved(rng, k):
    eg.certify(*image(20)(rng, k), s=10).save("certificate.json")
    return ["certificate.json"]


CALLS = {
    "`w1`, 1-D": Call(
        "100,000 floats each",
        lambda rng, k: rng.normal(size=(2, 100_000 * k)),
        between(eg.Points),
        ("SciPy", scipy_line),
    ),
    "`w1`, 1-D, float weights": Call(
        "100,000 floats each",
        lambda rng, k: rng.random((4, 100_000 * k)),
        lambda xs, ys, u, v: eg.w1(eg.Points(xs, u), eg.Points(ys, v)),
        ("SciPy", scipy_line),
    ),
    "`w1`, `Points`": Call(
        "300 each, 2-D", lambda rng, k: rng.normal(size=(2, 300 * k, 2)), between(eg.Points), ("POT", pot_points)
    ),
    "`w1`, `Grid`": Call("18×18 each", pictures(18), between(eg.Grid), ("POT", pot_cells)),
    "`w1`, `Histogram`": Call("18×18 each", pictures(18), between(eg.Histogram), ("POT on centres", pot_cells)),
    "`w1`, 2-D `Density`, gap 10%": Call("400 samples", samples(400, 2), to_samples("4+sin(3*x)*y", "1/10")),
    "`w1`, 3-D `Density`, gap 20%": Call("400 samples", samples(400, 3), to_samples("4+x*y+z", "1/5")),
    "`w1`, a curve and a square": Call("1-8-32-2", network(1, 2), lambda found: eg.w1(found, "uniform:2")),
    "`tv`": Call("300×300 each", pictures(300), between(eg.Histogram, eg.tv)),
    "`build`": Call("60×60", image(60), lambda target: eg.build(target, s=20)),
    "`certify`": Call("60×60", image(60), lambda target: eg.certify(target, s=20)),
    "`verify`": Call("of a 20×20 generator", saved, eg.verify),
    "`check`": Call("Theorem 4.4, 10×10", image(10), lambda target: eg.check("relu/thm-4.4", s=12, target=target)),
    "`find_difference`": Call(
        "two 10×10 generators",
        lambda rng, k: [eg.build(t, s=20, construction=c) for t in image(10)(rng, k) for c in ("lean", "paper")],
        eg.find_difference,
    ),
    "`pushforward`": Call("2-8-32-2, its mean", network(2, 2), lambda found: eg.pushforward(found).mean()),
    "`float_pushforward`": Call("2-8-32-2", network(2, 2), eg.float_pushforward),
    "`sample`": Call(
        "100,000 draws from a generator",
        lambda rng, k: [eg.pushforward(eg.build(*image(10)(rng, 1), s=60)), 100_000 * k],
        lambda law, count: law.sample(count, seed=0),
    ),
    "`load`": Call(
        "50,000 rows",
        named("a{k}.csv"),
        lambda name: eg.load(f"samples:{name}"),
        ("`numpy.loadtxt`", np.loadtxt),
    ),
    "`approximate`": Call("ε = 10⁻³", named("1/{k}000"), lambda eps: eg.approximate("cos(3*x)/9", eps)),
    "`network_class`": Call("2-8-32-2", network(2, 2), eg.network_class),
    "`ipm`": Call("10,000 samples", samples(10_000), lambda xs: eg.ipm("uniform:1", eg.Points(xs), [eg.Network(TENT)])),
    "`holder_ipm`, β = 2": Call(
        "400 samples", samples(400), lambda xs: eg.holder_ipm("density:3+x^2", eg.Points(xs), beta=2)
    ),
    "`expected_w1`": Call("n = 20", lambda rng, k: [eg.Histogram(rng.integers(1, 9, 5)), 20 * k], eg.expected_w1),
    "`plot`": Call("60×60", image(60), lambda law: eg.plot(law).save("picture.png")),
    "`write_report`": Call("of a 20×20 generator", saved, lambda name: eg.write_report(name, "report.html")),
    "`plot_generator`": Call("20×20", image(20), lambda law: eg.plot_generator(law, s=10).save("picture.png")),
    "`paper_figure`": Call("none: the same twice", lambda rng, k: [4], lambda n: eg.paper_figure(n).save("figure.png")),
    "`catalogue`": Call("none: the same twice", lambda rng, k: [], eg.catalogue),
    "`rates`": Call(
        "10 replicates",
        lambda rng, k: [10 * k, tempfile.mkdtemp(dir=".")],
        lambda count, folder: eg.rates("statistical-error", replicates=count, folder=folder),
    ),
}


def measure(call, clock):
    """The peers run last, so that the peak memory is ours."""

    def timed(action, *arguments):
        start = clock()
        result = action(*arguments)
        return clock() - start, result

    def best(action, scale):
        """A short run is made twice, on fresh objects: the first loads modules, and touches new memory."""
        first, result = timed(action, *call.given(np.random.default_rng(SEED), scale))
        if scale == 1 or first < 1:
            del result
            second, result = timed(action, *call.given(np.random.default_rng(SEED), scale))
            return min(first, second), result
        return first, result

    found, results = {"size": call.size, "seconds": [], "memory": [], "verify": []}, []
    for scale in SCALES:
        seconds, result = best(call.action, scale)
        results.append(result)
        found["seconds"].append(seconds)
        found["memory"].append(
            resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        )
        if not getattr(result, "meets_gap", True):
            found["size"] += f"; gap missed at {scale}×"
    for seconds, result in zip(found["seconds"], results, strict=True):
        writing, certificate = timed(getattr, result, "certificate", result)
        if isinstance(certificate, eg.Certificate):
            found["verify"].append(timed(eg.verify, certificate)[0] / (seconds + writing))
    if call.peer:
        name, peer = call.peer
        found["peer"] = name, [best(peer, scale)[0] for scale in SCALES]
    return found


if __name__ == "__main__":
    print(json.dumps(measure(CALLS[sys.argv[1]], getattr(time, sys.argv[2]))) if sys.argv[1:] else "\n".join(CALLS))
