"""The snake map of section 5, as printed and as repaired."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, root
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.wiring import affine, chained, side_by_side
from exactgen.statements.builder import interpolant
from exactgen.statements.cases import Case
from exactgen.statements.definition import Choice, Erratum, Statement
from exactgen.statements.relu._histograms import (
    ON_A_SMALL_GRID,
    UNIT,
    assume_equal_cells,
    conclude_cell_masses,
    exhibit_generator,
    law_of,
    weights_of,
)
from exactgen.statements.relu._maps import Weights, added, marginal_weights, quantile_map, rescaling, sawtooth
from exactgen.statements.relu.snake_order import in_snake_order

# The text leaves room for doubt, so the map is refuted under each reading. Each mends one more slip.
READINGS = ("literal", "indices-mended", "rescaling-mended")


def heights(lengths: Sequence[Q], n: int, s: int, reading: str = READINGS[-1]) -> Network:
    """Σ h_s^Δ over the last interval Δ of each row, plus Σ g_s^Δ over the others. The intervals have these lengths.

    Read literally, with j^n for j·n, the sum skips the first n − 1 intervals; those past the last are left out.
    """
    intervals = list(pairwise(accumulate(lengths, initial=ZERO)))
    terms, teeth = [], sawtooth(s)
    for m in range(n - 1 if reading == "literal" else 0, n * n):
        a, b = intervals[m]
        argument = rescaling(a, b)
        if m % n == n - 1:
            turn = a + (b - a) * Q(2**s, 2**s + 1)
            argument = rescaling(a, turn) if reading == "rescaling-mended" else chained(rescaling(a, turn), argument)
            terms.append(interpolant([turn, b, b + 1], [ZERO, ONE, ONE]))
        terms.append(chained(argument, teeth))
    return chained(added(*terms), affine([[Q(1, n)]]))


def printed_parts(weights: Weights) -> tuple[Network, list[Q]]:
    """f_marg(g_k(x)), and the lengths w[i,j]/(n²·w_i) of the intervals."""
    n = len(weights)
    marginal = marginal_weights(weights)
    across = chained(sawtooth(n.bit_length() - 1), quantile_map(marginal))
    return across, [weights[i][j] / (n * n * marginal[i]) for i, j in in_snake_order(n)]


def repaired_parts(weights: Weights) -> tuple[Network, list[Q]]:
    """x crosses one column per interval, turning after every n; an interval is as long as its cell is heavy."""
    n = len(weights)
    ordered = [weights[i][j] for i, j in in_snake_order(n)]
    zigzag = interpolant(equal_edges(n), [Q(j % 2) for j in range(n + 1)])
    return chained(quantile_map(ordered), zigzag), [w / (n * n) for w in ordered]


def printed(case: Case, n: int, s: int, target: Histogram, reading: str) -> None:
    case.assume("n = 2^k for some k ≥ 1", n > 1 and n.bit_count() == 1)
    assume_equal_cells(case, target, n, 2)
    across, lengths = printed_parts(weights_of(target, n))
    law = law_of(case, case.named("map", side_by_side(across, heights(lengths, n, s, reading))))
    case.conclude("W ≤ √2/(n·2^s)", case.measure("w1", law, target, ground="l2") <= root(2) / (n * 2**s))


def corrected(case: Case, n: int, s: int, target: Histogram) -> None:
    assume_equal_cells(case, target, n, 2)
    across, lengths = repaired_parts(weights := weights_of(target, n))
    formula, network = case.named("map", side_by_side(across, heights(lengths, n, s))), exhibit_generator(case, 2)
    case.conclude("Ψ is the map on [0, 1]", case.measure("difference", network, formula, on=UNIT).equals(0))
    case.conclude("L(Ψ) = s + 2", case.measure("depth", network).equals(s + 2))
    size = 5 * n * n + 6 * n + 7 * s - 4
    case.conclude("M(Ψ) ≤ 5n² + 6n + 7s − 4", case.measure("connectivity", network) <= size)
    law, turning = law_of(case, network), sum(lengths[n - 1 :: n], ZERO)
    conclude_cell_masses(case, law, weights)
    cost = ((1 - turning) / 2**s + turning / (2**s + 1)) / (3 * n)
    case.conclude("W ≤ ((1 − τ)/2^s + τ/(2^s + 1))/(3n)", case.measure("w1", law, target, ground="l2") <= cost)


STATEMENT = Statement(
    title="Section 5, the snake map",
    says="For d = 2 and n = 2^k, the map M that visits the cells in snake order has the accuracy of Theorem 5.1.",
    formula="W(M#U, p) ≤ √2/(n·2^s) for M(x) = (f_marg(g_k(x)), Σ h_s^Δ(x) + Σ g_s^Δ(x))",
    verdict="refuted",
    wording=printed,
    parameters=ON_A_SMALL_GRID | {"reading": Choice(*READINGS)},
    errata=(
        Erratum(
            printed="Intervals as long as conditional weights, and x = f_marg(g_k).",
            problem="Time spent is joint mass, and x turns wherever y happens to be. With weights 1/2 below and 3/2 "
            "above (n = 2), the curve misses the lower right cell. So W ≥ 1/48, above the bound from s = 6.",
            repair="Give each interval its cell's mass, and one column to cross. Then W ≤ 1/(3n·2^s) for any n.",
            impact="None: Theorem 5.1 holds, and Theorem 2.2 does not use this map.",
        ),
        Erratum(
            printed="The indices j^n and i + j^n, and g_s^Δ inside h.",
            problem="Read as j·n, they skip n − 1 intervals and overrun. g_s^Δ rescales twice, which Δ = [0, 1] hides "
            "in Figure 3. Figure 4 ends in g, not h.",
            repair="Use (j − 1)n + i, and g_s/n. The map is refuted with and without these changes.",
            impact="None.",
            evidence="argued",
            transcription=True,
        ),
    ),
)

CORRECTED = Statement(
    title="Section 5, the snake map, corrected",
    says="With intervals as long as their cells are heavy, and x crossing one column per interval, the snake works for "
    "any n. τ is the mass of the cells in which it turns.",
    formula="W(Ψ#U, p) ≤ ((1 − τ)/2^s + τ/(2^s + 1))/(3n) ≤ 1/(3n·2^s), L(Ψ) = s + 2, M(Ψ) ≤ 5n² + 6n + 7s − 4",
    verdict="certified",
    wording=corrected,
    parameters=ON_A_SMALL_GRID,
    exhibits={"network": Network},
)
