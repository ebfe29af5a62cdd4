"""Optional dependencies."""

import shlex
import sys
from importlib.util import find_spec

from exactgen.kernel.errors import BadInput


def require(*modules: str, extra: str, otherwise: str = "") -> None:
    """The remedy names this interpreter, since the `pip` on the path may be another's, and needs no checkout."""
    if missing := [module for module in modules if find_spec(module) is None]:
        command = shlex.join([sys.executable, "-m", "pip", "install", *missing])
        raise BadInput(f"{missing[0]}, of the extra [{extra}], is not installed: {otherwise}run {command}")
