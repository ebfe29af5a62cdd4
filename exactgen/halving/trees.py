"""How hard to search, and how to write a tree down."""

from collections.abc import Mapping
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import Q

Codes = list[int]


class Effort(NamedTuple):
    """Halve until the enclosure is at most `tolerance` wide, or this many boxes have been looked at."""

    boxes: int = 200
    tolerance: Q = Q(1, 1 << 20)


USUAL_EFFORT = Effort()


def written(cuts: Mapping[int, int], roots: int = 1) -> Codes:
    """From the cut of each halved node. The roots are numbered from `roots`, and k has halves 2k and 2k + 1."""
    last = max(cuts, default=0)
    nodes = [*range(roots, 2 * roots), *(2 * node + side for node in sorted(cuts) for side in (0, 1))]
    return [cuts.get(node, -1) + 1 for node in nodes if node <= last]
