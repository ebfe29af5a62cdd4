"""A network with normal noise or a final tanh, against the piecewise-affine one that stands in for it."""

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.standins import read_polylines, stand_in
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.distances import bounds_w1, either_order
from exactgen.kernel.rules.variation.extremes import are_alike


@bounds_w1
def bound(first: Law, second: Law, ground: str, witness: Record) -> Enclosure:
    smooth, given = either_order(first, second, Pushforward, Pushforward, witness)
    near = stand_in(smooth, *read_polylines(smooth, witness))
    if not are_alike(Pushforward(near.law.network, near.law.latent), given):
        raise Rejected(f"{witness.place}: the second law is not the stand-in of the first")
    return Enclosure(ZERO, near.distance(ground))
