"""Theorem 3.2: the law of a piecewise-linear map. A flat piece makes an atom."""

from dataclasses import replace

from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement
from exactgen.statements.relu._histograms import (
    UNIT,
    assume_shape,
    conclude_histogram,
    law_of,
)


def _law(case: Case, f: Network) -> Pushforward:
    assume_shape(case, "f", f, 1)
    for end in UNIT:
        case.assume(f"f({end}) = {end}", case.measure("output", f, at=[end], output=0).equals(end))
    case.assume("f ≥ 0 on [0, 1]", case.measure("lowest", f, on=UNIT) >= 0)
    case.assume("f ≤ 1 on [0, 1]", case.measure("highest", f, on=UNIT) <= 1)
    return law_of(case, f)


def printed(case: Case, f: Network) -> None:
    conclude_histogram(case, _law(case, f))


def corrected(case: Case, f: Network) -> None:
    law = _law(case, f)
    case.assume("no piece of f in [0, 1] is flat", case.measure("atoms", law).equals(0))
    conclude_histogram(case, law)


STATEMENT = Statement(
    title="Theorem 3.2",
    says="A continuous piecewise-linear f from [0, 1] to [0, 1], with f(0) = 0 and f(1) = 1, turns U into a histogram.",
    formula="f#U ∈ G[0,1]¹ₙ for some n",
    verdict="refuted",
    wording=printed,
    parameters={"f": Network},
    exhibits={"histogram": Histogram},
    errata=(
        Erratum(
            printed="Every piecewise-linear f from 0 to 1 gives a histogram.",
            problem="f = ρ(2x − 1) gives an atom of mass 1/2 at 0: Lemma 3.1 needs a non-zero slope.",
            repair="Ask for finitely many pieces, none flat.",
            impact="None: only Theorem 3.3 is used.",
        ),
    ),
)

CORRECTED = replace(
    STATEMENT,
    title="Theorem 3.2, corrected",
    says="Such an f turns U into a histogram if none of its pieces in [0, 1] is flat.",
    verdict="certified",
    wording=corrected,
    errata=(),
)
