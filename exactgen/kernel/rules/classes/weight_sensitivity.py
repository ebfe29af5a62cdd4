"""The largest ‖f − f′‖∞ between two networks of one architecture whose parameters differ by at most h."""

from collections.abc import Sequence

from exactgen.kernel.arithmetic.numbers import ZERO, Enclosure, Q
from exactgen.kernel.errors import Rejected
from exactgen.kernel.facts import Measured
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object
from exactgen.kernel.records import Record
from exactgen.kernel.rules import exactly_these
from exactgen.kernel.rules.classes.architectures import Architecture, positive


def _parameters(network: Network) -> dict[tuple[int, int, int], Q]:
    """By layer, row and column; a bias has column −1, and a parameter that is absent is 0."""
    return {
        (number, row, column): value
        for number, layer in enumerate(network.layers)
        for row, column, value in (*layer.entries, *((row, -1, bias) for row, bias in enumerate(layer.bias)))
    }


def _attained(family: Architecture, step: Q, witness: Record) -> Q:
    with witness:
        first, second = family.member(witness.record("first")), family.member(witness.record("second"))
        point = family.point(witness.raw("point"), witness.at("point"))
    one, other = _parameters(first), _parameters(second)
    if any(abs(one.get(slot, ZERO) - other.get(slot, ZERO)) > step for slot in one.keys() | other.keys()):
        raise Rejected(f"{witness.place}: two parameters are more than {step} apart")
    return abs(first.evaluate(point)[0] - second.evaluate(point)[0])


def weight_sensitivity(about: Sequence[Object], claim: Record) -> Measured:
    exactly_these(about, 0, claim)
    family, step = Architecture.read(claim), positive(claim, "h")
    lower = max((_attained(family, step, witness) for witness in claim.records("pairs")), default=ZERO)
    wording = f"the largest sup distance between two {family} whose parameters differ by at most {step}"
    return Measured(Enclosure(lower, family.sensitivity(step)), wording)
