"""Densities for the assumptions, and transport maps from their conditional distribution functions."""

from typing import Any

from exactgen.halving.integrals import total_of
from exactgen.halving.trees import USUAL_EFFORT, Effort
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, round_down
from exactgen.kernel.errors import BadInput
from exactgen.kernel.facts import Witness
from exactgen.kernel.laws.density import Density
from exactgen.kernel.objects import expect
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.polynomials import vanishes
from exactgen.kernel.terms.probing import lowest
from exactgen.papers.instances import Check, Need, Values
from exactgen.papers.instances.gan.symbolic import expanded, primitive
from exactgen.search.witnesses import proposed
from exactgen.statements.gan._maps import determinant

RAMP, PRODUCT, TWISTED = "density:1/2 + x", "density:(1/2 + x)*(1 + y^2)", "density:1 + (2*x - 1)*(2*y - 1)/2"
BUMP = "x^2*(1 - x)^2*y^2*(1 - y)^2"
NO_BOUND = Q(1, 1 << 64)  # stands for a τ that was not found, which the wording then refuses
_BOXES = 2000


def uniform_like(target: Density) -> Density:
    return (
        Density(Formula.of(1), target.dimension)
        if target.names[0] == "x"
        else Density(Formula.parse(f"1 + 0*{target.names[-1]}"))
    )


def sign_witness(need: Need, values: Values) -> Witness | None:
    """The least effort that shows the sign of a minimum."""
    if need.quantity != "minimum":
        return None
    formula, cube = expect(need.about[0], Formula, "minimum"), dict.fromkeys(need.options["box"], (ZERO, ONE))
    for tolerance in (Q(1, 4), Q(1, 64), Q(1, 1 << 12), Q(1, 1 << 24)):
        found = lowest(formula, cube, _BOXES, tolerance).enclosure
        if 2 * found.lower > found.upper or found.upper <= Q(1, 1 << 64):
            break
    return proposed("minimum", need.about, need.options, Effort(_BOXES, tolerance))


def conditional_functions(density: Density) -> tuple[Formula, ...]:
    """For each axis, its distribution function given the axes before it."""
    parts, marginal = [], density.formula
    for name in reversed(density.names):
        running = primitive(marginal, name)
        marginal = running.substitute(**{name: 1})
        parts.append(running / marginal)
    return tuple(reversed(parts))


def _bent_gradient() -> tuple[Formula, ...]:
    potential = Formula.parse(f"(x^2 + y^2)/2 + {BUMP}")
    return derivative(potential, "x"), derivative(potential, "y")


def _bent_density() -> Formula:
    return determinant([[expanded(derivative(part, name)) for name in "xy"] for part in _bent_gradient()])


def _monge_instance(target: Density | None = None) -> dict[str, Any]:
    return {"target": target or Density(_bent_density())}


def _monge_gradient(target: Density) -> tuple[Formula, ...]:
    """Known in closed form for a product, whose Monge map acts axis by axis, and for the default density."""
    height = target.formula
    if height == _bent_density():
        return _bent_gradient()
    factors = [height.substitute(**{other: 0 for other in target.names if other != name}) for name in target.names]
    corner, rebuilt = height.substitute(**dict.fromkeys(target.names, 0)), Formula.of(1)
    for factor in factors:
        rebuilt *= factor
    if not vanishes(rebuilt - height * corner ** (target.dimension - 1)):
        raise BadInput("the Monge map is derived only for products: give its inverse with --set gradient=F1,F2")
    runs = [primitive(factor, name) for factor, name in zip(factors, target.names, strict=True)]
    return tuple(run / run.substitute(**{name: 1}) for run, name in zip(runs, target.names, strict=True))


def _pair(target: Density | None = None, noise: Density | None = None) -> dict[str, Any]:
    target = target or Density(Formula.parse("1/2 + x"), noise.dimension if noise else None)
    return {"target": target, "noise": noise or uniform_like(target)}


def lower_bound(density: Density) -> Q:
    """τ: the least density if that is known exactly, and else a little less."""
    least = lowest(density.formula, density.cube, *USUAL_EFFORT).enclosure / total_of(density)
    return max(least.lower if least.is_exact else round_down(least.lower * Q(1023, 1024), 8), NO_BOUND)


def _assumed(
    target: Density | None = None, noise: Density | None = None, alpha: int = 1, tau: Q | None = None, radius: int = 1
) -> dict[str, Any]:
    pair = _pair(target, noise)
    return pair | {"tau": lower_bound(pair["target"]) if tau is None else tau}


CHECKS = {
    "gan/assumptions": Check(
        _assumed,
        [
            {"target": RAMP, "tau": "1/2"},
            {"target": TWISTED, "alpha": 2, "tau": "1/2", "radius": 2},
            {"target": "density:1 + sin(2*pi*x)/50", "noise": "density:exp(-x^2)", "alpha": 2, "tau": "97/100"},
        ],
    ),
    "gan/lem-1-corrected": Check(
        _monge_instance, [{}, {"target": PRODUCT}], exhibits={"gradient": _monge_gradient}, witnesses=sign_witness
    ),
    "gan/lem-2-corrected": Check(
        _pair,
        [{"target": RAMP, "noise": "density:2 - x^2"}, {"target": TWISTED, "noise": PRODUCT}],
        exhibits={
            "from_target": lambda target, **_: conditional_functions(target),
            "from_noise": lambda noise, **_: conditional_functions(noise),
        },
        witnesses=sign_witness,
    ),
    "gan/thm-1a-corrected": Check(
        {"target": RAMP},
        [{"target": RAMP}, {"target": PRODUCT}, {"target": TWISTED}, {"target": "density:1 + sin(2*pi*x)*y/2"}],
        exhibits={"inverse": lambda target: conditional_functions(target)},
        witnesses=sign_witness,
    ),
}
