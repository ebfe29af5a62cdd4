"""A thin law, such as a curve, as a string of points. A grid would spend most of its cells on empty space."""

import numpy as np

from exactgen.formats.values import coordinates
from exactgen.kernel.arithmetic.numbers import Q, round_down
from exactgen.kernel.laws.points import Points
from exactgen.kernel.objects import Law
from exactgen.kernel.rules.transport.naming import named_simplices
from exactgen.kernel.rules.transport.pieces import WHOLE, Lattice
from exactgen.search.halving import halve


def beads(law: Law, wanted: Q, most: int) -> tuple[Points, Q]:
    """The centres of small pieces of the law, and about how far its mass lies from them on average.

    Pieces are halved until that is at most `wanted`, or there are `most` of them.
    """
    origin = [low for low, _ in law.bounding_box()]
    lattice = Lattice(named_simplices(law), Points(*coordinates([origin])))
    pieces = lattice.pieces
    while True:
        moves = pieces.masses / WHOLE * np.sqrt(pieces.variances)
        moved = Q(float(moves.sum())) * lattice.unit
        if moved <= wanted or len(moves) >= most:
            break
        count = min(most - len(moves), int((moves >= moves.max() / 2).sum()))
        pieces, _ = halve(pieces, np.sort(np.argsort(-moves, kind="stable")[:count]))
    unit = round_down(lattice.unit, 30)
    places = pieces.centres.astype(object) + [int(low // unit) for low in origin]
    numerators, denominator = coordinates(places * unit)
    return Points(numerators, denominator, pieces.masses >> 20), moved
