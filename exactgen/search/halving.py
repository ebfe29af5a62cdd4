"""The choices in a witness of `pieces`: where each piece is cut, and at which nodes the potential is averaged."""

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.facts import Witness
from exactgen.kernel.rules.transport.pieces import EDGES, MAX_CORNERS, Pieces

_HALVED_AXES = 3  # with more, 3^d nodes in each box cost too much


def halve(pieces: Pieces, chosen: Integers) -> tuple[Pieces, Witness]:
    """Cut the chosen pieces across their longest sides or edges; and the round that says so."""
    if pieces.are_boxes:
        across = (pieces.fine[chosen, -1] - pieces.fine[chosen, 0]).argmax(axis=1)
    else:
        corners, edges = pieces.corners[chosen], EDGES[: pieces.cuts]
        across = ((corners[:, edges[:, 0]] - corners[:, edges[:, 1]]) ** 2).sum(axis=2).argmax(axis=1)
    return pieces.halved(chosen, across), {"halve": chosen, "across": across.astype(np.int64)}


def nodes_for(are_boxes: bool, count: int, dimension: int, most: int = MAX_CORNERS) -> str:
    """The corners of a box's halves lose far less than its own."""
    fits = dimension <= _HALVED_AXES and count <= min(most, MAX_CORNERS // (dimension * 3**dimension))
    return "halves" if are_boxes and fits else "corners"
