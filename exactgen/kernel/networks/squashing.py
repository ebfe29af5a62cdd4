"""A final tanh or sigmoid: output i is shift[i] + scale[i]·function(y[i])."""

from dataclasses import dataclass

from exactgen.kernel.arithmetic.numbers import HALF, ONE, Enclosure, Q
from exactgen.kernel.errors import BadInput

FUNCTIONS = ("tanh", "sigmoid")


@dataclass(frozen=True)
class Squash:
    function: str
    scale: tuple[Q, ...]
    shift: tuple[Q, ...]

    def __post_init__(self) -> None:
        if self.function not in FUNCTIONS:
            raise BadInput("the final activation must be tanh or sigmoid")
        if len(self.scale) != len(self.shift) or not all(self.scale):
            raise BadInput(f"a final {self.function} needs a non-zero scale and a shift for each output")

    def as_tanh(self, axis: int) -> tuple[Q, Q, Q]:
        """(centre, radius, rate) such that the output is centre + radius·tanh(rate·y)."""
        scale, shift = self.scale[axis], self.shift[axis]
        return (shift, scale, ONE) if self.function == "tanh" else (shift + scale / 2, scale / 2, HALF)

    def image(self, axis: int, value: Q) -> Enclosure:
        from exactgen.kernel.arithmetic.balls import enclosed, precise, real

        centre, radius, rate = self.as_tanh(axis)
        with precise():
            unit = enclosed(real(rate * value).tanh())
        return unit.meet(Enclosure(-ONE, ONE)) * radius + centre

    def describe(self) -> str:
        if len(pairs := set(zip(self.scale, self.shift, strict=True))) > 1:
            return f"{self.function}, with a scale and a shift for each output"
        ((scale, shift),) = pairs
        return f"{scale}·" * (scale != 1) + self.function + f" {'+−'[shift < 0]} {abs(shift)}" * (shift != 0)
