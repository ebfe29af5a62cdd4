"""Two networks under the same noise Z: feeding both one draw couples their laws, so W1 ≤ E‖f(Z) − g(Z)‖."""

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, longest_bits, round_up, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.wiring import subtracted
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import between, bounds_w1, either_order


def _cost(piece: Simplex, ground: str) -> Q:
    """A norm is convex, so its mean over a simplex is at most its mean over the vertices."""
    numbers = [piece.mass, *(x for vertex in piece.vertices for x in vertex)]
    spend(20 * len(numbers), longest_bits(numbers))
    lengths = sum((norm(vertex, ground).upper for vertex in piece.vertices), ZERO)
    return round_up(piece.mass * lengths / len(piece.vertices))


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    one, other = either_order(first, second, Pushforward, Pushforward, witness)
    if not (one.is_piecewise_affine and other.is_piecewise_affine):
        raise Rejected(f"{witness.place}: this rule needs uniform noise, and no tanh or sigmoid")
    if one.latent != other.latent:
        raise Rejected(f"{witness.place}: the two networks are not fed the same noise")
    moves = Pushforward(subtracted(one.network, other.network), one.latent)
    return between(ZERO, total(_cost(piece, ground) for piece in moves.simplices).upper)
