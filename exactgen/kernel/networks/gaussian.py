"""Integrals over an interval or polygon of inputs, some of them normal, enclosed with Arb.

In the plane, Green's theorem turns ∫∫ x^i·y^j·p(x)·q(y) into ∮ M_i(x)·y^j·q(y) dy, where M_i' = x^i·p. Each input is
first standardised, to N(0, 1) or U[0, 1], so the integrand is an entire function along each edge.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from flint import acb, arb

from exactgen.kernel.arithmetic.balls import real
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Undecided
from exactgen.kernel.geometry.polygons import Point
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.noise import Noise, Normal

INTEGRAL_BITS = 80


def integral(function: Callable[[acb], acb]) -> arb:
    """Of an entire function, from 0 to 1.

    python-flint 0.9 can lose an exception in the integrand, such as Ctrl-C, and return a narrow ball that is wrong. So
    every call must be seen to finish. An interrupt can strike before a function's first line: `lru_cache` counts in C.
    """
    finished, failures = 0, list[BaseException]()

    @lru_cache(maxsize=0)
    def integrand(t: acb, _: bool) -> acb:
        nonlocal finished
        try:
            value = acb("nan") if failures else function(t)
        except BaseException as failure:
            failures.append(failure)
            value = acb("nan")
        finished += 1
        return value

    found = None
    with suppress(SystemError):  # what a lost exception sometimes becomes
        found = acb.integral(integrand, 0, 1, rel_tol=2**-60, abs_tol=2**-60)
    if failures:
        raise failures[0]
    if found is None or finished != integrand.cache_info().misses:
        raise Undecided("an integral was interrupted")
    return found.real


class Weighing:
    """Moments of the standardised free inputs over parts of their box. Use it inside `precise(INTEGRAL_BITS)`."""

    def __init__(self, noises: Sequence[Noise]) -> None:
        self._normal = [isinstance(noise, Normal) for noise in noises]
        self.frames = [(n.mean, n.deviation) if isinstance(n, Normal) else (n[0], n[1] - n[0]) for n in noises]
        self._root_two, self._peak = arb(2).sqrt(), 1 / (2 * arb.pi()).sqrt()
        self._edges: dict[tuple[Point, Point, Sequence[int]], arb] = {}

    def _standard(self, point: Point) -> list[arb]:
        return [real((x - origin) / unit) for x, (origin, unit) in zip(point, self.frames, strict=True)]

    def _density(self, axis: int, x: acb) -> acb:
        return self._peak * (-x * x / 2).exp() if self._normal[axis] else acb(1)

    def _primitive(self, power: int, x: acb) -> acb:
        """M_power for the first input, up to power 2."""
        if not self._normal[0]:
            return x ** (power + 1) / (power + 1)
        if power == 1:
            return -self._density(0, x)
        mass = (x / self._root_two).erf() / 2
        return mass - x * self._density(0, x) if power else mass

    def _edge(self, start: Point, end: Point, powers: tuple[int, ...]) -> arb:
        if start[1] == end[1]:
            return arb(0)
        if start > end:
            return -self._edge(end, start, powers)
        if (start, end, powers) not in self._edges:
            spend(10_000)
            (x, y), (far_x, far_y) = self._standard(start), self._standard(end)
            run, rise = far_x - x, far_y - y

            def integrand(t: acb) -> acb:
                height = y + t * rise
                return self._primitive(powers[0], x + t * run) * height ** powers[1] * self._density(1, height)

            self._edges[start, end, powers] = rise * integral(integrand)
        return self._edges[start, end, powers]

    def moment(self, parts: Sequence[Sequence[Point]], powers: tuple[int, ...]) -> arb:
        """The integral of Π u_i^powers[i], of degree at most 2, over parts that do not overlap."""
        spend(100 * sum(map(len, parts)))
        if len(self.frames) == 1:
            ends = ([acb(*self._standard(pick(corners))) for pick in (min, max)] for corners in parts)
            return sum(((self._primitive(powers[0], b) - self._primitive(powers[0], a)).real for a, b in ends), arb(0))
        boundary: dict[tuple[Point, Point], int] = {}  # an edge that two parts share cancels
        for corners in parts:
            for a, b in pairwise([*corners, corners[0]]):
                edge, sense = ((a, b), 1) if a < b else ((b, a), -1)
                boundary[edge] = boundary.get(edge, 0) + sense
        return sum((sense * self._edge(*edge, powers) for edge, sense in boundary.items() if sense), arb(0))

    def standardised(self, slopes: Point, offset: Q) -> list[Q]:
        """An affine function of the inputs as coefficients of (1, u_1, ...)."""
        pairs = list(zip(slopes, self.frames, strict=True))
        return [sum((a * origin for a, (origin, _) in pairs), offset), *(a * unit for a, (_, unit) in pairs)]
