"""The networks and boxes that claims about classes name."""

from collections.abc import Sequence

from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Box, Object, expect
from exactgen.kernel.records import Record, rationals
from exactgen.kernel.words import counted


def plain_network(found: Object, place: str, inputs: int | None = None, outputs: int | None = None) -> Network:
    """A network with ReLUs alone, and with these numbers of inputs and outputs where they are given."""
    network = expect(found, Network, place)
    if network.squash:
        raise Rejected(f"{place}: expected ReLUs alone, but the network ends in {network.squash.function}")
    for what, wanted, actual in (("input", inputs, network.inputs), ("output", outputs, network.outputs)):
        if wanted is not None and wanted != actual:
            raise Rejected(f"{place}: expected a network with {counted(wanted, what)}, found {actual}")
    return network


def critics(found: Sequence[Object], place: str, inputs: int) -> list[Network]:
    if not found:
        raise Malformed(f"{place}: a class needs at least one network")
    return [plain_network(network, place, inputs, 1) for network in found]


def listed(first: int, end: int) -> str:
    """The wording of the symmetric class of these objects."""
    return ", ".join(f"±{{{index}}}" for index in range(first, end))


def read_box(claim: Record, inputs: int) -> tuple[Box, str]:
    """The field `box`, with a range for each input, and its wording."""
    ranges = [rationals(ends, claim.at("box"), 2) for ends in claim.sequence("box", inputs)]
    if any(low > high for low, high in ranges):
        raise Malformed(f"{claim.at('box')}: each range must run from low to high")
    return tuple((low, high) for low, high in ranges), "×".join(f"[{low}, {high}]" for low, high in ranges)
