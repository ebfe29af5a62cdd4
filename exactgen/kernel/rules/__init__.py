"""The rules, by family. kernel/table.py lists them, and `derive` alone calls them."""

from collections.abc import Sequence

from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import Fact
from exactgen.kernel.objects import Object, Wanted, expect
from exactgen.kernel.records import Record
from exactgen.kernel.words import counted


def exactly_these(about: Sequence[Object], count: int, fields: Record) -> Sequence[Object]:
    if len(about) != count:
        raise Malformed(f"{fields.at('of')}: expected {counted(count, 'object')}, found {len(about)}")
    return about


def only(about: Sequence[Object], wanted: type[Wanted], fields: Record) -> Wanted:
    return expect(exactly_these(about, 1, fields)[0], wanted, fields.at("of"))


def require(premise: Fact, quantity: str, about: Sequence[Object], fields: Record) -> None:
    """The premise must be about this quantity of these objects. Its options are the caller's to check."""
    if not premise.subject.is_same(premise.subject._replace(quantity=quantity, objects=tuple(about))):
        raise Rejected(f"{fields.place}: a premise is not about {quantity} of these objects")
