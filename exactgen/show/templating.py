"""Filling the HTML templates. Every value is escaped."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from exactgen.kernel.arithmetic.decimals import briefly


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("exactgen.show", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["briefly"] = briefly
    return environment


def filled(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
