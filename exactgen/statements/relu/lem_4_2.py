"""Lemma 4.2: f(g_s) is a sum of teeth."""

from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q, greatest
from exactgen.kernel.laws.histogram import equal_edges
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, chained
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement, Whole
from exactgen.statements.relu._histograms import (
    UNIT,
    assume_shape,
    law_of,
)
from exactgen.statements.relu._maps import (
    TENT,
    added,
    rescaling,
    sawtooth,
)


def _conclude_teeth(case: Case, f: Network, s: int, vanishing: Callable[[], Enclosure], how_much: str) -> None:
    """The sum, and where each of its terms is zero: outside its interval, and on the share `vanishing` of it."""
    assume_shape(case, "f", f, 1)
    case.assume("f(0) = 0", case.measure("output", f, at=[ZERO], output=0).equals(0))
    intervals = list(pairwise(equal_edges(2 ** (s - 1))))
    teeth = [case.named(f"term{k}", chained(rescaling(*ends), TENT, f)) for k, ends in enumerate(intervals)]
    whole, zero = case.named("f_of_g_s", chained(sawtooth(s), f)), case.named("zero", affine([[0]]))
    gap = case.measure("difference", whole, case.named("sum", added(*teeth)), on=UNIT)
    case.conclude("f(g_s(x)) is the sum on [0, 1]", gap.equals(0))
    for k, (tooth, (left, right)) in enumerate(zip(teeth, intervals, strict=True)):
        outside = greatest(*(case.measure("difference", tooth, zero, on=on) for on in ((-ONE, left), (right, Q(2)))))
        case.conclude(f"term {k} is zero outside ({left}, {right})", outside.equals(0))
        share = case.measure("mass", law_of(case, tooth, (left, right)), box=[(ZERO, ZERO)])
        case.conclude(f"term {k} is zero on {how_much} of ({left}, {right})", share.equals(vanishing()))


def printed(case: Case, f: Network, s: int) -> None:
    _conclude_teeth(case, f, s, lambda: Enclosure.of(0), "no part")


def corrected(case: Case, f: Network, s: int) -> None:
    _conclude_teeth(case, f, s, lambda: case.measure("mass", law_of(case, f), box=[(ZERO, ZERO)]), "f's share")


STATEMENT = Statement(
    title="Lemma 4.2",
    says="For continuous f with f(0) = 0, f(g_s) is a sum of 2^(s−1) teeth, and each tooth's support is its interval. "
    "Here f is a network, and supports are compared up to isolated points.",
    formula="f(g_s(x)) = Σₖ f(g(2^(s−1)·x − k)), and term k has support (k/2^(s−1), (k+1)/2^(s−1))",
    verdict="refuted",
    wording=printed,
    parameters={"f": Network, "s": Whole(1, 8)},
    errata=(
        Erratum(
            printed="Term k's support equals its interval.",
            problem="For f = ρ(x − 1/2) and s = 1 it is (1/4, 3/4), not (0, 1). The sum is right.",
            repair="Inclusion, which is all that is used; equality if f has no zero in (0, 1]. The proof's limit 2^s "
            "− 1 only adds zeros.",
            impact="None.",
        ),
    ),
)

CORRECTED = replace(
    STATEMENT,
    title="Lemma 4.2, corrected",
    says="Each tooth is zero outside its interval, and on as large a share of it as f is of [0, 1].",
    formula="f(g_s(x)) = Σₖ f(g(2^(s−1)·x − k)), and term k has support within (k/2^(s−1), (k+1)/2^(s−1))",
    verdict="certified",
    wording=corrected,
    errata=(),
)
