"""Laws as users meet them. `Law` does the work; its kinds are little more than constructors."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from os import PathLike
from typing import Any, ClassVar, NamedTuple, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactgen.api import chances
from exactgen.api.bounds import Bounds
from exactgen.api.confidence import box_events, estimates, read_sampling
from exactgen.api.goals import aimed
from exactgen.api.networks import Network
from exactgen.api.objects import Held, Source, in_fractions, public
from exactgen.api.results import Result
from exactgen.estimates.law import FloatLaw
from exactgen.formats import boxes, counts, samples, sources
from exactgen.formats.files import json_bytes, write_files
from exactgen.formats.latent import as_law
from exactgen.formats.options import Options
from exactgen.kernel import objects
from exactgen.kernel.errors import BadInput
from exactgen.kernel.geometry import regions
from exactgen.kernel.laws import grid, histogram, points
from exactgen.kernel.laws import pushforward as kernel_pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks import network as kernel_network
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.views import BoxMasses, Enveloped
from exactgen.search.claims import measured
from exactgen.show import anatomy

MANY_REGIONS = 500  # past this, exact means are too long to be of use, and a wide output takes the quick rule


class Law(Held):
    """A probability law on ℝ^d. Each mass and moment is a `Result`, with bounds and a certificate.

    With `confidence`, a mass or a mean is an `Estimate` instead: bounds from samples, as for `w1`.
    """

    holds: ClassVar[Any] = objects.Law
    dimension = property(lambda self: self._found.dimension)
    _numeric = property(lambda self: self.reading.numeric())

    def _stated(self, quantity: str, **options: Any) -> Result:
        self.reading.numeric()
        return Result.stated(quantity, {"law": self.reading}, **options)

    def sample(self, count: int, *, seed: int | None = None) -> NDArray[np.float64]:
        """Float samples from the exact law, as an array of shape (count, dimension)."""
        from exactgen.estimates import sampling

        self.reading.numeric()
        return sampling.sample(self._found, count, seed)

    @aimed
    def mass(
        self,
        box: Any,
        *,
        confidence: Any = None,
        seed: int | None = None,
        gap: Any = "1/100",
        atol: Any = None,
        time: Any = None,
    ) -> Any:
        """The mass of a closed box: for each dimension (low, high), with None for no limit, or a single number."""
        limits = boxes.read_box(box, self.dimension)
        if sampling := read_sampling(confidence, seed, gap):
            return estimates(self._numeric, box_events([limits]), sampling, with_means=False)[0]
        if not self._numeric.offers(BoxMasses):
            return chances.box_mass(self.reading, limits, gap)
        return chances.direct_mass(self.reading, limits, gap)

    @aimed
    def probability(
        self,
        condition: str,
        *,
        confidence: Any = None,
        seed: int | None = None,
        gap: Any = "1/100",
        atol: Any = None,
        time: Any = None,
    ) -> Any:
        """The chance of a condition on y1, y2, ..., or on y if there is one coordinate.

        It is exact for points, and for a linear condition under a piecewise-affine law; else it is narrowed to `gap`.

        >>> Histogram([[1]]).probability("y1 + y2 <= 1/2").upper
        Fraction(1, 8)
        """
        if sampling := read_sampling(confidence, seed, gap):
            event = chances.sampled_event(condition, self.dimension)
            return estimates(self._numeric, [event], sampling, with_means=False)[0]
        return chances.chance(self.reading, condition, gap)

    def cdf(self, point: Any, **options: Any) -> Any:
        """The chance that every coordinate is at most the point's. The options are those of `mass`."""
        return self.mass(boxes.below(point, self.dimension), **options)

    @aimed
    def mean(
        self, *, confidence: Any = None, seed: int | None = None, gap: Any = "1/100", atol: Any = None, time: Any = None
    ) -> list[Any]:
        if sampling := read_sampling(confidence, seed, gap):
            return estimates(self._numeric, [], sampling, with_means=True)
        return self._certified_mean(gap)

    def _certified_mean(self, gap: Any) -> list[Any]:
        if not self._numeric.offers(objects.Means) and self._numeric.offers(Enveloped):
            return chances.means(self.reading, gap)
        with work_budget():
            return [self._stated("mean", axis=axis) for axis in range(self.dimension)]

    def covariance(self) -> list[list[Result]]:
        with work_budget():
            half = [[self._stated("covariance", axes=[a, b]) for b in range(a + 1)] for a in range(self.dimension)]
        return [row + [later[a] for later in half[a + 1 :]] for a, row in enumerate(half)]

    def bounding_box(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """A box that holds all the mass."""
        with work_budget():
            return tuple(in_fractions(self._found.bounding_box()))

    def to_sympy(self, x: Any = "x") -> Any:
        """The density of a law on a line, in a variable given by name or as a symbol. An atom is a `DiracDelta`."""
        from exactgen.show.symbolic import of_law

        return of_law(self._numeric, x)

    def latex(self, x: Any = "x") -> str:
        from exactgen.show.symbolic import latex

        return latex(self.to_sympy(x))


class Histogram(Law):
    """Cell masses up to scale; the first index is x. Without `edges`, equal cells fill the unit cube.

    With `density=True` the numbers are heights of a density, which differ from masses on uneven bins.

    >>> Histogram([[1, 2], [3, 4]], edges=[[0, "1/3", 1], [0, 0.5, 1]])
    <a histogram of 2×2 unequal cells on [0, 1]×[0, 1]>
    """

    holds = histogram.Histogram

    def __init__(self, weights: ArrayLike, edges: Sequence[Any] | None = None, *, density: bool | None = None) -> None:
        self.reading = counts.histogram_of(weights, edges, density)

    weights = property(lambda self: self._found.weights, doc="Whole numbers; a cell's mass is its weight / total.")
    total = property(lambda self: self._found.total)
    shape = property(lambda self: self._found.shape)
    edges = property(lambda self: in_fractions(self._found.edges))


class Points(Law):
    """Atoms at the rows of an array of shape (n,) or (n, d), with equal masses unless `weights` are given.

    For a data frame, `columns` chooses the coordinates, and `weights` may name a column.

    >>> Points([[0, 0], [3, 4]], weights=[1, 3])
    <a law on 2 points in 2-D, with unequal masses>
    """

    holds: ClassVar[type] = points.Points

    def __init__(self, array: ArrayLike, weights: ArrayLike | None = None, *, columns: Any = None) -> None:
        self.reading = samples.points_of(array, weights, columns)

    weights = property(lambda self: self._found.weights, doc="Whole numbers; a point's mass is its weight / total.")
    total = property(lambda self: self._found.total)

    @cached_property
    def coordinates(self) -> NDArray[Any]:
        """A row for each point, exactly: floats, integers or fractions."""
        table, denominator = self._found.coordinates, self._found.denominator
        exact = np.frompyfunc(lambda top: Fraction(top) / denominator, 1, 1)
        return cast(NDArray[Any], table if denominator == 1 else exact(table))


class Grid(Points):
    """A table of masses as atoms at the centres of equal cells of the unit cube."""

    holds = grid.Grid

    def __init__(self, weights: ArrayLike) -> None:
        self.reading = counts.grid_of(weights)

    shape = property(lambda self: self._found.shape)


class Atom(NamedTuple):
    at: tuple[Bounds, ...]  # exact, unless a tanh or sigmoid has moved it
    mass: Result


class DensityPiece(NamedTuple):
    """Between `left` and `right` the density runs linearly from `start` to `end`."""

    left: Fraction
    right: Fraction
    start: Fraction
    end: Fraction


class Region:
    """On the hull of `corners`, output i is offsets[i] + slopes[i]·z, where z lists the free inputs."""

    def __init__(self, found: regions.Region) -> None:
        self._found = found  # its numbers become fractions when they are read: a wide network has millions

    corners = property(lambda self: in_fractions(self._found.corners))
    slopes = property(lambda self: in_fractions(self._found.slopes))
    offsets = property(lambda self: in_fractions(self._found.offsets))
    images = property(lambda self: in_fractions(self._found.images), doc="The outputs at the corners.")

    def __repr__(self) -> str:
        return f"<a linear region with corners {', '.join(map(_point_in_words, self._found.corners))}>"


def _point_in_words(point: Sequence[Any]) -> str:
    return f"({', '.join(map(str, point))})"


class Pushforward(Law):
    """The law of a network's output, before any of it is computed. The arguments are those of `pushforward`."""

    holds = kernel_pushforward.Pushforward

    def __init__(self, network: Source, latent: Any = None, **options: Unpack[Options]) -> None:
        reading = sources.read(network, **options)
        if not isinstance(reading.found, kernel_network.Network | kernel_pushforward.Pushforward):
            raise BadInput(f"expected a network, found {reading.found.describe()}")
        self.reading = replace(reading, found=as_law(reading.found, latent))

    @property
    def network(self) -> Network:
        return cast(Network, public(replace(self.reading, found=self._found.network)))

    @property
    def latent(self) -> tuple[Any, ...]:
        """For each input, (low, high) or "normal(MEAN;SD)"."""
        return tuple(
            f"normal({one.mean};{one.deviation})" if isinstance(one, Normal) else in_fractions(one)
            for one in self._found.latent
        )

    @property
    def core(self) -> "Pushforward":
        """The law before the final tanh or sigmoid."""
        return Pushforward(self._found.core) if self._found.network.squash else self

    @cached_property
    def regions(self) -> list[Region]:
        """The linear regions, which tile the free inputs' box."""
        with work_budget():
            return list(map(Region, self._found.regions))

    def _certified_mean(self, gap: Any) -> list[Any]:
        law = self._found
        with work_budget():
            is_wide = law.network.depth > 1 and self.dimension > 2 * law.network.affine_maps[-1].inputs
            is_wide = is_wide and law.has_regions and len(law.free) == 2 and len(law.core.hidden.regions) > MANY_REGIONS
        if not is_wide:
            return super()._certified_mean(gap)
        if law.network.squash:
            return chances.means(self.reading, gap)
        with work_budget():
            facts = (measured("last-layer", law, axis=axis) for axis in range(self.dimension))
            return [Result(fact, "mean", {"law": self.reading}, axis=axis) for axis, fact in enumerate(facts)]

    def atoms(self) -> list[Atom]:
        """The points that have a mass of their own, as (at, mass).

        Under normal noise, those that are reached within 16 deviations. The rest weigh under 10^−56 together.
        """
        law, core, atoms = self._found, {"law": self.core.reading}, []
        with work_budget():
            for place in anatomy.atom_places(law):
                at, box = tuple(map(Bounds.of, law.network.finished(place))), [[str(x)] * 2 for x in place]
                if law.network.squash and all(x.is_exact for x in at):
                    mass = self.mass([x.lower for x in at])
                else:  # a tanh or sigmoid is one-to-one: it moves the atoms of the core, and makes none
                    mass = Result(measured("atom", law.core, box=box), "mass", core, box=box)
                atoms.append(Atom(at, mass))
        return atoms

    def density(self) -> list[DensityPiece]:
        """For one output, the density of all but the atoms, as linear pieces (left, right, start, end)."""
        with work_budget():
            return [DensityPiece(*in_fractions(piece)) for piece in anatomy.density(self._found)]

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.json` file that `load` reads again."""
        write_files({path: json_bytes(anatomy.law_record(self._found))})


class FloatPushforward(FloatLaw):
    """A network's law in floats, with the methods of `Pushforward` that give numbers. Nothing in it is certified."""

    def __repr__(self) -> str:
        return f"<in floats, and not certified: the law of the output of {self.network.describe()}>"

    def mass(self, box: Any) -> float:
        return self.box_mass(boxes.read_box(box, self.dimension))

    def cdf(self, point: Any) -> float:
        return self.box_mass(boxes.below(point, self.dimension))


def pushforward(network: Source, latent: Any = None, **options: Unpack[Options]) -> Pushforward:
    """The law of Φ(Z). It is exact for ReLUs and at most two free inputs; any other is bounded by envelopes.

    `latent` has one entry per input: a range (low, high), a number held fixed, "normal" or "normal(MEAN;SD)".
    A single entry serves all inputs. The default is "0:1", but a model that exactgen did not write has none.

    >>> law = pushforward(Network([([[1, 1]], [0])]))
    >>> print(law.cdf("1/2").upper)
    1/8
    """
    law = Pushforward(network, latent, **options)
    with work_budget():
        core = law._found.core
        if core.has_regions:
            _ = core.strands if core.is_curve else anatomy.narrowed(core).regions  # past a limit, refuse now
    return law


def float_pushforward(network: Source, latent: Any = None, **options: Unpack[Options]) -> FloatPushforward:
    """The law that `pushforward` gives, in floats: quicker, and not certified."""
    try:
        return FloatPushforward(Pushforward(network, latent, **options)._found)
    except OverflowError:
        raise BadInput("the network reaches beyond the range of floats: use its exact law") from None
