"""Writing networks as algebra: affine forms in one layer's neurons, rectified into the next layer."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from operator import add

from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.networks.network import Layer, Network, Vector


class Form:
    """constant + Σ terms[i]·(neuron i of the latest layer)."""

    __slots__ = ("constant", "terms")

    def __init__(self, terms: Vector, constant: Q = ZERO) -> None:
        self.terms, self.constant = terms, constant

    def __add__(self, other: "Form | Q | int") -> "Form":
        return summed([self, other]) if isinstance(other, Form) else Form(self.terms, self.constant + other)

    def __sub__(self, other: "Form | Q | int") -> "Form":
        return self + -other

    def __mul__(self, factor: Q | int) -> "Form":
        return Form({neuron: factor * weight for neuron, weight in self.terms.items()}, factor * self.constant)

    def __neg__(self) -> "Form":
        return self * -1


def summed(forms: Iterable[Form]) -> Form:
    terms: Vector = {}
    constant = ZERO
    for form in forms:
        constant += form.constant
        for neuron, weight in form.terms.items():
            terms[neuron] = terms[neuron] + weight if neuron in terms else weight
    return Form(terms, constant)


class Builder:
    """Call `relu` for each neuron of a layer, `next_layer` when it is complete, and `finish` with the outputs.

    The form that `relu` returns is meant for the layer after; `next_layer` makes it current.
    """

    def __init__(self, inputs: int = 1) -> None:
        self.inputs = [Form({index: ONE}) for index in range(inputs)]
        self._layers: list[Layer] = []
        self._width = inputs
        self._pending: list[Form] = []

    def relu(self, form: Form) -> Form:
        self._pending.append(form)
        return Form({len(self._pending) - 1: ONE})

    def ramps(self, form: Form, knots: Sequence[Q]) -> range:
        """The neurons ρ(form − knot), for `on_ramps`."""
        first = len(self._pending)
        self._pending += [Form(form.terms, form.constant - knot) for knot in knots]
        return range(first, len(self._pending))

    def through(self, line: Polyline, form: Form) -> Form:
        """line(form) minus the line's first value, through new ramps."""
        return on_ramps(line, self.ramps(form, line.knots[:-1]))

    def fold(self, form: Form) -> Form:
        """2ρ(t) − 4ρ(t − 1/2): the tent g for t ≤ 1, and negative beyond, where the next ReLU clips it."""
        return self.relu(form) * 2 - self.relu(form - HALF) * 4

    def tent(self, form: Form) -> Form:
        """2ρ(t) − 4ρ(t − 1/2) + 2ρ(t − 1): the tent g, zero outside [0, 1]."""
        return self.fold(form) + self.relu(form - 1) * 2

    def identity(self, form: Form) -> Form:
        """ρ(t) − ρ(−t): carries a value of either sign through a layer."""
        return self.relu(form) - self.relu(-form)

    def next_layer(self) -> None:
        rows = enumerate(self._pending)
        entries = [(row, column, weight) for row, form in rows for column, weight in form.terms.items()]
        self._layers.append(Layer(self._width, entries, [form.constant for form in self._pending]))
        self._width, self._pending = len(self._pending), []

    def finish(self, outputs: Sequence[Form]) -> Network:
        self._pending = list(outputs)
        self.next_layer()
        return Network(self._layers)


def on_ramps(line: Polyline, ramps: range) -> Form:
    """The line minus its first value, from the neurons ρ(t − knot). The last knot has none: the last piece goes on."""
    return Form(dict(zip(ramps, line.bends()[:-1], strict=True)))


def quantile(masses: Sequence[int] | Sequence[Q], edges: Sequence[Q]) -> Polyline:
    """The map of Theorem 3.3, which turns uniform noise into the histogram with these positive masses."""
    running: list[Q] = list(accumulate(masses, add, initial=ZERO))
    return Polyline([below / running[-1] for below in running], edges)


def interpolant(knots: Sequence[Q], *tracks: Sequence[Q]) -> Network:
    """The depth-2 network whose output j is tracks[j][i] at knots[i]: constant before them, and linear after."""
    net = Builder()
    ramps = net.ramps(net.inputs[0], knots[:-1])
    net.next_layer()
    return net.finish([on_ramps(Polyline(knots, track), ramps) + track[0] for track in tracks])
