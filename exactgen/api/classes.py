"""The network classes G_NN and F_NN, and integral probability metrics."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any, Unpack, cast

from exactgen.api.certificates import Certificate, written
from exactgen.api.distances import Distance, named_pair, w1
from exactgen.api.objects import Source
from exactgen.api.results import Exact, Named, Result, Whole
from exactgen.formats import sources, values
from exactgen.formats.latent import as_law, noises
from exactgen.formats.options import Options
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import to_fraction
from exactgen.kernel.errors import BadInput, Undecided
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.objects import Box, Law
from exactgen.kernel.words import counted
from exactgen.search.claims import claimed, measured
from exactgen.search.evidence import check_dimensions
from exactgen.search.w1 import DEFAULT_GAP


def _relu_network(source: Source) -> tuple[Network, Reading]:
    network = sources.load_network(reading := sources.read(source))
    if network.squash:
        raise BadInput(f"these classes hold ReLU networks, and this one ends in {network.squash.function}")
    return network, reading


class NetworkClass:
    """The least class that holds a network: outputs within `R`, weights within `kappa`, `L` layers, width `p`, and
    `K` non-zero weights and biases. With more than two free inputs, `R` is an upper bound.
    """

    def __init__(self, named: Named, box: Box, *further: Result) -> None:
        network = {"network": named["network"]}
        self._outputs = Result.stated("sup-norm", network, box=[list(map(str, side)) for side in box])
        weight, *sizes = (Result.stated(size, network) for size in ("largest-weight", "depth", "width", "connectivity"))
        self._results, self._named = [*further, self._outputs, weight, *sizes], named
        self.R: Exact = Exact.of(self._outputs.upper, self._outputs)
        self.kappa: Exact = Exact.of(weight.upper, weight)
        self.L, self.p, self.K = (Whole.of(size.upper, size) for size in sizes)

    def is_within(self, *, R: Any = None, kappa: Any = None, L: Any = None, p: Any = None, K: Any = None) -> bool:
        """Is each of the five at most the limit given for it?"""
        given = {"R": R, "kappa": kappa, "L": L, "p": p, "K": K}
        limits = {name: to_fraction(values.exact(limit, name)) for name, limit in given.items() if limit is not None}
        broken = {name for name, limit in limits.items() if getattr(self, name) > limit}
        if broken == {"R"} and self._outputs.lower <= limits["R"]:
            raise Undecided(f"the largest output is only known to be at most {float(self.R):.6g}")
        return not broken

    @cached_property
    def certificate(self) -> Certificate:
        return written([result.fact for result in self._results], self._named)

    def __repr__(self) -> str:
        return f"<R = {self.R}, kappa = {self.kappa}, L = {self.L}, p = {self.p}, K = {self.K}>"


def network_class(network: Source, box: Any = None) -> NetworkClass:
    """The parameters (R, κ, L, p, K) of Chen, Liao, Zha and Zhao, for inputs in `box`: a range each, [0, 1] by default.

    >>> from exactgen import Network
    >>> network_class(Network([([[1], [1]], [0, "-1/2"]), ([[2, -4]], [0])]))
    <R = 1, kappa = 4, L = 2, p = 2, K = 5>
    """
    found, reading = _relu_network(network)
    sides = noises(found, "0:1" if box is None else box)
    ranges = tuple(side for side in sides if not isinstance(side, Normal) and side[0] <= side[1])
    if len(ranges) < len(sides):
        raise BadInput("the box needs a range from low to high, or a number, for each input")
    return NetworkClass({"network": reading}, ranges)


def _laws(first: Source, second: Source, options: Options) -> tuple[tuple[Law, Law], Named]:
    one, other = sources.read_pair(first, second, **options)
    laws = as_law(one.found), as_law(other.found)
    check_dimensions(*laws)
    return laws, named_pair((one, other), laws)


def ipm(first: Source, second: Source, critics: Iterable[Source], **options: Unpack[Options]) -> Distance:
    """The integral probability metric of finitely many networks and their negatives: max_i |E_μ f_i − E_ν f_i|.

    >>> from exactgen import Network, Points
    >>> ipm("uniform:1", Points([0.5]), [Network([([[1]], [-0.5]), ([[1]], [0])])]).upper
    Fraction(1, 8)
    """
    laws, named = _laws(first, second, options)
    listed = critics if isinstance(critics, Iterable) and not isinstance(critics, str) else [critics]
    networks = list(map(_relu_network, listed))
    if {(network.inputs, network.outputs) for network, _ in networks} != {(laws[0].dimension, 1)}:
        raise BadInput(
            f"the critics must be one or more networks with {counted(laws[0].dimension, 'input')} and one output"
        )
    named = {**named, **{f"critic-{number}": reading for number, (_, reading) in enumerate(networks, 1)}}
    fact = measured("ipm", *(reading.found for reading in named.values()))
    return Distance("the IPM", fact, "ipm", named, DEFAULT_GAP)


def holder_ipm(
    first: Source, second: Source, *, beta: int = 1, gap: Any = DEFAULT_GAP, **options: Unpack[Options]
) -> Distance:
    """The largest E_μ f − E_ν f over the f whose derivatives of orders 1 to β are within 1.

    For β = 1 this is W1, in any dimension; β = 2 is for laws on a line. `gap` is as in `w1`.

    >>> from exactgen import Points
    >>> holder_ipm("uniform:1", Points([0.5]), beta=2).upper
    Fraction(1, 24)
    """
    if values.whole(beta, "beta") > 2:
        raise BadInput("beta must be 1 or 2")
    if beta == 1:
        return cast(Distance, w1(first, second, gap=gap, **options))
    from exactgen.search.smooth_ipm import smooth_ipm

    wanted, (laws, named) = values.positive(gap, "gap"), _laws(first, second, options)
    found = claimed(smooth_ipm(*laws, wanted), laws)
    return Distance("the Hölder IPM (β = 2)", found, "smooth-ipm", named, wanted)


def expected_w1(law: Source, n: int) -> Exact:
    """E W1(μ̂_n, μ), exactly, for n independent draws from a histogram μ on a line.

    >>> expected_w1("uniform:1", 2)
    Fraction(11, 48)
    """
    if not isinstance(found := (reading := sources.read(law)).numeric(), Histogram) or found.dimension != 1:
        raise BadInput(f"expected a histogram on a line, found {found.describe()}")
    return Result.stated("expected-w1", {"law": reading}, n=values.whole(n, "n")).exactly()
