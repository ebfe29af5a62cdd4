"""The noise that a network is fed, from `--latent` or from Python."""

import re
from typing import Any

from exactgen.formats import values
from exactgen.formats.origins import Foreign
from exactgen.kernel.arithmetic.numbers import ONE, ZERO
from exactgen.kernel.errors import BadInput
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.noise import Noise, Normal
from exactgen.kernel.objects import Law, Object, expect_law
from exactgen.kernel.records import shown
from exactgen.kernel.words import counted

_NORMAL = re.compile(r"normal(?:\s*\(([^;]*);([^;]*)\))?").fullmatch
_FORMS = "each entry of latent is LO:HI, a number, normal or normal(MEAN;SD)"
_NO_DEFAULT = "a model that exactgen did not write does not record its noise, and has no default"
_NOT_OFFERED: Any = object()  # the caller has no option for the noise


def _noise(entry: Any) -> Noise:
    if isinstance(entry, str) and entry.strip().lower().startswith("normal"):
        if not (match := _NORMAL(entry.strip().lower())):
            raise BadInput(f"{_FORMS}, with a semicolon; not {shown(entry)}")
        return Normal(ZERO, ONE) if match[1] is None else Normal(*values.vector(match.groups(), "latent"))
    try:
        ends = values.vector(entry.split(":") if isinstance(entry, str) else entry, "latent")
    except BadInput as error:
        raise type(error)(f"{_FORMS}; not {shown(entry)}") from None
    if len(ends) not in (1, 2):
        raise BadInput(f"{_FORMS}; not {shown(entry)}")
    return ends[0], ends[-1]


def noises(network: Network, latent: Any) -> list[Noise]:
    """One entry for each input, or one for all."""
    if latent is None and isinstance(network, Foreign):
        raise BadInput(
            f'{_NO_DEFAULT}: give --latent normal or --latent 0:1 (in Python, latent="normal" or latent="0:1")'
        )
    if latent is None:
        return [(ZERO, ONE)] * network.inputs
    entries = latent.split(",") if isinstance(latent, str) else values.in_order(latent, "latent")
    found = list(map(_noise, entries))
    if len(found) not in (1, network.inputs):
        raise BadInput(
            f"the network takes {counted(network.inputs, 'input')}, but latent has {len(found)} entries: "
            'give one for each input, or one for all, such as "normal" or the range "0:1"'
        )
    return found * (network.inputs // len(found))


def as_law(found: Object, latent: Any = _NOT_OFFERED) -> Law:
    """A law as it is, and a network as the law of its output."""
    if latent is _NOT_OFFERED and isinstance(found, Foreign):
        raise BadInput(
            f"{_NO_DEFAULT}: give its law, the file from `exactgen push MODEL --latent normal -o law.json` (in Python, "
            'eg.pushforward(model, "normal")), with 0:1 in place of normal for uniform noise'
        )
    latent = None if latent is _NOT_OFFERED else latent
    if isinstance(found, Network):
        return Pushforward(found, noises(found, latent))
    if latent is not None:
        raise BadInput(f"latent is the noise of a network, and cannot go with {found.describe()}")
    return expect_law(found, "the source")
