"""The exponents of the rates. A term with exponent e is of order n^(−e), and m = n^k latent samples are drawn."""

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.terms.formula import Formula, variables
from exactgen.kernel.terms.regions import box_json
from exactgen.statements.cases import Case
from exactgen.statements.definition import Kind, Rational, Whole

ALPHA, BETA, D, K = variables("alpha beta d k")
SMOOTHNESS = ALPHA + 1  # of the transport map
RATE = BETA / (2 * BETA + D)  # r, of Theorem 2
LATENT_RATE = SMOOTHNESS / (2 * SMOOTHNESS + D)  # q, of Corollary 1, as a power of m
THRESHOLD = RATE / LATENT_RATE  # θ
DROPPED = (K - D / (2 * BETA + D)) / 2  # of √(n^(d/(2β+d))/m)
INSTANCE: dict[str, Kind] = {"alpha": Rational(), "beta": Rational(), "d": Whole(1, 10**6), "k": Rational()}


def sampling_error(accuracy: Formula, smoothness: Formula) -> Formula:
    """The exponent of √(ε^(−d/smoothness)/n) for ε = n^(−accuracy)."""
    return (1 - accuracy * D / smoothness) / 2


def always_equal(case: Case, name: str, first: Formula, second: Formula) -> None:
    case.conclude(name, case.measure("identity", first, second).equals(1))


def always_below(case: Case, name: str, small: Formula | Q | int, large: Formula | Q | int) -> None:
    """Strictly, for all positive α, β and d."""
    box = box_json(dict.fromkeys(("alpha", "beta", "d"), (0, None)))
    case.conclude(
        name, case.measure("inequality", Formula.of(small), Formula.of(large), box=box, strict="yes").equals(1)
    )


def at_instance(case: Case, alpha: Q, beta: Q, d: int, k: Q, *exponents: Formula) -> list[Enclosure]:
    case.assume("α > 0, β ≥ 1 and k > 0", alpha > 0 and beta >= 1 and k > 0)
    point = {"alpha": str(alpha), "beta": str(beta), "d": str(d), "k": str(k)}
    return [case.measure("value", case.named("exponent", exponent), at=point) for exponent in exponents]
