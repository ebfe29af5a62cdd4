"""A network's output when its inputs are independent noise: its regions, strands and simplices."""

from collections.abc import Sequence
from functools import cached_property
from math import prod
from statistics import median_low
from typing import Self

from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import BadInput, NotExact, Rejected
from exactgen.kernel.geometry.regions import Region
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.limits import spend, within
from exactgen.kernel.networks.folding import trace
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import Noise, Normal, extent
from exactgen.kernel.objects import Box
from exactgen.kernel.words import counted

MAX_FREE_INPUTS = 2
MAX_SEGMENTS = 1 << 21  # of a curve whose pieces are listed
DENSE_CONNECTIONS = 12  # per neuron; a sawtooth has two or three


def is_dense(network: Network) -> bool:
    """Is it wide, with full layers, as training leaves them? Such a network is split; any other may fold."""
    layers, inner = network.layers, network.layers[1:-1]
    if not inner or any(8 * len(layer.entries) < layer.inputs * layer.outputs for layer in layers):
        return False
    return median_low(len(layer.entries) // max(layer.inputs, layer.outputs) for layer in inner) >= DENSE_CONNECTIONS


class Output:
    """Input i is fed latent[i]. An input is free if it is not held fixed."""

    def __init__(self, network: Network, latent: Sequence[Noise]) -> None:
        self.network, self.latent = network, tuple(latent)
        if len(self.latent) != network.inputs:
            raise BadInput(f"the network takes {counted(network.inputs, 'input')}, but the noise has {len(latent)}")
        self.box: Box = tuple(map(extent, self.latent))  # all of uniform noise, and nearly all of normal noise
        self.free = tuple(index for index, (low, high) in enumerate(self.box) if low < high)

    @cached_property
    def has_regions(self) -> bool:
        """Can the linear regions of the core be found? If not, only envelopes tell about the law."""
        return len(self.free) <= MAX_FREE_INPUTS and not self.network.smooth

    def require_regions(self) -> None:
        if smooth := self.network.smooth:
            raise NotExact(f"this needs linear regions, and a network with {' and '.join(smooth)} inside has none")
        if not self.has_regions:
            inputs = len(self.latent)
            example = ",".join(["0:1"] * 2 + ["0"] * min(inputs - 2, 8)) + ",..." * (inputs > 10)
            raise NotExact(
                f"{len(self.free)} inputs are free, and an exact law allows two: "
                f"hold the others fixed, as in --latent={example}"
            )

    @property
    def dimension(self) -> int:
        return self.network.outputs

    @property
    def has_normal_noise(self) -> bool:
        return any(isinstance(noise, Normal) for noise in self.latent)

    @cached_property
    def is_piecewise_affine(self) -> bool:
        """Is the law a finite mixture of simplices?"""
        return self.has_regions and self.network.squash is None and not self.has_normal_noise

    @property
    def is_curve(self) -> bool:
        """Is it, moreover, the image of a single interval?"""
        return self.is_piecewise_affine and len(self.free) <= 1

    @cached_property
    def core(self) -> Self:
        """The output before the final tanh or sigmoid."""
        return type(self)(self.network.core, self.latent) if self.network.squash else self

    @cached_property
    def hidden(self) -> Self:
        """What the last layer is given: the output of the same layers, with the identity as the last."""
        *before, last = self.network.layers
        identity = Layer(last.inputs, [(k, k, ONE) for k in range(last.inputs)], [ZERO] * last.inputs)
        return type(self)(Network([*before, identity]), self.latent)

    @property
    def volume(self) -> Q:
        """Of the free inputs' box."""
        return prod((high - low for low, high in self.box if low < high), start=ONE)

    @cached_property
    def regions(self) -> Sequence[Region]:
        """The linear regions, which tile the free inputs' box; in order, if that is an interval."""
        self.require_regions()
        if self.network.squash:
            raise Rejected(f"a network that ends in {self.network.squash.function} has no linear regions")
        if not self.free:
            return [Region(((),), ((),) * self.dimension, tuple(self.network.evaluate([low for low, _ in self.box])))]
        from exactgen.kernel.networks.splitting import split

        regions = split(self.network, self.box)
        return sorted(regions, key=lambda region: region.corners[0]) if len(self.free) == 1 else regions

    @cached_property
    def strands(self) -> Sequence[Strand]:
        """The law as a mixture. Together the strands form one connected curve."""
        self.require_regions()
        if not self.is_curve:
            raise Rejected("this needs a curve: at most one free input, uniform noise, and no tanh or sigmoid")
        if not (self.free and is_dense(self.network)):
            starts, ends = zip(*self.box, strict=True)
            return trace(self.network, starts, ends)
        start, length = self.box[self.free[0]][0], self.volume
        stops = [(self.regions[0], (start,)), *((region, region.corners[1]) for region in self.regions)]
        for region, _ in stops:
            region.pay(2 * self.dimension)
        path = [[region.output(axis, stop) for region, stop in stops] for axis in range(self.dimension)]
        return [Strand(ONE, [(x - start) / length for _, (x,) in stops], path, [])]

    @property
    def is_folded(self) -> bool:
        """Is it a curve that is held as translates, which may be too many to list?"""
        return self.is_curve and any(strand.steps for strand in self.strands)

    @cached_property
    def simplices(self) -> Sequence[Simplex]:
        """The law as a mixture of its pieces, listed one by one."""
        self.require_regions()
        if not self.is_piecewise_affine:
            raise Rejected("this needs a piecewise-affine law: uniform noise, and no tanh or sigmoid")
        if not self.is_curve:
            whole = self.volume
            return [simplex for region in self.regions for simplex in region.simplices(whole)]
        pieces = sum(strand.copies * (len(strand.times) - 1) for strand in self.strands)
        within(pieces, MAX_SEGMENTS, "pieces to list one by one")
        parts = (part for strand in self.strands for part in strand.unfolded())
        return [Simplex(mass, (a, b)) for part in parts for mass, a, b in part.segments()]

    def bounding_box(self) -> Box:
        axes = range(self.dimension)
        if squash := self.network.squash:
            if self.has_normal_noise or not self.has_regions:
                return tuple(
                    (centre - abs(radius), centre + abs(radius)) for centre, radius, _ in map(squash.as_tanh, axes)
                )
            images = ([squash.image(axis, end) for end in ends] for axis, ends in enumerate(self.core.bounding_box()))
            return tuple((min(a.lower, b.lower), max(a.upper, b.upper)) for a, b in images)
        if self.has_normal_noise:
            raise Rejected("this needs a bounded law, and normal noise has no bounds")
        if self.is_curve:
            spans = ([strand.span(axis) for strand in self.strands] for axis in axes)
            return tuple((min(low for low, _ in span), max(high for _, high in span)) for span in spans)
        spend(8 * len(self.regions) * self.dimension)
        values = zip(*(image for region in self.regions for image in region.images), strict=True)
        return tuple((min(column), max(column)) for column in values)
