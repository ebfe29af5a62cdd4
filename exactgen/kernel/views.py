"""The views that a law may offer. Each says something about the law exactly, and a rule may rely on all that it says.

`Bounds` and `Means` stand beside `Law`. Three other classes serve as views too: `Points` is the view as atoms,
`Histogram` as masses on a grid, and `Profile` as a piecewise-quadratic distribution function on a line.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.geometry.polygons import Patch
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.geometry.tallies import Tally
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.objects import Law

if TYPE_CHECKING:
    from exactgen.kernel.networks.envelopes import Cubes

Limits = Sequence[tuple[Q | None, Q | None]]  # per axis; None is no limit
Cell = tuple[Q, Q, Q, Q]  # bounds on the mass, then bounds on the density


class BoxMasses(NamedTuple):
    """The mass of any closed box, which may be unbounded or a single point. This gives the distribution function."""

    of: Callable[[Limits], Enclosure]


class Covariances(NamedTuple):
    """The covariance of any two coordinates."""

    of: Callable[[int, int], Enclosure]


class Recipe(NamedTuple):
    """Laws with equal recipes are one law. `kind` keeps the recipes of different kinds apart."""

    kind: str
    parts: object


class Curve(NamedTuple):
    """The law is the mixture of these strands, which together form one connected curve."""

    strands: Sequence[Strand]


class Simplices(NamedTuple):
    """The law is the mixture of these points, segments and triangles."""

    simplices: Sequence[Simplex]


class Squashed(NamedTuple):
    """The law is the image of `core` under a tanh or sigmoid on each axis."""

    core: Law
    squash: Squash


class Singular:
    """All the mass lies on a set of no volume."""


class Continuous:
    """The law has a density: no set of no volume has any mass."""


class Polygons(NamedTuple):
    """In the plane, the part of the law that has a density is the sum of these patches. The rest is singular."""

    patches: Iterable[Patch]


class CellBounds(NamedTuple):
    """The law has a density. Given a grid and a tree on its cells, this bounds each cell, last index fastest."""

    on: Callable[[Sequence[Sequence[Q]], Tree], Iterable[Cell]]


class Enveloped(NamedTuple):
    """The law is an image of uniform noise, which has an affine envelope on each box of that noise."""

    cubes: "Cubes"


class Polynomial(NamedTuple):
    """The law lies on [0, 1], where its density has these coefficients, the constant first."""

    coefficients: Sequence[Q]


NOUNS: dict[type, str] = {
    Enveloped: "law with envelopes",
    Recipe: "law with a recipe",
    Simplices: "piecewise-affine law",
    Singular: "law of no volume",
    Continuous: "law with a density",
    Polygons: "law of polygons",
    Polynomial: "polynomial density on a line",
}


class Segments(NamedTuple):
    """The law is the mixture of these atoms and segments, each with two ends, in the form that `maximal` gives."""

    segments: Sequence[Simplex]


class Mixed(NamedTuple):
    """The law is the mixture of these laws, with positive weights that add up to 1. They may be mixtures too."""

    parts: Sequence[tuple[Q, Law]]


class Stretch(NamedTuple):
    """The law is the image of `core` under a shift and a scaling of each axis."""

    core: Law
    source: Callable[[Limits], Limits]  # a box that has the same mass under the core


class Level(NamedTuple):
    """Of a real random variable X, at a place x."""

    below: Enclosure  # P(X < x)
    up_to: Enclosure  # P(X ≤ x)
    shortfall: Enclosure  # E max(x − X, 0), which is the integral of the distribution function up to x


class Levels(NamedTuple):
    """Given an axis and increasing places, this gives the level of that coordinate at each. The law has a mean."""

    along: Callable[[int, Sequence[Q]], list[Level]]
    density: Callable[[int, Q, Q], Enclosure | None]  # its range strictly between two places; None if it is not known


class Tallies(NamedTuple):
    """Given the edges of any grid, this gives a tally of the law on it."""

    on: Callable[[Sequence[Sequence[Q]]], Tally]
