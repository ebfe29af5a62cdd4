"""The kernel's objects as users meet them: built from ordinary Python values, and able to sample."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any, TypeVar, Unpack, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactgen.estimates import sampling
from exactgen.estimates.law import FloatLaw
from exactgen.formats import boxes, counts, samples, sources, values
from exactgen.formats.files import json_bytes, write_files
from exactgen.formats.formulas import read_formula
from exactgen.formats.latent import as_law, noises
from exactgen.formats.options import Options
from exactgen.formats.origins import Foreign
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, to_fraction
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws import density, grid, histogram, points
from exactgen.kernel.laws import pushforward as kernel_pushforward
from exactgen.kernel.limits import work_budget
from exactgen.kernel.networks import network
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.objects import Law, Object
from exactgen.kernel.views import BoxMasses, Covariances
from exactgen.show import anatomy as pieces

Source = sources.Source
Kind = TypeVar("Kind", bound=Object)


class Shown(Object):
    reading: Reading | None = None

    def __repr__(self) -> str:
        return f"<{self.describe()}{self.reading.remark() if self.reading else ''}>"

    def _become(self, reading: Reading) -> None:
        vars(self).update(vars(reading.found), reading=reading)

    def _repr_html_(self) -> str:
        from exactgen.show.cards import object_card

        return object_card(self)


class Sampled(Shown, Law):
    def sample(self, count: int, *, seed: int | None = None) -> NDArray[np.float64]:
        """Float samples from the exact law, as an array of shape (count, dimension)."""
        return sampling.sample(self, count, seed)

    def mass(self, box: Any) -> Enclosure:
        """The mass of a closed box: for each dimension (low, high), with None for no limit, or a single number."""
        with work_budget():
            return self.view(BoxMasses).of(boxes.read_box(box, self.dimension))

    def cdf(self, point: Any) -> Enclosure:
        """The chance that every coordinate is at most the point's."""
        return self.mass(boxes.below(point, self.dimension))


class Histogram(histogram.Histogram, Sampled):
    """Cell masses up to scale; the first index is x. Without `edges`, equal cells fill the unit cube.

    With `density=True` the numbers are heights of a density, which differ from masses on uneven bins.

    >>> Histogram([[1, 2], [3, 4]], edges=[[0, "1/3", 1], [0, 0.5, 1]])
    <a histogram of 2×2 cells on [0, 1]×[0, 1]>
    """

    def __init__(self, weights: ArrayLike, edges: Sequence[Any] | None = None, *, density: bool | None = None) -> None:
        self._become(counts.histogram_of(weights, edges, density))


class Points(points.Points, Sampled):
    """Atoms at the rows of an array of shape (n,) or (n, d), with equal masses unless `weights` are given.

    For a data frame, `columns` chooses the coordinates, and `weights` may name a column.

    >>> Points([[0, 0], [3, 4]], weights=[1, 3])
    <a law on 2 point(s) in 2-D>
    """

    def __init__(self, array: ArrayLike, weights: ArrayLike | None = None, *, columns: Any = None) -> None:
        self._become(samples.points_of(array, weights, columns))


class Grid(grid.Grid, Sampled):
    """A table of masses as atoms at the centres of equal cells of the unit cube."""

    def __init__(self, weights: ArrayLike) -> None:
        self._become(counts.grid_of(weights))


class Density(density.Density, Sampled):
    """The law on the unit cube whose density is proportional to a formula in x, y, z (or x1, x2, ...).

    >>> Density("1 + x*y")
    <the law on [0, 1]^2 with density proportional to 1 + x*y>
    """

    def __init__(self, formula: str, dimension: int | None = None) -> None:
        super().__init__(read_formula(formula), None if dimension is None else values.whole(dimension, "dimension"))


class Network(network.Network, Shown):
    """Layers (weight, bias), each x ↦ weight·x + bias, with a ReLU after all but the last.

    `final` may be "tanh" or "sigmoid", to follow the last layer.

    >>> Network([([[1], [1]], [0, "-1/2"]), ([[2, -4]], [0])])("1/3")
    [Fraction(2, 3)]
    """

    def __init__(self, layers: Iterable[tuple[Any, Any]], *, final: str | None = None) -> None:
        found = values.layers(layers)
        outputs = found[-1].outputs if found else 0
        super().__init__(found, None if final is None else Squash(final, (ONE,) * outputs, (ZERO,) * outputs))

    def __call__(self, point: Any) -> list[Fraction]:
        """The exact outputs at a number or a sequence of numbers; after a tanh or sigmoid, to about 128 bits."""
        return [to_fraction((y.lower + y.upper) / 2) for y in self.enclose(values.vector(point, "the point"))]

    def sample(self, count: int, *, latent: Any = None, seed: int | None = None) -> NDArray[np.float64]:
        """Float samples of the output. Any number of inputs may be free."""
        return sampling.sample_network(self, noises(self, latent), count, seed)

    def save(self, path: str | PathLike[str], *, dtype: str | None = None) -> "Network":
        """Write `.json` (exact), `.onnx`, `.safetensors` or `.npz`, and return the network as the file holds it."""
        from exactgen.formats.networks.saving import save

        return cast(Network, public(save(self, path, dtype)))


class ForeignNetwork(Foreign, Network):
    """A loaded model that exactgen did not write: its law needs a `latent`."""


class Pushforward(kernel_pushforward.Pushforward, Sampled):
    """The law of a network's output; `pushforward` makes one.

    Each number comes as an enclosure with rational `lower` and `upper`, which are equal when it is exact.
    """

    def covariance(self) -> list[list[Enclosure]]:
        with work_budget():
            half = [[self.view(Covariances).of(a, b) for b in range(a + 1)] for a in range(self.dimension)]
        return [row + [later[a] for later in half[a + 1 :]] for a, row in enumerate(half)]

    def atoms(self) -> list[pieces.Atom]:
        """The points that have a mass of their own, as (at, mass)."""
        with work_budget():
            return pieces.atoms(self)

    def density(self) -> list[pieces.DensityPiece]:
        """For one output, the density of all but the atoms, as linear pieces (left, right, start, end)."""
        with work_budget():
            return pieces.density(self)

    def save(self, path: str | PathLike[str]) -> None:
        """Write a `.json` file that `load` reads again."""
        write_files({path: json_bytes(pieces.law_record(self))})


class FloatPushforward(FloatLaw):
    """A network's law in floats, with the methods of `Pushforward` that give numbers. Nothing in it is certified."""

    def __repr__(self) -> str:
        return f"<in floats, and not certified: the law of the output of {self.network.describe()}>"

    def mass(self, box: Any) -> float:
        return self.box_mass(boxes.read_box(box, self.dimension))

    def cdf(self, point: Any) -> float:
        return self.box_mass(boxes.below(point, self.dimension))


def public(found: Kind) -> Kind:
    """The same object as an instance of the class above that extends its own."""
    for extended in type(found).__subclasses__():
        if issubclass(extended, Shown) and not isinstance(found, Shown):
            result = object.__new__(extended)
            vars(result).update(vars(found))
            return cast(Kind, result)
    return found


def load(source: Source, **options: Unpack[Options]) -> Any:
    """The network or law that a SOURCE names: `photo.png`, `hist:FILE`, `uniform:2`, `FILE.json`, ..."""
    reading = sources.read(source, **options)
    found = public(reading.found)
    if isinstance(found, Sampled) and reading != Reading(reading.found) and found.reading is None:
        found.reading = reading
    return found


def network_law(source: Source, latent: Any, activation: str | None) -> Pushforward:
    """The law of a network, or the one in a file that `push` wrote, before any of it is computed."""
    found = sources.load(source, activation=activation)
    if not isinstance(found, network.Network | kernel_pushforward.Pushforward):
        raise BadInput(f"expected a network, found {found.describe()}")
    return cast(Pushforward, public(as_law(found, latent)))


def pushforward(network: Source, latent: Any = None, *, activation: str | None = None) -> Pushforward:
    """The exact law of Φ(Z), for at most two free inputs.

    `latent` has one entry per input: a range (low, high), a number held fixed, "normal" or "normal(MEAN;SD)".
    A single entry serves all inputs. The default is "0:1", but a model that exactgen did not write has none.

    >>> law = pushforward(Network([([[1, 1]], [0])]))
    >>> print(law.cdf("1/2").upper)
    1/8
    """
    law = network_law(network, latent, activation)
    with work_budget():
        _ = law.core.strands if law.core.is_curve else law.core.regions
    return law


def float_pushforward(network: Source, latent: Any = None, *, activation: str | None = None) -> FloatPushforward:
    """The law that `pushforward` gives, in floats: quicker, and not certified."""
    try:
        return FloatPushforward(network_law(network, latent, activation))
    except OverflowError:
        raise BadInput("the network reaches beyond the range of floats: use its exact law") from None
