"""A network with normal noise or a final tanh: the triangle inequality through a stand-in that the kernel builds."""

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure
from exactgen.kernel.errors import Rejected
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.laws.standins import stand_in
from exactgen.kernel.networks.polylines import MAX_PIECES
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds, enclose
from exactgen.kernel.rules.via import triangle


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    laws = [first, second]
    side = witness.integer("side", 0, 1)
    if not isinstance(smooth := laws[side], Pushforward):
        raise Rejected(f"{witness.place}: only a network's law has a stand-in")
    near = stand_in(smooth, witness.integer("noise", 2, MAX_PIECES), witness.integer("squash", 2, MAX_PIECES))
    laws[side] = near.law
    inner = enclose(laws[0], laws[1], ground, witness.records("then"))
    return triangle(Enclosure(ZERO, near.distance(ground)), inner)
