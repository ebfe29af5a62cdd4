"""Laws on the whole space, as users meet them."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from exactgen.api.laws import Law
from exactgen.api.objects import Source, public
from exactgen.formats import sources, targets, values
from exactgen.formats.readings import Reading
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws import mixture, normal


class Normal(Law):
    """A normal law. `sd` is one number, or one for each axis; or else give a positive definite `covariance`.

    >>> Normal([2, 0], sd="0.05")
    <the normal law with mean (2, 0) and sd 1/20>
    """

    holds = normal.Normal

    def __init__(self, mean: Any, sd: Any = None, *, covariance: Any = None) -> None:
        self.reading = Reading(targets.normal(mean, sd, covariance))


class Mixture(Law):
    """A mixture of any laws of one dimension. The `weights` are up to scale, and equal unless they are given.

    >>> Mixture([Normal(0, sd=1), "uniform:1"], weights=[1, 3]).mean()[0].upper
    Fraction(3, 8)
    """

    holds = mixture.Mixture

    def __init__(self, laws: Iterable[Source], weights: Any = None) -> None:
        if isinstance(laws, str) or not isinstance(laws, Iterable):
            raise BadInput("a mixture takes a list of laws")
        listed = values.in_order(laws, "a mixture's laws")
        self.reading = Reading(targets.mixture([sources.load(law) for law in listed], weights))

    @property
    def laws(self) -> list[Law]:
        return list(map(public, self._found.laws))

    @property
    def weights(self) -> list[Fraction]:
        """The share of each law."""
        whole = self._found.weights.tolist()
        return [Fraction(weight, sum(whole)) for weight in whole]
