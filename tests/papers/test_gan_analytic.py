"""The GAN paper's assumptions, transport maps and exponents: reference values, and wrong variants that must fail."""

from fractions import Fraction
from itertools import product

import pytest

from exactgen.kernel.arithmetic.numbers import Enclosure, Q
from exactgen.kernel.errors import BadInput
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula, variables
from exactgen.papers.checking import check_statement
from exactgen.papers.instances.gan.maps import BUMP, RAMP, TWISTED
from exactgen.statements.gan import dropped_term, minimax_exponents, thm_2_exponents, threshold
from exactgen.statements.gan._maps import cube, determinant

from claims import enclosed
from oracles.expressions import holds, mp, real

X, Y, T = variables("x y t")
POINT = {"x": Q(1, 4), "y": Q(1, 3)}


def exhibited(outcome, name):
    certificate = outcome.certificate
    return [
        Formula.parse(certificate["objects"][key]["text"]) for key in certificate["statement"]["instances"][0][name]
    ]


def failures(identifier, **settings):
    outcome = check_statement(identifier, settings)
    assert outcome.verdict == "undecided"
    assert outcome.certificate is None
    return [clause.name for clause in outcome.judgement.instances[0].clauses if not clause.holds]


def integral(formula, names="xy"):
    return enclosed("integral", [formula], [{"boxes": 2000, "tolerance": "1/1000000000"}], box=cube(names))


def is_identity(first, second):
    return enclosed("identity", [first, second]) == Enclosure.exactly(1)


def test_the_ramp_meets_the_assumptions_exactly():
    (instance,) = check_statement("gan/assumptions", {"target": "density:1 + 2*x", "tau": "1/2"}).judgement.instances
    sides = [instance.clause(name).left for name in ("p_μ ≥ τ", "Lip(p_μ) ≤ R", "p_μ is bounded above")]
    assert [(side.lower, side.upper) for side in sides] == [(Q(1, 2),) * 2, (1, 1), (Q(3, 2),) * 2]
    assert integral(X + Q(1, 2), "x") == Enclosure.exactly(1)


@pytest.mark.parametrize(
    ("settings", "condition"),
    [
        ({"target": "density:2*x"}, "p_μ is bounded away from 0"),
        ({"target": RAMP, "tau": Q(1, 2) + Q(1, 10**100)}, "p_μ ≥ τ"),
        ({"target": RAMP, "radius": 1 - Q(1, 10**100)}, r"Lip\(p_μ\)"),
        ({"target": RAMP, "alpha": 2, "radius": "1/2"}, "∂x p_μ ≤ R"),
        ({"target": "density:3/2 - x", "alpha": 2, "radius": "1/2"}, "∂x p_μ ≥ −R"),
        ({"target": "density:1 + sin(20*x)/100", "alpha": 2}, r"Lip\(∂x p_μ\)"),
        ({"target": "density:2 + abs(x - 1/2)", "alpha": 2}, "p_μ has no abs"),
        ({"noise": "density:1 + sqrt(x)"}, "in p_ρ, x > 0"),
        ({"noise": "density:x"}, "p_ρ is bounded away from 0"),
    ],
)
def test_a_density_that_breaks_an_assumption_is_refused(settings, condition):
    with pytest.raises(BadInput, match=condition):
        check_statement("gan/assumptions", settings)


def test_the_quantile_map():
    (distribution,) = exhibited(check_statement("gan/thm-1a-corrected", {"target": RAMP}), "inverse")
    quantile = Formula.parse("(sqrt(1 + 8*x) - 1)/2")
    assert is_identity(distribution.substitute(x=quantile), X)
    assert quantile.substitute(x=Q(3, 8)).value == Q(1, 2)
    assert not is_identity(distribution.substitute(x=distribution), X)
    assert failures("gan/thm-1a-corrected", target=RAMP, inverse=[quantile]) == [
        "det DF is proportional to the density"
    ]


def test_a_product_is_mapped_axis_by_axis():
    outcome = check_statement("gan/thm-1a-corrected", {"target": "density:(1/2 + x)*(1 + 3*y^2)"})
    assert all(map(is_identity, exhibited(outcome, "inverse"), [(X + X**2) / 2, (Y + Y**3) / 2]))


def test_knothe_rosenblatt():
    first, second = exhibited(check_statement("gan/thm-1a-corrected", {"target": TWISTED}), "inverse")
    assert is_identity(second, Y * (2 * X * Y - 2 * X - Y + 3) / 2)
    assert [part.substitute(x=Q(1, 4), y=Q(1, 2)).value for part in (first, second)] == [Q(1, 4), Q(9, 16)]
    height = 1 + (2 * X - 1) * (2 * Y - 1) / 2
    assert is_identity(derivative(first, "x") * derivative(second, "y"), height)
    assert integral(X * Y * height) == Enclosure.exactly(Q(19, 72))
    assert integral(X * Y) == Enclosure.exactly(Q(1, 4))
    assert failures("gan/thm-1a-corrected", target=TWISTED, inverse="x,y") == ["det DF is proportional to the density"]


@pytest.mark.parametrize(
    ("target", "inverse", "failure"),
    [
        (RAMP, "x + x^2", "F_1 = 1 where x = 1"),
        (RAMP, "(x + x^2 + 2)/4", "F_1 = 0 where x = 0"),
        (RAMP, "(x + x^2)/2 + 1e-100*x*(1 - x)", "det DF is proportional to the density"),
        (TWISTED, "x", "F has one coordinate per axis"),
        ("density:1 + (1 - 2*x)*y/2", "x + x*(1 - x)*y/2,y", "∂F_1/∂y = 0"),
    ],
)
def test_a_wrong_map_certifies_nothing(target, inverse, failure):
    assert failures("gan/thm-1a-corrected", target=target, inverse=inverse) == [failure]


def test_both_laws_of_lemma_2_are_checked():
    settings = {"target": RAMP, "noise": "density:2 - x^2"}
    assert failures("gan/lem-2-corrected", **settings, from_noise="x") == ["det DG is proportional to the density"]
    assert failures("gan/lem-2-corrected", **settings, from_target="x") == ["det DF is proportional to the density"]


def test_monge_ampere():
    u, v = gradient = exhibited(check_statement("gan/lem-1-corrected"), "gradient")
    hessian = [[derivative(part, name) for name in "xy"] for part in gradient]
    height = determinant(hessian)
    assert [f.substitute(**POINT).value for f in (u, v, height)] == [Q(7, 27), Q(65, 192), Q(1249, 1296)]
    moments = [integral(f * height) for f in (u**2, u * v, u**2 * v**2, (u - X) ** 2 + (v - Y) ** 2)]
    assert moments == [Enclosure.exactly(Q(value)) for value in ("1/3", "1/4", "1/9", "142/2401245")]
    assert integral((u - X) ** 2 + (v - Y) ** 2) == Enclosure.exactly(Q(2, 33075))  # the cost under the uniform law
    for sign in (1, -1):
        assert enclosed("minimum", [hessian[0][0] + sign * hessian[0][1]], box=cube("xy")).lower > 0
    assert integral(u**2) == Enclosure.exactly(Q(4381, 13230))
    uniform = failures("gan/lem-1-corrected", target="density:1 + 0*y", gradient=gradient)
    assert uniform == ["det D∇φ is proportional to the density"]


def test_a_monge_map_is_the_gradient_of_a_convex_function():
    triangular = exhibited(check_statement("gan/thm-1a-corrected", {"target": TWISTED}), "inverse")
    assert failures("gan/lem-1-corrected", target=TWISTED, gradient=triangular) == ["∂∇φ_1/∂y = ∂∇φ_2/∂x"]
    assert "leading minor 1 of D∇φ > 0" in failures("gan/lem-1-corrected", target=RAMP, gradient="x + 2*x*(1 - x)")


def test_the_printed_formula_of_moser():
    equal_laws, ramp = check_statement("gan/moser").judgement.instances
    assert equal_laws.is_counterexample
    assert (equal_laws.clauses[-1].left.upper, equal_laws.clauses[-1].right.lower) == (0, Q(1, 2))
    assert ramp.clauses[-1].left.upper < 0 < ramp.clauses[-1].right.lower == Q(7, 12)
    field = (X**2 - X) / 2 / ((1 - T) * (X + Q(1, 2)) + T)
    assert integral(field.substitute(x=Q(1, 2)), "t") == Enclosure.exactly(Q(-1, 8))
    found = integral(field.substitute(x=Q(1, 4)), "t")
    assert holds(found.lower, -3 * mp.log(mp.mpf(4) / 3) / 8, found.upper)
    assert round(float(found.lower) + 0.25, 7) == 0.1421192


@pytest.mark.parametrize(("start", "reversed_flow"), [(Q(1, 2), Q(3, 8)), (Q(1, 4), Q(5, 32))])
def test_the_flow_on_a_line_is_the_quantile_map(start, reversed_flow):
    outcome = check_statement("gan/moser-corrected", {"target": RAMP, "point": [start], "accuracy": "1e-8"})
    assert (
        abs(real(exhibited(outcome, "path")[0].substitute(t=1).value) - (mp.sqrt(1 + 8 * real(start)) - 1) / 2) < 1e-8
    )
    # The printed field is the corrected one with the two laws exchanged.
    swapped = check_statement("gan/moser-corrected", {"target": "density:1", "noise": RAMP, "point": [start]})
    (path,) = exhibited(swapped, "path")
    assert abs(path.substitute(t=1).value - reversed_flow) < Q(1, 10**6)
    settings = {"target": RAMP, "point": [start], "residual": "1e-8"}
    assert failures("gan/moser-corrected", **settings, path=[path]) == ["p_t·(y' − v) ≥ −residual in x"]


def flow_of_the_bump(x, y, forward):
    """Runge-Kutta, for u = 4q(x)q(y). Returns the end point and the density p_μ there."""

    def q(s):
        return s * s * (1 - s) ** 2, 2 * s * (1 - s) * (1 - 2 * s), 2 - 12 * s + 12 * s * s

    def height(z):
        return 1 + 4 * (q(z.real)[2] * q(z.imag)[0] + q(z.real)[0] * q(z.imag)[2])

    def speed(t, z):
        slope = 4 * mp.mpc(q(z.real)[1] * q(z.imag)[0], q(z.real)[0] * q(z.imag)[1])
        return -slope / (1 - t + t * height(z)) if forward else slope / (t + (1 - t) * height(z))

    z, h = mp.mpc(x, y), mp.mpf(1) / 64
    for t in (step * h for step in range(64)):
        a = speed(t, z)
        b = speed(t + h / 2, z + h * a / 2)
        c = speed(t + h / 2, z + h * b / 2)
        z += h * (a + 2 * b + 2 * c + speed(t + h, z + h * c)) / 6
    return z, height(z)


def test_the_flow_in_the_plane():
    outcome = check_statement("gan/moser-corrected", {"potential": f"4*{BUMP}", "accuracy": "1e-9"})
    end = [part.substitute(t=1).value for part in exhibited(outcome, "path")]
    assert [round(float(x), 8) for x in end] == [0.21178556, 0.31291771]
    x, y, h = mp.mpf(1) / 4, mp.mpf(1) / 3, mp.mpf(10) ** -20
    balances = []
    for forward in (True, False):
        (z, height), (right, _), (up, _) = (
            flow_of_the_bump(x + a, y + b, forward) for a, b in ((0, 0), (h, 0), (0, h))
        )
        balances.append(float(height * ((right - z).conjugate() * (up - z)).imag / h**2))
    assert balances == [pytest.approx(1, abs=3e-11), pytest.approx(0.6614, abs=5e-5)]


@pytest.mark.parametrize(
    ("potential", "condition"), [("x^2/4 - x^3/6", "Δu = p_μ − p_ρ"), ("x^3/6 - x^2/4 + x", "∂u/∂x = 0 where x = 0")]
)
def test_a_wrong_potential_is_refused(potential, condition):
    with pytest.raises(BadInput, match=condition):
        check_statement("gan/moser-corrected", {"target": RAMP, "potential": potential})


def test_a_path_is_held_to_its_start_and_its_accuracy():
    settings = {"target": "density:1", "point": "1/4", "residual": 0}
    assert failures("gan/moser-corrected", **settings, path="1/3") == ["the path's x starts at the point"]
    loose = {"target": RAMP, "point": "1/4", "residual": 1, "path": "1/4"}
    assert failures("gan/moser-corrected", **loose) == ["‖T(point) − y(1)‖ ≤ accuracy"]


@pytest.mark.parametrize("identifier", ["gan/threshold-literal", "gan/dropped-term"])
def test_five_sixths_is_too_few_latent_samples(identifier):
    outcome = check_statement(identifier)
    conclusion = outcome.judgement.instances[0].clauses[-1]
    assert (outcome.verdict, conclusion.left.upper, conclusion.right.lower) == ("refuted", Q(1, 4), Q(1, 3))


def test_the_corrected_thresholds_separate_the_instances_of_a_grid():
    halves = [Fraction(1, 2), Fraction(1), Fraction(7, 2)]
    for d, alpha, beta, k in product([1, 5], halves, halves[1:], [Fraction(j, 6) for j in (2, 5, 6, 9)]):
        settings = {"alpha": alpha, "beta": beta, "d": d, "k": k}
        is_absorbed = k >= min(1, (2 * alpha + 2 + d) / (2 * beta + d))
        assert (check_statement("gan/dropped-term", settings).verdict == "certified") == is_absorbed
        if k >= beta / (2 * beta + d) * (2 * alpha + 2 + d) / (alpha + 1):
            assert (check_statement("gan/threshold-literal", settings).verdict == "certified") == (k >= 1)
        else:
            with pytest.raises(BadInput, match="k ≥ θ"):
                check_statement("gan/threshold-literal", settings)


@pytest.mark.parametrize(
    ("identifier", "module", "name", "wrong"),
    [
        ("gan/thm-2-exponents", thm_2_exponents, "RATE", "beta/(beta + d)"),
        ("gan/minimax-exponents", minimax_exponents, "RATE", "beta/(beta + d)"),
        ("gan/minimax-exponents", minimax_exponents, "RATE", "(alpha + beta)/(2*alpha + d)"),
        ("gan/dropped-term-corrected", dropped_term, "DROPPED", "k/2"),
        ("gan/threshold-corrected", threshold, "THRESHOLD", "5/6"),
    ],
)
def test_wrong_exponents_are_not_proved(monkeypatch, identifier, module, name, wrong):
    monkeypatch.setattr(module, name, Formula.parse(wrong))
    assert check_statement(identifier).verdict in ("refuted", "undecided")
