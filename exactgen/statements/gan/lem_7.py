"""Lemma 7: symmetrisation and Dudley's entropy integral."""

from exactgen.kernel.laws.points import Points
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Many, Statement, Whole


def wording(case: Case, law: Points, critics: tuple[Network, ...], n: int) -> None:
    fits = all(critic.is_relu(law.dimension, 1) for critic in critics)
    case.assume("each critic is a ReLU network from the law's space to the line", fits)
    mean, rademacher = (case.measure(quantity, law, *critics, n=n) for quantity in ("expected-ipm", "rademacher"))
    massart, dudley = (case.measure("entropy-bound", law, *critics, n=n, by=by) for by in ("massart", "dudley"))
    case.conclude("symmetrisation: E d_F ≤ 2·Rad", mean <= 2 * rademacher)
    case.conclude("Massart: Rad ≤ L·√(2·log|F|/n)", rademacher <= massart)
    case.conclude("chaining: Rad ≤ Dudley's bound", rademacher <= dudley)
    case.conclude("E d_F ≤ twice Dudley's bound", mean <= 2 * dudley)


STATEMENT = Statement(
    title="Lemma 7",
    says="The mean IPM between a law and its sample is bounded by Dudley's entropy integral.",
    formula="E d_F(μ̂_n, μ) ≤ 2·inf_δ (2δ + (12/√n)·∫_δ^L √log N(ε, F, ‖·‖∞) dε)",
    scope="Finite laws and classes. These cannot test the constant 12, so each step is checked too.",
    verdict="certified",
    wording=wording,
    parameters={"law": Points, "critics": Many(Network, 16), "n": Whole(1, 100_000)},
    errata=(
        Erratum(
            printed="Symmetrisation ends in an equality.",
            problem="For fair signs, F = {±x} and n = 1, the sides are 1 and 2.",
            repair="Read ≤.",
            impact="None.",
            evidence="argued",
        ),
    ),
)
