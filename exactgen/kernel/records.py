"""Strict reading of certificate JSON: every value has its type checked, and no field goes unread."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.errors import Malformed
from exactgen.kernel.limits import MAX_DIGITS, MAX_NESTING, spend, within

Json = Any
_SHORT = 200  # characters; a longer rational costs more to read than its place in a list pays for
_RATIONAL = re.compile(r"-?[0-9]+(?:/[1-9][0-9]*)?").fullmatch


def shown(value: object) -> str:
    """A short, printable form of an untrusted value."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    if not isinstance(value, str | int | float | None):
        return f"a value of type {type(value).__name__}"
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."


def unique_keys(pairs: list[tuple[str, Json]]) -> dict[str, Json]:
    fields: dict[str, Json] = {}
    for key, value in pairs:
        if key in fields:
            raise Malformed(f"the key {shown(key)} appears twice")
        fields[key] = value
    return fields


def _no_float(text: str) -> NoReturn:
    raise Malformed(f'{text[:40]} is not exact here: write a rational as a string, such as "1/3"')


def parse_json(text: str) -> Json:
    try:
        return json.loads(text, object_pairs_hook=unique_keys, parse_float=_no_float, parse_constant=_no_float)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"not valid JSON: {error}") from None


def rational(value: Json, place: str) -> Q:
    if type(value) is not str or not _RATIONAL(value):
        raise Malformed(f'{place}: expected a rational such as "-7/8", found {shown(value)}')
    if len(value) > _SHORT:
        within(len(value), MAX_DIGITS, f"digits in {place}")
        spend(10, 4 * len(value))
    return Q(value)


def integer(value: Json, place: str, least: int = 0, most: int = 1 << 62) -> int:
    if type(value) is not int or not least <= value <= most:
        raise Malformed(f"{place}: expected an integer from {least} to {most}, found {shown(value)}")
    return value


def sequence(value: Json, place: str, length: int | None = None) -> list[Json]:
    if type(value) is not list:
        raise Malformed(f"{place}: expected a list, found {shown(value)}")
    if length is not None and len(value) != length:
        raise Malformed(f"{place}: expected {length} entries, found {len(value)}")
    return value


def rationals(value: Json, place: str, length: int | None = None) -> list[Q]:
    spend(8 * len(sequence(value, place, length)))
    if set(map(type, value)) - {str}:
        return [rational(entry, place) for entry in value]
    read = {text: rational(text, place) for text in dict.fromkeys(value)}  # weights repeat, and then share their memory
    return list(map(read.__getitem__, value))


class Record:
    """A JSON object under inspection. Use it in a `with`: leaving rejects the fields nobody asked for.

    Reading is paid for, since any number of claims may name one long list of witnesses.
    """

    def __init__(self, value: Json, place: str, depth: int = 0) -> None:
        if not isinstance(value, dict):
            raise Malformed(f"{place}: expected an object, found {shown(value)}")
        within(depth, MAX_NESTING, "levels of nesting")
        spend(50 + len(value))
        self.place, self._depth = place, depth
        self._fields: Mapping[str, Json] = value
        self._unread = set(value)

    def __enter__(self) -> "Record":
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        if error_type is None and self._unread:
            raise Malformed(f"{self.place}: unknown field {shown(min(self._unread, key=str))}")

    def __contains__(self, key: str) -> bool:
        return key in self._fields

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def at(self, key: str) -> str:
        return f"{self.place}.{key}"

    def raw(self, key: str) -> Json:
        if key not in self._fields:
            raise Malformed(f"{self.place}: the field {shown(key)} is missing")
        self._unread.discard(key)
        value = self._fields[key]
        if type(value) in (str, list):
            spend(len(value))
        return value

    def text(self, key: str) -> str:
        value = self.raw(key)
        if type(value) is not str:
            raise Malformed(f"{self.at(key)}: expected a string, found {shown(value)}")
        return value

    def choice(self, key: str, allowed: Collection[str]) -> str:
        value = self.text(key)
        if value not in allowed:
            raise Malformed(f"{self.place}: unknown {key} {shown(value)}")
        return value

    def integer(self, key: str, least: int = 0, most: int = 1 << 62) -> int:
        return integer(self.raw(key), self.at(key), least, most)

    def rational(self, key: str) -> Q:
        return rational(self.raw(key), self.at(key))

    def positive(self, key: str) -> Q:
        if (number := self.rational(key)) <= 0:
            raise Malformed(f"{self.at(key)}: expected a positive number")
        return number

    def sequence(self, key: str, length: int | None = None) -> list[Json]:
        return sequence(self.raw(key), self.at(key), length)

    def rationals(self, key: str, length: int | None = None) -> list[Q]:
        return rationals(self.raw(key), self.at(key), length)

    def int64s(self, key: str, length: int | None = None, bound: int = 1 << 62) -> NDArray[np.int64]:
        """A flat list of integers of size at most `bound`. In memory, an int64 array stands for the list."""
        value = self.raw(key)
        if not (type(value) is np.ndarray and value.dtype == np.int64 and value.ndim == 1):
            value = self.sequence(key)
            if set(map(type, value)) - {int} or max(map(abs, value), default=0) >= 1 << 63:
                raise Malformed(f"{self.at(key)}: expected integers of size at most {bound}")
        array = np.array(value, dtype=np.int64)
        if length is not None and len(array) != length:
            raise Malformed(f"{self.at(key)}: expected {length} entries, found {len(array)}")
        if len(array) and not -bound <= int(array.min()) <= int(array.max()) <= bound:
            raise Malformed(f"{self.at(key)}: expected integers of size at most {bound}")
        return array

    def record(self, key: str) -> "Record":
        return Record(self.raw(key), self.at(key), self._depth + 1)

    def records(self, key: str) -> list["Record"]:
        entries = enumerate(self.sequence(key))
        return [Record(entry, f"{self.at(key)}[{index}]", self._depth + 1) for index, entry in entries]
