"""Choosing the solver by the size of the problem."""

from collections.abc import Callable, Iterator

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.facts import Fact
from exactgen.runtime.goals import is_alone
from exactgen.search.transport.trees import Proposal, corner_arcs, optimal

SMALL = 128  # up to this many nodes, Python integers finish before compiled code has loaded
_QUICK = 1 << 25  # pairs; with fewer, the finest scale costs less than checking a coarser one
_ALONE_NODES, _ALONE_PAIRS = 700, 40_000


def _pairs(masses: Integers) -> int:
    return int((masses > 0).sum()) * int((masses < 0).sum())


def is_small_alone(masses: Integers) -> bool:
    """Do Python integers solve it sooner than compiled code is loaded, if that would serve no other search?"""
    return is_alone.get() and len(masses) <= _ALONE_NODES and _pairs(masses) <= _ALONE_PAIRS


def proposals(
    points: Integers, masses: Integers, ground: str, gap: Q, preview: Callable[[Proposal], Fact] | None = None
) -> Iterator[Proposal]:
    """Better and better solutions, the last within a small part of the gap if the limits allow.

    `preview` turns a coarser one into a fact, for whoever is waiting.
    """
    if len(points) <= SMALL:
        yield optimal(points, masses, *corner_arcs(masses), ground)
    else:
        from exactgen.search.transport.multiscale import Solver

        is_hurried = gap >= Q(1, 10_000) and _pairs(masses) > _QUICK
        yield from Solver(points, masses, ground).proposals(float(gap), is_hurried, preview)
