"""Growing a tree of halvings, the costliest leaves first."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.arithmetic.numbers import ZERO
from exactgen.kernel.arithmetic.zonotopes import Floats, Zonotopes
from exactgen.kernel.geometry.dyadic import FINEST, MAX_NUMBERS, SMALLEST, Boxes, halved
from exactgen.kernel.networks.envelopes import Cubes
from exactgen.kernel.progress import checkpoint, observer
from exactgen.kernel.rules.envelopes import Leaves, length, summary

MOST_LEAVES = 1 << 20
MOST_WORK = 1 << 34  # leaves, times the numbers in the envelope of each
PATIENCE = 32  # a search that cannot reach its aim still spends this part of its budget


class Watched(Zonotopes):
    """Also knows what share of each symbol is due to each axis: blame[box, symbol, axis]."""

    def __init__(self, boxes: int, free: int) -> None:
        super().__init__(boxes, free)
        self.blame = np.repeat(np.eye(free)[None], boxes, axis=0)
        self._curved: Floats | None = None  # [box, value, axis]: the slack that products have added

    def _grow(self, rows: Floats, *where: NDArray[Any]) -> None:
        (symbols, boxes, columns), old = where, len(self.rows)
        if len(rows) > old:
            causes = np.zeros((len(self.blame), len(rows) - old, old))
            causes[boxes, symbols - old] = np.abs(self.rows[:, boxes, columns]).T
            blame = causes @ self.blame
            self.blame = np.concatenate([self.blame, blame / (blame.sum(axis=2, keepdims=True) + 1e-300)], axis=1)
        self.rows = rows

    def multiply(self, left: list[int], right: list[int]) -> None:
        """What a product adds to the slack is due to the axes along which its factors vary."""
        causes = np.abs(self.rows).transpose(1, 2, 0) @ self.blame
        curved = np.zeros_like(causes) if self._curved is None else self._curved
        causes, size, reach = causes + curved, np.abs(self.centre)[..., None], self.reach()[..., None]
        own = (size[:, a] * curved[:, b] + reach[:, a] * causes[:, b] / 2 for a, b in ((left, right), (right, left)))
        self._curved = np.hstack([curved, sum(own)])
        super().multiply(left, right)

    def map(self, matrix: Floats, bias: Floats) -> None:
        if self._curved is not None:
            self._curved = np.abs(matrix).T @ self._curved
        super().map(matrix, bias)

    def subtract(self, other: Any) -> None:
        self.blame = np.concatenate([self.blame, other.blame[:, self.free :]], axis=1)
        super().subtract(other)

    def scores(self, weights: Floats, spread: float) -> Floats:
        """What each axis adds to a weighted sum of the errors, and of the affine parts times `spread`."""
        sizes = np.einsum("kbj,bj->bk", np.abs(self.rows), weights)
        sizes[:, : self.free] *= spread
        found: Floats = (sizes[:, None] @ self.blame)[:, 0]
        return found if self._curved is None else found + (weights[:, None] @ self._curved)[:, 0]


Assess = Callable[[Any], Sequence[Floats]]  # from `Watched`: the scores of the axes, then whatever the search needs


class Tree:
    """`found` holds, for each leaf, what `assess` gave after the scores."""

    def __init__(self, cubes: Cubes, assess: Assess, width: int = 0) -> None:
        self.cubes, self._assess, self._width, roots = cubes, assess, width, len(cubes.shares)
        self.boxes, self._nodes = Boxes.whole(roots, cubes.free), np.arange(roots)
        self._count, self._splits = roots, list[tuple[Integers, Integers, Integers]]()
        self._axes, *self.found = self._assessed(self.boxes)
        self.masses = cubes.masses(self.boxes)
        work = (cubes.symbols + 4) * (cubes.width + width) * (1 + cubes.free // 8)
        room = MAX_NUMBERS // max(2 * cubes.free + 1, 2 * len(cubes.drift))
        self.most = min(MOST_LEAVES + roots, MOST_WORK // work, room) if cubes.free else 0

    def __len__(self) -> int:
        return len(self.masses)

    def _assessed(self, boxes: Boxes) -> list[Any]:
        """Axis 0 stands for none."""
        scores, *found = self.cubes.each(boxes, self._assess, Watched, self._width)
        scores = np.where(boxes.side > FINEST, scores + 1e-200 * boxes.side, -1)
        axes = np.column_stack([np.full(len(scores), -0.5), scores]).argmax(axis=1)
        return [axes * (boxes.side.prod(axis=1) > SMALLEST), *found]

    def is_hopeless(self, excess: float) -> bool:
        """Would the budget not shrink the errors so many times, even if they fell as the cube of a box's side?"""
        gain = (self.most / len(self)) ** (3 / max(self.cubes.free, 1))
        return bool(excess > gain and (len(self) * PATIENCE > self.most or (gain < 2 and len(self) >= 256)))

    def grow(self, costs: Floats, need: float = 1) -> bool:
        """Halve the leaves of the greatest mass times cost. Were there any? The total must fall by the share `need`."""
        checkpoint()
        costs = np.where(self._axes > 0, costs * self.masses, 0)
        open_ = costs[costs > 0]
        count = min(
            max(int(len(open_) * min(max(need, 1 / 32), 1 / 4)), 64), len(open_), self.most - len(self), len(self)
        )
        if count <= 0:
            return False
        chosen = np.sort(np.argpartition(-costs, count - 1)[:count])
        chosen = chosen[costs[chosen] >= open_.mean() / 2]
        halves = Boxes(halved(self.boxes.rows[chosen], self._axes[chosen] - 1))
        new = self._count + np.arange(2 * len(chosen))
        self._splits.append((self._nodes[chosen], self._axes[chosen], new[::2]))
        self._count += len(new)
        # The halves take their parent's place: neighbours have the same dead neurons, which the kernel skips.
        copies = np.ones(len(self), dtype=np.intp)
        copies[chosen] = 2
        places = np.repeat(chosen + np.arange(len(chosen)), 2) + np.tile([0, 1], len(chosen))
        old = [*self.boxes, self._nodes, self.masses, self._axes, *self.found]
        arrays = [np.repeat(array, copies, axis=0) for array in old]
        for array, values in zip(
            arrays, [*halves, new, self.cubes.masses(halves), *self._assessed(halves)], strict=True
        ):
            array[places] = values
        self.boxes, (self._nodes, self.masses, self._axes, *self.found) = Boxes(arrays[0]), arrays[1:]
        if report := observer.get():
            report("Halving boxes of noise", len(self), self.most)
        return True

    def written(self) -> tuple[Integers, Integers]:
        """The witness `splits`, and our leaves in the order in which the kernel reads them."""
        axes, children, leaf = np.zeros((3, self._count), dtype=np.int64)
        for nodes, axis, first in self._splits:
            axes[nodes], children[nodes] = axis, first
        leaf[self._nodes] = np.arange(len(self))
        levels: list[Integers] = [np.arange(len(self.cubes.shares))]
        while len(inner := levels[-1][axes[levels[-1]] > 0]):
            levels.append((children[inner, None] + [0, 1]).ravel())
        nodes = np.concatenate(levels)
        return np.trim_zeros(axes[nodes], "b"), leaf[nodes[axes[nodes] == 0]]


class Cover(Tree):
    """A tree whose leaves have a mean, a variance and an error."""

    def __init__(self, cubes: Cubes, ground: str, spread: float = 0.1) -> None:
        def assess(values: Watched) -> Sequence[Floats]:
            return values.scores(np.ones_like(values.centre), spread), *summary(values)

        super().__init__(cubes, assess)
        self._ground = ground

    @property
    def errors(self) -> Floats:
        return length(np.square(self.found[2]), self._ground)

    @property
    def spreads(self) -> Floats:
        return length(self.found[1], self._ground)

    @property
    def error(self) -> float:
        return float(self.masses @ self.errors)

    def leaves(self) -> Leaves:
        return Leaves(self.masses, self.found[0], self.found[1], self.found[2], ZERO)

    def sharpen(self, allowed: float, most: float = inf) -> bool:
        """Bring the mean error down so far, if that can be done."""
        while (error := self.error) > allowed:
            spread = self.spreads * (error / (2 * float(self.masses @ self.spreads) + error))
            is_stuck = len(self) > most or self.is_hopeless(error / max(allowed, 1e-300))
            if is_stuck or not self.grow(self.errors + spread / 2):
                return False
        return True
