"""The least value of a histogram's density on its cells."""

from collections.abc import Sequence
from itertools import pairwise, product
from math import prod

from exactgen.kernel.arithmetic.numbers import Enclosure, Q, longest_bits
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.limits import spend
from exactgen.kernel.objects import Object
from exactgen.kernel.quantities import Measured, no_witness, only
from exactgen.kernel.records import Record


def measure(about: Sequence[Object], claim: Record, witnesses: Sequence[Record]) -> Measured:
    no_witness(claim, witnesses)
    histogram = only(about, Histogram, claim)
    longest = sum(longest_bits(cuts) for cuts in histogram.edges) + histogram.total.bit_length()
    spend(histogram.weights.size * (histogram.dimension + 3), longest)
    sides = product(*([right - left for left, right in pairwise(cuts)] for cuts in histogram.edges))
    cells = zip(histogram.weights.ravel().tolist(), sides, strict=True)
    least = min(mass / prod(lengths, start=Q(histogram.total)) for mass, lengths in cells)
    return Measured(Enclosure.exactly(least), "the least density of {0}")
