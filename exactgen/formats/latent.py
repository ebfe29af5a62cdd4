"""The noise that a network is fed, from `--latent` or from Python."""

from typing import Any

from exactgen.formats import values
from exactgen.kernel.errors import BadInput
from exactgen.kernel.numbers import ONE, ZERO, Q
from exactgen.kernel.objects import Law, Object, expect_law
from exactgen.kernel.objects.network import Network
from exactgen.kernel.objects.pushforward import Pushforward


def _range(entry: Any) -> tuple[Q, Q]:
    ends = values.vector(entry.split(":") if isinstance(entry, str) else entry, "latent")
    if len(ends) not in (1, 2):
        raise BadInput("each entry of latent is a range LO:HI or a number")
    return ends[0], ends[-1]


def as_law(found: Object, latent: Any = None) -> Law:
    """A law as it is, and a network as the law of its output."""
    if not isinstance(found, Network):
        return expect_law(found, "the source")
    if latent is None:
        return Pushforward(found, [(ZERO, ONE)] * found.inputs)
    return Pushforward(found, list(map(_range, latent.split(",") if isinstance(latent, str) else latent)))
