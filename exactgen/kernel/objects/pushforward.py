"""The law of a network's output when its inputs are independent noise."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import pairwise

from exactgen.kernel.errors import BadInput
from exactgen.kernel.folding import trace
from exactgen.kernel.numbers import Enclosure, Q, total
from exactgen.kernel.objects import Box, Known, Law, Object, expect, named
from exactgen.kernel.objects.network import Network
from exactgen.kernel.records import Json, Record, rationals
from exactgen.kernel.simplices import Simplex
from exactgen.kernel.strands import Strand


class Pushforward(Law):
    """Input i is uniform on latent[i] = (low, high); equal ends hold it fixed."""

    def __init__(self, network: Network, latent: Sequence[tuple[Q, Q]]) -> None:
        self.network, self.latent = network, tuple(latent)
        if len(self.latent) != network.inputs:
            raise BadInput(f"the network takes {network.inputs} input(s), but the noise has {len(latent)}")
        if any(low > high for low, high in self.latent):
            raise BadInput("each range of the noise must run from low to high")
        if sum(low < high for low, high in self.latent) > 1:
            raise BadInput("at most one input may be free")

    @property
    def dimension(self) -> int:
        return self.network.outputs

    @cached_property
    def strands(self) -> Sequence[Strand]:
        """The law as a mixture. Together the strands form one connected curve."""
        starts, ends = zip(*self.latent, strict=True)
        return trace(self.network, starts, ends)

    @property
    def is_piecewise_affine(self) -> bool:
        """Is the law a finite mixture of simplices?"""
        return True

    @property
    def is_curve(self) -> bool:
        """Is it, moreover, the image of a single interval?"""
        return True

    @cached_property
    def simplices(self) -> Sequence[Simplex]:
        """The law as a mixture of its pieces, listed one by one."""
        return [
            Simplex(part.mass * (end - start), ends)
            for strand in self.strands
            for part in strand.unfolded()
            for (start, end), ends in zip(
                pairwise(part.times), pairwise(zip(*part.coordinates, strict=True)), strict=True
            )
        ]

    def bounding_box(self) -> Box:
        spans = ([strand.span(axis) for strand in self.strands] for axis in range(self.dimension))
        return tuple((min(low for low, _ in span), max(high for _, high in span)) for span in spans)

    def mean(self) -> list[Enclosure]:
        axes = range(self.dimension)
        return [total(strand.mass * strand.mean(axis) for strand in self.strands) for axis in axes]

    def describe(self) -> str:
        noise = ", ".join(f"U[{low}, {high}]" if low < high else str(low) for low, high in self.latent)
        return f"the law of the output at input {noise} of {self.network.describe()}"

    def to_json(self, name_of: Callable[[Object], str]) -> dict[str, Json]:
        latent = [[str(low), str(high)] for low, high in self.latent]
        return {"kind": "pushforward", "network": name_of(self.network), "latent": latent}


def read(record: Record, known: Known) -> Pushforward:
    place = record.at("network")
    network = expect(named(record.raw("network"), known, place), Network, place)
    ranges = [rationals(entry, record.at("latent"), 2) for entry in record.sequence("latent")]
    return Pushforward(network, [(low, high) for low, high in ranges])
