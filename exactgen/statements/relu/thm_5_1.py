"""Theorem 5.1: histograms in any dimension."""

from exactgen.kernel.arithmetic.numbers import Enclosure, root
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Law
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Statement, Whole
from exactgen.statements.relu._histograms import ON_A_GRID, assume_equal_cells, exhibit_generator, law_of


def distance_within_size(case: Case, d: int, n: int, s: int, target: Law) -> Enclosure:
    network, size = exhibit_generator(case, d), 22 * 2**d * (n**d + n ** (d - 1) * s)
    case.conclude("M(Ψ) ≤ 22·2^d·(n^d + n^(d−1)·s)", case.measure("connectivity", network) <= size)
    case.conclude("L(Ψ) = (d − 1)(s + 3) + 2", case.measure("depth", network).equals((d - 1) * (s + 3) + 2))
    return case.measure("w1", law_of(case, network), target, ground="l2")


def wording(case: Case, d: int, n: int, s: int, target: Histogram) -> None:
    assume_equal_cells(case, target, n, d)
    case.conclude("W ≤ √d/(n·2^s)", distance_within_size(case, d, n, s, target) <= root(d) / (n * 2**s))


STATEMENT = Statement(
    title="Theorem 5.1",
    says="Every histogram p with n^d cells and positive weights is nearly the law of a network on one uniform number.",
    formula="W(Ψ#U, p) ≤ √d/(n·2^s), M(Ψ) ≤ 22·2^d·(n^d + n^(d−1)·s), L(Ψ) = (d − 1)(s + 3) + 2",
    verdict="certified",
    wording=wording,
    parameters={"d": Whole(1, 16), **ON_A_GRID},
    exhibits={"network": Network},
    errata=(
        Erratum(
            printed="No proof, and a map for d = 2.",
            problem="That map fails (relu/snake).",
            repair="Draw one coordinate at a time, folding its place in its cell into the next noise. Within the "
            "printed size, W ≤ √((d − 1)/6)/(n·2^s).",
            impact="None.",
            evidence="argued",
        ),
    ),
)
