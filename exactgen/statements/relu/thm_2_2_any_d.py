"""Sections 2, 5 and 6: Theorem 2.2 carries over to any dimension."""

from exactgen.kernel.arithmetic.numbers import Q, root
from exactgen.kernel.laws.density import Density
from exactgen.kernel.networks.network import Network
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.relu.thm_2_1 import assume_lipschitz
from exactgen.statements.relu.thm_2_2 import PARAMETERS
from exactgen.statements.relu.thm_5_1 import distance_within_size


def wording(case: Case, n: int, s: int, target: Density, lipschitz: Q) -> None:
    assume_lipschitz(case, target, lipschitz)
    d = target.dimension
    bound = lipschitz * d / (root(48) * n * n) + root(d) / (n * 2**s)
    case.conclude("W ≤ Λd/(4√3·n²) + √d/(n·2^s)", distance_within_size(case, d, n, s, target) <= bound)


STATEMENT = Statement(
    title="Sections 2, 5 and 6, densities in any dimension",
    says="Every Λ-Lipschitz density p on the unit cube is nearly the law of a network of the size in Theorem 5.1.",
    formula="W(Ψ#U, p) ≤ Λd/(4√3·n²) + √d/(n·2^s)",
    scope="The paper gives no bound. Its Theorems 1.4 and 2.1 lead to the larger first term Λd/(2n).",
    verdict="certified",
    wording=wording,
    parameters=PARAMETERS,
    exhibits={"network": Network},
)
