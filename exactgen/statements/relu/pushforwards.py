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
    says="Every ReLU network turns uniform noise into a histogram.",
    formula="Φ#U is a histogram",
    scope="Checked for one input, and histograms on any interval.",
    verdict="refuted",
    wording=printed,
    parameters={"network": Network},
    exhibits={"histogram": Histogram},
    errata=(
        Erratum(
            printed="Any ReLU network's law is a histogram.",
            problem="ρ(2x − 1) has an atom, and (x, x) no density. By argument, (x + y)/2 has a triangular one, and "
            "the paper's own curves are at TV 1 from their targets.",
            repair="One input gives finitely many atoms and uniform segments.",
            impact="None: the theorems use W.",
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
