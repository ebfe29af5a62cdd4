"""A statement's parameters, from what a user types or passes."""

from collections.abc import Iterable
from typing import Any

from exactgen.formats import sources, values
from exactgen.formats.latent import as_law
from exactgen.kernel.arithmetic.numbers import bits
from exactgen.kernel.errors import BadInput
from exactgen.kernel.limits import within
from exactgen.kernel.objects import Law, Object
from exactgen.kernel.records import shown
from exactgen.statements.definition import MAX_PARAMETER_BITS, Choice, Kind, Many, Rational, Whole


def kind_in_words(kind: Kind) -> str:
    if isinstance(kind, Whole):
        return f"a whole number from {kind.least} to {kind.most}"
    if isinstance(kind, Choice):
        return f"one of {', '.join(kind.words)}"
    if isinstance(kind, Many):
        return f"a list of 1 to {kind.most} entries, each {kind_in_words(kind.kind)}"
    if isinstance(kind, Rational):
        return "a rational"
    names = {"Points": "point set", "Lemmas": "lemma file", "Density": "density on the unit cube"}
    return "a " + names.get(kind.__name__, kind.__name__.lower())


def _object(kind: type[Object], value: Any, activation: str | None) -> Object:
    if kind.__name__ == "Formula" and isinstance(value, str):
        from exactgen.formats.formulas import read_formula

        return read_formula(value)
    if kind.__name__ == "Lemmas":
        from exactgen.formats.lemmas import lemmas_of

        return value if isinstance(value, kind) else lemmas_of(value)
    found = sources.load(value, activation=activation)
    return as_law(found) if issubclass(kind, Law) else found


def read_setting(kind: Kind, value: Any, name: str, activation: str | None = None) -> Any:
    """Numbers may be text, objects may be SOURCEs, and a list may be text with commas."""
    found = shown(value)
    if isinstance(kind, Whole | Rational):
        number = values.exact(value, name)
        within(bits(number), MAX_PARAMETER_BITS, f"bits in {name}")
        if isinstance(kind, Rational):
            return number
        if number.denominator == 1 and kind.least <= number <= kind.most:
            return int(number)
    elif isinstance(kind, Choice):
        if value in kind.words:
            return value
    elif isinstance(kind, Many):
        entries = (
            value.split(",") if isinstance(value, str) else list(value) if isinstance(value, Iterable) else [value]
        )
        if 1 <= len(entries) <= kind.most:
            return tuple(read_setting(kind.kind, entry, name, activation) for entry in entries)
        found = f"{len(entries)} entries"
    else:
        if isinstance(loaded := _object(kind, value, activation), kind):
            return loaded
        found = loaded.describe()
    raise BadInput(f"{name} must be {kind_in_words(kind)}, not {found}")
