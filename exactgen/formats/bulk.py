"""Many decimals at once, exactly, as integers over their least common denominator. No float is involved."""

from math import gcd
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.limits import within

MAX_TABLE_BITS = 1 << 33  # of all the numerators together

Scaled = tuple[NDArray[Any], int]  # numerators (int64 if all are below 2^62, else Python integers), denominator
_MOST_DIGITS = 120
_BLOCK = 1 << 17  # bytes; the arrays of one block stay in the processor's cache
_LOW_NIBBLES = np.array([0x0F0F0F0F0F0F0F0F >> 8 * (8 - n) << 8 * (8 - n) for n in range(9)], dtype=np.uint64)
_PLUS, _MINUS, _POINT, _NEWLINE = b"+-.\n"


class Decimals(NamedTuple):
    """The numbers ±magnitude·10^exponent, in arrays of one shape."""

    is_negative: NDArray[np.bool_]
    magnitudes: NDArray[Any]  # uint64, or Python integers
    exponents: NDArray[np.int16]

    def columns(self, chosen: list[int]) -> "Decimals":
        if chosen == list(range(self.exponents.shape[1])):
            return self
        return Decimals(self.is_negative[:, chosen], self.magnitudes[:, chosen], self.exponents[:, chosen])

    def scaled(self) -> Scaled:
        is_negative, magnitudes, exponents = (part.ravel() for part in self)
        exponents = exponents * (magnitudes != 0)
        places = max(0, -int(exponents.min()))
        shifts = exponents + np.int16(places)
        powers = [10**shift for shift in range(int(shifts.max()) + 1)]
        check_bits(len(shifts), powers[-1].bit_length())
        # A factor of 10^places that every numerator has is settled by those with the fewest trailing zeros.
        common = 10**places
        for shift, power in enumerate(powers):
            if power % common == 0:
                break
            if (
                len(some := magnitudes[shifts == shift])
                and (common := gcd(common, power * gcd(*some[:32].tolist()))) > 1
            ):
                common = gcd(common, power * int(np.gcd.reduce(some)))
        is_small = int(magnitudes.max()) * powers[-1] < 1 << 62 or (
            powers[-1] < 1 << 62 and (magnitudes <= np.array([(1 << 62) // p - 1 for p in powers], "u8")[shifts]).all()
        )
        kind = np.int64 if is_small else object
        factors = np.array([sign * power // gcd(power, common) for power in powers for sign in (1, -1)], dtype=kind)
        if common > 1:
            divisors = [common // gcd(power, common) for power in powers]
            magnitudes = (
                magnitudes // np.array(divisors, dtype=magnitudes.dtype if common < 1 << 64 else object)[shifts]
            )
        numerators = magnitudes.astype(kind)
        numerators *= factors.take(2 * shifts + is_negative)
        if not is_small and all(abs(x) < 1 << 62 for x in numerators):
            numerators = numerators.astype(np.int64)
        return numerators.reshape(self.exponents.shape), 10**places // common


def check_bits(count: int, bits: int) -> None:
    within(count * bits, MAX_TABLE_BITS, "bits in a table, once its numbers share a denominator")


def _eight_digits(words: NDArray[np.uint64], ends: NDArray[Any], lengths: NDArray[Any]) -> NDArray[np.uint64]:
    """The last digits before each end, at most eight. Neighbours are joined in pairs, then fours, within one word."""
    x: NDArray[np.uint64] = words[ends]
    x &= _LOW_NIBBLES.take(lengths, mode="clip")
    for bits, scale, mask in ((8, 10, 0x00FF00FF00FF00FF), (16, 100, 0x0000FFFF0000FFFF), (32, 10_000, 0)):
        x *= np.uint64(scale << bits | 1)
        x >>= np.uint64(bits)
        if mask:
            x &= np.uint64(mask)
    return x


def _integers(text: bytes, ends: NDArray[Any], lengths: NDArray[Any]) -> NDArray[Any]:
    """The runs of digits text[end − length : end]."""
    padded = bytes(_MOST_DIGITS + 8) + text
    result: Any = None
    for done in reversed(range(0, int(lengths.max()), 8)):
        words = np.ndarray((len(text) + 1,), "<u8", padded, _MOST_DIGITS - done, (1,))  # one at every byte
        digits = _eight_digits(words, ends, lengths - done if done else lengths)
        if result is not None and result.dtype != object and result.max() >= (1 << 64) // 10**8:
            result = result.astype(object)
        result = digits if result is None else result * 10**8 + digits.astype(result.dtype, copy=False)
    return np.asarray(result)


def _block(text: bytes, separator: int, width: int) -> Decimals | None:
    """A cell is [sign] digits [. digits] [e [sign] digits]. Its symbols are matched backward from its end."""
    characters = np.frombuffer(text, np.uint8)
    places = np.flatnonzero(characters - np.uint8(48) > 9)
    symbols, digits_before = characters.take(places), np.diff(places, prepend=-1) - 1
    ends = np.flatnonzero((symbols == _NEWLINE) | (symbols == separator))
    ends_row = symbols.take(ends) == _NEWLINE
    if np.count_nonzero(ends_row) * width != len(ends) or not ends_row[width - 1 :: width].all():
        return None
    is_sign = ((symbols == _PLUS) | (symbols == _MINUS)) & (digits_before == 0)
    at, exponents = ends, np.zeros(len(ends), np.int16)  # index −1 is the last newline, as if it also led the text
    if (is_mark := symbols | 32 == ord("e")).any():
        is_signed = is_sign.take(ends - 1)
        marked = np.flatnonzero(is_mark.take(ends - 1 - is_signed))
        last = ends[marked]
        lengths = digits_before.take(last)
        if not len(marked) or lengths.min() < 1 or lengths.max() > 3:
            return None
        written = _integers(text, places.take(last), lengths).astype(np.int16)
        exponents[marked] = np.where(symbols.take(last - 1) == _MINUS, -written, written)
        at = ends.copy()
        at[marked] -= 1 + is_signed[marked]
    has_point = symbols.take(at - 1) == _POINT
    decimals = digits_before.take(at) * has_point
    first = at - has_point
    lengths = digits_before.take(first) + decimals
    first -= 1
    has_sign = is_sign.take(first)
    matched = np.count_nonzero(has_sign) + np.count_nonzero(has_point) + int((ends - at).sum()) + len(ends)
    if matched != len(symbols) or lengths.min() < 1 or lengths.max() > _MOST_DIGITS:
        return None
    exponents -= decimals.astype(np.int16)
    magnitudes = _integers(text.replace(b".", b""), places.take(at) - np.cumsum(has_point), lengths)
    return Decimals(symbols.take(first) == _MINUS, magnitudes, exponents)


def parse_decimals(text: bytes, separator: str = "\n", width: int = 1) -> Decimals | None:
    """None unless the text is rows of `width` plain decimals, such as `-0.25` or `2.5e-3`, each ending in a newline."""
    blocks, start = [], 0
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK) + 1 or len(text)
        if (block := _block(text[start:end], ord(separator), width)) is None:
            return None
        blocks.append(block)
        start = end
    return Decimals(*(np.concatenate(parts).reshape(-1, width) for parts in zip(*blocks, strict=True)))


def from_decimals(cells: list[str]) -> Scaled | None:
    """A flat list, if every cell is a plain decimal of ordinary length."""
    found = parse_decimals(("\n".join(cells) + "\n").encode(errors="replace"))
    if found is None or len(found.exponents) != len(cells):
        return None
    numerators, denominator = found.scaled()
    return numerators.ravel(), denominator
