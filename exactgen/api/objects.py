"""The kernel's objects as users meet them: built from ordinary Python values, and able to sample."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from exactgen import sampling
from exactgen.formats import sources, values
from exactgen.formats.latent import as_law
from exactgen.kernel.numbers import to_fraction
from exactgen.kernel.objects import Law, Object, grid, histogram, network, points
from exactgen.kernel.objects import pushforward as kernel_pushforward

Source = Object | str | PathLike[str]
Kind = TypeVar("Kind", bound=Object)


class Shown(Object):
    def __repr__(self) -> str:
        return f"<{self.describe()}>"


class Sampled(Shown, Law):
    def sample(self, count: int, *, seed: int | None = None) -> NDArray[np.float64]:
        """Float samples from the exact law, as an array of shape (count, dimension)."""
        return sampling.sample(self, count, seed)


class Histogram(histogram.Histogram, Sampled):
    """Cell masses up to scale; the first index is x. Without `edges`, equal cells fill the unit cube.

    >>> Histogram([[1, 2], [3, 4]], edges=[[0, "1/3", 1], [0, 0.5, 1]])
    <a histogram of 2×2 cells on [0, 1]×[0, 1]>
    """

    def __init__(self, weights: ArrayLike, edges: Sequence[Any] | None = None) -> None:
        super().__init__(values.masses(weights), None if edges is None else values.edges(edges))


class Points(points.Points, Sampled):
    """Atoms at the rows of an array of shape (n,) or (n, d), with equal masses unless `weights` are given.

    >>> Points([[0, 0], [3, 4]], weights=[1, 3])
    <a law on 2 point(s) in 2-D>
    """

    def __init__(self, array: ArrayLike, weights: ArrayLike | None = None) -> None:
        super().__init__(*values.coordinates(array), None if weights is None else values.masses(weights))


class Grid(grid.Grid, Sampled):
    """A table of masses as atoms at the centres of equal cells of the unit cube."""

    def __init__(self, weights: ArrayLike) -> None:
        super().__init__(values.masses(weights))


class Network(network.Network, Shown):
    """Layers (weight, bias), each x ↦ weight·x + bias, with a ReLU after all but the last.

    >>> Network([([[1], [1]], [0, "-1/2"]), ([[2, -4]], [0])])("1/3")
    [Fraction(2, 3)]
    """

    def __init__(self, layers: Iterable[tuple[Any, Any]]) -> None:
        super().__init__(values.layers(layers))

    def __call__(self, point: Any) -> list[Fraction]:
        """The exact outputs at a number or a sequence of numbers."""
        return list(map(to_fraction, self.evaluate(values.vector(point, "the point"))))


class Pushforward(kernel_pushforward.Pushforward, Sampled):
    """The law of a network's output; `pushforward` makes one."""


def public(found: Kind) -> Kind:
    """The same object as an instance of the class above that extends its own."""
    for extended in type(found).__subclasses__():
        if issubclass(extended, Shown):
            result = object.__new__(extended)
            vars(result).update(vars(found))
            return cast(Kind, result)
    return found


def load(source: Source) -> Any:
    """The network or law that a SOURCE names: `photo.png`, `hist:FILE`, `uniform:2`, `FILE.json`, ..."""
    return public(sources.load(source))


def pushforward(network: Source, latent: Any = None) -> Pushforward:
    """The exact law of Φ(Z). `latent` has one entry per input: a range (low, high), or a number held fixed.

    Each input is uniform on [0, 1] by default.
    """
    return cast(Pushforward, public(as_law(sources.load_network(network), latent)))
