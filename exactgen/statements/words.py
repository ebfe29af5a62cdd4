"""The values of an instance in words. A small object is spelled out, so that a reader can check it by hand."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from exactgen.kernel.arithmetic.numbers import Q, bits
from exactgen.kernel.facts import Subject
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.points import Points
from exactgen.kernel.networks.network import Network
from exactgen.kernel.objects import Object

MOST_NUMBERS, LONGEST = 16, 40  # that are spelled out, and their bits


def _listed(entries: Iterable[object]) -> str:
    words = list(map(str, entries))
    return words[0] if len(words) == 1 else f"({', '.join(words)})"


def _affine(terms: Sequence[tuple[Q, str]], constant: Q) -> str:
    words = [name if weight == 1 else f"-{name}" if weight == -1 else f"{weight}*{name}" for weight, name in terms]
    return " + ".join(words + [str(constant)] * bool(constant or not words)).replace("+ -", "- ")


def _function(network: Network) -> str:
    names = inputs = ["x"] if network.inputs == 1 else [f"x{axis + 1}" for axis in range(network.inputs)]
    for depth, layer in enumerate(network.layers):
        names = [f"relu({name})" for name in names] if depth else names
        rows = ([(weight, names[j]) for i, j, weight in layer.entries if i == row] for row in range(layer.outputs))
        names = list(map(_affine, rows, layer.bias))
    return f"{_listed(inputs)} ↦ {_listed(names)}"


def _is_small(value: Object) -> bool:
    if isinstance(value, Network):
        is_few = value.is_relu(value.inputs, value.outputs) and max(value.connectivity, value.width) <= MOST_NUMBERS
        return is_few and value.depth <= 3 and all(layer.bits <= LONGEST for layer in value.layers)
    if isinstance(value, Points):
        return value.coordinates.size <= MOST_NUMBERS and bits(Q(value.total * value.integers[1])) <= LONGEST
    return isinstance(value, Histogram) and 1 < value.weights.size <= MOST_NUMBERS and value.total < 1 << LONGEST


def value_in_words(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({'; '.join(map(value_in_words, value))})"
    if not isinstance(value, Object):
        return str(value)
    if not _is_small(value):
        return value.describe()
    if isinstance(value, Network):
        return _function(value)
    if isinstance(value, Points):
        places = (_listed(Q(x, value.integers[1]) for x in row) for row in value.integers[0].tolist())
        return " and ".join(f"mass {Q(int(w), value.total)} at {x}" for w, x in zip(value.weights, places, strict=True))
    return f"{value.describe()}, with masses in the proportions {cast(Histogram, value).weights.tolist()}"


def where_they_differ(subject: Subject) -> str:
    """For the quantity `difference`, a point at which it is attained."""
    from exactgen.kernel.networks.graphs import read_interval
    from exactgen.kernel.records import Record
    from exactgen.kernel.rules.graphs import difference_graph

    networks: Any = subject.objects
    graph = difference_graph(networks[0], networks[1], read_interval(Record(subject.options, "difference")))
    point = max(graph.peak(1), graph.peak(-1)).at
    return f"at x = {point}, one is {' and the other '.join(_listed(own.evaluate([point])) for own in networks)}"
