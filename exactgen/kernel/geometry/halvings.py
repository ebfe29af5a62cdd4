"""Trees of halvings, as witnesses give them. Whatever the numbers say, the leaves tile the roots.

A tree is one integer per node, level by level: 0 for a leaf, and k for a node that is halved in the k-th way, which for
a box is across axis k. The first level is the roots, and each later one has the two halves of every halved node of the
level before, in order. Zeros at the end may be left out.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Box
from exactgen.kernel.records import Record

T = TypeVar("T")
Nodes = NDArray[Any]  # one row for each
MAX_HALVINGS = 1 << 21


class Tree:
    def __init__(self, codes: Sequence[int] | NDArray[np.int64] = (), place: str = "a tree") -> None:
        self.codes, self._place = np.array(codes, dtype=np.int64), place
        within(int(np.count_nonzero(self.codes)), MAX_HALVINGS, "halvings in a tree")

    def __hash__(self) -> int:
        return hash(self.codes.tobytes())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and np.array_equal(self.codes, other.codes)

    def leaves(self, roots: Nodes, ways: int, halve: Callable[[Nodes, NDArray[np.int64]], Nodes]) -> Nodes:
        """`halve(nodes, ways)` gives both halves of each node of one level, in turn. It counts ways from 0."""
        if ((self.codes < 0) | (self.codes > ways)).any():
            raise Malformed(f"{self._place}: expected integers from 0 to {ways}")
        found, level, rest = [], roots, self.codes
        while len(level):
            spend(100 + len(level))
            codes, rest = rest[: len(level)], rest[len(level) :]
            halved = np.flatnonzero(codes)
            found.append(np.delete(level, halved, axis=0))
            level = halve(level[halved], codes[halved] - 1) if len(halved) else level[:0]
        if len(rest):
            raise Malformed(f"{self._place}: the tree has more entries than nodes")
        return np.concatenate(found)

    def leaves_of(self, roots: Iterable[T], ways: int, halve: Callable[[list[T], list[int]], Iterable[T]]) -> list[T]:
        """The same, for nodes that are Python objects."""

        def halved(nodes: Nodes, how: NDArray[np.int64]) -> Nodes:
            return np.fromiter(halve(nodes.tolist(), how.tolist()), object)

        return list(self.leaves(np.fromiter(roots, object), ways, halved))


class Trees:
    """The field `trees`, which a rule takes from in a stated order. Use it in a `with`. A missing tree is empty."""

    def __init__(self, witness: Record) -> None:
        self._place = witness.at("trees")
        self._left = witness.sequence("trees")[::-1] if "trees" in witness else []

    def __enter__(self) -> "Trees":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None and self._left:
            raise Malformed(f"{self._place}: there are more trees than the rule takes")

    def take(self) -> Tree:
        return Tree(Record({"tree": self._left.pop() if self._left else []}, self._place).int64s("tree"), self._place)


def halves(box: Box, axis: int) -> tuple[Box, Box]:
    before, (low, high), after = box[:axis], box[axis], box[axis + 1 :]
    return (*before, (low, (low + high) / 2), *after), (*before, ((low + high) / 2, high), *after)
