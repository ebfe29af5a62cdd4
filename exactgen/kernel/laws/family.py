"""The usual families on a line. The law is that of loc + scale·Z, and Arb encloses everything about Z."""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.decimals import spelled
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, bits, sqrt
from exactgen.kernel.errors import BadInput, LimitExceeded
from exactgen.kernel.geometry.edges import Edges
from exactgen.kernel.geometry.tallies import WHOLE, Tally, from_cells
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Bounds, Known, Law, Means, Object, Views
from exactgen.kernel.records import Json, Record
from exactgen.kernel.views import BoxMasses, Continuous, Covariances, Level, Levels, Limits, Recipe, Tallies

MAX_SHAPE = 10**6
_PRECISIONS, _NARROW = (160, 640, 2560), 2.0**-100  # a place very near an end of the support needs many bits
_REMEMBERED = 1 << 16
_TERMS = 16  # of a series, between two looks at its tail
Formula = Callable[..., arb]


class Standard(NamedTuple):
    """The law of Z. The formulas take z, strictly inside the support, and then the shapes."""

    noun: str
    shapes: tuple[str, ...]
    support: tuple[int | None, int | None]
    cdf: Formula
    density: Formula
    part: Formula  # E[Z; Z ≤ z], where there is a mean
    turn: Callable[..., arb | None]  # of the rational shapes: the density is monotone on each side of it, or throughout
    moments: Callable[..., list[Enclosure | Q]]  # of the rational shapes: the mean and the variance, as far as finite


def _bell(z: arb) -> arb:
    return (-z * z / 2).exp() / (2 * arb.pi()).sqrt()


def _below_bell(z: arb) -> arb:
    return (-z / arb(2).sqrt()).erfc() / 2


def _series(top: arb, step: arb, bottom: arb) -> arb:
    """1 + r₀ + r₀·r₁ + ..., where r_k = (top + k·step)/(bottom + k) is positive and tends monotonically to step < 1."""
    whole = term = arb(1)
    while True:
        spend(100)
        for _ in range(_TERMS):
            term *= top / bottom
            whole, top, bottom = whole + term, top + step, bottom + 1
        ratio = (top / bottom).max(step)
        if not whole.rad() < whole * _NARROW:
            return arb("nan")
        if ratio < 1 and (rest := term / (1 - ratio)) < whole * _NARROW / 1024:
            return whole.union(whole + rest)


def _gamma_cdf(z: arb, a: arb) -> arb:
    """Arb's own incomplete gamma and beta functions can take seconds at large shapes."""
    if z > a and (chernoff := (a - z + a * (z / a).log()).exp()) < _NARROW**2:
        return 1 - chernoff.union(arb(0))
    return _gamma_density(z, a) * z / a * _series(z, arb(0), a + 1)


def _beta_cdf(z: arb, a: arb, b: arb) -> arb:
    if z.mid() > 0.5:
        return 1 - _beta_start(1 - z, b, a)
    return _beta_start(z, a, b)


def _beta_start(z: arb, a: arb, b: arb) -> arb:
    return _beta_density(z, a, b) * z * (1 - z) / a * _series(z * (a + b), z, a + 1)


def _gamma_density(z: arb, a: arb) -> arb:
    return ((a - 1) * z.log() - z - a.lgamma()).exp()


def _beta_density(z: arb, a: arb, b: arb) -> arb:
    return ((a - 1) * z.log() + (b - 1) * (1 - z).log() + (a + b).lgamma() - a.lgamma() - b.lgamma()).exp()


def _t_density(z: arb, df: arb) -> arb:
    return (((df + 1) / 2).lgamma() - (df / 2).lgamma() - (1 + z * z / df).log() * (df + 1) / 2).exp() / (
        df * arb.pi()
    ).sqrt()


def _t_cdf(z: arb, df: arb) -> arb:
    return (1 + (0 if z.is_zero() else z.sgn() * _beta_cdf(z * z / (df + z * z), arb(1) / 2, df / 2))) / arb(2)


def _lognormal_moments(s: Q) -> list[Enclosure | Q]:
    with precise():
        square = real(s * s).exp()
        return [enclosed(square.sqrt()), enclosed(square * (square - 1))]


NORMAL = Standard("normal", (), (None, None), _below_bell, _bell, lambda z: -_bell(z), arb, lambda: [ZERO, ONE])
FAMILIES = {
    "exponential": Standard(
        "exponential",
        (),
        (0, None),
        cdf=lambda z: 1 - (-z).exp(),
        density=lambda z: (-z).exp(),
        part=lambda z: 1 - (1 + z) * (-z).exp(),
        turn=lambda: None,
        moments=lambda: [ONE, ONE],
    ),
    "laplace": Standard(
        "Laplace",
        (),
        (None, None),
        cdf=lambda z: (1 + z.sgn() * (1 - (-abs(z)).exp())) / 2,
        density=lambda z: (-abs(z)).exp() / 2,
        part=lambda z: -(1 + abs(z)) * (-abs(z)).exp() / 2,
        turn=arb,
        moments=lambda: [ZERO, Q(2)],
    ),
    "lognormal": Standard(
        "log-normal",
        ("s",),
        (0, None),
        cdf=lambda z, s: _below_bell(z.log() / s),
        density=lambda z, s: _bell(z.log() / s) / (s * z),
        part=lambda z, s: (s * s / 2).exp() * _below_bell(z.log() / s - s),
        turn=lambda s: real(-s * s).exp(),
        moments=_lognormal_moments,
    ),
    "gamma": Standard(
        "gamma",
        ("a",),
        (0, None),
        cdf=_gamma_cdf,
        density=_gamma_density,
        part=lambda z, a: a * _gamma_cdf(z, a + 1),
        turn=lambda a: real(a - 1) if a > 1 else None,
        moments=lambda a: [a, a],
    ),
    "beta": Standard(
        "beta",
        ("a", "b"),
        (0, 1),
        cdf=_beta_cdf,
        density=_beta_density,
        part=lambda z, a, b: a / (a + b) * _beta_cdf(z, a + 1, b),
        turn=lambda a, b: real((a - 1) / (a + b - 2)) if (a - 1) * (b - 1) > 0 else None,
        moments=lambda a, b: [a / (a + b), a * b / ((a + b) ** 2 * (a + b + 1))],
    ),
    "t": Standard(
        "Student's t",
        ("df",),
        (None, None),
        cdf=_t_cdf,
        density=_t_density,
        part=lambda z, df: (df + z * z) / (1 - df) * _t_density(z, df),
        turn=lambda df: arb(0),
        moments=lambda df: [ZERO, df / (df - 2)] if df > 2 else [ZERO] if df > 1 else [],
    ),
}


class Scaled:
    """The law of loc + √square·Z. Where the support has an end, the root must be rational."""

    def __init__(self, standard: Standard, shapes: Sequence[Q], loc: Q, square: Q) -> None:
        self.standard, self.shapes, self.loc, self.square = standard, tuple(shapes), loc, square
        self.scale = sqrt(square, 128)
        self.low, self.high = (None if end is None else loc + end * self.scale.lower for end in standard.support)
        self.moments = list(map(Enclosure.of, standard.moments(*shapes)))
        self._value = lru_cache(_REMEMBERED)(self._evaluated)  # a search has often just asked

    def _side(self, x: Q) -> int:
        """−1 up to the start of the support, 1 from its end on, and 0 inside."""
        return -1 if self.low is not None and x <= self.low else int(self.high is not None and x >= self.high)

    def _evaluated(self, formula: Formula, x: Q) -> Enclosure:
        for precision in _PRECISIONS:
            spend(100 + 200 * len(self.shapes), precision + bits(x) + bits(self.loc) + bits(self.square))
            with precise(precision):
                ball = formula(real(x - self.loc) / real(self.square).sqrt(), *map(real, self.shapes))
                if ball.is_finite() and ball.rad() < _NARROW * (1 + abs(ball.mid())):
                    return enclosed(ball)
        raise LimitExceeded(f"the {self.standard.noun} law could not be enclosed within {precision:,} bits")

    @property
    def mean(self) -> Enclosure:
        return self.moments[0] * self.scale + self.loc

    def cdf(self, x: Q) -> Enclosure:
        if side := self._side(x):
            return Enclosure.exactly(max(side, 0))
        return self._value(self.standard.cdf, x).meet(Enclosure(ZERO, ONE))

    def mass(self, low: Q | None, high: Q | None) -> Enclosure:
        if low is not None and low == high:
            return Enclosure.exactly(0)
        whole = Enclosure.exactly(1) if high is None else self.cdf(high)
        return (whole - (0 if low is None else self.cdf(low))).meet(Enclosure(ZERO, ONE))

    def level(self, x: Q) -> Level:
        chance, side = self.cdf(x), self._side(x)
        part = self.moments[0] * max(side, 0) if side else self._value(self.standard.part, x)
        return Level(chance, chance, chance * (x - self.loc) - part * self.scale)

    @cached_property
    def _turns(self) -> list[tuple[Enclosure, Enclosure]]:
        """Where the density turns inside the support, if it does, and its height there."""
        with precise(_PRECISIONS[1] + sum(map(bits, self.shapes))):
            if (turn := self.standard.turn(*self.shapes)) is None:
                return []
            height = self.standard.density(turn, *map(real, self.shapes))
            return [(enclosed(turn) * self.scale + self.loc, enclosed(height))]

    def density(self, left: Q, right: Q) -> Enclosure | None:
        """Its range between two places; None if they reach an end of the support, where it may have no bound."""
        if (side := self._side(left)) or self._side(right):
            return Enclosure.exactly(0) if side == self._side(right) else None
        heights = [self._value(self.standard.density, x) for x in (left, right)]
        heights += [top for at, top in self._turns if left <= at.upper and at.lower <= right]
        least, most = max(min(one.lower for one in heights), ZERO), max(one.upper for one in heights)
        return Enclosure(least / self.scale.upper, most / self.scale.lower)

    def tally(self, cuts: Sequence[Q]) -> Tally:
        masses = [after.lower - before.upper for before, after in pairwise(map(self.cdf, cuts))]
        if not (kept := [k for k, mass in enumerate(masses) if mass * WHOLE >= 1]):
            return Tally()
        cells = []
        for k in range(kept[0], kept[-1] + 1):
            found, width = self.density(cuts[k], cuts[k + 1]), cuts[k + 1] - cuts[k]
            cells.append((masses[k], found.lower * width, found.upper * width) if found else (ZERO,) * 3)
        return from_cells([cuts], kept[:1], np.array(cells, dtype=object))


class Family(Law):
    def __init__(self, name: str, shapes: Sequence[Q], loc: Q = ZERO, scale: Q = ONE) -> None:
        self.name, self.loc, self.scale, standard = name, loc, scale, FAMILIES[name]
        self.shapes = dict(zip(standard.shapes, shapes, strict=True))
        for key, value in (self.shapes | {"scale": scale}).items():
            if value <= 0:
                raise BadInput(f"the {standard.noun} law needs a positive {key}")
        if not all(Q(1, MAX_SHAPE) <= shape <= (100 if name == "lognormal" else MAX_SHAPE) for shape in shapes):
            raise LimitExceeded(f"a shape must be from 1/{MAX_SHAPE:,} to {MAX_SHAPE:,}, or 100 if log-normal")
        self.line = Scaled(standard, shapes, loc, scale * scale)

    @property
    def dimension(self) -> int:
        return 1

    def views(self) -> Views:
        line = self.line
        views: Views = {
            Recipe: lambda: Recipe("family", self.to_json(str)),
            BoxMasses: lambda: BoxMasses(self._mass),
            Tallies: lambda: Tallies(self._tally),
            Continuous: Continuous,
        }
        if line.moments:
            views[Means] = lambda: Means([line.mean])
            views[Levels] = lambda: Levels(lambda _, xs: list(map(line.level, xs)), lambda _, a, b: line.density(a, b))
        if len(line.moments) > 1:
            views[Covariances] = lambda: Covariances(lambda *_: line.moments[1] * line.square)
        if (low := line.low) is not None and (high := line.high) is not None:
            views[Bounds] = lambda: Bounds(((low, high),))
        return views

    def _mass(self, box: Limits) -> Enclosure:
        return self.line.mass(*box[0])

    def _tally(self, edges: Edges) -> Tally:
        return self.line.tally(edges[0])

    def describe(self) -> str:
        values = self.shapes | {"loc": self.loc, "scale": self.scale}
        return f"the {self.line.standard.noun} law with " + ", ".join(
            f"{key} = {spelled(x)}" for key, x in values.items()
        )

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        values = self.shapes | {"loc": self.loc, "scale": self.scale}
        return {"kind": "family", "name": self.name} | {key: str(value) for key, value in values.items()}


def read(record: Record, known: Known) -> Family:
    name = record.choice("name", FAMILIES)
    shapes = list(map(record.rational, FAMILIES[name].shapes))
    return Family(name, shapes, record.rational("loc"), record.rational("scale"))
