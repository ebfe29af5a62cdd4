"""The activations of a file that holds only weights: `relu`, `leaky_relu:0.2`, `relu,tanh`."""

from collections.abc import Callable
from functools import partial

from exactgen.formats import values
from exactgen.formats.networks.circuit import Circuit, Value
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.networks.network import ACTIVATIONS
from exactgen.kernel.records import shown

Activation = Callable[[Circuit, Value], Value]
KNOWN: dict[str, Activation] = {
    "relu": Circuit.relu,
    "relu6": partial(Circuit.clip, low=ZERO, high=Q(6)),
    "hardtanh": partial(Circuit.clip, low=-ONE, high=ONE),
    "abs": partial(Circuit.leaky, slope=-ONE),
    "linear": lambda _, x: x,
    **{name: partial(Circuit.smooth, function=name) for name in ACTIVATIONS if name != "relu"},
}


def _activation(text: str) -> Activation:
    name, _, slope = text.partition(":")
    if name == "leaky_relu":
        if not slope:
            raise BadInput("give the slope, as in leaky_relu:0.2: its default differs between frameworks")
        return partial(Circuit.leaky, slope=values.exact(slope, "the slope of leaky_relu"))
    if text not in KNOWN:
        raise BadInput(f"unknown activation {shown(text)}: choose from leaky_relu:SLOPE, {', '.join(KNOWN)}")
    return KNOWN[text]


def read_activations(text: str) -> tuple[Activation, Activation]:
    """What follows each hidden layer, and what follows the last."""
    hidden, _, final = text.lower().replace(" ", "").partition(",")
    return _activation(hidden), _activation(final or "linear")
