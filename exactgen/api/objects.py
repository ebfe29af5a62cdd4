"""What the public laws and networks share. Each holds a reading; the mathematics is that of the kernel's object."""

from importlib import import_module
from typing import Any, ClassVar, Unpack, get_args

from exactgen.formats import sources
from exactgen.formats.options import Options
from exactgen.formats.readings import Reading
from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.fingerprints import Digests
from exactgen.kernel.objects import Object

_FACADES: dict[type, type["Held"]] = {}  # by the kernel's class


class Held:
    reading: Reading
    holds: ClassVar[Any]  # a class of the kernel, or a union of them

    def __init_subclass__(cls) -> None:
        for kind in get_args(cls.holds) or [cls.holds]:
            _FACADES.setdefault(kind, cls)

    @property
    def _found(self) -> Any:
        return self.reading.found

    @property
    def fingerprint(self) -> str:
        """A short hash of the content, as `verify` prints it."""
        return Digests().fingerprint(self._found)

    def describe(self) -> str:
        return self.reading.found.describe()

    def __repr__(self) -> str:
        return f"<{self.reading.describe()}>"

    def _repr_html_(self) -> str:
        from exactgen.show.cards import object_card

        return object_card(self._found)


Source = sources.Source


def in_fractions(value: Any) -> Any:
    """The same nested tuples, with a `Fraction` for each of the kernel's rationals."""
    if isinstance(value, tuple | list):
        return tuple(map(in_fractions, value))
    return to_fraction(value) if isinstance(value, Q) else value


def public(found: Reading | Object) -> Any:
    """The public law or network that holds this one. A formula is given as its text."""
    reading = found if isinstance(found, Reading) else Reading(found)
    for home in ("laws", "densities", "targets"):
        if type(reading.found) not in _FACADES:
            import_module(f"exactgen.api.{home}")  # defining a facade lists it
    if not (facades := [_FACADES[kind] for kind in type(reading.found).__mro__ if kind in _FACADES]):
        return str(reading.found)
    result = object.__new__(facades[0])
    result.reading = reading
    return result


def load(source: Source, **options: Unpack[Options]) -> Any:
    """The network or law that a SOURCE names: `photo.png`, `hist:FILE`, `uniform:2`, `FILE.json`, ..."""
    return public(sources.read(source, **options))
