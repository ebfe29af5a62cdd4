"""Enclosures in words. Decimals are rounded outward, so what is printed is true."""

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, bits


def decimal(value: Q, *, upward: bool, digits: int = 7) -> str:
    """`value` to that many significant digits, rounded in the stated direction."""
    if value == 0:
        return "0"
    size = abs(value)
    exponent = (size.numerator.bit_length() - size.denominator.bit_length() + 1) * 30103 // 100000 + 1
    while Q(10) ** exponent > size:
        exponent -= 1
    unit = Q(10) ** (exponent + 1 - digits)
    figures = str(Q(-(-size // unit) if upward == (value > 0) else size // unit))
    exponent += len(figures) - digits  # rounding 9.99 up gains a digit
    figures, sign = figures.rstrip("0"), "-" * (value < 0)
    if not -5 <= exponent < 15:
        return f"{sign}{figures[0]}.{figures[1:]}".rstrip(".") + f"e{exponent}"
    figures = "0" * -exponent + figures.ljust(exponent + 1, "0")
    point = max(exponent, 0) + 1
    return f"{sign}{figures[:point]}.{figures[point:]}".rstrip(".")


def _is_long(value: Q) -> bool:
    return value.denominator > 99 or (value.denominator > 1 and abs(value.numerator) > 999)


def with_decimal(value: Q) -> str:
    """A simple fraction, or a long one with its decimal."""
    if not _is_long(value):
        return str(value)
    low = decimal(value, upward=False)
    return f"{value} {'=' if low == decimal(value, upward=True) else '≈'} {low}"


def spelled(value: Q) -> str:
    """A number that was given. If it is a long fraction but a decimal of up to 20 digits, it was typed as that."""
    if _is_long(value) and (low := decimal(value, upward=False, digits=20)) == decimal(value, upward=True, digits=20):
        return low
    return with_decimal(value)


def briefly(enclosure: Enclosure) -> str:
    """As `with_decimal`, or else decimals that are rounded outward."""
    if enclosure.is_exact and bits(enclosure.lower) <= 64:
        return with_decimal(enclosure.lower)
    return f"[{decimal(enclosure.lower, upward=False)}, {decimal(enclosure.upper, upward=True)}]"


def in_words(enclosure: Enclosure) -> str:
    lower, upper = enclosure.lower, enclosure.upper
    digits = 7
    while digits < 16 and 0 < (upper - lower) * 10 ** (digits - 2) < abs(upper):
        digits += 3
    low, high = decimal(lower, upward=False, digits=digits), decimal(upper, upward=True, digits=digits)
    if not enclosure.is_exact:
        return f"between {low} and {high}"
    if bits(lower) > 256:
        return f"exactly known, between {low} and {high}"
    if lower.denominator == 1:
        return f"exactly {lower}"
    return f"exactly {lower} = {low}" if low == high else f"exactly {lower}, between {low} and {high}"
