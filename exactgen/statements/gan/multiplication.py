"""The squaring and product networks that Lemma 3 takes from Yarotsky."""

from exactgen.kernel.arithmetic.numbers import ONE, Q
from exactgen.kernel.networks.network import Network
from exactgen.kernel.terms.formula import Formula
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement, Whole
from exactgen.statements.gan._networks import exhibit_network, unit_cube


def wording(case: Case, m: int) -> None:
    for name, target, box in (("square", "x^2", unit_cube(1)), ("product", "x*y", ((-ONE, ONE),) * 2)):
        network = exhibit_network(case, len(box), 1, name)
        error = case.measure("formula-error", network, Formula.parse(target), box=box)
        case.conclude(f"{name}: the sup error is 2^(−2m−2)", error.equals(Q(1, 4 ** (m + 1))))
        case.conclude(f"{name}: no weight exceeds 1", case.measure("largest-weight", network) <= 1)
        case.conclude(f"{name}: L ≤ m + d", case.measure("depth", network) <= m + len(box))
        case.conclude(f"{name}: the width is at most 3d", case.measure("width", network) <= 3 * len(box))


STATEMENT = Statement(
    title="Remark after Lemma 3",
    says="Narrow ReLU networks with weights at most 1 square on [0, 1] and multiply on [−1, 1]², "
    "with an error that falls fourfold with each layer.",
    formula="‖s_m − x²‖∞ = ‖×_m − xy‖∞ = 2^(−2m−2)",
    verdict="certified",
    wording=wording,
    parameters={"m": Whole(1, 7)},
    exhibits={"square": Network, "product": Network},
)
