"""The two classical bounds on the Rademacher complexity of a finite symmetric class F, as functions on a law's atoms.

With L = max ‖f‖∞, Massart's is L·√(2·log|F|/n), and Dudley's is the infimum over 0 < δ < L of
2δ + (12/√n)·∫_δ^L √log N(ε) dε. N(ε) is the least number of sup-norm balls of radius ε that cover F.
"""

from collections.abc import Sequence
from itertools import pairwise

from exactgen.kernel.arithmetic.balls import enclosed, precise, real
from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q, bits
from exactgen.kernel.facts import Measured
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes.sampling import Row, read_table


def _root_log(factor: int, count: int, draws: int) -> Enclosure:
    """√(factor·log(count)/draws)."""
    if count == 1:
        return Enclosure.exactly(0)
    with precise():
        return enclosed((real(count).log() * factor / draws).sqrt())


def _covering(distances: Sequence[Sequence[Q]], radius: Q) -> tuple[int, int]:
    """Bounds on N: a packing needs a ball for each member; a set of diameter 2ε fits the ball around its midrange."""
    packing: list[int] = []
    parts: list[list[int]] = []
    for index, row in enumerate(distances):
        if all(row[other] > 2 * radius for other in packing):
            packing.append(index)
        near = next((part for part in parts if all(row[other] <= 2 * radius for other in part)), None)
        if near is None:
            parts.append([index])
        else:
            near.append(index)
    return len(packing), len(parts)


def _dudley(functions: Sequence[Row], size: Q, draws: int) -> Enclosure:
    """N is constant between consecutive half-distances, so the infimum is reached at one of them, at 0 or at L."""
    longest = max(bits(value) for function in functions for value in function)
    spend(2 * len(functions) ** 2 * len(functions[0]) + 4 * len(functions) ** 4, 4 * longest)
    distances = [[max(abs(a - b) for a, b in zip(f, g, strict=True)) for g in functions] for f in functions]
    radii = sorted({ZERO, size, *(distance / 2 for row in distances for distance in row)}, reverse=True)
    lower = upper = 2 * size
    below = above = ZERO
    for end, start in pairwise(radii):
        fewest, most = _covering(distances, start)
        spend(200, bits(below) + bits(above))
        below += (end - start) * _root_log(144, fewest, draws).lower
        above += (end - start) * _root_log(144, most, draws).upper
        lower, upper = min(lower, 2 * start + below), min(upper, 2 * start + above)
    return Enclosure(lower, upper)


def entropy_bound(about: Sequence[Object], claim: Record) -> Measured:
    rows, _, draws, wording = read_table(about, claim)
    functions = sorted({tuple(sign * x for x in values) for values in zip(*rows, strict=True) for sign in (1, -1)})
    size = max(map(max, functions))
    if claim.choice("by", ("massart", "dudley")) == "dudley":
        return Measured(_dudley(functions, size, draws), f"Dudley's entropy bound for {wording}")
    root = _root_log(2, len(functions), draws)
    return Measured(root * size, f"Massart's bound for {wording}")
