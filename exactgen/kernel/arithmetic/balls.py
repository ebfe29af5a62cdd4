"""Between rationals and Arb's balls, which always contain the true value."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import arb, ctx, fmpq

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import Undecided

WORKING_BITS = 192
KEPT_BITS = 128  # enclosures end on multiples of 2^−KEPT_BITS
MAX_MAGNITUDE_BITS = 1 << 18
_TURN = RLock()


@contextmanager
def precise(bits: int = WORKING_BITS) -> Iterator[None]:
    """Arb has one precision for the whole process, so threads take turns. Nothing else may set it."""
    with _TURN, ctx.workprec(bits):
        yield


def real(value: Q | int) -> arb:
    return arb(fmpq(int(value.numerator), int(value.denominator)))


def enclosed(ball: arb, bits: int = KEPT_BITS) -> Enclosure:
    """The ball, widened to multiples of 2^−bits."""
    if not abs(ball) < arb(2) ** MAX_MAGNITUDE_BITS:
        raise Undecided("a value could not be enclosed")
    scaled = ball * arb(2) ** bits
    ends = scaled.lower().floor().lower().fmpz(), scaled.upper().ceil().upper().fmpz()
    return Enclosure(Q(int(ends[0]), 1 << bits), Q(int(ends[1]), 1 << bits))
