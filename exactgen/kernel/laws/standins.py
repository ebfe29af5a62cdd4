"""Piecewise-affine networks that stand in for normal noise and for a final tanh or sigmoid.

The true output and the stand-in's are coupled through the same uniform noise, and differ by a sum of errors.
Each error is listed as a vector v: output i moves by at most v[i]·s, for one random s ≥ 0 with mean at most 1.
That bounds W1 and means. It says nothing about masses of boxes, atoms or TV.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from exactgen.kernel.arithmetic.norms import norm
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q, bits, longest_bits, round_up
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.networks.network import Entry, Layer, Network, room_for_weights
from exactgen.kernel.networks.noise import Noise, Normal
from exactgen.kernel.networks.outputs import Output
from exactgen.kernel.networks.polylines import Approximation, read_polyline
from exactgen.kernel.records import Record


class StandIn(NamedTuple):
    law: Output
    errors: Sequence[Sequence[Q]]

    def distance(self, ground: str) -> Q:
        """A bound on W1 from the true law."""
        return round_up(sum((norm(error, ground).upper for error in self.errors), ZERO), 32)

    def error(self, axis: int) -> Q:
        """A bound on the mean absolute change of one output."""
        return sum((error[axis] for error in self.errors), ZERO)


def global_slopes(network: Network, index: int) -> list[Q]:
    """Crude bounds on how fast the last layer's outputs change with one input, true on all of input space."""
    slopes = {index: ONE}
    for layer in network.layers:
        within(max(map(bits, slopes.values()), default=0), MAX_BITS, "bits in a neuron's slope")
        spend(3 * len(layer.entries), layer.bits)
        sums: dict[int, Q] = {}
        for row, column, weight in layer.entries:
            if column in slopes:
                sums[row] = sums.get(row, ZERO) + abs(weight) * slopes[column]
        slopes = {row: round_up(value, 16) for row, value in sums.items()}
    return [slopes.get(axis, ZERO) for axis in range(network.outputs)]


def _pay(entries: int, longest: int) -> None:
    room_for_weights(entries, longest)
    spend(10 * entries, longest)


def _noise_errors(law: Output, index: int, deviation: Q, quantile: Approximation) -> list[list[Q]]:
    """Changing one input by δ moves an output by at most δ times its slope: within the box, that of some region.

    The changed input stays in the box. With the rest outside it, E[δ/deviation] ≤ (‖Z‖₂ + max|polyline|)·√chance.
    """
    regions, place, squash = law.core.regions, law.free.index(index), law.network.squash
    spend(2 * len(regions) * law.dimension, max(region.longest for region in regions))
    inside = [round_up(max(abs(region.slopes[axis][place]) for region in regions), 32) for axis in range(law.dimension)]
    gains = [abs(radius) * rate for _, radius, rate in map(squash.as_tanh, range(law.dimension))] if squash else None
    shares = [
        (inside, quantile.error),
        (global_slopes(law.network, index), (1 - quantile.line.values[0]) * quantile.beyond),
    ]
    return [
        [deviation * share * slope * (gains[axis] if gains else 1) for axis, slope in enumerate(slopes)]
        for slopes, share in shares
    ]


@lru_cache(maxsize=1)  # a search has often just asked
def with_uniform_noise(law: Output, quantile: Approximation | None) -> StandIn:
    """Feed each normal input from U[−1, 1] through a polyline, in a new first layer that has the free inputs only."""
    if quantile is None:
        return StandIn(law, [])
    first, *later = law.network.layers
    _pay(2 * len(quantile.line.knots) * first.outputs, first.bits + longest_bits([*chain(*law.box)]))
    errors = []
    latent: list[Noise] = []
    least = [low for low, _ in law.box]  # each input when all the new neurons are off
    neurons: list[tuple[int, Q]] = []  # relu(free input − knot)
    entries: list[Entry] = []
    for place, index in enumerate(law.free):
        noise = law.latent[index]
        if isinstance(noise, Normal):
            latent.append((-ONE, ONE))
            least[index] = noise.mean + noise.deviation * quantile.line.values[0]
            terms = [
                (knot, noise.deviation * bend)
                for knot, bend in zip(quantile.line.knots, quantile.line.bends(), strict=True)
            ]
            errors += _noise_errors(law, index, noise.deviation, quantile)
        else:
            latent.append(noise)
            terms = [(noise[0], ONE)]
        for knot, factor in terms:
            entries += [(row, len(neurons), weight * factor) for row, _, weight in first.columns.get(index, ())]
            neurons.append((place, knot))
    shaping = Layer(len(latent), [(row, i, ONE) for row, (i, _) in enumerate(neurons)], [-knot for _, knot in neurons])
    network = Network([shaping, Layer(len(neurons), entries, first(least)), *later], law.network.squash)
    return StandIn(Output(network, latent), errors)


def without_squash(law: Output, tanh: Approximation | None) -> StandIn:
    """Put a polyline in the place of each final tanh, in a new last layer."""
    if (squash := law.network.squash) is None or tanh is None:
        return StandIn(law, [])
    *earlier, last = law.network.layers
    count = len(tanh.line.knots)
    _pay(count * (len(last.entries) + 2 * last.outputs), last.bits + longest_bits(squash.scale))
    forms = list(map(squash.as_tanh, range(last.outputs)))
    rate = forms[0][2]
    copies = [(row * count + k, column, rate * weight) for row, column, weight in last.entries for k in range(count)]
    hidden = Layer(last.inputs, copies, [rate * bias - knot for bias in last.bias for knot in tanh.line.knots])
    sums = [
        (row, row * count + k, radius * bend)
        for row, (_, radius, _) in enumerate(forms)
        for k, bend in enumerate(tanh.line.bends())
    ]
    final = Layer(hidden.outputs, sums, [centre + radius * tanh.line.values[0] for centre, radius, _ in forms])
    errors = [[abs(radius) * tanh.error for _, radius, _ in forms]]
    return StandIn(Output(Network([*earlier, hidden, final]), law.latent), errors)


def stand_in(law: Output, quantile: Approximation | None, tanh: Approximation | None) -> StandIn:
    """A law near the given one. What has no polyline stays as it is."""
    uniform = with_uniform_noise(law, quantile)
    affine = without_squash(uniform.law, tanh)
    return StandIn(affine.law, [*uniform.errors, *affine.errors])


def read_polylines(law: Output, witness: Record) -> tuple[Approximation | None, Approximation | None]:
    """For the noise and for the squash. One that the law has no use for is an unknown field."""
    quantile = read_polyline(witness, "quantile") if law.has_normal_noise and "quantile" in witness else None
    return quantile, read_polyline(witness, "tanh") if law.network.squash and "tanh" in witness else None
