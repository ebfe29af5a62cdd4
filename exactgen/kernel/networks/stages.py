"""What the weights of some layers show before any curve is folded. It saves time, and changes no law."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, takewhile

from exactgen.kernel.arithmetic.numbers import ZERO, Q, bits, longest_bits
from exactgen.kernel.limits import MAX_BITS, spend, within
from exactgen.kernel.networks.families import Family
from exactgen.kernel.networks.network import Layer

Stage = tuple[Sequence[Q], Layer]  # the pre-activations at rest, and the layer after their ReLU


def passenger(stages: Sequence[Stage]) -> list[int]:
    """The longest chain of neurons, from the first stage on, each of which is copied to the next and feeds no other."""
    chains = [[neuron] for neuron, value in enumerate(stages[0][0]) if value >= 0]
    longest: list[int] = []
    for _, layer in stages:
        spend(3 * len(layer.entries) + len(chains))
        fed = Counter(row for row, _, _ in layer.entries)
        copies = {
            j: i
            for j, ((i, _, w), *more) in layer.columns.items()
            if w == fed[i] == 1 and not more and not layer.bias[i]
        }
        if not (chains := [neurons for neurons in chains if neurons[-1] in copies]):
            break
        for neurons in chains:
            neurons.append(copies[neurons[-1]])
        longest = chains[0]
    return longest


def narrowed(families: Sequence[Family], stages: Sequence[Stage], most: int) -> list[Stage]:
    """The same map on these families, with fewer weights in the first layers that have at most so many.

    A neuron may stay at rest if it is off both there and on a box around the families, or if it feeds nothing.
    """
    layers = [layer for _, layer in takewhile(lambda stage: len(stage[1].entries) <= most, stages[:-1])]
    if not layers:
        return list(stages)
    box = []
    for neuron, resting in enumerate(stages[0][0]):
        ends = []
        for _, start, direction, steps in families:
            spend(10 + 5 * len(steps), bits(value := resting + start.get(neuron, ZERO)))
            moves = [direction.get(neuron, ZERO), *((count - 1) * step.get(neuron, ZERO) for step, count in steps)]
            ends += [value + sum(x for x in moves if x < 0), value + sum(x for x in moves if x > 0)]
        box.append((min(ends), max(ends)))
    for layer in layers:
        within(longest := longest_bits(list(chain(*box))), MAX_BITS, "bits in a neuron's value")
        spend(12 * len(layer.entries) + 4 * layer.outputs, longest + layer.bits)
        lows, highs = list(layer.bias), list(layer.bias)
        for row, column, weight in layer.entries:
            low, high = box[column] if weight > ZERO else box[column][::-1]
            lows[row] += weight * max(low, ZERO)
            highs[row] += weight * max(high, ZERO)
        box = list(zip(lows, highs, strict=True))
    result = list(stages)
    needed = {
        i
        for i, (resting, (_, high)) in enumerate(zip(stages[len(layers)][0], box, strict=True))
        if resting > 0 or high > 0
    }
    for index, layer in reversed(list(enumerate(layers))):
        entries = [entry for entry in layer.entries if entry[0] in needed or entry[0] == 0]  # 0 orients the vectors
        result[index], needed = (stages[index][0], Layer(layer.inputs, entries, layer.bias)), {j for _, j, _ in entries}
    return result
