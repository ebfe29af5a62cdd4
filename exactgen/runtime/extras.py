"""Optional dependencies."""

from importlib.util import find_spec

from exactgen.kernel.errors import BadInput


def require(*modules: str, extra: str) -> None:
    for module in modules:
        if find_spec(module) is None:
            raise BadInput(f'{module} is not installed: in a checkout of exactgen, run pip install ".[{extra}]"')
