"""Default instances, exhibits and witnesses for the statements. Nothing here is trusted, and `verify` never loads it.

Each module of relu/ and gan/ may hold a table CHECKS, from a statement's ID to its `Check`.
"""

import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from exactgen.kernel.facts import Fact, Witness
from exactgen.statements.cases import Need

__all__ = ["Check", "Need", "Values", "checks_of"]

Values = Mapping[str, Any]


@dataclass(frozen=True)
class Check:
    # The default parameters; or a function, with a default for each, that returns those which it derives.
    instance: Values | Callable[..., Values] = field(default_factory=dict)
    instances: Sequence[Values] = ({},)  # what each default instance sets
    exhibits: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # each from the values so far
    # The witness for the rule that has the quantity's name, or the fact itself; None for the usual search.
    witnesses: Callable[[Need, Any], Witness | Fact | None] | None = None
    proof: Path | None = None  # the lemma file that is its exhibit


@cache
def checks_of(paper: str) -> dict[str, Check]:
    package = import_module(f"{__name__}.{paper}")
    modules = (import_module(f"{package.__name__}.{found.name}") for found in pkgutil.iter_modules(package.__path__))
    return {identifier: check for module in modules for identifier, check in getattr(module, "CHECKS", {}).items()}
