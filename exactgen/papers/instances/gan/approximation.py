"""Instances of the approximation results, and the networks that meet them."""

from typing import Any

from exactgen.generators.rearrangement import Rearrangement
from exactgen.generators.rescaling import clipped, on_centred_cube, with_small_weights
from exactgen.generators.taylor import (
    cells_for,
    derivative_bounds,
    interpolated,
    interpolating_network,
    plan_for,
    taylor_network,
)
from exactgen.generators.yarotsky import product_network, squaring_network
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, round_up
from exactgen.kernel.errors import BadInput, Rejected
from exactgen.kernel.facts import Fact
from exactgen.kernel.laws.density import Density
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law, expect_law
from exactgen.kernel.rules.classes.approximation import VARIABLES
from exactgen.kernel.terms.formula import Formula
from exactgen.papers.gaps import gap_or
from exactgen.papers.instances import Check, Need, Values
from exactgen.papers.instances.gan.maps import NO_BOUND, TWISTED, lower_bound
from exactgen.papers.instances.proofs import proved_by_file
from exactgen.search.claims import measured
from exactgen.search.w1 import w1_evidence
from exactgen.statements.gan import lem_5, lem_6, thm_1b

PLANAR_EPS = Q(1, 32)
W1_GAPS = {1: (Q(1, 100),), 2: (Q(9, 10), Q(1, 3), Q(1, 20))}  # by dimension; tried until the bound is below ε


def _dimension(f: Formula) -> int:
    return 2 if "y" in f.variables else 1


def _radius(formulas: tuple[Formula, ...], d: int, beta: int) -> Q:
    """A bound on all the derivatives, in quarters."""
    if any(set(formula.variables) - set(VARIABLES[:d]) for formula in formulas):
        return ONE  # the wording refuses the instance
    return max(ONE, *(-(-4 * max(derivative_bounds(formula, d, beta)) // 1) * Q(1, 4) for formula in formulas))


def lemma_3(
    f: Formula | None = None,
    d: int | None = None,
    beta: int = 2,
    M: Q | None = None,
    eps: Q | None = None,
    weights: str = "any",
) -> Values:
    f = f or Formula.parse("x^2/2")
    d = d or _dimension(f)
    return {"f": f, "d": d, "M": M or _radius((f,), d, beta), "eps": Q(1, 100) if d == 1 else Q(1, 16)}


def _local_taylor(f: Formula, d: int, beta: int, M: Q, eps: Q, weights: str) -> Network:
    network = taylor_network([f], d, plan_for(d, beta, M, M, eps))
    return with_small_weights(network) if weights == "small" else network


def lemma_6(f: Formula | None = None, d: int | None = None, beta: int = 1, B: Q = ONE, eps: Q = Q(1, 4)) -> Values:  # noqa: B008
    f = f or Formula.parse("x + 1")
    return {"f": f, "d": d or _dimension(f)}


def _discriminator(f: Formula, d: int, beta: int, B: Q, eps: Q) -> Network:
    stretched = f.substitute(**{name: Formula(name) * (2 * B) - B for name in VARIABLES})
    network = _local_taylor(stretched, d, beta, lem_6.radius(d, beta, B), eps, "any")
    return with_small_weights(clipped(on_centred_cube(network, B), -d * B, d * B))


def theorem_1b(
    T: tuple[Formula, ...] | None = None,
    target: Law | None = None,
    alpha: int = 1,
    M: Q | None = None,
    eps: Q | None = None,
) -> Values:
    if (T is None) != (target is None):
        raise BadInput("set T and target together; gan/lem-5 takes a target alone")
    T = T or (Formula.parse("(x + x^2)/2"),)
    return {
        "T": T,
        "target": target or Density(Formula.parse("1/sqrt(1+8*x)")),
        "M": M or _radius(T, len(T), alpha + 1),
        "eps": Q(1, 128) if len(T) == 1 else PLANAR_EPS,
    }


def _carried(
    T: tuple[Formula, ...] | None = None,
    target: Law | None = None,
    tau: Q | None = None,
    alpha: int = 1,
    M: Q | None = None,
    eps: Q | None = None,
) -> Values:
    values = theorem_1b(T, target, alpha, M, eps)
    density = thm_1b.density_of(values["target"])
    return {**values, "tau": lower_bound(density) if density else ONE}


def _in_generator_class(network: Network) -> Network:
    return with_small_weights(clipped(network, ZERO, ONE))


def _generator(T: tuple[Formula, ...], alpha: int, M: Q, eps: Q, **_: Any) -> Network:
    """For α = 1, interpolation has the right order and needs no products."""
    d = len(T)
    if alpha == 1:
        return _in_generator_class(interpolated(T, d, cells_for(d, 2, M, eps)))
    return _in_generator_class(taylor_network(T, d, plan_for(d, alpha + 1, M, M, eps)))


def _estimated(target: Density | None = None, M: Q | None = None, eps: Q | None = None) -> Values:
    target = target or Density(Formula.parse("1/2 + x"))
    radius = M or (Rearrangement(target).curvature() if target.dimension <= 2 else 1)
    return {"target": target, "M": radius, "eps": Q(1, 100) if target.dimension == 1 else PLANAR_EPS}


def _map_radius(target: Density, tau: Q) -> Q:
    try:
        bound = lem_5.map_bound(lambda *about, **options: measured(*about, **options).enclosure, target, tau)
    except Rejected:
        raise BadInput(
            "the density's derivatives are not shown to be bounded, so its map may not be smooth: "
            "gan/lem-5-any-map does not ask for that"
        ) from None
    return bound.upper if bound.is_exact else round_up(bound.upper * Q(1025, 1024), 6)


def lemma_5(target: Density | None = None, tau: Q | None = None, M: Q | None = None, eps: Q | None = None) -> Values:
    values = _estimated(target, ONE)
    target = values["target"]
    least = lower_bound(target)
    if M is None and target.dimension <= 2 and min(least, tau or least) > NO_BOUND:  # or else the wording refuses
        M = _map_radius(target, tau or least)
    return {**values, "tau": least, "M": max(M or ONE, ONE)}


def _rearranging(target: Density, M: Q, eps: Q, **_: Any) -> Network:
    """M may be far above the map's curvature, so the grid follows an estimate of that."""
    d, transport = target.dimension, Rearrangement(target)
    cells = cells_for(d, 2, min(M, Q(transport.curvature())), eps)
    return _in_generator_class(interpolating_network(transport, d, cells))


def _on_four_cells(target: Density, **_: Any) -> Network:
    """W1 is a mean error, so a grid that is too coarse for the sup error may do, and has a far smaller certificate."""
    return _in_generator_class(interpolating_network(Rearrangement(target), target.dimension, 4))


def _close_enough(need: Need, values: Values) -> Fact | None:
    if need.quantity != "w1":
        return None
    first, second = (expect_law(law, "w1") for law in need.about)
    for gap in W1_GAPS[first.dimension]:
        evidence = w1_evidence(first, second, need.options["ground"], gap_or(gap))
        if not evidence.enclosure.lower <= values["eps"] < evidence.enclosure.upper:
            break
    return evidence.fact


CHECKS = {
    **proved_by_file("gan/multiplication-all"),
    "gan/multiplication": Check(
        {"m": 3},
        instances=[{"m": 1}, {"m": 4}],
        exhibits={"square": lambda m: squaring_network(m), "product": lambda m, **_: product_network(m)},
    ),
    "gan/lem-3": Check(
        lemma_3,
        instances=[
            {"eps": "1/1000"},
            {"f": "abs(x - 1/3)", "beta": 1, "eps": "1/20"},
            {"f": "sin(x)", "beta": 3, "eps": "1/1000", "weights": "small"},
            {"f": "x*y", "eps": "1/20"},
            {"f": "sin(x)*cos(y)", "beta": 3, "eps": "1/16"},
        ],
        exhibits={"network": _local_taylor},
    ),
    "gan/lem-6": Check(
        lemma_6,
        instances=[{"eps": "1/16"}, {"f": "sin(x)", "beta": 2, "eps": "1/100"}],
        exhibits={
            "x0": lambda d, **_: (0,) * d,
            "network": lambda f, x0, **others: _discriminator(lem_6.centred(f), **others),
        },
    ),
    "gan/lem-6-any-zero": Check(lemma_6, exhibits={"network": _discriminator}),
    "gan/lem-6-corrected": Check(
        lemma_6,
        instances=[
            {},
            {"f": "3 + cos(x)", "beta": 3, "eps": "1/100"},
            {"f": "1 + x*y", "beta": 2, "B": "1/2", "eps": "1/18"},
        ],
        exhibits={"network": lambda f, **others: _discriminator(lem_6.centred(f), **others)},
    ),
    "gan/thm-1b-corrected": Check(
        _carried,
        instances=[
            {},
            {"alpha": 2, "eps": "1/200"},
            {"T": "3*x/(2 + x),y*(2 + 2*x)/(2 + x + x*y)", "target": "density:(3 + x)/((3 - x)*(3 + x - x*y))^2"},
        ],
        exhibits={"network": _generator},
        witnesses=_close_enough,
    ),
    "gan/thm-1b-any-map": Check(theorem_1b, exhibits={"network": _generator}, witnesses=_close_enough),
    "gan/lem-5-any-map": Check(_estimated, exhibits={"network": _rearranging}, witnesses=_close_enough),
    "gan/lem-5": Check(
        lemma_5,
        instances=[{}, {"eps": "1/10000"}, {"target": TWISTED, "eps": "1/150", "network": _on_four_cells}],
        exhibits={"network": _rearranging},
        witnesses=_close_enough,
    ),
}
