"""The maps that the paper defines, as the networks that it describes."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from exactgen.kernel.arithmetic.numbers import HALF, ZERO, Q, longest_bits
from exactgen.kernel.laws.histogram import equal_edges
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, chained, padded, side_by_side

Weights = Sequence[Sequence[Q]]

IDENTITY = padded(affine([[1]]), 2)  # ρ(x) − ρ(−x)
TENT = Network([*affine([[1], [1], [1]], [0, -HALF, -1]).layers, *affine([[2, -4, 2]]).layers])  # g, zero off [0, 1]


def sawtooth(s: int) -> Network:
    """g_s. Where two tents join, their affine layers make the paper's W_g."""
    return chained(*[TENT] * s)


def rescaling(a: Q, b: Q) -> Network:
    """x ↦ (x − a)/(b − a)."""
    return affine([[1 / (b - a)]], [-a / (b - a)])


def added(*networks: Network) -> Network:
    return chained(side_by_side(*networks), affine([[1] * len(networks)]))


def composed(inner: Network, outer: Network) -> Network:
    """Composition as in section 7: through ρ(x) − ρ(−x), so that the depths add."""
    return chained(inner, IDENTITY, outer)


def quantile_map(weights: Sequence[Q], edges: Sequence[Q] | None = None) -> Network:
    """Theorem 3.3: Σ a_i·ρ(x − b_i), with a_i = 1/w_i − 1/w_(i−1) and b_i = Σ_(j<i) (t_(j+1) − t_j)·w_j."""
    spend(20 * len(weights), longest_bits(weights))
    cells = zip(pairwise(edges or equal_edges(len(weights))), weights, strict=True)
    b = list(accumulate(((right - left) * w for (left, right), w in cells), initial=ZERO))[:-1]
    a = [after - before for before, after in pairwise([ZERO, *(1 / w for w in weights)])]
    return Network([*affine([[1]] * len(b), [-knot for knot in b]).layers, *affine([a]).layers])


def marginal_weights(weights: Weights) -> list[Q]:
    return [sum(column, ZERO) / len(column) for column in weights]


def conditional_weights(weights: Weights) -> Weights:
    """n·w[i,k] / Σ_j w[i,j]."""
    return [[w / mean for w in column] for column, mean in zip(weights, marginal_weights(weights), strict=True)]


def column_networks(marginal: Network, conditionals: Weights, s: int) -> list[tuple[Network, Network]]:
    """For each column i, the networks for n·f_marg − i and for f_i(g_s(n·f_marg − i))."""
    n, teeth = len(conditionals), sawtooth(s)
    places = [chained(marginal, affine([[n]], [-i])) for i in range(n)]
    return [
        (place, composed(composed(place, teeth), quantile_map(column)))
        for place, column in zip(places, conditionals, strict=True)
    ]


def transport_map(weights: Weights, conditionals: Weights, s: int) -> Network:
    """Equation (4), put together as in section 7.2."""
    marginal = quantile_map(marginal_weights(weights))
    return side_by_side(marginal, added(*(column for _, column in column_networks(marginal, conditionals, s))))
