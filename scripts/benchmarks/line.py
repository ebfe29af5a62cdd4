"""W1 on a line: exact, construction and check included, against the float answers of SciPy and POT."""

import json

import numpy as np
import ot
from scipy.stats import wasserstein_distance

import exactgen as eg

from timing import best_time, compare


def against_peers(case, xs, ys, u=None, v=None, target=2):
    ours, found = best_time(lambda: eg.w1(eg.Points(xs, u), eg.Points(ys, v)))
    shares = [None if w is None else w / w.sum() for w in (u, v)]
    peers = {
        "scipy.stats.wasserstein_distance": best_time(lambda: wasserstein_distance(xs, ys, u, v)),
        "ot.wasserstein_1d": best_time(lambda: ot.wasserstein_1d(xs, ys, *shares)),
    }
    assert found.is_exact
    assert all(np.isclose(float(found), value, rtol=1e-6) for _, value in peers.values())
    fastest = min(peers, key=peers.get)
    compare(case, ours, fastest, peers[fastest][0], target)
    return found


def report(case, action):
    seconds, result = best_time(action)
    print(f"{case}: {seconds:.4g} s", flush=True)
    return result


def random_law(rng, widths):
    shapes = zip(widths[1:], widths, strict=False)
    layers = [(rng.normal(size=shape) * (2 / shape[1]) ** 0.5, rng.normal(size=shape[0]) / 4) for shape in shapes]
    network = eg.Network([(weight.astype(np.float32), bias.astype(np.float32)) for weight, bias in layers])
    return eg.pushforward(network, [(-1, 1)] * widths[0])


def main():
    rng = np.random.default_rng(1)
    xs, ys = rng.normal(size=1_000_003), rng.normal(0.001, size=900_001)
    found = against_peers("1,000,003 against 900,001 normal floats", xs, ys)
    against_peers("the same sizes, uniform against exponential", rng.random(len(xs)), rng.exponential(size=len(ys)))
    against_peers("with counts as weights", xs, ys, *(rng.integers(1, 100, len(z)) for z in (xs, ys)), target=1)
    against_peers("with float weights", xs, ys, rng.random(len(xs)), rng.random(len(ys)), target=1)
    shares = [rng.exponential(size=len(z)) for z in (xs, ys)]
    against_peers("with float weights that add up to 1", xs, ys, *(w / w.sum() for w in shares), target=1)
    text = json.dumps(found.certificate)
    report(f"reading and verifying that certificate of {len(text) >> 20} MB", lambda: eg.verify(json.loads(text)))
    histogram = eg.Histogram(rng.integers(1, 256, 256))
    drawn = histogram.sample(10**6, seed=1)
    report("a histogram of 256 cells against a million of its samples", lambda: eg.w1(histogram, eg.Points(drawn)))
    for widths in ([1, 256, 256, 1], [2, 16, 16, 1]):
        law = random_law(rng, widths)
        for count in (4096, 10**6):
            drawn, case = (
                law.sample(count, seed=1),
                f"a network of {len(law.reading.found.simplices)} pieces against {count:,} samples",
            )
            report(case, lambda law=law, drawn=drawn: eg.w1(law, eg.Points(drawn)))


if __name__ == "__main__":
    main()
