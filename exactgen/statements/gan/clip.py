"""The clipping layer in the first remark after Theorem 2."""

from functools import partial

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.statements.builder import Builder
from exactgen.statements.cases import Case
from exactgen.statements.definition import Erratum, Rational, Statement


def wording(sign: int, case: Case, R: Q) -> None:
    case.assume("R > 0", R > 0)
    net = Builder()
    smaller = -net.relu(-net.inputs[0] + R) + R
    net.next_layer()
    larger = net.relu(smaller + R) - R
    net.next_layer()
    clip = case.named("max-of-min", net.finish([larger]))
    net = Builder()
    ramps = net.relu(net.inputs[0] + sign * R) - net.relu(net.inputs[0] - sign * R)
    net.next_layer()
    layer = case.named("layer", net.finish([ramps - R]))
    case.conclude("the two sides agree on the whole line", case.measure("difference", clip, layer).equals(0))


STATEMENT = Statement(
    title="Remark 1 after Theorem 2",
    says="One ReLU layer clips a network's output to [−R, R].",
    formula="max{−R, min{a, R}} = ReLU(a − R) − ReLU(a + R) − R",
    verdict="refuted",
    wording=partial(wording, -1),
    parameters={"R": Rational()},
    errata=(
        Erratum(
            printed="ReLU(a − R) − ReLU(a + R) − R clips a.",
            problem="It is −clip(a) − 2R: for R = 1, −2 at 0.",
            repair="Exchange the ramps.",
            impact="None.",
        ),
    ),
)

CORRECTED = Statement(
    title="Remark 1 after Theorem 2, corrected",
    says="With its two ramps exchanged, the layer clips every real number to [−R, R].",
    formula="max{−R, min{a, R}} = ReLU(a + R) − ReLU(a − R) − R",
    verdict="certified",
    wording=partial(wording, 1),
    parameters={"R": Rational()},
)
