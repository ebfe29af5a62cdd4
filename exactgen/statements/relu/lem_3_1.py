"""Lemma 3.1: an affine image of a uniform law is uniform."""

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.wiring import affine
from exactgen.statements.cases import Case
from exactgen.statements.definition import Rational, Statement
from exactgen.statements.relu._histograms import law_of


def wording(case: Case, a: Q, b: Q, m: Q, s: Q) -> None:
    case.assume("a < b", a < b)
    case.assume("m ≠ 0", m != 0)
    law = law_of(case, case.named("h", affine([[m]], [s])), (a, b))
    ends = (m * a + s, m * b + s) if m > 0 else (m * b + s, m * a + s)
    uniform = case.named("uniform", Histogram(np.ones(1, dtype=np.int64), [ends]))
    case.conclude("h#U[a, b] is that uniform law", case.measure("w1", law, uniform, ground="l2").equals(0))


STATEMENT = Statement(
    title="Lemma 3.1",
    says="h(x) = mx + s takes the uniform law on [a, b] to the uniform law between h(a) and h(b).",
    formula="h#U[a, b] = U[h(a), h(b)] if m > 0, and U[h(b), h(a)] if m < 0",
    verdict="certified",
    wording=wording,
    parameters=dict.fromkeys("abms", Rational()),
)
