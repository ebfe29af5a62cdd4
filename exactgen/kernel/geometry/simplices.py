"""The pieces of a network's law."""

from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import Q


class Simplex(NamedTuple):
    """The uniform law on a point, segment or triangle, under the affine map that takes its corners to `vertices`.

    The image may be degenerate: a triangle with its vertices on a line carries a tent-shaped density.
    """

    mass: Q
    vertices: tuple[tuple[Q, ...], ...]
