"""The change of variables behind Lemma 3.1, for all a, b, m and s."""

from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula, variables
from exactgen.kernel.terms.polynomials import is_rational
from exactgen.statements.cases import Case
from exactgen.statements.definition import Statement
from exactgen.statements.relu._identities import conclude_identity


def wording(case: Case) -> None:
    a, b, m, s, x, y = variables("a b m s x y")
    h, inverse = m * x + s, case.exhibit("inverse")
    # A rational function that has a value somewhere makes none of the identities vacuous.
    case.assume(
        "h⁻¹ is a rational function of m, s and y", is_rational(inverse) and inverse.variables == ("m", "s", "y")
    )
    case.conclude(
        "h⁻¹(3) = 1 for m = 2, s = 1", case.measure("value", inverse, at={"m": "2", "s": "1", "y": "3"}).equals(1)
    )
    conclude_identity(case, "h(h⁻¹(y)) = y", h.substitute(x=inverse), y)
    start, end = h.substitute(x=a), h.substitute(x=b)
    conclude_identity(
        case, "P(X ≤ h⁻¹(y)) is uniform from h(a) to h(b)", (inverse - a) / (b - a), (y - start) / (end - start)
    )
    conclude_identity(
        case, "P(X ≥ h⁻¹(y)) is uniform from h(b) to h(a)", (b - inverse) / (b - a), (y - end) / (start - end)
    )
    conclude_identity(case, "the density is ±1/(m(b − a))", derivative(inverse, "y") / (b - a), 1 / (m * (b - a)))


STATEMENT = Statement(
    title="Lemma 3.1, change of variables",
    says="For h(x) = mx + s and X uniform on [a, b], the distribution function of h(X) is affine, if m ≠ 0.",
    formula="(h⁻¹(y) − a)/(b − a) = (y − h(a))/(h(b) − h(a)) for all y, s, m ≠ 0 and a ≠ b",
    verdict="proved",
    wording=wording,
    exhibits={"inverse": Formula},
)
