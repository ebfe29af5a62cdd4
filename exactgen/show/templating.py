"""Filling the HTML templates. Every value is escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from exactgen.kernel.arithmetic.decimals import decimal
from exactgen.kernel.arithmetic.numbers import Enclosure, bits


def _briefly(found: Enclosure) -> str:
    """A short rational, or decimals that are rounded outward."""
    if found.is_exact and bits(found.lower) <= 40:
        return str(found.lower)
    low, high = decimal(found.lower, upward=False, digits=5), decimal(found.upper, upward=True, digits=5)
    return low if low == high else f"[{low}, {high}]"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("exactgen.show", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["briefly"] = _briefly
    return environment


def filled(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
