"""The explicit form of Moser's coupling, after Lemma 2."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, greatest, least, root
from exactgen.kernel.laws.density import Density
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Kind, Many, Rational, Statement
from exactgen.statements.gan._maps import (
    MAP,
    MAX_MAP_DIMENSION,
    assume_smooth_and_positive,
    cube,
    equal,
    smooth_minimum,
)

TIME, NOUGHT = Formula("t"), Formula.of(0)


def _assume_poisson(
    case: Case, target: Density, noise: Density, potential: Formula
) -> tuple[Formula, Formula, Enclosure]:
    """p_μ, p_ρ and a lower bound on both."""
    names = target.names
    case.assume("μ and ρ have one domain and the same variables", noise.names == names)
    heights, floors = [], []
    for label, law in (("p_μ", target), ("p_ρ", noise)):
        floor = assume_smooth_and_positive(case, label, law)
        mass = case.measure("integral", law.formula, box=cube(names))
        case.assume(f"{label} is a polynomial", mass.is_exact)
        heights.append(law.formula / mass.lower)
        floors.append(floor / mass)
    smooth_minimum(case, case.assume, "u", potential, names)
    laplacian = sum((derivative(potential, name, 2) for name in names), NOUGHT)
    case.assume("Δu = p_μ − p_ρ", equal(case, laplacian, heights[0] - heights[1]))
    for name in names:
        for end in (0, 1):
            slope = derivative(potential, name).substitute(**{name: end})
            case.assume(f"∂u/∂{name} = 0 where {name} = {end}", equal(case, slope, 0))
    return heights[0], heights[1], least(*floors)


def printed(case: Case, target: Density, noise: Density, potential: Formula) -> None:
    """The Neumann condition is granted, though the paper omits it; equal laws would have equal means."""
    mu, rho, _ = _assume_poisson(case, target, noise, potential)
    for name in target.names:
        field = case.named("field", derivative(potential, name) / ((1 - TIME) * mu + TIME * rho))
        moved = case.measure("integral", field * rho, box=cube([*target.names, "t"]))
        wanted = case.measure("integral", Formula(name) * mu, box=cube(target.names))
        case.conclude(f"the mean of {name} under T#ρ is that under μ", moved.equals(wanted))


def _always(case: Case, small: Formula, large: Formula) -> Enclosure:
    return case.measure("inequality", small, large, box=cube("t"), strict="no")


def _conclude_path(
    case: Case, names: Sequence[str], fluxes: Sequence[Formula], mixture: Formula, start: Sequence[Q]
) -> Enclosure | None:
    """State that the path stays in the cube and nearly follows the flow. Returns the bound on p_t·|y' − v|."""
    path, residual = case.exhibit("path"), case.exhibit("residual")
    is_curve = len(path) == len(names) and all(set(part.variables) <= {"t"} for part in path)
    case.conclude("the path y has one coordinate per axis, in t", is_curve)
    if not is_curve:
        return None
    along = dict(zip(names, path, strict=True))
    for name, part, flux, first in zip(names, path, fluxes, start, strict=True):
        smooth_minimum(case, case.conclude, f"the path's {name}", part, "t")
        case.conclude(f"the path's {name} starts at the point", equal(case, part.substitute(t=0), Formula(first)))
        case.conclude(f"the path's {name} ≥ 0", _always(case, NOUGHT, part).equals(1))
        case.conclude(f"the path's {name} ≤ 1", _always(case, part, Formula.of(1)).equals(1))
        defect = mixture.substitute(**along) * derivative(part, "t") - flux.substitute(**along)
        case.conclude(f"p_t·(y' − v) ≥ −residual in {name}", _always(case, Formula(-residual), defect).equals(1))
        case.conclude(f"p_t·(y' − v) ≤ residual in {name}", _always(case, defect, Formula(residual)).equals(1))
    return Enclosure.of(residual)


def corrected(case: Case, target: Density, noise: Density, potential: Formula, point: Sequence[Q], accuracy: Q) -> None:
    """A smooth field that is tangent to the faces and solves the continuity equation carries p_0 to p_1."""
    names = target.names
    case.assume("the point is in the cube", len(point) == len(names) and all(0 <= x <= 1 for x in point))
    mu, rho, floor = _assume_poisson(case, target, noise, potential)
    mixture, fluxes = (1 - TIME) * rho + TIME * mu, [-derivative(potential, name) for name in names]
    velocity = [flux / mixture for flux in fluxes]
    outflow = sum((derivative(mixture * v, name) for name, v in zip(names, velocity, strict=True)), NOUGHT)
    case.conclude("∂p_t/∂t + div(p_t·v) = 0", equal(case, derivative(mixture, "t") + outflow, 0))
    if (residual := _conclude_path(case, names, fluxes, mixture, point)) is not None:
        speed, bend, tilt = (
            greatest(*(case.measure("lipschitz", part, box=cube(names), ground="l2") for part in parts))
            for parts in ([potential], fluxes, [mu, rho])
        )
        diagonal = root(len(names))
        slope = diagonal * bend / floor + speed * tilt / floor**2  # bounds the slope of v in x
        growth = Enclosure.of(3) ** -(-slope.upper // 1)  # Grönwall's inequality, with e < 3
        case.conclude("‖T(point) − y(1)‖ ≤ accuracy", diagonal * residual * growth / floor <= accuracy)


_PARAMETERS: dict[str, Kind] = {"target": Density, "noise": Density, "potential": Formula}

STATEMENT = Statement(
    title="Moser's coupling, after Lemma 2",
    says="With Δu = p_μ − p_ρ and ξ = ∇u/((1 − t)p_μ + t·p_ρ), the integral of ξ over time carries ρ to μ.",
    formula="T(x) = ∫₀¹ ξ(t, x) dt has T#ρ = μ",
    verdict="refuted",
    wording=printed,
    parameters=_PARAMETERS,
    errata=(
        Erratum(
            printed="T(x) = ∫₀¹ ξ(t, x) dt.",
            problem="For μ = ρ it gives T ≡ 0, and for uniform ρ and p_μ = 1/2 + x, T(1/2) = −1/8; both have the "
            "wrong mean. By argument, adding x does not help, and ξ flows from μ to ρ.",
            repair="With ∂u/∂n = 0, follow x′ = −∇u/((1 − t)p_ρ + t·p_μ) from time 0 to 1.",
            impact="None: only T's existence is used.",
        ),
    ),
)

CORRECTED = Statement(
    title="Moser's coupling, corrected",
    says="With ∂u/∂n = 0, the field v = −∇u/p_t solves the continuity equation for p_t = (1 − t)p_ρ + t·p_μ, so its "
    "flow T carries ρ to μ. A polynomial path y that nearly follows the flow encloses T at a point.",
    formula="∂p_t/∂t + div(p_t·v) = 0, and ‖T(point) − y(1)‖ ≤ accuracy",
    verdict="certified",
    wording=corrected,
    parameters={**_PARAMETERS, "point": Many(Rational(), MAX_MAP_DIMENSION), "accuracy": Rational()},
    exhibits={"path": MAP, "residual": Rational()},
)
