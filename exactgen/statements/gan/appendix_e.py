"""Appendix E: the oracle inequality when the noise too is only sampled."""

from functools import reduce
from typing import Any

import numpy as np

from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import Enclosure, Q, greatest, least
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.gan._metrics import TESTS_AND_CRITICS, metric, nearness
from exactgen.statements.gan.lem_4 import CLASSES, PARAMETERS, Classes, at_worst_minimiser, possible_minimisers
from exactgen.statements.lemmas import PROOF, conclude_lemmas

# `best` and `rival` are g*♯ρ and any g♯ρ; the names that end in _drawn have ρ̂ in place of ρ.
LEMMAS = f"""{TESTS_AND_CRITICS}{metric("Hinf")}{nearness("converse", "F", "Hinf")}
@lemma
def oracle(target, sample, best, best_drawn, rival, rival_drawn):
    assume(d_F(best_drawn, sample) <= d_F(rival_drawn, sample))
    E3 = d_H(sample, target) + d_F(target, sample)
    E4 = d_F(rival_drawn, rival) + d_F(best, best_drawn)
    generator = min(d_F(rival, target), d_Hinf(rival, target) + 2*converse())
    assert d_H(best, target) <= generator + 2*E2() + E3 + E4
"""


def _image(generator: Network, noise: Points) -> Points:
    numerators, denominator = noise.integers
    spend(20 * len(numerators))
    values = [generator.evaluate([Q(z, denominator)])[0] for (z,) in numerators.tolist()]
    integers, common = over_one_denominator(values)
    return Points(np.reshape(integers, (-1, 1)), common, noise.weights)


def printed(case: Case, noise: Points, target: Law, sample: Points, **others: Any) -> None:
    classes = Classes(case, target, sample, **others)
    (low, high), *more = noise.bounding_box()
    case.assume("the draws of the noise are numbers in [0, 1]", not more and 0 <= low <= high <= 1)
    drawn = [case.named("drawn", _image(generator, noise)) for generator in others["generators"]]
    losses = [classes.d_F(law, sample) for law in drawn]
    errors = [classes.d_H(law, target) for law in classes.laws]
    sampling = list(map(classes.d_F, drawn, classes.laws))
    bound = least(*errors) + 4 * classes.E2() + 2 * classes.d_F(target, sample) + classes.d_H(target, sample)
    bound += greatest(*sampling) + reduce(Enclosure.hull, possible_minimisers(losses, sampling))
    case.conclude("d_H(g*♯ρ, μ) ≤ E1 + 4·E2 + E3 + d_F(μ, μ̂) + E4", at_worst_minimiser(losses, errors) <= bound)


def corrected(case: Case) -> None:
    conclude_lemmas(case, LEMMAS)


STATEMENT = Statement(
    title="Appendix E, the oracle inequality",
    says="If g* minimises the loss on m draws ρ̂ of the noise, the bound of Lemma 4 gains d_F(μ, μ̂) and "
    f"E4 = sup_g d_F(g♯ρ̂, g♯ρ) + d_F(g*♯ρ, g*♯ρ̂). {CLASSES}",
    formula="d_H(g*♯ρ, μ) ≤ E1 + 4·E2 + E3 + d_F(μ, μ̂) + E4",
    scope="As for gan/lem-4, no counterexample is known at the sizes that the paper uses.",
    verdict="refuted",
    wording=printed,
    parameters=PARAMETERS | {"noise": Points},
    errata=(
        Erratum(
            printed="The oracle inequality for sampled noise.",
            problem="It repeats the faulty step of gan/lem-4, whose example breaks it too: constant generators have "
            "E4 = 0.",
            repair="As for Lemma 4, and with d_F(μ, μ̂) only once.",
            impact="Corollary 1 has the gap of Theorem 2.",
        ),
    ),
)

CORRECTED = Statement(
    title="Appendix E, corrected",
    says="For any symmetric classes and any laws, both repairs of Lemma 4 hold with the two sampling errors E4 of the "
    "noise added. Here E2′ = sup_{f′∈F} inf_{f∈H_∞} ‖f − f′‖∞. With ρ̂ = ρ this is gan/lem-4-corrected, in general.",
    formula="d_H(g*♯ρ, μ) ≤ min{inf_g d_F(g♯ρ, μ), E1 + 2·E2′} + 2·E2 + E3 + E4",
    verdict="proved",
    wording=corrected,
    exhibits=PROOF,
)
