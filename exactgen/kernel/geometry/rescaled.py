"""Lists of rationals that are an affine image of another list, and are worked out only where they are read.

Along a sweep, x is such an image of the time. Shifting it, or showing that it is linear, then takes no pass over it.
"""

from collections.abc import Iterator, Sequence
from typing import overload

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q


class Rescaled(Sequence[Q]):
    """Entry i is factor·base[i] + shift. It is equal to a list that has the same entries."""

    base: Sequence[Q]
    factor: Q
    shift: Q

    def __init__(self, values: Sequence[Q], factor: Q = ONE, shift: Q = ZERO) -> None:
        if isinstance(values, Rescaled):
            factor, shift = factor * values.factor, factor * values.shift + shift
            values = values.base
        self.base, self.factor, self.shift = values, factor, shift

    def __len__(self) -> int:
        return len(self.base)

    @overload
    def __getitem__(self, index: int) -> Q: ...
    @overload
    def __getitem__(self, index: slice) -> "Rescaled": ...
    def __getitem__(self, index: int | slice) -> "Q | Rescaled":
        if isinstance(index, slice):
            return Rescaled(self.base[index], self.factor, self.shift)
        return self.factor * self.base[index] + self.shift

    def __iter__(self) -> Iterator[Q]:
        scaled = iter(self.base) if self.factor == 1 else map(self.factor.__mul__, self.base)
        return map(self.shift.__add__, scaled) if self.shift else scaled

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, list | Rescaled):
            return NotImplemented
        if not self.factor:
            return list(self) == list(other)
        return list(self.base) == list(Rescaled(other, 1 / self.factor, -self.shift / self.factor))
