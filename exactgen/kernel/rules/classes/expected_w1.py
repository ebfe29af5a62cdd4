"""E W1(μ̂_n, μ) for a histogram μ on a line: ∫ E|Bin(n, F(x))/n − F(x)| dx.

For k ≤ n·p ≤ k + 1, de Moivre's formula gives E|Bin(n, p)/n − p| = 2·C(n − 1, k)·p^(k+1)·(1 − p)^(n−k).
"""

from collections.abc import Sequence
from math import comb

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits, total
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import only
from exactgen.kernel.rules.lines.lines import line_profile
from exactgen.kernel.words import counted

MAX_DRAWS = 1 << 12


def _primitive(draws: int, k: int, p: Q) -> Q:
    """∫_0^p t^(k+1)·(1 − t)^(n−k) dt."""
    spend(8 * draws, draws * (bits(p) + 2))
    return sum((Q((-1) ** j * comb(draws - k, j), k + j + 2) * p ** (k + j + 2) for j in range(draws - k + 1)), ZERO)


def expected_w1(about: Sequence[Object], claim: Record) -> Measured:
    law, draws = only(about, Histogram, claim), claim.integer("n", 1, MAX_DRAWS)
    if law.dimension != 1:
        raise Rejected(f"{claim.place}: this quantity is about a histogram on a line")
    terms = []
    for (left, right), (a, b), _ in line_profile(law).pieces():
        if a == b < 1:
            spend(8, draws * (bits(a) + 2))
            k = int(a * draws // 1)
            terms.append(2 * comb(draws - 1, k) * (right - left) * a ** (k + 1) * (1 - a) ** (draws - k))
        elif a < b:
            for k in range(int(a * draws // 1), int(-(-b * draws // 1))):
                rise = _primitive(draws, k, min(b, Q(k + 1, draws))) - _primitive(draws, k, max(a, Q(k, draws)))
                terms.append(2 * comb(draws - 1, k) * (right - left) / (b - a) * rise)
    return Measured(total(terms), f"the mean W1 between {{0}} and a sample of {counted(draws, 'draw')} from it")
