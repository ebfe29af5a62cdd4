"""What can be claimed. Each module is one `quantity`, and has `measure(about, claim, witnesses) -> Measured`.

`about` holds the objects that the claim names, `claim` its further fields, and `witnesses` its list of witnesses.
A quantity is a real number fixed by `about` and `claim` alone; witnesses only help to enclose it.
"""

from collections.abc import Sequence
from typing import NamedTuple

from exactgen.kernel.arithmetic.numbers import Enclosure
from exactgen.kernel.errors import Malformed
from exactgen.kernel.objects import Object, Wanted, expect
from exactgen.kernel.records import Record


class Measured(NamedTuple):
    enclosure: Enclosure
    wording: str  # names the quantity with all its options; {0}, {1}, ... stand for the objects


def exactly_these(about: Sequence[Object], count: int, claim: Record) -> Sequence[Object]:
    if len(about) != count:
        raise Malformed(f"{claim.at('of')}: expected {count} object(s), found {len(about)}")
    return about


def no_witness(claim: Record, witnesses: Sequence[Record]) -> None:
    if witnesses:
        raise Malformed(f"{claim.place}: this quantity takes no witness")


def only(about: Sequence[Object], wanted: type[Wanted], claim: Record) -> Wanted:
    return expect(exactly_these(about, 1, claim)[0], wanted, claim.at("of"))
