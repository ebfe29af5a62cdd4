"""Formulas and densities as users type them."""

from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.density import Density
from exactgen.kernel.limits import work_budget
from exactgen.kernel.terms.formula import Formula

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


def read_density(text: str, dimension: int | None = None) -> Density:
    with work_budget():
        return Density(read_formula(text), dimension)
