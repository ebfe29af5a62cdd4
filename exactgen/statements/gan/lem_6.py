"""Lemma 6: the discriminators approximate the Hölder class."""

from exactgen.kernel.arithmetic.numbers import ONE, Q
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Box
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Kind, Many, Rational, Statement, Whole
from exactgen.statements.gan._networks import (
    SIZES,
    Sizes,
    assume_accuracy,
    assume_variables,
    conclude_class,
    exhibit_network,
    holder_norm,
    named_sides,
    sup_of,
)

PARAMETERS: dict[str, Kind] = {"f": Formula, "d": Whole(1, 2), "beta": Whole(1, 3), "B": Rational(), "eps": Rational()}


def radius(d: int, beta: int, B: Q) -> Q:
    """M: a bound on a centred function and its derivatives, once [−B, B]^d is scaled to the unit cube."""
    return max(ONE, d * B, (2 * B) ** beta)


def centred(f: Formula) -> Formula:
    return f - f.substitute(x=0, y=0)


def _domain(case: Case, f: Formula, d: int, beta: int, B: Q, eps: Q) -> Box:
    assume_variables(case, [f], d)
    assume_accuracy(case, eps)
    case.assume("B > 0", B > 0)
    box = ((-B, B),) * d
    case.assume("f is in H^β on [−B, B]^d", holder_norm(case, f, box, beta, "l2", first=1) <= 1)
    return box


def _approximated(case: Case, f: Formula, box: Box, beta: int, B: Q, eps: Q) -> None:
    d = len(box)
    network = exhibit_network(case, d, 1)
    case.conclude("the sup error is at most ε", case.measure("formula-error", network, f, box=box) <= eps)
    conclude_class(case, network, box, Sizes.of(d, beta, radius(d, beta, B), eps), d * B, max(ONE, d * B))


def printed(case: Case, f: Formula, d: int, beta: int, B: Q, eps: Q) -> None:
    box, point = _domain(case, f, d, beta, B, eps), case.exhibit("x0")
    case.conclude("x₀ lies in [−B, B]^d", len(point) == d and max(map(abs, point)) <= B)
    shifted = f - f.substitute(**dict(zip("xy", point, strict=False)))
    _approximated(case, case.named("shifted", shifted), box, beta, B, eps)


def any_zero(case: Case, f: Formula, d: int, beta: int, B: Q, eps: Q) -> None:
    box = _domain(case, f, d, beta, B, eps)
    case.assume("f is somewhere at most 0", case.measure("minimum", f, box=named_sides(box)) <= 0)
    case.assume("f is somewhere at least 0", case.measure("maximum", f, box=named_sides(box)) >= 0)
    case.conclude("some function bounded by dB is within ε of f", sup_of(case, f, box) <= d * B + eps)
    if not case.is_counterexample:
        _approximated(case, f, box, beta, B, eps)


def corrected(case: Case, f: Formula, d: int, beta: int, B: Q, eps: Q) -> None:
    box = _domain(case, f, d, beta, B, eps)
    _approximated(case, case.named("centred", centred(f)), box, beta, B, eps)


STATEMENT = Statement(
    title="Lemma 6",
    says="For f in H^β on [−B, B]^d there is a point x₀ for which f − f(x₀) is within ε of a discriminator bounded by "
    "dB. Not every x₀ will do: see gan/lem-6-any-zero.",
    formula="‖f_ω − (f − f(x₀))‖∞ ≤ ε, f_ω ∈ F_NN(dB, max{1, dB}, L, p, K)",
    scope="The sizes of gan/lem-6-corrected.",
    verdict="certified",
    wording=printed,
    parameters=PARAMETERS,
    exhibits={"x0": Many(Rational(), 2), "network": Network},
)

ANY_ZERO = Statement(
    title="Lemma 6, if x₀ may be any zero of f",
    says="Every f in H^β that vanishes at some point is within ε of a discriminator whose output is bounded by dB.",
    formula="‖f_ω − f‖∞ ≤ ε, f_ω ∈ F_NN(dB, max{1, dB}, L, p, K)",
    verdict="refuted",
    wording=any_zero,
    parameters=PARAMETERS,
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="If f(x₀) = 0, then ‖f‖∞ ≤ Bd.",
            problem="On [−1, 1], x + 1 vanishes at −1 and reaches 2.",
            repair="Choose x₀, as gan/lem-6 does: 0 on a cube. On a convex X subtract the midrange, or allow 2dB.",
            impact="None: an IPM ignores constants.",
        ),
    ),
)

CORRECTED = Statement(
    title="Lemma 6, with x₀ = 0",
    says="For f in H^β on [−B, B]^d, f − f(0) is within ε of a discriminator bounded by dB. Here M is the largest of "
    f"1, dB and (2B)^β, and {SIZES}.",
    formula="‖f_ω − (f − f(0))‖∞ ≤ ε, f_ω ∈ F_NN(dB, max{1, dB}, 3ℓ + 15, 8·(n + 1)^d, 12·(n + 1)^d·(ℓ + 8))",
    scope="Our constants, for d ≤ 2 and β ≤ 3.",
    verdict="certified",
    wording=corrected,
    parameters=PARAMETERS,
    exhibits={"network": Network},
)
