"""Certificates with one fault each. A module here has `VALID`, a dict of sound certificates, and a list `FAULTS`."""

import copy
import csv
import io
import json
import pkgutil
from fractions import Fraction
from importlib import import_module
from typing import Any, NamedTuple

TINY = Fraction(1, 10**100)
GONE = object()  # as a new value, deletes the field or entry


class Fault(NamedTuple):
    name: str
    fault: str  # what is wrong, in words
    content: Any  # a certificate, or the bytes of a file
    status: int  # 1 if it is well formed but unproved; 2 if it is malformed or past a limit
    reason: str  # a part of exactgen's message


def certificate(objects, claims, witnesses):
    head = {"format": "exactgen-certificate", "version": 1}
    return head | {"objects": objects, "claims": claims, "witnesses": witnesses}


def claim(quantity, about, lower, upper=None, **fields):
    return {"quantity": quantity, "of": about.split(), **fields, "lower": lower, "upper": upper or lower}


def changed(original, path, value):
    """A copy with a new value at a path such as "claims.0.upper". A function is applied to the old value."""
    result = place = copy.deepcopy(dict(original))
    *parents, last = (int(key) if key.lstrip("-").isdigit() else key for key in path.split("."))
    for key in parents:
        place = place[key]
    if value is GONE:
        del place[last]
    else:
        place[last] = value(place[last]) if callable(value) else value
    return result


def nudged(amount):
    return lambda text: str(Fraction(text) + amount)


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode() + b"\n"


def families():
    return [module.name for module in pkgutil.iter_modules(__path__)]


def files_of(family):
    """Name → bytes, for the family's folder."""
    module = import_module(f"{__name__}.{family}")
    valid = [Fault(f"valid-{name}", "none", content, 0, "") for name, content in module.VALID.items()]
    files, index = {}, io.StringIO()
    rows = csv.writer(index, lineterminator="\n")
    rows.writerow(["file", "status", "reason", "fault"])
    for name, fault, content, status, reason in [*valid, *module.FAULTS]:
        assert f"{name}.json" not in files, name
        files[f"{name}.json"] = as_bytes(content)
        rows.writerow([f"{name}.json", status, reason, fault])
    return files | {"index.csv": index.getvalue().encode()}
