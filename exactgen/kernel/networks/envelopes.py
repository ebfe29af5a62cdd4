"""A law as the image of uniform noise, enclosed on each box of that noise by an affine map and an error."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.arithmetic.numbers import ZERO, Q
from exactgen.kernel.arithmetic.zonotopes import TINY, Floats, Zonotopes, floats
from exactgen.kernel.geometry.dyadic import MAX_NUMBERS, Boxes, read_leaves
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks.network import Layer
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.networks.outputs import Output
from exactgen.kernel.networks.tangents import BEYOND, activation_line, quantile_line
from exactgen.kernel.records import Record

_AT_ONCE = 3 << 20  # numbers; this affects only speed
LEAST_SHARE = 2.0**-200  # so that no mass underflows
_MOST_SQUASHED = 64  # outputs; a symbol for each of more would make the work grow with their square
_STEEPEST = 1.25  # exceeds every activation's slope, with room for rounding


class Cubes(ABC):
    """Draw a root by its share, then a uniform point of [0, 1]^free, and apply a map: that nearly gives the law.

    The true output differs with chance at most `escape`, and its coordinate j by at most drift[j] in the mean, and
    by drift[j]/√BEYOND in root mean square.
    """

    shares: Floats  # each after a few roundings, and raised to LEAST_SHARE
    free: int
    escape = ZERO
    drift: Sequence[Q]
    symbols: int  # the most on one box
    width: int  # the most values at once

    @abstractmethod
    def enclose(self, boxes: Boxes, values: Zonotopes) -> None:
        """Turn the places in these boxes into the outputs."""

    def kinds(self, roots: Integers) -> Integers:
        """`enclose` takes boxes of one kind at a time. A kind is named by its first root."""
        return np.zeros_like(roots)

    def leaves(self, witness: Record) -> Boxes:
        return read_leaves(witness, len(self.shares), self.free, len(self.drift))

    def masses(self, boxes: Boxes) -> Floats:
        found: Floats = self.shares[boxes.root] * boxes.side.prod(axis=1)
        return found

    def each(
        self,
        boxes: Boxes,
        measure: Callable[[Zonotopes], Sequence[Floats]],
        kind: type[Zonotopes] = Zonotopes,
        width: int = 0,
    ) -> list[Floats]:
        """Arrays with a row for each box, which `measure` reads from the envelopes. It may make `width` more values."""
        numbers = (self.symbols + 4) * (self.width + width)
        within(numbers, MAX_NUMBERS, "numbers to enclose")
        step, found, kinds = min(max(_AT_ONCE // numbers, 1), 4096), [], self.kinds(boxes.root)
        order = np.argsort(kinds, kind="stable")
        with np.errstate(under="ignore"):
            for run in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
                for start in range(0, len(run), step):
                    part = Boxes(boxes.rows[run[start : start + step]])
                    self.enclose(part, values := kind(len(part.rows), self.free))
                    found.append(measure(values))
        places = np.argsort(order)
        return [np.concatenate(arrays)[places] for arrays in zip(*found, strict=True)]


def _dense(layer: Layer) -> tuple[Floats, Floats]:
    spend(8 * len(layer.entries) + layer.inputs * layer.outputs // 50, layer.bits)
    matrix = np.zeros((layer.inputs, layer.outputs))
    rows, columns = [entry[0] for entry in layer.entries], [entry[1] for entry in layer.entries]
    matrix[columns, rows] = floats([entry[2] for entry in layer.entries])
    return matrix, floats(layer.bias)


class NetworkCubes(Cubes):
    """A normal input is the quantile function of a uniform one."""

    def __init__(self, law: Output) -> None:
        network, free = law.network, [law.latent[index] for index in law.free]
        self.shares, self.free = np.ones(1), len(free)
        self._normal = [axis for axis, noise in enumerate(free) if isinstance(noise, Normal)]
        frames = [(x.mean, x.deviation) if isinstance(x, Normal) else (x[0], x[1] - x[0]) for x in law.latent]
        scaling = [(index, axis, frames[index][1]) for axis, index in enumerate(law.free)]
        layers = [Layer(max(self.free, 1), scaling, [start for start, _ in frames]), *network.affine_maps]
        names = [(), *network.activations, ()]
        if squash := network.squash:
            names[-1:] = (squash.function,) * network.outputs, ()
            layers.append(Layer(network.outputs, [(j, j, x) for j, x in enumerate(squash.scale)], squash.shift))
        self._as_slack = len(names) - 2 if squash and network.outputs > _MOST_SQUASHED else None
        self.symbols = 2 * self.free + sum(len(row) for depth, row in enumerate(names) if depth != self._as_slack)
        self.width = network.width
        within(sum(layer.inputs * layer.outputs for layer in layers), MAX_NUMBERS, "numbers to enclose")
        self._maps = list(map(_dense, layers))
        self._maps[0] = self._maps[0][0][: self.free], self._maps[0][1]
        self._columns = [{name: np.array(row) == name for name in set(row)} for row in names]
        self.escape, self.drift = len(self._normal) * BEYOND, [BEYOND * slope for slope in self._slopes()]

    def _slopes(self) -> list[Q]:
        """For each output, the sum of its greatest slopes along the normal inputs, or more."""
        slopes = np.isin(np.arange(self.free), self._normal).astype(np.float64)
        for matrix, _ in self._maps if self._normal else ():
            slopes = floats(map(Q, (_STEEPEST * (slopes @ np.abs(matrix)) + TINY).tolist()))
        return list(map(Q, slopes.tolist())) if self._normal else [ZERO] * len(self._maps[-1][1])

    def enclose(self, boxes: Boxes, values: Zonotopes) -> None:
        line = np.stack([boxes.side / 2, boxes.low + boxes.side / 2, np.zeros_like(boxes.low)])
        for axis in self._normal:
            line[:, :, axis] = quantile_line(boxes.low[:, axis], boxes.side[:, axis])
        values.bend(*line)
        for depth, ((matrix, bias), columns) in enumerate(zip(self._maps, self._columns, strict=True)):
            values.map(matrix, bias)
            if columns:
                low, high = values.centre - (reach := values.reach()), values.centre + reach
                line = np.empty((3, *low.shape))
                for name, chosen in columns.items():
                    part = chosen if len(columns) > 1 else slice(None)
                    line[:, :, part] = activation_line(name, low[:, part], high[:, part])
                values.bend(*line, as_slack=depth == self._as_slack)


def _shares(weights: Integers, total: int) -> Floats:
    return np.maximum([weight / total for weight in weights.tolist()], LEAST_SHARE)


class AtomCubes(Cubes):
    """The points that have mass, in order. Their cubes have no axes."""

    def __init__(self, numerators: Integers, denominator: int, weights: Integers, total: int) -> None:
        spend(8 * numerators.size, denominator.bit_length() + total.bit_length())
        self.shares, self.free, rows = _shares(weights[weights > 0], total), 0, numerators[weights > 0]
        self._places = floats(Q(x, denominator) for x in rows.ravel().tolist()).reshape(rows.shape)
        self.drift, self.symbols, self.width = [ZERO] * rows.shape[1], 0, rows.shape[1]

    def enclose(self, boxes: Boxes, values: Zonotopes) -> None:
        values.map(np.zeros((0, len(self.drift))), self._places[boxes.root])


class CellCubes(Cubes):
    """The cells of a histogram that have mass, last index fastest."""

    def __init__(self, weights: Integers, total: int, edges: Sequence[Sequence[Q]]) -> None:
        spend(4 * weights.size + 10 * len([*chain(*edges)]), total.bit_length())
        self.cells, self.free = np.nonzero(weights), len(edges)
        self.shares = _shares(weights[self.cells], total)
        self.drift, self.symbols, self.width = [ZERO] * self.free, 2 * self.free, self.free
        self._cuts = list(map(floats, edges))

    def enclose(self, boxes: Boxes, values: Zonotopes) -> None:
        left, right = (
            np.column_stack([cuts[cells[boxes.root] + end] for cuts, cells in zip(self._cuts, self.cells, strict=True)])
            for end in (0, 1)
        )
        half, error = (right - left) * boxes.side / 2, 2.0**-48 * (np.abs(left) + np.abs(right))
        values.bend(half, left + (right - left) * boxes.low + half, error)
        values.map(np.eye(self.free), np.zeros(self.free))


class MixedCubes(Cubes):
    """The roots of all the parts, in order. A part with fewer axes ignores the last ones."""

    def __init__(self, parts: Sequence[tuple[Q, Cubes]]) -> None:
        weights, self._parts = [weight for weight, _ in parts], [part for _, part in parts]
        self._starts = np.cumsum([0, *(len(part.shares) for part in self._parts)])
        within(int(self._starts[-1]), MAX_NUMBERS, "roots")
        spend(int(self._starts[-1]) + 10 * len(parts) * len(self._parts[0].drift))
        shares = [weight * part.shares for weight, part in zip(floats(weights), self._parts, strict=True)]
        self.shares = np.maximum(np.concatenate(shares), LEAST_SHARE)
        self.free, self.escape = max(part.free for part in self._parts), max(part.escape for part in self._parts)
        self.drift = list(map(max, zip(*(part.drift for part in self._parts), strict=True)))
        self.symbols = self.free + max(part.symbols for part in self._parts)
        self.width = max(part.width for part in self._parts)

    def kinds(self, roots: Integers) -> Integers:
        owners, found = self._owners(roots), np.empty_like(roots)
        for owner in np.unique(owners).tolist():
            start = self._starts[owner]
            found[owners == owner] = start + self._parts[owner].kinds(roots[owners == owner] - start)
        return found

    def _owners(self, roots: Integers) -> Integers:
        return np.searchsorted(self._starts, roots, side="right") - 1

    def enclose(self, boxes: Boxes, values: Zonotopes) -> None:
        (owner,) = np.unique(self._owners(boxes.root))
        part = self._parts[owner]
        values.map(np.eye(self.free, part.free), np.zeros(part.free))
        own = boxes.root - self._starts[owner], boxes.low[:, : part.free], boxes.side[:, : part.free]
        part.enclose(Boxes(np.column_stack(own)), values)
