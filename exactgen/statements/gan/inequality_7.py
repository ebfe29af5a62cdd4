"""Inequality (7) of Appendix A: the half of Lemma 4 that is right."""

from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.gan._metrics import TESTS_AND_CRITICS
from exactgen.statements.lemmas import PROOF, conclude_lemmas

LEMMAS = f"""{TESTS_AND_CRITICS}
@lemma
def inequality_7(generated, target, sample):
    assert d_H(generated, target) <= d_F(generated, sample) + 2*E2() + d_H(sample, target)
"""


def wording(case: Case) -> None:
    conclude_lemmas(case, LEMMAS)


STATEMENT = Statement(
    title="Appendix A, inequality (7)",
    says="For any classes H and F and any three laws, the error is at most the GAN loss, twice the distance "
    "E2 = sup_{f∈H} inf_{f′∈F} ‖f − f′‖∞, and the sampling error. The generator need not be optimal.",
    formula="d_H(g♯ρ, μ) ≤ d_F(g♯ρ, μ̂) + 2·E2 + d_H(μ̂, μ)",
    verdict="proved",
    wording=wording,
    exhibits=PROOF,
)
