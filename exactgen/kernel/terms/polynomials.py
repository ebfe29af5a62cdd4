"""Formulas expanded exactly, as quotients of polynomials. Sizes are bounded before each product is formed."""

from collections.abc import Sequence
from functools import cache
from math import comb, prod
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits
from exactgen.kernel.errors import Rejected
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.terms.formula import Formula

Table = NDArray[Any]  # of rationals; a polynomial's coefficients are indexed by their exponents
Quotient = tuple[fmpq_mpoly, fmpq_mpoly]
MAX_DEGREE = 256
MAX_TERMS = 200_000
MAX_UNKNOWNS = 64
MAX_STORED_BITS = 1 << 31  # in all the polynomials of one expansion
_RING = ("+", "-", "*", "/", "neg")


def _height(polynomial: fmpq_mpoly) -> int:
    """A bound on the bits of each coefficient once all stand over one denominator."""
    values, denominator = polynomial.coeffs(), fmpz(1)
    for factor in {value.q for value in values}:
        denominator = denominator.lcm(factor)
    height = int(denominator.bit_length() + max((value.p.bit_length() for value in values), default=0))
    spend(20 + 6 * len(values), height)
    return height


def _stored_bits(polynomial: fmpq_mpoly) -> int:
    return len(polynomial) * (_height(polynomial) + 16 * polynomial.context().nvars())


def _require_room(stored: int) -> None:
    within(stored, MAX_STORED_BITS, "bits in an expanded formula")


def _times(first: fmpq_mpoly, second: fmpq_mpoly) -> fmpq_mpoly:
    if first.is_one() or second.is_one():
        return second if first.is_one() else first
    degrees = [int(a + b) for a, b in zip(first.degrees(), second.degrees(), strict=True)]
    pairs, height = len(first) * len(second), _height(first) + _height(second)
    within(max(degrees), MAX_DEGREE, "degrees in a polynomial")
    within(min(pairs, prod(degree + 1 for degree in degrees)), MAX_TERMS, "terms in a polynomial")
    within(height, MAX_BITS >> 4, "bits in a polynomial's coefficients")
    spend(pairs, height)
    return first * second


def _power(base: fmpq_mpoly, exponent: int) -> fmpq_mpoly:
    if exponent == 0:
        return base.context().constant(1)
    half = _power(base, exponent // 2)
    return _times(_times(half, half), base) if exponent % 2 else _times(half, half)


def _combined(head: str, first: Quotient, second: Quotient) -> Quotient:
    (a, b), (c, d) = first, second
    if head == "/":
        if c.is_zero():
            raise Rejected("the formula divides by something that is always zero")
        c, d = d, c
    if head in ("*", "/"):
        top, bottom = _times(a, c), _times(b, d)
    else:
        left, right, bottom = (a, c, b) if b == d else (_times(a, d), _times(c, b), _times(b, d))
        within(len(left) + len(right), 2 * MAX_TERMS, "terms in a polynomial")
        within(_height(left) + _height(right), MAX_BITS >> 3, "bits in a polynomial's coefficients")
        top = left + right if head == "+" else left - right
    return (top / bottom.leading_coefficient(), bottom / bottom) if bottom.is_constant() else (top, bottom)


def _equal(first: Quotient, second: Quotient) -> bool:
    return first is second or bool(_times(first[0], second[1]) == _times(second[0], first[1]))


def _whole_exponent(formula: Formula, place: int) -> int | None:
    head, places = formula.steps[place]
    exponent = formula.steps[places[1]][0] if head == "^" else None
    return int(exponent) if isinstance(exponent, Q) and exponent.denominator == 1 else None


def _opaque(formula: Formula) -> list[int]:
    """The places of pi and of the operations that are not rational."""
    return [
        place
        for place, (head, places) in enumerate(formula.steps)
        if (head not in _RING and _whole_exponent(formula, place) is None if places else head == "pi")
    ]


def is_rational(formula: Formula) -> bool:
    return not _opaque(formula)


def _expanded(formula: Formula, names: Sequence[str]) -> list[Quotient]:
    """Each step as a quotient. After the names, each opaque step is one more unknown, unless it repeats one."""
    unknowns = [*names, *_opaque(formula)]
    within(len(unknowns), MAX_UNKNOWNS, "variables and function calls in an identity")
    ring = fmpq_mpoly_ctx.get(("v", max(len(unknowns), 1)))
    symbols, one = dict(zip(unknowns, ring.gens(), strict=False)), ring.constant(1)
    results: list[Quotient] = []
    calls: list[tuple[str, list[Quotient], fmpq_mpoly]] = []
    stored = 0
    for place, (head, places) in enumerate(formula.steps):
        spend(100)
        operands = [results[index] for index in places]
        if isinstance(head, Q):
            results.append((one * fmpq(int(head.numerator), int(head.denominator)), one))
        elif place in symbols:
            calls.append((head, operands, symbols[place]))
            alike = (symbol for other, given, symbol in calls if other == head and all(map(_equal, given, operands)))
            results.append((next(alike), one))
        elif not places:
            results.append((symbols[head], one))
        elif (exponent := _whole_exponent(formula, place)) is not None:
            top, bottom = (_power(part, abs(exponent)) for part in operands[0])
            results.append(_combined("*" if exponent >= 0 else "/", (one, one), (top, bottom)))
        else:
            results.append(_combined("-", (0 * one, one), *operands) if head == "neg" else _combined(head, *operands))
        stored += sum(map(_stored_bits, results[-1]))
        _require_room(stored)
    return results


def vanishes(formula: Formula) -> bool:
    """Is the formula zero by the laws of a field and sqrt(u)² = u alone?"""
    results = _expanded(formula, formula.variables)
    numerator = results[-1][0]
    ring = numerator.context()
    for axis, place in reversed(list(enumerate(_opaque(formula), len(formula.variables)))):
        head, places = formula.steps[place]
        if head == "sqrt":
            # With u = top/bottom, clear the root's square from the numerator by Horner's rule.
            square, (top, bottom) = ring.gen(axis) ** 2, results[places[0]]
            higher, reduced = divmod(numerator, square)
            power = ring.constant(1)
            while not higher.is_zero():
                (higher, part), power = divmod(higher, square), _times(power, top)
                reduced = _times(reduced, bottom) + _times(part, power)
                _require_room(_stored_bits(reduced))
            numerator = reduced
    return bool(numerator.is_zero())


def _table(polynomial: fmpq_mpoly, dimension: int) -> Table:
    shape = [max(int(degree), 0) + 1 for degree in polynomial.degrees()[:dimension]]
    within(prod(shape), MAX_TERMS, "terms in a polynomial")
    spend(prod(shape) + 5 * len(polynomial))
    table = np.full(shape, ZERO, dtype=object)
    for exponents, value in polynomial.terms():
        table[tuple(map(int, exponents[:dimension]))] = Q(int(value.p), int(value.q))
    return table


def quotient(formula: Formula, names: Sequence[str]) -> tuple[Table, Table] | None:
    """The coefficients of a numerator and a denominator. The latter is not zero where the formula is defined."""
    if not is_rational(formula):
        return None
    top, bottom = _expanded(formula, names)[-1]
    return _table(top, len(names)), _table(bottom, len(names))


def coefficients(formula: Formula, names: Sequence[str]) -> Table | None:
    """The coefficients, if the formula divides by numbers only and its degrees are within the limits."""
    degrees: list[int] = []
    for place, (head, places) in enumerate(formula.steps):
        exponent, below = _whole_exponent(formula, place), [degrees[index] for index in places]
        if (head == "/" and below[1]) or (exponent is not None and exponent < 0):
            return None
        if not places:
            degrees.append(int(isinstance(head, str)))
        else:
            degrees.append(sum(below) if head == "*" else max(below) * (1 if exponent is None else exponent))
        if degrees[-1] > MAX_DEGREE // 4 or (degrees[-1] + 1) ** len(formula.variables) > MAX_TERMS:
            return None
    found = quotient(formula, names)
    return found and found[0]


def along_axes(table: Table, matrices: Sequence[Table]) -> Table:
    """Apply one matrix along each axis of the table."""
    for axis, matrix in enumerate(matrices):
        spend(2 * table.size * len(matrix), max(map(bits, table.flat)) + max(map(bits, matrix.flat)))
        table = np.moveaxis(np.tensordot(matrix, table, (1, axis)), 0, axis)
    return table


def shift_matrix(size: int, start: Q, step: Q) -> Table:
    """From the coefficients of p(x) to those of p(start + step·t)."""
    within(size * (bits(start) + bits(step)), MAX_BITS, "bits in a polynomial's coefficients")
    spend(4 * size * size, size * (bits(start) + bits(step)))
    rows = [[comb(k, j) * start ** (k - j) * step**j if j <= k else ZERO for k in range(size)] for j in range(size)]
    return np.array(rows, dtype=object)


@cache
def _unit_bernstein(size: int) -> Table:
    return np.array([[Q(comb(i, j), comb(size - 1, j)) for j in range(size)] for i in range(size)], dtype=object)


def bernstein_matrix(size: int, low: Q, high: Q) -> Table:
    """From the coefficients of p to those in the Bernstein basis of [low, high], which is positive and sums to 1."""
    spend(size**3, size * (bits(low) + bits(high)))
    return _unit_bernstein(size) @ shift_matrix(size, low, high - low)
