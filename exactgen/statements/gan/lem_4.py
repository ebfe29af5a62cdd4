"""Lemma 4: the oracle inequality, on a line, for classes whose every term can be computed."""

from collections.abc import Sequence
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


class Classes:
    """G, F and H, once they and the two laws meet the hypotheses."""

    def __init__(
        self,
        case: Case,
        target: Law,
        sample: Points,
        generators: Networks,
        critics: Networks,
        tests: Networks,
        lipschitz: str,
        B: Q,
    ) -> None:
        self._case, self._critics, self._tests, self._lipschitz, self._box = case, critics, tests, lipschitz, [[-B, B]]
        fits = all(network.is_relu(1, 1) for network in (*generators, *critics, *tests))
        case.assume("each network has one input, one output and ReLUs alone", fits)
        case.assume(
            "the target and the sample are on a line, and B > 0", target.dimension == sample.dimension == 1 and B > 0
        )
        self.laws = [case.named("generated", Pushforward(generator, [(ZERO, ONE)])) for generator in generators]
        ends = [abs(end) for law in (target, sample, *self.laws) for end in law.bounding_box()[0]]
        case.assume("every law lies in [−B, B]", max(ends) <= B)
        slope = greatest(*(case.measure("slope", test, on=[-B, B], ground="l2") for test in tests))
        case.assume("every test is 1-Lipschitz", slope <= 1)

    def _metric(self, networks: Networks, *laws: Law) -> Enclosure:
        finite = self._case.measure("ipm", *laws, *networks)
        return greatest(finite, self._case.measure("w1", *laws, ground="l2")) if self._lipschitz == "yes" else finite

    def _distance(self, first: Networks, second: Networks) -> Enclosure:
        options = {"count": len(first), "box": self._box, "lipschitz": self._lipschitz}
        return self._case.measure("class-distance", *first, *second, **options)

    def d_F(self, first: Law, second: Law) -> Enclosure:
        return self._metric(self._critics, first, second)

    def d_H(self, first: Law, second: Law) -> Enclosure:
        return self._metric(self._tests, first, second)

    def E2(self) -> Enclosure:
        return self._distance(self._tests, self._critics)

    def converse(self) -> Enclosure:
        return self._distance(self._critics, self._tests)


def possible_minimisers(losses: Sequence[Enclosure], values: Sequence[Enclosure]) -> list[Enclosure]:
    """The values at the generators whose loss may be the least."""
    return [value for loss, value in zip(losses, values, strict=True) if loss.lower <= least(*losses).upper]


def at_worst_minimiser(losses: Sequence[Enclosure], errors: Sequence[Enclosure]) -> Enclosure:
    possible = possible_minimisers(losses, errors)
    certain = [error for loss, error in zip(losses, errors, strict=True) if loss.upper <= least(*losses).lower]
    return Enclosure(greatest(least(*possible), *certain).lower, greatest(*possible).upper)


def terms(case: Case, target: Law, sample: Points, **others: Any) -> Terms:
    classes = Classes(case, target, sample, **others)
    losses = [classes.d_F(law, sample) for law in classes.laws]
    errors = [classes.d_H(law, target) for law in classes.laws]
    return Terms(
        at_worst_minimiser(losses, errors),
        least(*errors),
        least(*(classes.d_F(law, target) for law in classes.laws)),
        classes.E2(),
        classes.converse(),
        classes.d_H(target, sample) + classes.d_F(target, sample),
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
    says="The error of the generator that minimises the GAN loss is at most the generator's approximation error E1, "
    f"four times the discriminators' E2, and the statistical error E3. {CLASSES}",
    formula="d_H(g*♯ρ, μ) ≤ inf_g d_H(g♯ρ, μ) + 4·sup_{f∈H} inf_{f′∈F} ‖f − f′‖∞ + d_H(μ, μ̂) + d_F(μ, μ̂)",
    scope="The counterexamples have far smaller classes than Theorem 2. At its sizes none is known, and "
    "gan/appendix-e-corrected proves the repair.",
    verdict="refuted",
    wording=printed,
    parameters=PARAMETERS,
    errata=(
        Erratum(
            printed="d_F − d_H ≤ 2·E2, in the proof.",
            problem="That needs each critic near H, and E2 measures the converse. Take μ = μ̂ = δ₀, G = {1/4, 1/2}, H "
            "the 1-Lipschitz functions, and in F also ± the tent of height 1 on [0, 1/2]. The losses are 1 and 1/2, "
            "so the lemma says 1/2 ≤ 1/4. These classes are not G_NN and F_NN, whose form the proof never uses.",
            repair="Measure E1 with F, or charge for the converse too; either way with 2·E2.",
            impact="Theorem 2 has a gap.",
        ),
        Erratum(
            printed="The lemma, for complete network classes.",
            problem="Take ρ = U[0, 1], μ = U[1/2, 1], its 4096 midpoints, G_NN(1, 1, 1, 1, 1), F_NN(1, 4, 2, 65, "
            "196), and β = 1 on [−1, 1] with f(0) = 0. Constants lose more than g(z) = z, so g* is linear, and the "
            "sides are at least 1/4 and at most 0.22. gan/lem-4-example certifies all but four steps: G holds just "
            "w·z and constants; F has slopes within 1040, so d_F ≤ min(2·TV, 1040·W1); F interpolates H on 64 cells, "
            "so E2 ≤ 1/64; and W1 is at least the difference of means.",
            repair="As above.",
            impact="The same gap.",
            evidence="argued",
        ),
        Erratum(
            printed="The sketch has inf sup for E2.",
            problem="That is the radius of H, which never shrinks.",
            repair="Read sup inf, as in the statement.",
            impact="None.",
            evidence="argued",
        ),
    ),
)

CORRECTED = Statement(
    title="Lemma 4, corrected",
    says=f"The inequality holds if it also charges for critics that are far from H, in either of two ways. {CLASSES}",
    formula="d_H(g*♯ρ, μ) ≤ min{inf_g d_F(g♯ρ, μ), E1 + 2·sup_{f′∈F} inf_{f∈H} ‖f − f′‖∞} + 2·E2 + E3",
    scope="Proved for all classes in gan/appendix-e-corrected.",
    verdict="certified",
    wording=corrected,
    parameters=PARAMETERS,
)
