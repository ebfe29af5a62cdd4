"""The step from which the sum in Lemma 4.2 follows by induction."""

from exactgen.kernel.networks.wiring import affine, chained
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.relu._maps import TENT, added, sawtooth


def wording(case: Case) -> None:
    twice = case.named("twice", sawtooth(2))
    halves = case.named("halves", added(*(chained(affine([[2]], [-k]), TENT) for k in (0, 1))))
    case.conclude("g(g(x)) = g(2x) + g(2x − 1)", case.measure("difference", twice, halves).equals(0))


STATEMENT = Statement(
    title="Section 4, the doubling step",
    says="The tent g, taken as 0 outside [0, 1], composed with itself is two tents of half the width.",
    formula="g(g(x)) = g(2x) + g(2x − 1) for all real x",
    verdict="proved",
    wording=wording,
)
