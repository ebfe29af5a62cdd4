"""What claims are about. The module of each `kind` has `read(record, known) -> Object`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from importlib import import_module
from typing import Any, NamedTuple, TypeVar

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput, LimitExceeded, Malformed, Rejected
from exactgen.kernel.records import Json, Record, shown

KINDS = {
    "network": "networks.network",
    "formula": "terms.formula",
    "matrix": "matrix",
    "lemmas": "lemmas.text",
    **{kind: f"laws.{kind}" for kind in ("histogram", "points", "grid", "density", "pushforward")},
    **{kind: f"laws.{kind}" for kind in ("normal", "family", "mixture", "stretched")},
}
Box = tuple[tuple[Q, Q], ...]
View = TypeVar("View")


class Object(ABC):
    """Immutable, and valid once constructed."""

    @abstractmethod
    def to_json(self, name_of: Callable[["Object"], str]) -> dict[str, Json]:
        """The record that `read` takes; `name_of` names the objects that this one refers to."""

    @abstractmethod
    def describe(self) -> str:
        """A noun phrase that tells a reader which object this is."""


class Bounds(NamedTuple):
    """The view as a box that holds all the mass."""

    box: Box


class Means(NamedTuple):
    """The view as the mean of each coordinate."""

    values: Sequence[Enclosure]


Views = dict[type, Callable[[], Any]]


class Law(Object):
    """A probability law on ℝ^d. It offers views of itself, and a rule asks for those that it needs.

    A view is a class, most of them in views.py. Every law offers its own class.
    """

    @property
    @abstractmethod
    def dimension(self) -> int: ...

    def views(self) -> Views:
        """How to make each further view that holds for this very law. The law itself keeps what is costly to make."""
        return {}

    def guided(self, witness: Record) -> Views:
        """Those of its views that depend on a choice, made with the choices in this witness."""
        return {}

    @cached_property
    def _offered(self) -> frozenset[type]:
        return frozenset(self.views())

    def offers(self, kind: type) -> bool:
        return kind in self._offered or isinstance(self, kind)

    def view(self, kind: type[View], witness: Record | None = None) -> View:
        """There is never a default: without the view, the rule does not apply."""
        if isinstance(self, kind):
            return self
        if kind not in (views := self.views()):
            raise Rejected(f"this rule does not apply to {self.describe()}")
        made: View = (views | (self.guided(witness) if witness else {}))[kind]()
        return made

    def bounding_box(self) -> Box:
        return self.view(Bounds).box

    def mean(self) -> list[Enclosure]:
        return list(self.view(Means).values)


Known = Mapping[str, Object]
Wanted = TypeVar("Wanted", bound=Object)


def read_object(record: Record, known: Known) -> Object:
    with record:
        kind = import_module(f"exactgen.kernel.{KINDS[record.choice('kind', KINDS)]}")
        try:
            result: Object = kind.read(record, known)
        except (Malformed, LimitExceeded):
            raise
        except BadInput as error:
            raise Malformed(f"{record.place}: {error}") from None
    return result


def named(name: Json, known: Known, place: str) -> Object:
    if type(name) is not str or name not in known:
        raise Malformed(f"{place}: there is no object named {shown(name)} to refer to")
    return known[name]


def expect(found: Object, wanted: type[Wanted], place: str) -> Wanted:
    if not isinstance(found, wanted):
        raise Malformed(f"{place}: expected a {wanted.__name__.lower()}, found {found.describe()}")
    return found


def expect_law(found: Object, place: str) -> Law:
    return expect(found, Law, place)  # type: ignore[type-abstract]
