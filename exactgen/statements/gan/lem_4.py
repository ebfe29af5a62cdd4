"""Lemma 4: the oracle inequality, on a line, for classes whose every term can be computed."""

from typing import Any, NamedTuple

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, greatest, least
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.statements.cases import Case
from exactgen.statements.definition import Choice, Erratum, Kind, Many, Rational, Statement

Networks = tuple[Network, ...]
PARAMETERS: dict[str, Kind] = {
    "target": Law,
    "sample": Points,
    "generators": Many(Network, 16),
    "critics": Many(Network, 16),
    "tests": Many(Network, 16),
    "lipschitz": Choice("yes", "no"),
    "B": Rational(),
}
CLASSES = (
    "G is a list of generators fed U[0, 1], H is ± a list of 1-Lipschitz tests, and F is ± a list of critics; "
    "with lipschitz=yes, H and F also hold every 1-Lipschitz function."
)


class Terms(NamedTuple):
    error: Enclosure  # d_H(g*♯ρ, μ), for the worst minimiser g* of the loss
    generator: Enclosure  # E1
    generator_by_critics: Enclosure  # inf_g d_F(g♯ρ, μ)
    discriminator: Enclosure  # E2, without its factor
    converse: Enclosure  # sup over F of the distance to H
    statistical: Enclosure  # E3


def terms(
    case: Case,
    target: Law,
    sample: Points,
    generators: Networks,
    critics: Networks,
    tests: Networks,
    lipschitz: str,
    B: Q,
) -> Terms:
    fits = all(network.is_relu(1, 1) for network in (*generators, *critics, *tests))
    case.assume("each network has one input, one output and ReLUs alone", fits)
    case.assume(
        "the target and the sample are on a line, and B > 0", target.dimension == sample.dimension == 1 and B > 0
    )
    laws = [case.named("generated", Pushforward(generator, [(ZERO, ONE)])) for generator in generators]
    ends = [abs(end) for law in (target, sample, *laws) for end in law.bounding_box()[0]]
    case.assume("every law lies in [−B, B]", max(ends) <= B)
    slope = greatest(*(case.measure("slope", test, on=[-B, B], ground="l2") for test in tests))
    case.assume("every test is 1-Lipschitz", slope <= 1)

    def metric(networks: Networks, first: Law, second: Law) -> Enclosure:
        finite = case.measure("ipm", first, second, *networks)
        return greatest(finite, case.measure("w1", first, second, ground="l2")) if lipschitz == "yes" else finite

    def distance(first: Networks, second: Networks) -> Enclosure:
        return case.measure("class-distance", *first, *second, count=len(first), box=[[-B, B]], lipschitz=lipschitz)

    losses, errors = [metric(critics, law, sample) for law in laws], [metric(tests, law, target) for law in laws]
    best = least(*losses)
    possible = [error for loss, error in zip(losses, errors, strict=True) if loss.lower <= best.upper]
    certain = [error for loss, error in zip(losses, errors, strict=True) if loss.upper <= best.lower]
    return Terms(
        Enclosure(greatest(least(*possible), *certain).lower, greatest(*possible).upper),
        least(*errors),
        least(*(metric(critics, law, target) for law in laws)),
        distance(tests, critics),
        distance(critics, tests),
        metric(tests, target, sample) + metric(critics, target, sample),
    )


def printed(case: Case, **parameters: Any) -> None:
    found = terms(case, **parameters)
    bound = found.generator + 4 * found.discriminator + found.statistical
    case.conclude("d_H(g*♯ρ, μ) ≤ E1 + 4·E2 + E3", found.error <= bound)


def corrected(case: Case, **parameters: Any) -> None:
    found = terms(case, **parameters)
    shared = 2 * found.discriminator + found.statistical
    case.conclude("d_H(g*♯ρ, μ) ≤ inf d_F(g♯ρ, μ) + 2·E2 + E3", found.error <= found.generator_by_critics + shared)
    case.conclude("d_H(g*♯ρ, μ) ≤ E1 + 2·E2 + 2·E2′ + E3", found.error <= found.generator + 2 * found.converse + shared)


STATEMENT = Statement(
    title="Lemma 4",
    says="The error of the generator that minimises the GAN loss is at most the generator's approximation error, "
    f"four times the discriminators', and the statistical error. {CLASSES} The counterexample has classes far "
    "smaller than those of Theorem 2. At those sizes none is known, and gan/lem-4-corrected holds for any classes.",
    formula="d_H(g*♯ρ, μ) ≤ inf_g d_H(g♯ρ, μ) + 4·sup_{f∈H} inf_{f′∈F} ‖f − f′‖∞ + d_H(μ, μ̂) + d_F(μ, μ̂)",
    verdict="refuted",
    wording=printed,
    parameters=PARAMETERS,
    errata=(
        Erratum(
            printed="d_H(g*♯ρ, μ) ≤ E1 + 4·E2 + E3, with E2 = sup_{f∈H} inf_{f′∈F} ‖f − f′‖∞.",
            problem="The proof bounds d_F − d_H by 2·E2. That needs each critic to be near H, and E2 measures the "
            "converse. Take μ = μ̂ = δ₀, the constant generators 1/4 and 1/2, the 1-Lipschitz functions for H, and "
            "for F those and ± the tent of height 1 on [0, 1/2]. The losses are 1 and 1/2, so the left side is 1/2 "
            "and the right side is 1/4. These classes are not of the form G_NN and F_NN, which the proof never uses; "
            "the next erratum has classes that are.",
            repair="Measure the generator's error with F: inf_g d_F(g♯ρ, μ) + 2·E2 + E3. Or replace 4·E2 by 2·E2 + "
            "2·E2′, where E2′ = sup_{f′∈F} inf_{f∈H_∞} ‖f − f′‖∞.",
            impact="Theorem 2 is left with a gap: the generator's term becomes Lip(F)·ε₁, and F_NN bounds Lip(F) only "
            "by exp(O(log² n)). Either constrain the critics' slopes or enlarge the generator. No counterexample to "
            "the rate is known.",
        ),
        Erratum(
            printed="Lemma 4, for complete classes G_NN and F_NN and a target with a density.",
            problem="Take ρ = U[0, 1], μ = U[1/2, 1], its 4096 cell midpoints as the sample, G_NN(1, 1, 1, 1, 1), "
            "F_NN(1, 4, 2, 65, 196), and β = 1 on [−1, 1] with f(0) = 0. Each constant generator has a greater loss "
            "than g(z) = z, so g* is linear and the left side is at least 1/4; the right side is at most 7185/32768. "
            "gan/lem-4-example certifies the distances and the critics. Four steps are only argued: (1) G holds just "
            "the maps w·z and the constants, within [−1, 1]; (2) members of F have slopes at most 65·4², so they tell "
            "two laws apart by at most 2·TV, and by at most 1040·W1; (3) F holds the interpolant of each f in H on 64 "
            "cells, so E2 ≤ 1/64; (4) W1 is at least the difference of the means.",
            repair="As above.",
            impact="The failure does not come from an unusual choice of classes.",
            evidence="argued",
        ),
        Erratum(
            printed="The proof sketch writes the discriminator's error as inf_{f_ω} sup_f ‖f − f_ω‖∞.",
            problem="In that order one network must be near all of H at once. That is the radius of H, which never "
            "tends to 0.",
            repair="Read sup_f inf_{f_ω}, as in the statement and in Appendix A.",
            impact="None.",
            evidence="argued",
        ),
    ),
)

CORRECTED = Statement(
    title="Lemma 4, corrected",
    says=f"The inequality holds if it also charges for critics that are far from H, in either of two ways. {CLASSES}",
    formula="d_H(g*♯ρ, μ) ≤ min{inf_g d_F(g♯ρ, μ), E1 + 2·sup_{f′∈F} inf_{f∈H} ‖f − f′‖∞} + 2·E2 + E3",
    verdict="certified",
    wording=corrected,
    parameters=PARAMETERS,
)
