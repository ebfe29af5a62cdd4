"""E d_F(μ̂_n, μ) for a finite symmetric class F and a law μ on finitely many atoms."""

from collections.abc import Sequence
from operator import sub

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, bits
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes.sampling import mean_largest_average, read_table


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    rows, weights, draws, wording = read_table(about, claim, witnesses)
    means, whole = [ZERO] * len(rows[0]), sum(weights)
    for row, weight in zip(rows, weights, strict=True):
        spend(4 * len(row), max(map(bits, means)) + max(map(bits, row)))
        means = [mean + value * weight / whole for mean, value in zip(means, row, strict=True)]
    spend(len(rows) * len(means), max(map(bits, means)))
    centred = [tuple(map(sub, row, means)) for row in rows]
    value = mean_largest_average(zip(centred, weights, strict=True), draws)
    return Measured(Enclosure.exactly(value), f"the mean IPM between sample and law, of {wording}")
