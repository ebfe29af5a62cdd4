"""On a line, μ − ν has atoms and a piecewise-linear density."""

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.geometry.profiles import absolute_mass, combined
from exactgen.kernel.objects import Law
from exactgen.kernel.records import Record
from exactgen.kernel.rules.lines.lines import line_profile
from exactgen.kernel.rules.variation import bounds_tv


@bounds_tv
def bound(first: Law, second: Law, witness: Record) -> Enclosure:
    return absolute_mass(combined([line_profile(first), line_profile(second).scaled(-1)])) / 2
