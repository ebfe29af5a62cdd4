"""About how many linear regions there must be, so that too many are refused before the work. No bound rests on this."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import LimitExceeded
from exactgen.kernel.geometry.cells import Cell
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.folding import trace
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, side_by_side

MOST_LINES = 1500
GRID = 65521.37  # crossings this many to a side are told apart; no simple fraction lies between two places


def crossings(square: Cell, table: NDArray[Any]) -> int:
    """Distinct points inside a box where the zero lines of two columns clearly cross. Each adds a region."""
    corners = np.array([[Q(x, corner[-1]) for x in corner] for corner in square], dtype=np.object_)
    origin, right, _, top = corners @ table[:, :MOST_LINES]
    lines = np.array([right - origin, top - origin, origin]).T  # with the box as the unit square
    lines = np.array([line / size for line in lines if (size := abs(line).max())], dtype=float).reshape(-1, 3)
    spend(len(lines) ** 2)
    x, y, w = np.cross(*lines[np.array(np.triu_indices(len(lines), 1))]).T
    places = np.rint(GRID * np.array([x, y])[:, abs(w) > 1e-6] / w[abs(w) > 1e-6])
    across, up = places[:, ((places > 0) & (places < GRID - 1)).all(axis=0)]
    return len(np.unique(across + 1j * up))


def folded_pieces(network: Network, box: Sequence[tuple[Q, Q]]) -> int:
    """With one free input: the pieces of the graph, which retraces none of them; 0 if it does not fold."""
    with suppress(LimitExceeded):
        graph = side_by_side(affine([[int(low < high) for low, high in box]]), network)
        strands = trace(graph, *zip(*box, strict=True))
        return sum(strand.copies * (len(strand.times) - 1) for strand in strands)
    return 0
