"""E sup_f (1/n)·Σ ξ_i·f(x_i), with fair signs ξ_i, for a finite symmetric class and a law on finitely many atoms."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes.sampling import mean_largest_average, read_table


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    rows, weights, draws, wording = read_table(about, claim, witnesses)
    signed = [*rows, *(tuple(-value for value in row) for row in rows)]
    value = mean_largest_average(zip(signed, weights * 2, strict=True), draws)
    return Measured(Enclosure.exactly(value), f"the Rademacher complexity of {wording}")
