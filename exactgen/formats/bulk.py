"""Many decimals at once, exactly, as integers over their least common denominator."""

import re
from math import gcd
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.limits import within

MAX_TABLE_BITS = 1 << 33  # of all the numerators together

Scaled = tuple[NDArray[Any], int]  # numerators (int64 if all are below 2^62, else Python integers), denominator
_DECIMALS = re.compile(r"(?:[+-]?+(?=\.?[0-9])[0-9]{0,60}+(?:\.[0-9]{0,60}+)?+(?:e[+-]?+[0-9]{1,3}+)?+\n)*+").fullmatch


def check_bits(count: int, bits: int) -> None:
    within(count * bits, MAX_TABLE_BITS, "bits in a table, once its numbers share a denominator")


def _from_powers(mantissas: NDArray[Any], exponents: NDArray[Any]) -> Scaled:
    """The numbers mantissa·10^exponent."""
    exponents = np.where(mantissas == 0, 0, exponents)
    least = min(0, int(exponents.min()))
    shifts = exponents - least
    largest = 10 ** int(shifts.max())
    check_bits(len(mantissas), largest.bit_length())
    kind = np.int64 if largest * max(1, int(mantissas.max()), -int(mantissas.min())) < 1 << 62 else object
    powers = np.array([10**shift for shift in range(shifts.max() + 1)], dtype=kind)
    numerators = mantissas.astype(kind) * powers[shifts]
    if (common := gcd(10**-least, *numerators.tolist())) > 1 and numerators.any():
        numerators //= common
    is_small = max(numerators.max(), -numerators.min()) < 1 << 62
    return numerators.astype(np.int64 if is_small else object, copy=False), 10**-least // common


def from_decimals(cells: list[str]) -> Scaled | None:
    """None unless every cell is a plain decimal of ordinary length, such as `-0.25` or `2.5e-3`."""
    text = "\n".join(cells).replace("E", "e") + "\n"
    if text.count("\n") != len(cells) or not _DECIMALS(text):
        return None
    characters = np.frombuffer(text.encode(), np.uint8)
    ends, points, marks = (np.flatnonzero(characters == ord(symbol)) for symbol in "\n.e")
    with_point, with_mark = np.searchsorted(ends, points), np.searchsorted(ends, marks)
    # Without its point, a cell is one integer, or two if it has an exponent.
    integers = np.array(list(map(int, text.replace(".", "").replace("e", "\n").split())), dtype=object)
    written = with_mark + np.arange(1, len(marks) + 1)
    exponents = np.zeros(len(cells), dtype=np.int64)
    exponents[with_mark] = integers[written]
    ends[with_mark] = marks
    exponents[with_point] -= ends[with_point] - points - 1
    return _from_powers(np.delete(integers, written), exponents)
