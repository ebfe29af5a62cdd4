"""One canonical form of each object. It says whether two are the same, and its hash is the object's fingerprint."""

import json
from hashlib import sha256
from math import gcd

import numpy as np

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.masses import masses_to_json
from exactgen.kernel.laws.points import MAX_SPELLED_OUT, Points
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Json

SHORT = 12  # hexadecimal digits: enough against a mix-up, but not against a forger


def _packed(points: Points) -> Json:
    """Many coordinates, however they are held: as floats if all are floats, else as integers in lowest terms."""
    floats = points.coordinates
    if floats.dtype != np.float64 or points.denominator != 1:
        tops, bottom = points.integers
        common = gcd(bottom, int(np.gcd.reduce(tops, axis=None)))
        tops, bottom = tops // common if tops.any() else tops, bottom // common
        sizes = abs(tops)
        if tops.dtype == np.int64 and sizes.max() < 1 << 53 and bottom.bit_count() == 1 and bottom < 1 << 1000:
            floats = tops / float(bottom)
        elif bottom.bit_count() == 1 and all(_is_float(Q(int(top), bottom)) for top in tops.flat):
            floats = np.array([float(Q(int(top), bottom)) for top in tops.flat])
        elif sizes.max() < 1 << 62:
            return [f"{bottom:x}", "int64", sha256(tops.astype("<i8").tobytes()).hexdigest()]
        else:
            return [f"{bottom:x}", [f"{top:x}" for top in tops.flat]]
    return sha256((floats + 0.0).astype("<f8", copy=False).tobytes()).hexdigest()


def _is_float(value: Q) -> bool:
    return abs(value) < 1 << 1024 and Q(float(min(abs(value), Q(np.finfo(float).max)))) == abs(value)


class Digests:
    """Remembers the objects that it has seen."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[Object, str]] = {}  # holding the object keeps its id from being reused

    def canonical(self, found: Object) -> str:
        """Its record, without what only tells how it was stored. An object that it refers to is given by its hash."""
        if isinstance(found, Points) and not isinstance(found, Grid) and found.coordinates.size > MAX_SPELLED_OUT:
            record = {"kind": "points", "dimension": found.dimension, "packed": _packed(found)}
            record |= {"weights": masses_to_json(found.weights)} if found.is_weighted else {}
        else:
            record = {key: value for key, value in found.to_json(self.of).items() if key != "rounded"}
        return json.dumps(record, sort_keys=True, separators=(",", ":"), check_circular=False)

    def of(self, found: Object) -> str:
        """The SHA-256 of the canonical form."""
        if id(found) not in self._seen:
            self._seen[id(found)] = found, sha256(self.canonical(found).encode()).hexdigest()
        return self._seen[id(found)][1]

    def fingerprint(self, found: Object) -> str:
        return self.of(found)[:SHORT]
