"""A finite symmetric class of networks, seen through n independent draws from finitely many atoms."""

from collections import Counter
from collections.abc import Iterable, Sequence
from operator import add
from typing import NamedTuple

from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Malformed
from exactgen.kernel.laws.points import Points
from exactgen.kernel.limits import spend, within
from exactgen.kernel.objects import Object, expect
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes.expectations import atoms
from exactgen.kernel.rules.classes.reading import critics, listed
from exactgen.kernel.words import counted

MAX_DRAWS = 1 << 30
MAX_SUMS = 1 << 22  # numbers in the table of distinct sums

Row = tuple[Q, ...]


class Table(NamedTuple):
    rows: list[Row]  # rows[j][i] is network i at atom j
    weights: list[int]
    draws: int
    wording: str


def read_table(about: Sequence[Object], claim: Record) -> Table:
    """From the objects [points, network, ...] and the field `n`."""
    if not about:
        raise Malformed(f"{claim.at('of')}: expected a point set and networks")
    law = expect(about[0], Points, claim.at("of"))
    networks, draws = critics(about[1:], claim.at("of"), law.dimension), claim.integer("n", 1, MAX_DRAWS)
    points, weights = zip(*atoms(law), strict=True)
    spend(20 * len(points) * len(networks))
    rows = [tuple(network.evaluate(point)[0] for network in networks) for point in points]
    return Table(
        rows, list(weights), draws, f"the class {listed(1, len(about))} for {counted(draws, 'draw')} from {{0}}"
    )


def mean_largest_average(outcomes: Iterable[tuple[Row, int]], draws: int) -> Q:
    """E max_i |(v_1 + ... + v_n)_i|/n for independent vectors with these weighted outcomes, by listing every sum."""
    vectors, weights = zip(*outcomes, strict=True)
    size, whole = len(vectors[0]), sum(weights)
    numerators, denominator = over_one_denominator([x for vector in vectors for x in vector])
    steps: Counter[tuple[int, ...]] = Counter()
    for row, weight in zip(numerators.reshape(-1, size).tolist(), weights, strict=True):
        steps[tuple(row)] += weight
    longest = draws * whole.bit_length() + max(abs(x) for step in steps for x in step).bit_length()
    sums = Counter({(0,) * size: 1})
    for _ in range(draws):
        spend(len(sums) * len(steps) * (5 + size), longest)
        before, sums = sums, Counter()
        for step, weight in steps.items():
            for partial, count in before.items():
                sums[tuple(map(add, partial, step))] += count * weight
            within(len(sums) * (size + longest // 512), MAX_SUMS, "distinct sums to list")
    return Q(sum(count * max(map(abs, sum_)) for sum_, count in sums.items()), whole**draws * denominator * draws)
