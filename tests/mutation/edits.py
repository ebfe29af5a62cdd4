"""Random edits of a certificate's JSON."""

import re
import struct
from base64 import b64decode, b64encode
from copy import deepcopy
from fractions import Fraction

from exactgen.kernel.objects import KINDS
from exactgen.kernel.table import QUANTITIES, RULES
from exactgen.upgrade.witnesses import W1_RULES

RATIONAL = re.compile(r"-?[0-9]+(/[1-9][0-9]*)?").fullmatch
TOKEN = re.compile(r"[0-9.]+|\w+|\S").finditer
STRANGERS = [
    None,
    True,
    0,
    -1,
    0.5,
    2**63,
    "",
    "0",
    "1/0",
    "NaN",
    "é",
    [],
    {},
    [[]],
    [None],
    ["0", "1"],
    {"rule": "same"},
]
WORDS = [
    ("l2", "l1", "linf"),
    ("yes", "no"),
    ("tanh", "sigmoid"),
    ("massart", "dudley"),
    ("parts", "cells"),
    ("histogram", "grid"),
    ("float32", "float64", "batchnorm"),
    ("minimum", "maximum", "integral"),
    ("highest", "lowest"),
    ("depth", "width", "connectivity", "largest-weight"),
    ("rademacher", "expected-ipm"),
    *map(sorted, (KINDS, QUANTITIES, RULES, W1_RULES)),
]
SYMBOLS = [("+", "-", "*", "/", "^"), ("exp", "log", "sqrt", "sin", "cos", "abs"), ("min", "max")]
OPERANDS = ["0", "1", "2", "3", "0.5", "1e-100", "x", "y", "pi", "(-1)", "(x - 1/2)", "abs(x)", "sqrt(x)"]
PARTS = {"objects": 8, "witnesses": 7, "steps": 9, "claims": 4, "statement": 3}


def places(holder, key):
    """(container, key) of a value and of everything inside it."""
    yield holder, key
    value = holder[key]
    for inner in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield from places(value, inner)


def _integer(chance, value):
    if chance.random() < 0.15:
        return chance.choice([1, -1]) * 2 ** chance.choice([12, 29, 30, 31, 53, 60, 62, 63, 64]) - chance.randrange(2)
    return chance.choice([value + 1, value - 1, value + 2, 2 * value, value // 2, -value, 0, 1, chance.randrange(9)])


def _rational(chance, value):
    if value.denominator == 1 and chance.random() < 0.4:
        return _integer(chance, value.numerator)
    step = chance.choice([1, -1]) * Fraction(1, chance.choice([1, 2, 3, 7, 16, 1000, 2**31, 2**62, 10**100]))
    return chance.choice([value + step, value + step, value * (1 + step), value * step, value / step, -value, 0])


def _formula(chance, text):
    token = chance.choice(list(TOKEN(text)))
    others = next((group for group in SYMBOLS if token[0] in group), OPERANDS)
    return text[: token.start()] + chance.choice(others) + text[token.end() :]


def _packed(chance, text, code):
    data = bytearray(b64decode(text))
    data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
    if chance.random() < 0.3:
        extremes = [-(2**63), 2**62, 2**63 - 1] if code == "<q" else [5e-324, -0.0, 1e308, float("inf"), float("nan")]
        data[:8] = struct.pack(code, chance.choice(extremes))
    return b64encode(data).decode()


def _like(chance, key, value, names):
    """Another value of the same sort."""
    if type(value) is int:
        return _integer(chance, value)
    if type(value) is not str or not value.strip():
        return "1"
    if key in ("text", "formula", "weight", "root"):
        return _formula(chance, value)
    if key in ("int64", "float64") and len(value) > 11:
        return _packed(chance, value, "<q" if key == "int64" else "<d")
    if RATIONAL(value):
        return str(_rational(chance, Fraction(value)))
    groups = [group for group in WORDS if value in group] if key in ("quantity", "kind", "rule") else []
    groups = groups or [group for group in [*names, *WORDS] if value in group] or [[value + "-corrected"]]
    return chance.choice(chance.choice(groups))


def _restructure(chance, holder, key, everywhere):
    value = holder[key]
    match chance.randrange(7):
        case 0:
            del holder[key]
        case 1:
            holder[key] = deepcopy(chance.choice(STRANGERS))
        case 2:
            donor, place = chance.choice(everywhere)
            holder[key] = deepcopy(donor[place])
        case 3 if isinstance(holder, list):
            holder.insert(key, deepcopy(value))
        case 4 | 5 if isinstance(holder, list):
            other = chance.randrange(len(holder))
            holder[key], holder[other] = holder[other], value
        case _ if isinstance(value, list):
            holder[key] = chance.choice([value[::-1], value[1:], value[:-1], value + deepcopy(value), []])
        case _ if isinstance(value, dict):
            value["extra"] = "0"
        case _:
            holder[key] = [value]


def edit(chance, certificate, names):
    """Change one place. `names` holds groups of words that may stand for each other."""
    parts = [part for part in PARTS if certificate.get(part)] if chance.random() < 0.99 else []
    if not parts:
        parts = list(certificate)
    (part,) = chance.choices(parts, [PARTS.get(part, 1) for part in parts])
    everywhere = list(places(certificate, part))
    leaves = [(holder, key) for holder, key in everywhere if not isinstance(holder[key], list | dict)]
    if leaves and chance.random() < 0.75:
        holder, key = chance.choice(leaves)
        holder[key] = _like(chance, key, holder[key], names)
    else:
        _restructure(chance, *chance.choice(everywhere), everywhere)
