"""Smooth densities on the unit cube, and smooth maps of the cube onto itself that carry them to the uniform law."""

from collections.abc import Callable, Sequence

from exactgen.kernel.arithmetic.numbers import Comparison, Enclosure, Q
from exactgen.kernel.laws.density import Density
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.regions import box_json
from exactgen.statements.cases import Case
from exactgen.statements.definition import Many

MAX_MAP_DIMENSION = 3
MAP = Many(Formula, MAX_MAP_DIMENSION)
State = Callable[[str, Comparison | bool], None]  # a case's `assume` or `conclude`


def cube(names: Sequence[str]) -> dict[str, list[str]]:
    return box_json(dict.fromkeys(names, (0, 1)))


def equal(case: Case, first: Formula, second: Formula | int) -> Comparison:
    return case.measure("identity", first, Formula.of(second)).equals(1)


def smooth_minimum(case: Case, state: State, label: str, formula: Formula, names: Sequence[str]) -> Enclosure:
    """State that the formula is analytic on the closed cube, and return its minimum there."""
    bases: list[Formula] = []
    kinks: list[str | Q] = []

    def inspect(head: str | Q, *operands: Formula) -> Formula:
        exponent = operands[1].value if head == "^" else None
        if operands and (head == "sqrt" or (head == "^" and (exponent is None or exponent.denominator > 1))):
            bases.append(operands[0])
        if operands and head in ("abs", "min", "max"):
            kinks.append(head)
        return Formula(head, operands)

    formula.fold(inspect)
    state(f"{label} has no abs, min or max", not kinks)
    for base in bases:
        state(f"in {label}, {base} > 0", case.measure("minimum", base, box=cube(names)) > 0)
    return case.measure("minimum", case.named("function", formula), box=cube(names))


def assume_smooth_and_positive(case: Case, label: str, density: Density) -> Enclosure:
    """The least value of the density's formula, before scaling."""
    case.assume(f"the dimension of {label} is at most {MAX_MAP_DIMENSION}", density.dimension <= MAX_MAP_DIMENSION)
    least = smooth_minimum(case, case.assume, label, density.formula, density.names)
    case.assume(f"{label} is bounded away from 0", least > 0)
    return least


def determinant(rows: Sequence[Sequence[Formula]]) -> Formula:
    if not rows:
        return Formula.of(1)
    minors = ([[*row[:k], *row[k + 1 :]] for row in rows[1:]] for k in range(len(rows)))
    terms = (
        entry * determinant(minor) * (-1) ** k for k, (entry, minor) in enumerate(zip(rows[0], minors, strict=True))
    )
    return sum(terms, Formula.of(0))


def bijection(
    case: Case, state: State, label: str, parts: Sequence[Formula], names: Sequence[str], *, is_gradient: bool
) -> Formula:
    """State that the map S with these coordinates is an analytic bijection of the cube, and return det DS > 0.

    Its Jacobian is triangular or symmetric, with positive leading minors, so S is one to one and S_i increases along
    axis i. As S keeps each face, it is onto the cube.
    """
    for i, (name, part) in enumerate(zip(names, parts, strict=True), 1):
        smooth_minimum(case, state, f"{label}_{i}", part, names)
        for end in (0, 1):
            state(f"{label}_{i} = {end} where {name} = {end}", equal(case, part.substitute(**{name: end}), end))
    rows = [[derivative(part, name) for name in names] for part in parts]
    for i, name in enumerate(names):
        for j in range(i):
            mirror = f"∂{label}_{i + 1}/∂{names[j]}" if is_gradient else "0"
            state(f"∂{label}_{j + 1}/∂{name} = {mirror}", equal(case, rows[j][i], rows[i][j] if is_gradient else 0))
        minor = determinant([row[: i + 1] for row in rows[: i + 1]])
        state(f"leading minor {i + 1} of D{label} > 0", case.measure("minimum", minor, box=cube(names)) > 0)
    return determinant(rows)


def conclude_flattening(
    case: Case, label: str, parts: Sequence[Formula], density: Density, *, is_gradient: bool
) -> None:
    """S#p = U, for a bijection S whose determinant is proportional to p, and so equal to p."""
    names = density.names
    case.conclude(f"{label} has one coordinate per axis", len(parts) == len(names))
    if len(parts) != len(names):
        return
    jacobian = bijection(case, case.conclude, label, parts, names, is_gradient=is_gradient)
    height, origin = density.formula, dict.fromkeys(names, 0)
    balance = equal(case, jacobian * height.substitute(**origin), height * jacobian.substitute(**origin))
    case.conclude(f"det D{label} is proportional to the density", balance)


def assume_at_least(case: Case, density: Density, tau: Q) -> None:
    height, box = density.formula, cube(density.names)
    least = case.measure("minimum", height, box=box)
    case.assume("the density is bounded below", least > 0)
    case.assume("τ > 0", tau > 0)
    case.assume("p_μ ≥ τ", least / case.measure("integral", height, box=box) >= tau)
