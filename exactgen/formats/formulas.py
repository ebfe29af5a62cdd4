"""Formulas and densities as users type them."""

from typing import Any

import numpy as np

from exactgen.formats import values
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.density import Density, axis_names
from exactgen.kernel.laws.stretched import Stretched
from exactgen.kernel.limits import work_budget
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.words import counted

_TYPOGRAPHY = str.maketrans({"×": "*", "·": "*", "÷": "/", "−": "-", "π": "pi", "²": "^2", "³": "^3"})


def plain(text: str) -> str:
    """On one line, with ASCII signs."""
    return " ".join(text.translate(_TYPOGRAPHY).split())


def read_formula(text: str) -> Formula:
    if not isinstance(text, str):
        raise BadInput(f"a formula is text such as '1 + x*y', not a {type(text).__name__}")
    if not text.strip():
        raise BadInput("the formula is empty: write one such as 1+x*y")
    return Formula.parse(plain(text))


def read_density(text: str, dimension: int | None = None, box: Any = None) -> Density | Stretched:
    """`box` has a side (low, high) for each axis; on a line, the one side will do."""
    formula = read_formula(text)
    with work_budget():
        if box is None:
            return Density(formula, dimension)
        table = np.atleast_2d(values.rationals(values.array(box, "the box"), "the box"))
        if table.ndim != 2 or table.shape[1] != 2 or not len(table):
            raise BadInput("a density's box is a list of sides, such as [[-3, 3], [0, 1]]")
        if dimension not in (None, len(table)):
            raise BadInput(f"the box has {counted(len(table), 'side')}, but the dimension is {dimension}")
        if (needed := len(axis_names(formula, None))) > len(table):
            raise BadInput(f"the formula has {needed} coordinates, so its box needs {needed} sides")
        sides = tuple((low, high) for low, high in table.tolist())
        return Density(formula, len(sides)) if set(sides) == {(0, 1)} else Stretched(formula, sides)
