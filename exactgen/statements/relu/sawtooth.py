"""Section 4: the sawtooth network and its counts."""

from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, chained
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement, Whole
from exactgen.statements.relu._histograms import UNIT
from exactgen.statements.relu._maps import sawtooth


def wording(case: Case, s: int) -> None:
    network = case.named("network", sawtooth(s))
    g = Network([*affine([[2], [-2]], [-1, 1]).layers, *affine([[-1, -1]], [1]).layers])  # 1 − |2x − 1|
    definition = case.named("g_s", chained(*[g] * s))
    case.conclude("Φ = g_s on [0, 1]", case.measure("difference", network, definition, on=UNIT).equals(0))
    case.conclude("M(Φ) = 11s − 3", case.measure("connectivity", network).equals(11 * s - 3))
    case.conclude("L(Φ) = s + 1", case.measure("depth", network).equals(s + 1))


STATEMENT = Statement(
    title="Section 4, the sawtooth",
    says="The network with three neurons a layer computes g_s, the tent g composed s times.",
    formula="Φ = g_s, M(Φ) = 11s − 3, L(Φ) = s + 1",
    verdict="certified",
    wording=wording,
    parameters={"s": Whole(1, 1000)},
    errata=(
        Erratum(
            printed="W₁ has two rows, and g is defined on [0, 1].",
            problem="W₂ takes three values, and g is used outside.",
            repair="Add the row x − 1, as M = 8 suggests and every check here does. Then g is 0 outside.",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)
