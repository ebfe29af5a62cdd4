"""Transport plans, as lists of shipments. Nothing here depends on what the cost is."""

import re
from typing import NamedTuple

import numpy as np

from exactgen.kernel.arithmetic.arrays import Integers, dot
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import spend
from exactgen.kernel.records import Record

_SHORT_WHOLE = re.compile("[0-9]{1,200}").fullmatch


def read_indices(witness: Record, key: str, count: int, length: int | None = None) -> Integers:
    indices = witness.int64s(key, length)
    if ((indices < 0) | (indices >= count)).any():
        raise Malformed(f"{witness.at(key)}: expected indices from 0 to {count - 1}")
    return indices


def read_whole_numbers(witness: Record, key: str, length: int) -> Integers:
    entries = witness.sequence(key, length)
    if set(map(type, entries)) == {str} and all(map(_SHORT_WHOLE, entries)):
        spend(2 * length)
        return np.fromiter(map(int, entries), object, length)
    numbers = witness.rationals(key, length)
    if any(number < 0 or number.denominator != 1 for number in numbers):
        raise Malformed(f"{witness.at(key)}: expected whole numbers, none of them negative")
    return np.array([int(number) for number in numbers], dtype=object)


class Shipments(NamedTuple):
    """Shipment k takes masses[k] from place tails[k] to place heads[k]."""

    tails: Integers
    heads: Integers
    masses: Integers

    def left(self, supplies: Integers) -> Integers:
        """What the plan leaves at each place."""
        spend(4 * (len(self.masses) + len(supplies)), int(self.masses.max(initial=0)).bit_length())
        left = supplies.astype(object)
        np.subtract.at(left, self.tails, self.masses)
        np.add.at(left, self.heads, self.masses)
        return left

    def cost(self, costs: Integers, supplies: Integers, dearest: int) -> Q:
        """An upper bound on carrying out the supplies, if a unit of shipment k costs at most costs[k].

        What the plan leaves at the places adds up to 0, so half of it must move, at the dearest price at worst.
        """
        return dot(self.masses, costs) + Q(dearest * int(np.abs(self.left(supplies)).sum()), 2)


def read_shipments(witness: Record, tail_count: int, head_count: int) -> Shipments:
    tails = read_indices(witness, "from", tail_count)
    heads = read_indices(witness, "to", head_count, len(tails))
    return Shipments(tails, heads, read_whole_numbers(witness, "masses", len(tails)))
