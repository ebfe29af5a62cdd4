"""Small valid certificates, with every kind of object, quantity and rule among them, in both formats."""

import json
import pkgutil
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from exactgen.formats.certificates import certificate_of
from exactgen.kernel.certificate import check
from exactgen.upgrade.witnesses import Witnesses
from mutation import examples

RELEASED = Path(__file__).parents[1] / "released" / "format-1"
STATEMENTS = Path(__file__).parents[2] / "certificates"
SMALL = 1200  # characters


class Seed(NamedTuple):
    text: str
    weight: float


def _alone(whole, claim):
    """One claim of a certificate of format 1, with what it needs."""
    used = {*claim["of"], *(whole["objects"][name].get("network") for name in claim["of"])}
    objects = {name: record for name, record in whole["objects"].items() if name in used}
    witnesses = {name: listed for name, listed in whole["witnesses"].items() if name == claim.get("witness")}
    return {"format": whole["format"], "version": 1, "objects": objects, "claims": [claim], "witnesses": witnesses}


def _released():
    groups, borrowed = defaultdict(list), defaultdict(set)
    for path in sorted(RELEASED.glob("rules/*.json")):
        groups[path.stem.rpartition("-")[0]].append(path.read_text(encoding="utf-8"))
    for path in sorted(RELEASED.glob("statements/*.json")):
        whole = json.loads(path.read_text(encoding="utf-8"))
        for claim in whole["claims"]:
            borrowed[claim["quantity"]].add(json.dumps(_alone(whole, claim)))
    for group, texts in borrowed.items():
        shortest = sorted(texts, key=lambda text: (len(text), text))
        groups[group] += shortest[:1] + [text for text in shortest[1:] if len(text) < SMALL]
    return groups


def _upgraded(text):
    checked = check(json.loads(text), Witnesses)
    return json.dumps(certificate_of(checked.facts, checked.objects))


@cache
def seeds():
    """Each quantity and each rule has an equal share; format 1 a third of that; statements a tenth together."""
    released, groups = _released(), defaultdict(list)
    for group, texts in released.items():
        groups[group] += map(_upgraded, texts)
    for module in pkgutil.iter_modules(examples.__path__):
        for group, fact in import_module(f"{examples.__name__}.{module.name}").facts():
            groups[group].append(json.dumps(certificate_of([fact], {})))
    found = {
        f"{prefix}{group}-{k}": Seed(text, share / len(texts))
        for prefix, share, grouped in (("", 1, groups), ("format-1-", 1 / 3, released))
        for group, texts in grouped.items()
        for k, text in enumerate(texts)
    }
    statements = {path.stem: path.read_text(encoding="utf-8") for path in sorted(STATEMENTS.glob("*.json"))}
    sizes = {name: max(len(text), 2000) ** -1.5 for name, text in statements.items()}
    share = sum(seed.weight for seed in found.values()) / 9 / sum(sizes.values())
    return found | {name: Seed(text, share * sizes[name]) for name, text in statements.items()}
