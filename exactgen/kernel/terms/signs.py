"""The sign of a rational function on a whole box, bounded or not, read from its coefficients."""

import numpy as np

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.polynomials import Table, along_axes, bernstein_matrix, quotient, shift_matrix
from exactgen.kernel.terms.regions import Sides


def _basis(size: int, low: Q | None, high: Q | None) -> Table:
    if low is not None and high is not None:
        return bernstein_matrix(size, low, high)
    if low is not None:
        return shift_matrix(size, low, ONE)
    return shift_matrix(size, high or ZERO, -ONE)


def _sign(table: Table, sides: Sides) -> tuple[int | None, bool]:
    """The polynomial's weak sign on the box, if shown, and whether it is strict in the interior.

    Each basis function is positive inside its side, but on a whole line: there odd powers change sign, and even
    ones vanish at 0.
    """
    bases = [_basis(size, *side) for size, side in zip(table.shape, sides.values(), strict=True)]
    weights = positive = along_axes(table, bases)
    for axis, side in enumerate(sides.values()):
        if side == (None, None):
            if np.take(weights, range(1, weights.shape[axis], 2), axis).any():
                return None, False
            positive = np.take(positive, [0], axis)
    signs = {1 if weight > 0 else -1 for weight in weights.flat if weight}
    return None if len(signs) > 1 else sum(signs), bool(positive.any())


def is_non_negative(formula: Formula, sides: Sides, *, strictly: bool = False) -> bool:
    """Is it shown that, where it is defined, the formula is ≥ 0 on the box (strictly: > 0 in its interior)?"""
    if (parts := quotient(formula, list(sides))) is None:
        return False
    (top, is_strict), (bottom, _) = (_sign(table, sides) for table in parts)
    return top is not None and (top == 0 or top == bottom) and (is_strict or not strictly)
