"""The remark after Theorem 3.3, that every ReLU network turns uniform noise into a histogram."""

from math import ceil

from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.relu._histograms import (
    UNIT,
    assume_shape,
    conclude_histogram,
    law_of,
)


def printed(case: Case, network: Network) -> None:
    assume_shape(case, "Φ", network, network.outputs)
    law = law_of(case, network)
    if network.outputs == 1:
        conclude_histogram(case, law)
    else:
        length = case.measure("slope", network, on=UNIT, ground="l2")
        case.conclude(f"the law has a density, though it lies on a curve of length ≤ {ceil(length.upper)}", False)


def corrected(case: Case, network: Network) -> None:
    assume_shape(case, "Φ", network, network.outputs)
    polyline = case.exhibit("polyline")
    assume_shape(case, "the polyline", polyline, network.outputs)
    case.conclude("the polyline has depth 2, so a knot per neuron", case.measure("depth", polyline).equals(2))
    case.conclude("Φ is the polyline on [0, 1]", case.measure("difference", network, polyline, on=UNIT).equals(0))


STATEMENT = Statement(
    title="Sections 2 and 3",
    says="Every ReLU network turns uniform noise into a histogram. It is checked here for networks with one input, "
    "and the histogram may be on any interval.",
    formula="Φ#U is a histogram",
    verdict="refuted",
    wording=printed,
    parameters={"network": Network},
    exhibits={"histogram": Histogram},
    errata=(
        Erratum(
            printed="For any ReLU network Φ, in any dimensions, Φ#U[0,1]^d is a histogram.",
            problem="ρ(2x − 1) has an atom, and x ↦ (x, x) lives on a segment, so it has no density. Beyond these "
            "two certified cases: (x + y)/2 has a triangular density, and the paper's own generators are curves, at "
            "TV 1 from their targets.",
            repair="With one input, the law is a finite mixture of atoms and of uniform laws on segments "
            "(relu/pushforwards-corrected).",
            impact="None: the remark only motivates the construction, and the theorems use W, not TV.",
        ),
    ),
)

CORRECTED = Statement(
    title="Sections 2 and 3, corrected",
    says="A one-input ReLU network traces a polyline, so its law is a finite mixture of atoms and uniform segments.",
    formula="Φ(x) = c + Σ aᵢ·ρ(uᵢx − bᵢ) on [0, 1]",
    verdict="certified",
    wording=corrected,
    parameters={"network": Network},
    exhibits={"polyline": Network},
)
