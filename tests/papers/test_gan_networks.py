"""The GAN paper's statements about networks: exact reference values, and a wrong variant beside each check."""

import random
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import product

import numpy as np
import pytest
from scipy.optimize import brentq

from exactgen.generators import taylor, yarotsky
from exactgen.generators.rescaling import clipped, with_small_weights
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.laws.density import Density
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.wiring import affine, chained
from exactgen.kernel.terms.formula import Formula
from exactgen.papers.checking import check_statement, run_check
from exactgen.papers.instances import checks_of
from exactgen.papers.instances.gan.approximation import lemma_5
from exactgen.papers.instances.gan.classes import IDENTITY, SIGNS, VALLEY, WEAK_CRITIC
from exactgen.statements import find
from exactgen.statements.builder import interpolant
from exactgen.statements.gan import clip, lem_4, lem_4_example, perturbation

import inner as eg
from claims import enclosed

HALF_SQUARE, MAP = Formula.parse("x^2/2"), Formula.parse("(x + x^2)/2")


def value(real):
    assert real.is_exact
    return real.lower


def sides(name, index=-1, **settings):
    """The verdict, and the two sides of one clause."""
    outcome = check_statement(f"gan/{name}", settings)
    clause = outcome.judgement.instances[0].clauses[index]
    return outcome.verdict, clause.left, clause.right


def failures(name, **settings):
    outcome = check_statement(f"gan/{name}", settings)
    assert (outcome.verdict, outcome.certificate) == ("undecided", None)
    return [clause.name for clause in outcome.judgement.instances[0].clauses if not clause.holds]


def reworded(name, wording, **settings):
    statement = replace(find(f"gan/{name}"), wording=wording)
    return run_check(f"gan/{name}", statement, checks_of("gan")[f"gan/{name}"], settings).verdict


def sup_error(network, formula):
    return value(enclosed("formula-error", [network, formula], box=[["0", "1"]] * network.inputs))


@pytest.mark.parametrize("radius", [Q(1), Q(7, 3), Q(1, 10**100)])
def test_the_printed_clip_is_off_by_four_radii(radius):
    verdict, gap, _ = sides("clip", R=radius)
    assert (verdict, value(gap)) == ("refuted", 4 * radius)
    assert sides("clip-corrected", R=radius)[0] == "certified"


def test_the_printed_clip_at_zero_and_in_place_of_the_repair():
    assert eg.verify(check_statement("gan/clip").certificate).objects["layer"].evaluate([ZERO]) == [-2]
    assert reworded("clip-corrected", partial(clip.wording, -1)) == "refuted"


@pytest.mark.parametrize("m", range(7))
def test_squaring_errs_by_exactly_the_stated_amount(m):
    network = yarotsky.squaring_network(m)
    assert sup_error(network, Formula.parse("x^2")) == Q(1, 2 ** (2 * m + 2))
    assert max(abs(number) for layer in network.layers for number in layer.numbers()) <= 1


@pytest.mark.parametrize("m", range(1, 5))
def test_the_range_of_each_products_error(m):
    grid = [Q(k, 2 ** (m + 1)) for k in range(2 ** (m + 1) + 1)]
    for network, (least, most) in (
        (yarotsky.product_network(m), (-Q(1, 4 ** (m + 1)), Q(1, 4 ** (m + 1)))),
        (yarotsky.three_square_product_network(m), (-Q(1, 4**m), ZERO)),
    ):
        errors = [network.evaluate([x, y])[0] - x * y for x in grid for y in grid]
        assert (min(errors), max(errors)) == (least, most)
        assert sup_error(network, Formula.parse("x*y")) == -least


def test_a_missing_stage_and_a_lost_factor_are_caught():
    assert failures("multiplication", square=yarotsky.squaring_network(2)) == ["square: the sup error is 2^(−2m−2)"]
    halved = chained(yarotsky.product_network(3), affine([[Q(1, 2)]]))
    assert failures("multiplication", product=halved) == ["product: the sup error is 2^(−2m−2)"]


def partition_error(network):
    return sup_error(chained(network, affine([[1] * network.outputs])), Formula(ONE))


@pytest.mark.parametrize("cells", [1, 2, 5])
def test_the_partitions_sum_to_one_everywhere(cells):
    assert partition_error(yarotsky.trapezoid_network(cells)) == 0
    assert partition_error(yarotsky.partition_network(cells)) == 0
    assert partition_error(yarotsky.partition_network(cells, 2)) == 0


def test_a_shifted_knot_breaks_the_partition():
    first, second = yarotsky.trapezoid_network(2).layers
    shifted = Layer(1, first.entries, [bias + Q(index == 5, 10**100) for index, bias in enumerate(first.bias)])
    assert partition_error(Network([shifted, second])) == Q(1, 10**100)


@pytest.mark.parametrize(("cells", "m", "error"), [(2, 3, "1/32"), (4, 4, "41/5184"), (8, 5, "145/73984")])
def test_the_local_taylor_network(cells, m, error):
    found = sup_error(taylor.taylor_network([HALF_SQUARE], 1, taylor.Plan(2, cells, m, is_centred=False)), HALF_SQUARE)
    assert found == Q(error)
    assert Q(3, 4) < found / (Q(1, 8 * cells**2) + Q(2, 4 ** (m + 1))) < Q(17, 20)


@pytest.mark.parametrize("name", ["lem-3", "lem-6-corrected"])
def test_taylor_polynomials_without_their_linear_term_are_caught(name):
    """Flat plateaus on Yarotsky's trapezoids err by order 1/N."""
    steps = chained(yarotsky.trapezoid_network(8), affine([[Q(k * k, 128) for k in range(9)]]))
    assert "the sup error is at most ε" in failures(name, f="x^2/2", beta=2, eps="1/400", network=steps)


def test_a_lost_linear_term_changes_the_exact_error():
    """With hats, the constant terms alone interpolate, and the error changes sign."""
    assert (
        sup_error(taylor.taylor_network([HALF_SQUARE], 1, taylor.Plan(1, 4)), HALF_SQUARE) == Q(1, 128) != Q(41, 5184)
    )


def test_an_accurate_network_of_the_wrong_order_is_too_large():
    network = taylor.interpolated([HALF_SQUARE], 1, 500)
    assert failures("lem-3", eps="1/1000", network=network) == ["K ≤ 12·(n + 1)^d·(ℓ + 8) per output"]


def test_large_weights_are_caught():
    network = taylor.taylor_network([HALF_SQUARE], 1, taylor.Plan(2, 5, 4))
    assert failures("lem-3", weights="small", network=network) == ["no weight exceeds 1"]
    assert sides("lem-3", weights="small", network=with_small_weights(network))[0] == "certified"


@pytest.mark.parametrize("weights", ["any", "small"])
@pytest.mark.parametrize(
    ("f", "beta", "eps"),
    [
        ("exp(x)", 1, "1/30"),
        ("40*cos(3*x)", 2, "9/10"),
        ("1/(1 + 4*x^2)", 3, "1/50"),
        ("sin(x)", 2, "1/2000"),
        ("x^3/6", 3, "9/10"),
        ("abs(x - y)", 1, "1/4"),
        ("x*y", 3, "9/10"),
    ],
)
def test_lemma_3_on_a_users_formula(f, beta, eps, weights):
    assert sides("lem-3", f=f, beta=beta, eps=eps, weights=weights)[0] == "certified"


def test_lemma_6_needs_centring():
    outcome = check_statement("gan/lem-6-any-zero")
    clause = outcome.judgement.instances[0].clause("some function bounded by dB is within ε of f")
    assert (outcome.verdict, value(clause.left), value(clause.right)) == ("refuted", 2, Q(5, 4))
    assert sides("lem-6", f="x")[0] == sides("lem-6-corrected", f="x + 1000")[0] == "certified"


@pytest.mark.parametrize("cells", [1, 2, 4, 9])
def test_the_interpolated_transport_map(cells):
    network = with_small_weights(clipped(taylor.interpolated([MAP], 1, cells), ZERO, ONE))
    assert sup_error(network, MAP) == Q(1, 8 * cells**2)
    law = eg.pushforward(network)
    assert value(law.mean()[0]) - Q(5, 12) == Q(1, 12 * cells**2)  # it is W1, as the network is above the map
    distance = eg.w1(law, "density:1/sqrt(1+8*x)", gap="1/1000")
    assert distance.meets_gap and distance.lower <= Fraction(1, 12 * cells**2) <= distance.upper


def test_generators_of_the_wrong_order_are_caught():
    coarse = with_small_weights(taylor.interpolated([MAP], 1, 4))
    assert sides("thm-1b-corrected", eps="1/128", network=coarse)[0] == "certified"
    error, w1 = "the sup error is at most ε", "W1 to the target is at most ε"
    assert failures("thm-1b-corrected", eps=Q(1, 128) - Q(1, 10**100), network=coarse) == [error]
    assert failures("thm-1b-corrected", eps=Q(1, 8 * 4**3), network=coarse) == [error, w1]
    assert failures("lem-5", target="density:1/sqrt(1+8*x)", eps=Q(1, 12 * 4**3), network=coarse) == [w1]


def test_a_map_for_another_target_is_caught():
    assert failures("thm-1b-any-map", T="x", target="density:1/2+x") == ["W1 to the target is at most ε"]


@pytest.mark.parametrize("target", ["density:1+sin(6*x)/2", "density:exp(x*y)"])
def test_lemma_5_on_a_users_density(target):
    assert sides("lem-5", target=target)[0] == "certified"


def conditional_quantile(density, u, v):
    """The Knothe–Rosenblatt map, by Gauss quadrature and root finding."""
    nodes, weights = np.polynomial.legendre.leggauss(24)

    def mass(f, end):
        return f(end * (nodes + 1) / 2) @ weights * end / 2

    def quantile(f, level):
        return brentq(lambda end: mass(f, end) - level * mass(f, 1), -0.1, 1.1, xtol=1e-15)

    x = quantile(lambda xs: density(xs[:, None], (nodes + 1) / 2) @ weights, u)
    return np.array([x, quantile(lambda ys: density(x, ys), v)])


@pytest.mark.parametrize(
    ("formula", "density", "slack"),
    [
        ("1 + (2*x-1)*(2*y-1)/2", lambda x, y: 1 + (2 * x - 1) * (2 * y - 1) / 2, 8),
        ("1/2 + y", lambda x, y: 1 / 2 + y + 0 * x, 7),
        ("1 + y*cos(9*x)/20", lambda x, y: 1 + y * np.cos(9 * x) / 20, 7),
    ],
)
def test_the_bound_on_the_map_is_above_its_differences_and_not_far(formula, density, slack):
    bound, h, found = lemma_5(Density(Formula.parse(formula)))["M"], 1e-3, []
    for u, v in product([h, 0.35, 0.5, 1 - h], repeat=2):
        near = np.array([[conditional_quantile(density, u + i * h, v + j * h) for j in (-1, 0, 1)] for i in (-1, 0, 1)])
        for axes in ((0,), (1,), (0, 0), (0, 1), (1, 1)):
            found.append(np.abs(reduce(lambda table, axis: np.diff(table, axis=axis) / h, axes, near)).max())
    assert max(found) <= bound <= slack * max(found)


def test_a_density_without_a_smooth_map_is_sent_to_the_other_reading():
    with pytest.raises(eg.BadInput, match="gan/lem-5-any-map"):
        check_statement("gan/lem-5", {"target": "density:1 + sqrt(x)"})
    assert sides("lem-5-any-map", target="density:1 + sqrt(x)")[0] == "certified"


def test_appendix_e_fails_with_and_without_sampling_errors():
    """The narrow ramps are 1/32 long. Their four draws are 1/512 from them in W1, and the tent is affine on both."""
    found = [instance.clauses[-1] for instance in check_statement("gan/appendix-e").judgement.instances]
    expected = [(Q(1, 2), Q(1, 4)), (Q(1, 2) + Q(1, 64), Q(1, 4) + Q(1, 64) + Q(2, 512))]
    assert [(value(c.left), value(c.right)) for c in found] == expected
    assert sides("appendix-e", critics=[VALLEY])[0] == sides("appendix-e", **WEAK_CRITIC)[0] == "certified"


def test_appendix_e_minimises_the_loss_on_the_draws():
    """The one draw 0 makes z ↦ z look perfect for δ₀, and E4 = 1/2 + 1/2 pays for it."""
    generators = [IDENTITY, affine([[0]], [Q(1, 8)])]
    _, left, right = sides("appendix-e", generators=generators, critics=[IDENTITY], noise=eg.Points([0]))
    assert (value(left), value(right)) == (Q(1, 2), Q(1, 8) + 1)


def test_lemma_4_on_the_small_example():
    verdict, left, right = sides("lem-4")
    assert (verdict, value(left), value(right)) == ("refuted", Q(1, 2), Q(1, 4))
    losses = [claim for claim in check_statement("gan/lem-4").certificate["claims"] if claim["quantity"] == "ipm"]
    assert losses[0]["upper"] == "1"
    assert [value(side) for side in sides("lem-4-corrected", -2)[1:]] == [Q(1, 2), Q(1, 2)]
    assert value(sides("lem-4-corrected")[2]) == 1  # the tent is 3/8 from the 1-Lipschitz functions
    assert reworded("lem-4-corrected", lem_4.printed) == "refuted"


def test_lemma_4_holds_without_a_steep_critic():
    assert sides("lem-4", critics=[VALLEY])[0] == sides("lem-4", **WEAK_CRITIC)[0] == "certified"


@pytest.mark.parametrize(
    ("dropped", "settings"),
    [
        ("discriminator", {"critics": [affine([[0]])], "tests": [IDENTITY, affine([[0]])], "lipschitz": "no"}),
        ("statistical", {"critics": [IDENTITY], "sample": eg.Points(["1/2"])}),
        ("converse", {}),
        ("generator", {"critics": [IDENTITY]}),
    ],
)
def test_each_term_of_the_repair_is_needed(dropped, settings):
    def wrong(case, **parameters):
        found = lem_4.terms(case, **parameters)._replace(**{dropped: 0})
        bound = found.generator + 2 * found.converse + 2 * found.discriminator + found.statistical
        case.conclude("wrong", found.error <= bound)

    assert reworded("lem-4-corrected", wrong, **settings) == "refuted"
    assert sides("lem-4-corrected", **settings)[0] == "certified"


def test_lemma_4_with_complete_classes():
    _, linear, constant = sides("lem-4-example", 1)
    assert value(linear) == Q(2113, 2048) < Q(3071, 2048) <= value(constant)
    assert [value(side) for side in sides("lem-4-example")[1:]] == [Q(1, 4), Q(7185, 32768)]


def test_the_complete_example_fails_with_too_few_draws(monkeypatch):
    monkeypatch.setattr(lem_4_example, "DRAWS", 2048)
    assert sides("lem-4-example")[0] == "refuted"


@pytest.mark.parametrize(("n", "mean"), [(1, "1"), (2, "1/2"), (4, "3/8"), (16, "6435/32768")])
def test_lemma_7_on_fair_signs(n, mean):
    assert value(sides("lem-7", **SIGNS, n=n)[1]) == Q(mean)


@pytest.mark.parametrize(
    ("n", "mean", "rademacher"),
    [(1, "4/9", "1/3"), (2, "8/27", "5/18"), (4, "16/81", "139/648"), (8, "896/6561", "44113/279936")],
)
def test_lemma_7_on_three_points(n, mean, rademacher):
    _, left, right = sides("lem-7", 1, n=n)
    assert (value(left), value(right)) == (Q(mean), 2 * Q(rademacher))

    def without_the_factor(case, law, critics, n):
        found = [case.measure(quantity, law, *critics, n=n) for quantity in ("expected-ipm", "rademacher")]
        case.conclude("wrong", found[0] <= found[1])

    assert reworded("lem-7", without_the_factor, n=n) == ("refuted" if n <= 2 else "certified")


def test_dudleys_bound_is_trivial_below_a_hundred_draws_and_then_25_times_the_truth():
    assert sides("lem-7", **SIGNS, n=99)[2].lower > 2
    _, mean, bound = sides("lem-7", **SIGNS, n=100)
    assert bound.upper < 2 and 25 < bound.lower / value(mean) < 26


@pytest.mark.parametrize(
    ("settings", "moved", "bound"),
    [
        ({"kappa": 1}, "6920449/50000000", "3/25"),
        ({"kappa": "11/10"}, "8645389/50000000", "3993/25000"),
        ({"d": 3, "L": 1, "h": 1}, "4", "3"),
    ],
)
def test_the_printed_perturbation_bound(settings, moved, bound):
    verdict, left, right = sides("perturbation", **settings)
    assert (verdict, value(left), value(right)) == ("refuted", Q(moved), Q(bound))


def test_the_corrected_perturbation_bound_is_nearly_attained(monkeypatch):
    assert [value(side) for side in sides("perturbation-corrected")[1:]] == [Q(101553, 250000), Q(12, 25)]
    _, left, right = sides("perturbation-corrected", L=40, h="1e-6")
    assert Q(987, 1000) < value(left) / value(right) < Q(988, 1000)
    monkeypatch.setattr(perturbation, "gain", lambda *sizes, gain=perturbation.gain: gain(*sizes) * Q(4, 5))
    assert sides("perturbation-corrected")[0] == "refuted"


@pytest.mark.parametrize(
    ("settings", "packed", "bound"),
    [
        ({"delta": "4/5"}, 4, "15/4"),
        ({"delta": 4}, 1, "3/4"),
        ({"d": 3, "delta": "49/1000"}, 81, "3000/49"),
        ({"L": 2, "kappa": "1/12", "delta": "1/24"}, 2, "1"),
    ],
)
def test_the_printed_covering_number(settings, packed, bound):
    verdict, left, right = sides("lem-8", **settings)
    assert (verdict, left.lower, value(right)) == ("refuted", packed, Q(bound))


def test_the_corrected_covering_number_between_a_packing_and_a_cover():
    verdict, left, right = sides("lem-8-corrected", d=1, L=1, p=1, kappa=2, R=2, K=1, delta="1/10")
    assert (verdict, left.lower, left.upper, value(right)) == ("certified", 40, 80, 120)


@pytest.mark.parametrize(
    ("name", "settings", "hypothesis"),
    [
        ("clip", {"R": 0}, "R > 0"),
        ("lem-3", {"f": "z"}, "the variables"),
        ("lem-3", {"f": "x^2", "M": "1.999"}, "within M"),
        ("lem-3", {"f": "abs(2*x - 1)", "beta": 1, "M": 1}, "within M"),
        ("lem-3", {"eps": 1}, "0 < ε < 1"),
        ("lem-3", {"network": affine([[1, 1]])}, "1 input"),
        ("lem-6-any-zero", {"f": "x + 2"}, "somewhere at most 0"),
        ("lem-6-any-zero", {"f": "x - 2"}, "somewhere at least 0"),
        ("lem-6", {"f": "3*x"}, r"in H\^β"),
        ("lem-6-corrected", {"f": "x^2", "beta": 2, "B": "1/4"}, r"in H\^β"),
        ("lem-6-corrected", {"B": -1}, "B > 0"),
        ("thm-1b-corrected", {"T": "x", "target": "uniform:2"}, "one formula for each"),
        ("thm-1b-corrected", {"M": 1}, "within M"),
        ("thm-1b-corrected", {"T": "x", "target": "density:1/2+x"}, "does not vary with x"),
        ("thm-1b-corrected", {"T": "x,y", "target": "density:1+y/10^100"}, "does not vary with y"),
        ("thm-1b-corrected", {"T": "x/2", "target": "uniform:1"}, "T_1 = 1 where"),
        ("thm-1b-corrected", {"T": "x+x*(1-x)*y/2,y", "target": "uniform:2"}, "∂T_1/∂y = 0"),
        ("thm-1b-corrected", {"T": "x", "target": eg.Histogram([1, 2])}, "a density formula"),
        ("thm-1b-corrected", {"T": "x", "target": "density:1+abs(x-1/2)"}, "no abs"),
        ("thm-1b-corrected", {"tau": "0.67"}, "p_μ ≥ τ"),
        ("lem-5", {"M": "7.999"}, "within M"),
        ("lem-5", {"tau": "0.501"}, "p_μ ≥ τ"),
        ("lem-5", {"tau": 0}, "τ > 0"),
        ("appendix-e", {"noise": eg.Points([2])}, "draws of the noise"),
        ("appendix-e", {"noise": eg.Points([[0, 0]])}, "draws of the noise"),
        ("lem-5", {"target": "density:2*x"}, "bounded below"),
        ("lem-5", {"target": "density:1+z"}, "d ≤ 2"),
        ("lem-4", {"tests": [interpolant([ZERO, ONE], [ZERO, 1 + Q(1, 10**100)])]}, "1-Lipschitz"),
        ("lem-4", {"B": "1/3"}, "every law lies"),
        ("lem-4", {"target": "uniform:2"}, "on a line"),
        ("lem-4", {"critics": [affine([[1, 1]])]}, "one input"),
        ("lem-7", {"critics": [affine([[1], [1]])]}, "each critic"),
        ("perturbation", {"h": 0}, "positive"),
        ("perturbation-corrected", {"kappa": "0.99"}, "κp ≥ 2"),
        ("perturbation-corrected", {"d": 3}, "d ≤ p"),
        ("lem-8", {"delta": 0}, "positive"),
        ("lem-8-corrected", {"K": 16}, "K ≤ P"),
        ("lem-8-corrected", {"d": 1, "p": 1}, "κp ≥ 2"),
    ],
)
def test_a_broken_hypothesis_is_refused_by_name(name, settings, hypothesis):
    with pytest.raises(eg.BadInput, match=f"breaks the hypothesis .*{hypothesis}"):
        check_statement(f"gan/{name}", settings)


def test_the_command_line_takes_a_users_formula(cli):
    run = cli(
        "check", "gan/lem-3", "--set", "f=exp(x)/3", "--set", "beta=3", "--set", "eps=1e-3", "-o", "out", "--json"
    )
    assert (run.status, run.json["results"][0]["verdict"]) == (0, "certified")
    assert cli("verify", "out").status == 0


@pytest.mark.parametrize("lipschitz", ["yes", "no"])
def test_neither_repair_fails_among_random_steep_critics(lipschitz):
    rng, knots, printed = random.Random(4), [Q(k, 4) for k in range(5)], set()
    for _ in range(20):
        settings = {
            "target": eg.Points([point := Q(rng.randrange(5), 4)]),
            "sample": eg.Points([point] * 7 + [Q(rng.randrange(5), 4)]),
            "generators": [affine([[0]], [knot]) for knot in rng.sample([k for k in knots if k != point], 3)],
            "critics": [IDENTITY, interpolant(knots, [Q(rng.randrange(2)) for _ in knots])],
            "lipschitz": lipschitz,
        }
        printed.add(sides("lem-4", **settings)[0])
        assert sides("lem-4-corrected", **settings)[0] == "certified"
    assert printed == {"certified", "refuted"}
