"""The papers' statements, worded as kernel claims. This package is trusted as a theorem's wording is.

The module relu/thm_4_4.py holds relu/thm-4.4 as STATEMENT, and may hold its CORRECTED and SHARP forms.
"""

import pkgutil
import re
from functools import cache
from importlib import import_module
from typing import NamedTuple

from exactgen.statements.definition import Statement


class Paper(NamedTuple):
    authors: str
    title: str


PAPERS = {
    "relu": Paper(
        "Perekrestenko, Müller and Bölcskei",
        "Constructive Universal High-Dimensional Distribution Generation through Deep ReLU Networks",
    ),
    "gan": Paper(
        "Chen, Liao, Zha and Zhao",
        "Statistical Guarantees of Generative Adversarial Networks for Distribution Estimation",
    ),
}
_FORMS = {"": "STATEMENT", "-corrected": "CORRECTED", "-sharp": "SHARP"}
_FORMS |= {"-literal": "LITERAL", "-any-zero": "ANY_ZERO", "-any-map": "ANY_MAP"}  # other readings


def _reading_order(name: str) -> tuple[bool, list[int], str]:
    numbers = [int(number) for number in re.findall(r"[0-9]+", name)]
    return not numbers, numbers, name


@cache
def _modules() -> dict[str, str]:
    """The module of each printed statement, found without loading any."""
    found = {}
    for paper in PAPERS:
        package = import_module(f"{__name__}.{paper}")
        names = [module.name for module in pkgutil.iter_modules(package.__path__) if module.name[0] != "_"]
        for name in sorted(names, key=_reading_order):
            spelled = re.sub(r"(?<=[0-9])_(?=[0-9])", ".", name).replace("_", "-")
            found[f"{paper}/{spelled}"] = f"{package.__name__}.{name}"
    return found


def find(identifier: str) -> Statement | None:
    for suffix, attribute in _FORMS.items():
        if identifier.endswith(suffix) and (module := _modules().get(identifier.removesuffix(suffix))):
            statement: Statement | None = getattr(import_module(module), attribute, None)
            return statement
    return None


def catalogue() -> dict[str, Statement]:
    """Every statement by its ID, each followed by its corrected and sharp forms."""
    identifiers = (printed + suffix for printed in _modules() for suffix in _FORMS)
    return {identifier: statement for identifier in identifiers if (statement := find(identifier))}
