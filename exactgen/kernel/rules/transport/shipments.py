"""Transport plans, as lists of shipments, and the mass that they leave in the wrong place."""

from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import spend
from exactgen.kernel.records import Record


def read_indices(witness: Record, key: str, count: int, length: int | None = None) -> Integers:
    indices = witness.int64s(key, length)
    if ((indices < 0) | (indices >= count)).any():
        raise Malformed(f"{witness.at(key)}: expected indices from 0 to {count - 1}")
    return indices


def read_whole_numbers(witness: Record, key: str, length: int) -> Integers:
    numbers = witness.rationals(key, length)
    if any(number < 0 or number.denominator != 1 for number in numbers):
        raise Malformed(f"{witness.at(key)}: expected whole numbers, none of them negative")
    return np.array([int(number) for number in numbers], dtype=object)


class Shipments(NamedTuple):
    """Shipment k takes masses[k] from place tails[k] to place heads[k]."""

    tails: Integers
    heads: Integers
    masses: Integers

    def misplaced(self, supplies: Integers) -> int:
        """Σ |supply − what leaves + what arrives|, over the places."""
        spend(4 * (len(self.masses) + len(supplies)), int(self.masses.max(initial=0)).bit_length())
        left = supplies.astype(object)
        np.subtract.at(left, self.tails, self.masses)
        np.add.at(left, self.heads, self.masses)
        return int(np.abs(left).sum())


def read_shipments(witness: Record, tail_count: int, head_count: int) -> Shipments:
    tails = read_indices(witness, "from", tail_count)
    heads = read_indices(witness, "to", head_count, len(tails))
    return Shipments(tails, heads, read_whole_numbers(witness, "masses", len(tails)))
