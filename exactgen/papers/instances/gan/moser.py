"""Moser's flow: SymPy solves for the potential on a line, and mpmath follows the flow from a point."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from exactgen.halving.integrals import total_of
from exactgen.halving.trees import Effort
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, round_up
from exactgen.kernel.errors import BadInput
from exactgen.kernel.facts import Witness
from exactgen.kernel.laws.density import Density
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.polynomials import bernstein_matrix, coefficients, quotient
from exactgen.papers.instances import Check, Need, Values
from exactgen.papers.instances.gan.maps import BUMP, RAMP, sign_witness, uniform_like
from exactgen.papers.instances.gan.symbolic import OPERATORS, expanded, primitive
from exactgen.search.witnesses import proposed
from exactgen.statements.gan.moser import NOUGHT, TIME

_DIGITS = 30
_GROWTH = 10**3  # allowed for in Grönwall's inequality
_DEGREES = (8, 12, 16, 24)


def _scaled(law: Density) -> Formula:
    if law.coefficients is None:
        raise BadInput("Moser's flow is checked for positive polynomial densities")
    return law.formula / total_of(law).lower


def _laws(target: Density | None = None, noise: Density | None = None, potential: Formula | None = None) -> Values:
    if target is None and potential is not None:
        noise = noise or uniform_like(Density(1 + potential**2))
        change = sum((derivative(potential, name, 2) for name in noise.names), NOUGHT)
        target = Density(expanded(_scaled(noise) + change), noise.dimension)
    target = target or Density(Formula.parse("1/2 + x"))
    noise = noise or uniform_like(target)
    if potential is None:
        if target.dimension > 1:
            raise BadInput("the potential is derived only on a line: give it with --set potential=FORMULA")
        potential = primitive(primitive(_scaled(target) - _scaled(noise), target.names[0]), target.names[0])
    return {"target": target, "noise": noise, "potential": potential}


def _flow_instance(
    target: Density | None = None,
    noise: Density | None = None,
    potential: Formula | None = None,
    point: Sequence[Q] | None = None,
    accuracy: str = "1/1000000",
) -> Values:
    laws = _laws(target, noise, potential)
    return {**laws, "point": point or [Q(1, 4), Q(1, 3), Q(1, 2)][: laws["target"].dimension]}


def _mixture(target: Density, noise: Density) -> Formula:
    return (1 - TIME) * _scaled(noise) + TIME * _scaled(target)


def _collocated(names: Sequence[str], velocity: Sequence[Formula], point: Sequence[Q], degree: int) -> list[Formula]:
    """Picard's iteration, with the velocity interpolated at the Chebyshev points of [0, 1]."""
    import mpmath

    from exactgen.kernel.arithmetic.balls import precise

    def number(value: Q) -> Any:
        return mpmath.mpf(int(value.numerator)) / int(value.denominator)

    def field(*place: Any) -> list[Any]:
        leaves = dict(zip(("t", *names), place, strict=True))

        def rule(head: str | Q, *operands: Any) -> Any:
            return number(head) if isinstance(head, Q) else OPERATORS[head](*operands) if operands else leaves[head]

        return [part.fold(rule) for part in velocity]

    with precise(), mpmath.workdps(_DIGITS + degree):  # threads share mpmath's precision, as they do Arb's
        times = [(1 - mpmath.cospi(mpmath.mpf(2 * k + 1) / (2 * degree))) / 2 for k in range(degree)]
        fit = mpmath.matrix([[(k + 1) * t**k for k in range(degree)] for t in times]) ** -1
        reach = mpmath.matrix([[t ** (k + 1) for k in range(degree)] for t in times]) * fit
        start = mpmath.matrix([list(map(number, point))] * degree)
        places = start
        for _ in range(2 * degree + 8):
            speeds = mpmath.matrix([field(t, *row) for t, row in zip(times, places.tolist(), strict=True)])
            places = start + reach * speeds
        scale = 10 ** (degree + 2)
        columns = [[Q(int(mpmath.nint(c * scale)), scale) for c in column] for column in (fit * speeds).T.tolist()]
    return [
        expanded(sum((c * TIME**k for k, c in enumerate(column, 1)), Formula(x)))
        for x, column in zip(point, columns, strict=True)
    ]


@lru_cache(maxsize=1)
def _followed(
    target: Density, noise: Density, potential: Formula, point: tuple[Q, ...], accuracy: Q
) -> tuple[tuple[Formula, ...], Q]:
    """A path of low degree, and the bound on its defect that the Bernstein coefficients give."""
    names, mixture = target.names, _mixture(target, noise)
    if coefficients(potential, names) is None:
        raise BadInput("Moser's flow is checked for polynomial potentials")
    slopes = [derivative(potential, name) for name in names]
    for degree in _DEGREES:
        path = _collocated(names, [-slope / mixture for slope in slopes], point, degree)
        along, residual = dict(zip(names, path, strict=True)), ZERO
        for part, slope in zip(path, slopes, strict=True):
            defect = quotient(mixture.substitute(**along) * derivative(part, "t") + slope.substitute(**along), ["t"])
            for table in (defect or ())[:1]:
                residual = max(residual, abs(bernstein_matrix(table.size, ZERO, ONE) @ table).max())
        if residual * _GROWTH <= accuracy:
            break
    return tuple(path), round_up(residual, 4)


def _witness(need: Need, values: Values) -> Witness | None:
    if need.quantity == "lipschitz":
        return proposed(need.quantity, need.about, need.options, Effort(120, Q(1, 64)))
    if need.quantity == "integral":
        return proposed(need.quantity, need.about, need.options, Effort(200, Q(1, 1000)))
    return sign_witness(need, values)


def _path(path: Any = None, **values: Any) -> tuple[tuple[Formula, ...], Q]:
    return _followed(**values)


CHECKS = {
    "gan/moser": Check(_laws, [{"target": "density:1"}, {"target": RAMP}], witnesses=_witness),
    "gan/moser-corrected": Check(
        _flow_instance,
        [{"target": RAMP}, {"potential": f"4*{BUMP}"}],
        exhibits={"path": lambda **values: _path(**values)[0], "residual": lambda **values: _path(**values)[1]},
        witnesses=_witness,
    ),
}
