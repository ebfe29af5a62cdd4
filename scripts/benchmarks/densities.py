"""W1 from density formulas, against float solvers on a grid that the user would have to choose."""

import numpy as np
import ot
from scipy import integrate

import exactgen as eg

from timing import best_time, compare


def on_a_line():
    """Score many small samples against one density, as a GAN experiment does."""
    density, rng = eg.Density("1 + 3*x*(1 - x)^2"), np.random.default_rng(0)
    samples = [np.sort(rng.random(128)) for _ in range(50)]
    distribution = (np.polynomial.Polynomial([1, 3, -6, 3]) / 1.25).integ()

    def by_quadrature(points):
        def gap(x):
            return abs(distribution(x) - np.searchsorted(points, x) / len(points))

        return integrate.quad(gap, 0, 1, points=points, limit=1000, epsrel=1e-2)[0]

    ours, found = best_time(lambda: [eg.w1(density, eg.Points(points)) for points in samples])
    peer, values = best_time(lambda: list(map(by_quadrature, samples)))
    assert all(abs(value / result.upper - 1) < 0.02 for result, value in zip(found, values, strict=True))
    compare("50 samples of 128 points against a cubic density", ours, "scipy.integrate.quad", peer, 2)


def in_the_plane(side=48):
    centres = (np.indices((side, side)).reshape(2, -1).T + 0.5) / side
    x, y = centres.T
    first, second = np.exp(-3 * (x - y) ** 2), 1 + np.cos(4 * x) * y / 2

    def by_solver():
        return ot.emd2(
            first / first.sum(), second / second.sum(), ot.dist(centres, centres, "euclidean"), numItermax=10**7
        )

    ours, found = best_time(lambda: eg.w1("density:exp(-3*(x-y)^2)", "density:1+cos(4*x)*y/2"))
    peer, value = best_time(by_solver)
    assert abs(value / found.upper - 1) < 0.02
    compare("two densities in the plane at a 1% gap", ours, f"ot.emd2 on {side}×{side} cells", peer, 2)


if __name__ == "__main__":
    on_a_line()
    in_the_plane()
