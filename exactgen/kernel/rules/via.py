"""The triangle inequality through a third law, whose distances to the two are bounded by witnesses of their own."""

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.objects import Law, expect_law, read_object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import Bounds, enclose


def triangle(before: Enclosure, after: Enclosure) -> Bounds:
    return Bounds(max(before.lower - after.upper, after.lower - before.upper), before.upper + after.upper)


def bound(first: Law, second: Law, ground: str, witness: Record) -> Bounds:
    middle = expect_law(read_object(witness.record("law"), {}), witness.at("law"))
    before = enclose(first, middle, ground, witness.records("first"))
    return triangle(before, enclose(middle, second, ground, witness.records("second")))
