"""The kernel's quantities about classes of functions, against plain oracles and against bad claims."""

import random
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import comb, log, prod, sqrt

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from laws import line_curves, line_histograms, sheets
from scipy.optimize import linprog

from exactgen.api.approximating import approximate
from exactgen.api.classes import expected_w1, holder_ipm, ipm, network_class
from exactgen.generators.rescaling import with_small_weights
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.networks.network import Network
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.networks.wiring import affine
from exactgen.kernel.rules.classes.architectures import Architecture
from exactgen.kernel.terms.formula import Formula
from exactgen.search.coverings import farthest_pair
from exactgen.statements.builder import interpolant

import inner as eg
from claims import Draft, enclosed
from oracles import line, tracer
from strategies import networks, small_numbers

TINY = Q(1, 10**100)
UNIT = [["0", "1"]]
X, NOTHING, PLANE = affine([[1]]), affine([[0]]), affine([[1, 1]])
TENT = interpolant([ZERO, Q(1, 4), Q(1, 2), ONE], [ZERO, ONE, ZERO, ZERO])
TANH = Network(X.layers, Squash("tanh", (ONE,), (ZERO,)))
UNIFORM, MIDDLE, COIN = eg.load("uniform:1"), eg.Points(["1/2"]), eg.Points([0, 1])
SMALL = {"d": 1, "L": 1, "p": 1, "kappa": "1", "B": "1"}
COVER = SMALL | {"K": 1, "R": "1", "delta": "4/5"}
critics = networks(outputs=1, folds=False)


def claim(quantity, about, witnesses=(), **options):
    return enclosed(quantity, about, witnesses, **options)


def exact(quantity, about, witnesses=(), **options):
    found = claim(quantity, about, witnesses, **options)
    assert found.is_exact
    return found.lower


def layers(network):
    return tracer.layers_of(network.to_json(str))


def at(network, *point):
    return tracer.forward(layers(network), list(map(Fraction, point)))[0]


def error(network, text, box=None):
    return claim("formula-error", [network, Formula.parse(text)], box=box or UNIT * network.inputs)


@given(networks())
def test_the_class_of_a_network(network):
    found = network_class(network)
    numbers = [x for rows, bias in layers(network) for x in (*bias, *(w for row in rows for _, w in row))]
    assert max(abs(y) for _, outputs in tracer.vertices(layers(network)) for y in outputs) == found.R
    assert (found.kappa, found.K) == (max(map(abs, numbers)), sum(map(bool, numbers)))
    limits = {name: getattr(found, name) for name in ("R", "kappa", "L", "p", "K")}
    assert found.is_within(**limits) and eg.verify(found.certificate)
    assert not any(found.is_within(**{name: limit - Fraction(1, 10**100)}) for name, limit in limits.items())


def test_the_outputs_of_a_network_with_many_inputs_are_enclosed():
    found = network_class(eg.Network([([[1, -1, 1], [1, 0, 0]], [0, 0]), ([[1, -1]], [0])]))  # its largest is 1
    assert found.R == 2 and found.is_within(R=2) and not found.is_within(R=1, K=1)
    with pytest.raises(eg.Undecided, match="only known"):
        found.is_within(R=1)


@given(networks())
def test_small_weights_leave_the_function_alone(network):
    small = with_small_weights(network)
    assert network_class(small).kappa <= 1
    assert exact("difference", [network, small], on=["-3", "3"]) == 0


@given(critics, st.lists(small_numbers, min_size=1, max_size=6))
def test_the_error_against_a_polynomial_on_a_line(network, coefficients):
    found = error(network, "+".join(f"({c})*x^{k}" for k, c in enumerate(coefficients)))
    gaps = []
    for (s, (a,)), (t, (b,)) in pairwise(tracer.vertices(layers(network))):
        gap = [*coefficients, 0]
        gap[1] -= (b - a) / (t - s)
        gap[0] -= a - s * (b - a) / (t - s)
        slope = np.trim_zeros([float(k * c) for k, c in enumerate(gap)][:0:-1], "f")
        turns = [Fraction(z.real) for z in np.roots(slope) if s < z.real < t]
        gaps += [abs(sum(c * x**k for k, c in enumerate(gap))) for x in (s, t, *turns)]
    assert found.lower - Q(1, 10**9) <= max(gaps) <= found.upper <= found.lower + Q(1, 10**30)


@given(st.lists(small_numbers, min_size=6, max_size=6), st.lists(small_numbers, min_size=3, max_size=3))
@settings(max_examples=15)
def test_a_quadratic_in_the_plane_is_exact_and_agrees_with_branch_and_bound(c, weights):
    network = eg.Network([([weights[:2], [1, -1]], [weights[2], "1/5"]), ([[1, "-1/2"]], [0])])
    text = f"({c[0]})*x^2 + ({c[1]})*x*y + ({c[2]})*y^2 + ({c[3]})*x + ({c[4]})*y + ({c[5]})"
    found, bounded = error(network, text), error(network, text + " + sin(0*x)")
    assert found.is_exact and bounded.lower <= found.lower <= bounded.upper
    for x, y in product([Fraction(k, 6) for k in range(7)], repeat=2):
        value = c[0] * x * x + c[1] * x * y + c[2] * y * y + c[3] * x + c[4] * y + c[5]
        assert abs(value - at(network, x, y)) <= found.upper


@pytest.mark.parametrize(
    ("network", "text", "largest"),
    [
        (NOTHING, "x^4 - x^2", "1/4"),  # at an irrational point
        (affine([[0, 0]]), "1 - (x - 1/3)^2 - (y - 1/5)^2/2", "1"),  # inside a triangle
        (affine([[0, 0]]), "1 - (x - 1/3)^2/2 - y/2", "1"),  # on an edge
        (X, "x", "0"),
    ],
)
def test_rational_maxima_are_exact(network, text, largest):
    assert exact("formula-error", [network, Formula.parse(text)], box=UNIT * network.inputs) == Q(largest)


@pytest.mark.parametrize(
    ("network", "text", "largest"),
    [
        (X, "sqrt(x)", 1 / 4),
        (X, "sin(pi*x/2)", sqrt(1 - 4 / np.pi**2) - 2 / np.pi * np.arccos(2 / np.pi)),
        (NOTHING, "max(0, 1 - 1000000*abs(x - 1/3))", 1),
        (NOTHING, "exp(-100000*(x - 1/7)^2)", 1),
        (affine([[0, 0]]), "x*y*(1 - x)*(1 - y)*(1 + x)", 1 / (6 * sqrt(3))),
        (PLANE, "x + y + max(0, 1 - 50*abs(x - 1/3) - 50*abs(y - 1/7))", 1),
    ],
)
def test_narrow_peaks_and_kinks_are_enclosed(network, text, largest):
    found = error(network, text)
    assert 0.99 * largest <= found.lower <= largest * (1 + 1e-12) and largest <= found.upper <= 1.01 * largest


@pytest.mark.parametrize("smoothness", [1, 2, 3])
@pytest.mark.parametrize("small_weights", [False, True])
def test_an_approximation_meets_its_accuracy(smoothness, small_weights):
    found = approximate("3*sin(2*x) - 1", "1/20", smoothness=smoothness, small_weights=small_weights)
    seen = max(abs(float(found.network(x)[0]) - 3 * np.sin(2 * x) + 1) for x in np.linspace(0, 1, 41))
    assert found.meets_eps and seen <= found.upper <= Fraction(1, 20) and (found.kappa <= 1) == small_weights
    assert eg.verify(found.certificate)


def mean_of(network, pieces):
    """By the trapezoid rule on each linear piece."""
    mean = 0
    for mass, ends in pieces:
        graph = tracer.vertices(layers(network), min(ends), max(ends))
        mean += mass * sum((t - s) * (a + b) / 2 for (s, (a,)), (t, (b,)) in pairwise(graph))
    return mean


@given(
    line_curves() | line_histograms(), st.lists(small_numbers, min_size=1), st.lists(critics, min_size=1, max_size=3)
)
@settings(max_examples=25)
def test_the_ipm_of_a_finite_class(known, places, listed):
    atoms = [(Fraction(1, len(places)), [x]) for x in places]
    found = ipm(known.law, eg.Points(places), listed)
    assert found.lower == found.upper == max(abs(mean_of(f, known.pieces) - mean_of(f, atoms)) for f in listed)


def test_the_ipm_under_densities_and_in_the_plane():
    assert ipm("density:1/2+x", UNIFORM, [TENT, X]).upper == Fraction(1, 12)
    assert ipm("density:3*x^2", eg.Points([1]), [TENT]).upper == Fraction(7, 128)
    found = ipm("density:exp(x)", MIDDLE, [affine([[-1]])])
    assert found.lower <= 1 / (np.e - 1) - 1 / 2 <= found.upper < found.lower + 1e-4
    larger = eg.Network([([[1, -1], [0, 1]], [0, 0]), ([[1, 1]], [0])])
    assert ipm("uniform:2", eg.Points([[0, 0]]), [larger]).upper == Fraction(2, 3)


def smooth_by_linear_programming(first, second, cells=300):
    """From the oracle's distribution functions, in floating point; and how far off that can be."""
    ends = [float(x) for _, corners in first + second for x in corners]
    mesh = (max(ends) - min(ends)) / cells
    middles = [Fraction(min(ends) + (k + 0.5) * mesh) for k in range(cells)]
    gaps = [
        float(
            sum(
                sign * mass * line._share(corners, x)
                for law, sign in ((first, 1), (second, -1))
                for mass, corners in law
            )
        )
        for x in middles
    ]
    rises = np.diff(np.eye(cells), axis=0)
    best = linprog(gaps, np.vstack([rises, -rises]), np.full(2 * cells - 2, mesh), bounds=(-1, 1))
    return -best.fun * mesh, mesh * (2 + mesh * sum(map(abs, gaps))) + 1e-9


@given(line_curves() | line_histograms() | sheets(1), line_histograms() | sheets(1))
@settings(max_examples=12)
def test_the_smooth_ipm_against_a_linear_program(first, second):
    found = holder_ipm(first.law, second.law, beta=2, gap="1/20")
    expected, slack = smooth_by_linear_programming(first.pieces, second.pieces)
    assert found.meets_gap and found.lower - slack <= expected <= found.upper + slack


@given(st.data())
def test_any_witness_for_the_smooth_ipm_encloses_the_truth(data):
    first, second, truth = data.draw(
        st.sampled_from(
            [
                (UNIFORM, MIDDLE, Q(1, 24)),
                (eg.load("density:1/2+x"), UNIFORM, Q(1, 12)),
                (eg.load("density:x*(1-x)"), MIDDLE, Q(1, 40)),
                (eg.load("density:x^3"), eg.Points([-2]), Q(14, 5)),
                (eg.Points([-3, 3]), eg.Points([0]), Q(5, 2)),
            ]
        )
    )
    levels = data.draw(st.lists(st.none() | small_numbers.map(lambda x: str(x / 10)), min_size=1, max_size=7))
    slopes = [data.draw(small_numbers) / 4]
    for _ in levels:
        slopes.append(max(-1, min(1, slopes[-1] + data.draw(small_numbers) / (4 * len(levels)))))
    found = claim("smooth-ipm", [first, second], [{"slopes": list(map(str, slopes)), "levels": levels}])
    assert found.lower <= truth <= found.upper
    searched = holder_ipm(first, second, beta=2)
    assert searched.meets_gap and searched.lower <= truth <= searched.upper


def test_the_smooth_ipm_is_not_w1():
    found = holder_ipm(UNIFORM, MIDDLE, beta=2)
    assert (found.lower, found.upper) == (Fraction(1, 24), Fraction(1, 24))
    assert holder_ipm(UNIFORM, MIDDLE).lower == Fraction(1, 4)
    found = holder_ipm(UNIFORM, "density:1/2+x", beta=2)
    assert (found.lower, found.upper) == (Fraction(1, 12), Fraction(1, 12))


@pytest.mark.parametrize(
    ("law", "other", "truth"),
    [
        ("density:exp(x)", eg.Points([-1]), 1 / (np.e - 1) + 1),
        (TANH, eg.Points([0]), log(np.cosh(1))),
        (eg.pushforward(X, "normal(0;0.1)"), eg.Points([0]), 1 / 200),
        (eg.Points(["1e400"]), eg.Points([0]), Fraction(10) ** 400),
        (MIDDLE, MIDDLE, 0),
        (eg.Points([f"1/{k}" for k in range(1, 400)]), eg.Points([0]), sum(1 / k for k in range(1, 400)) / 399),
    ],
)
def test_the_smooth_ipm_for_other_laws(law, other, truth):
    found = holder_ipm(law, other, beta=2, gap="1/10")
    assert found.meets_gap and eg.verify(found.certificate)
    assert found.lower * (1 - Fraction(1, 10**12)) <= truth <= found.upper * (1 + Fraction(1, 10**12))


@given(
    st.lists(st.tuples(small_numbers, st.integers(1, 3)), min_size=1, max_size=3),
    st.lists(critics, min_size=1, max_size=2),
)
@settings(max_examples=15)
def test_expectations_over_samples_by_listing_every_sample(atoms, listed):
    law, whole, n = eg.Points(*zip(*atoms, strict=True)), sum(weight for _, weight in atoms), 3
    table = [([at(f, x) for f in listed], Fraction(weight, whole)) for x, weight in atoms]
    means = [sum(values[i] * mass for values, mass in table) for i in range(len(listed))]
    mean = rademacher = 0
    for sample in product(table, repeat=n):
        chance, columns = prod(mass for _, mass in sample), list(zip(*(values for values, _ in sample), strict=True))
        mean += chance * max(abs(sum(column) / n - centre) for column, centre in zip(columns, means, strict=True))
        for signs in product((1, -1), repeat=n):
            rademacher += chance / 2**n * max(abs(np.dot(signs, column)) for column in columns) / n
    assert exact("expected-ipm", [law, *listed], n=n) == mean
    assert exact("rademacher", [law, *listed], n=n) == rademacher


def test_the_entropy_bounds_of_four_constants():
    about = [MIDDLE, affine([[0]], [1]), affine([[0]], [3])]  # N is 4 below ε = 1, then 2 up to 3
    dudley = claim("entropy-bound", about, n=10_000, by="dudley")
    assert float(dudley.lower) == float(dudley.upper) == pytest.approx(0.12 * (sqrt(log(4)) + 2 * sqrt(log(2))))
    assert float(claim("entropy-bound", about, n=40, by="dudley").upper) == pytest.approx(2 + 24 * sqrt(log(2) / 40))
    assert float(claim("entropy-bound", about, n=50, by="massart").lower) == pytest.approx(3 * sqrt(log(4) / 25))
    assert exact("entropy-bound", [MIDDLE, NOTHING], n=1, by="dudley") == 0


def test_the_mean_w1_of_a_uniform_sample_does_not_fall_like_one_over_n():
    means = [expected_w1(UNIFORM, n) for n in (1, 2, 3, 4)]
    assert means == [Fraction(1, 3), Fraction(11, 48), Fraction(5, 27), Fraction(245, 1536)]
    assert all(mean > means[0] / n for n, mean in enumerate(means[1:], 2))


def test_the_mean_w1_of_a_histogram_with_a_gap():
    def deviation(x):
        p = np.interp(float(x), [0, 1, 2, 3], [0, 1 / 3, 1 / 3, 1])
        return sum(comb(4, k) * p**k * (1 - p) ** (4 - k) * abs(k / 4 - p) for k in range(5))

    expected = mpmath.quad(deviation, [0, 0.75, 1, 2, 2.25, 2.625, 3])
    assert float(expected_w1(eg.Histogram([1, 0, 2], [0, 1, 2, 3]), 4)) == pytest.approx(float(expected))


@given(critics)
@settings(max_examples=20)
def test_the_distance_to_other_classes(network):
    graph = [(x, y) for x, (y,) in tracer.vertices(layers(network))]
    excess = max(0, *(abs(a - b) - abs(s - t) for (s, a), (t, b) in combinations(graph, 2)))
    assert exact("class-distance", [network], count=1, box=UNIT, lipschitz="yes") == Fraction(excess) / 2
    nearest = min(max(abs(y - sign * x) for x, y in graph) for sign in (1, -1))
    assert exact("class-distance", [network, X], count=1, box=UNIT, lipschitz="no") == nearest


@pytest.mark.parametrize("seed", range(30))
def test_no_pair_moves_more_than_the_sensitivity(seed):
    rng = random.Random(seed)
    kappa, step = Fraction(rng.randint(1, 6), 3), Fraction(rng.randint(1, 9), 4)
    family = Architecture(rng.randint(1, 3), rng.randint(1, 3), rng.randint(1, 2), Q(kappa), Q(rng.randint(1, 4), 2))
    bound = family.sensitivity(Q(step))
    for _ in range(30):
        first, second = [], []
        for inputs, outputs in pairwise(family.widths):
            table = [[rng.choice([kappa, kappa, step / 2, -kappa]) for _ in range(inputs + 1)] for _ in range(outputs)]
            for found, shifts in ((first, [0]), (second, [-step, -step, step])):
                rows = [[max(-kappa, min(kappa, w + rng.choice(shifts))) for w in row] for row in table]
                found.append(([list(enumerate(row[1:])) for row in rows], [row[0] for row in rows]))
        point = [rng.choice([1, 1, -1]) * Fraction(family.radius) for _ in range(family.inputs)]
        assert abs(tracer.forward(first, point)[0] - tracer.forward(second, point)[0]) <= bound
    if step <= kappa:
        options = {"d": family.inputs, "L": family.depth, "p": family.width, "B": str(family.radius)}
        pair = farthest_pair(family, Q(step))
        assert exact("weight-sensitivity", [], [pair], kappa=str(kappa), h=str(step), **options) == bound


def test_the_cover_that_is_counted_does_cover():
    steps, grid = 5, [Fraction(k, 20) for k in range(-20, 21)]
    values = [Fraction(2 * k + 1, steps) - 1 for k in range(steps)]
    centres = [*((w, 0) for w in values), *((0, b) for b in values)]
    for w, b in [*((w, 0) for w in grid), *((0, b) for b in grid)]:
        assert min(abs(w - u) + abs(b - v) for u, v in centres) <= Fraction(2, 5)
    found = claim("covering-number", [], [packing(steps="5")], **COVER | {"delta": "2/5"})
    assert found.upper == len(centres)


def packing(*members, points=(["1"], ["-1"]), steps="3"):
    return {"packing": [member.to_json(str) for member in members], "points": list(points), "steps": steps}


def pair(first=X, second=NOTHING, point="1"):
    return [{"first": first.to_json(str), "second": second.to_json(str), "point": [point]}]


def slopes(*values, **fields):
    return [{"slopes": list(map(str, values)), "levels": ["0"] * (len(values) - 1)} | fields]


DEEP_AND_WIDE = eg.Network([([[1], [1]], [0, 0]), ([[1, 0]], [0])])
TRUE_CLAIMS = [
    ("largest-weight", [TENT], [], {}),
    ("sup-norm", [TENT], [], {"box": UNIT}),
    ("formula-error", [X, Formula.parse("x^2")], [], {"box": UNIT}),
    ("ipm", [UNIFORM, MIDDLE, TENT], [], {}),
    ("smooth-ipm", [MIDDLE, UNIFORM], slopes("-1/2", "1/2"), {}),
    ("class-distance", [TENT], [], {"count": 1, "box": UNIT, "lipschitz": "yes"}),
    ("expected-ipm", [COIN, X], [], {"n": 3}),
    ("rademacher", [COIN, X], [], {"n": 3}),
    ("entropy-bound", [COIN, X], [], {"n": 300, "by": "dudley"}),
    ("expected-w1", [UNIFORM], [], {"n": 3}),
    ("weight-sensitivity", [], pair(), SMALL | {"h": "1"}),
    ("covering-number", [], [packing(X, affine([[-1]]))], COVER),
]


@pytest.mark.parametrize(("quantity", "about", "witnesses", "options"), TRUE_CLAIMS)
def test_each_bound_is_checked_to_the_last_digit(quantity, about, witnesses, options):
    draft = Draft()
    found = draft.claim(quantity, about, witnesses, **options)
    assert eg.verify(draft.certificate())
    for end, false in (("lower", found.lower + TINY), ("upper", found.upper - TINY)):
        certificate = draft.certificate()
        certificate["claims"][0][end] = str(false)
        with pytest.raises(eg.Rejected, match=f"the {end} bound is not proved"):
            eg.verify(certificate)


@pytest.mark.parametrize(("quantity", "about", "witnesses", "options"), TRUE_CLAIMS)
def test_missing_objects_and_stray_fields_are_malformed(quantity, about, witnesses, options):
    attempts = [
        ([] if about else [X], witnesses, options),
        (about, witnesses, options | {"stray": 1}),
        (about, [*witnesses[1:], (witnesses[0] if witnesses else {}) | {"stray": 1}], options),
        *((about, witnesses, options | {key: bad}) for key in options for bad in (None, True, -1, "-1", [])),
    ]
    for objects, listed, fields in attempts:
        with pytest.raises(eg.Malformed):
            claim(quantity, objects, listed, **fields)


@pytest.mark.parametrize(
    ("quantity", "about", "witnesses", "options", "reason"),
    [
        ("largest-weight", [TANH], [], {}, "ends in tanh"),
        ("sup-norm", [TANH], [], {"box": UNIT}, "ends in tanh"),
        ("sup-norm", [X], [], {"box": [["1", "0"]]}, "from low to high"),
        ("sup-norm", [PLANE], [], {"box": UNIT}, "expected 2 entries"),
        ("formula-error", [X, Formula.parse("1/(x - 1/3)")], [], {"box": UNIT}, "not shown to be defined"),
        ("formula-error", [X, Formula.parse("x/x")], [], {"box": UNIT}, "not defined at"),
        ("formula-error", [X, Formula.parse("y")], [], {"box": UNIT}, "variable y"),
        ("formula-error", [affine([[1], [9]]), Formula.parse("x")], [], {"box": UNIT}, "1 output"),
        ("formula-error", [PLANE, Formula.parse("x")], [], {"box": [["0", "0"], *UNIT]}, "interval or a rectangle"),
        ("formula-error", [affine([[1, 1, 1]]), Formula(ONE)], [], {"box": UNIT * 3}, "interval or a rectangle"),
        ("ipm", [UNIFORM, MIDDLE], [], {}, "at least one network"),
        ("ipm", [UNIFORM, eg.load("uniform:2"), X], [], {}, "dimensions 1 and 2"),
        ("ipm", [UNIFORM, MIDDLE, PLANE], [], {}, "1 input"),
        ("ipm", [UNIFORM, MIDDLE, TANH], [], {}, "ends in tanh"),
        ("ipm", [eg.pushforward(TANH), MIDDLE, X], [], {}, "no rule"),
        ("smooth-ipm", [UNIFORM, MIDDLE], slopes(1 + TINY, 1), {}, "above 1"),
        ("smooth-ipm", [UNIFORM, MIDDLE], slopes(-1, -1 - TINY), {}, "above 1"),
        ("smooth-ipm", [UNIFORM, MIDDLE], slopes(0, 0, Q(1, 2) + TINY), {}, "faster"),
        ("smooth-ipm", [UNIFORM, MIDDLE], slopes(Q(1, 2) + TINY, 0, 0), {}, "faster"),
        ("smooth-ipm", [UNIFORM, MIDDLE], slopes(0), {}, "at least one cell"),
        ("smooth-ipm", [UNIFORM, MIDDLE], slopes(0, 0, levels=["0", "0"]), {}, "expected 3 entries"),
        ("smooth-ipm", [UNIFORM, MIDDLE], [], {}, "one witness"),
        ("smooth-ipm", [eg.load("uniform:2")] * 2, slopes(0, 0), {}, "on a line"),
        ("smooth-ipm", [eg.load("density:exp(x)"), MIDDLE], slopes(0, 0), {}, "does not apply"),
        ("smooth-ipm", [eg.pushforward(TANH), MIDDLE], slopes(0, 0), {}, "piecewise-affine"),
        ("smooth-ipm", [UNIFORM, MIDDLE], slopes(0, 0, first={"law": MIDDLE.to_json(str), "w1": []}), {}, "no witness"),
        ("class-distance", [X], [], {"count": 1, "box": UNIT, "lipschitz": "no"}, "is empty"),
        ("class-distance", [X], [], {"count": 2, "box": UNIT, "lipschitz": "yes"}, "from 1 to 1"),
        ("expected-ipm", [UNIFORM, X], [], {"n": 1}, "expected a point"),
        ("rademacher", [COIN, PLANE], [], {"n": 1}, "1 input"),
        ("rademacher", [COIN, X], [], {"n": 10**9}, "too much work"),
        ("expected-w1", [eg.load("uniform:2")], [], {"n": 1}, "on a line"),
        ("weight-sensitivity", [], pair(), SMALL | {"h": str(1 - TINY)}, "apart"),
        ("weight-sensitivity", [], pair(NOTHING, affine([[0]], [1])), SMALL | {"h": "1/2"}, "apart"),
        ("weight-sensitivity", [], pair(point=str(1 + TINY)), SMALL | {"h": "1"}, "outside the cube"),
        ("weight-sensitivity", [], pair(X, affine([[1]], [1 + TINY])), SMALL | {"h": "2"}, "a weight above 1"),
        ("weight-sensitivity", [], pair(), SMALL | {"h": "1", "L": 2}, "1 layer.*not 2"),
        ("weight-sensitivity", [], pair(DEEP_AND_WIDE), SMALL | {"h": "1", "L": 2}, "wider than 1"),
        ("weight-sensitivity", [], pair(TANH), SMALL | {"h": "1"}, "ends in tanh"),
        ("weight-sensitivity", [], [], SMALL | {"h": "1", "L": 20_000, "kappa": "9" * 99}, "too m"),
        ("covering-number", [], [packing(X, X)], COVER, "not more than 8/5 apart"),
        ("covering-number", [], [packing(X, affine([[-1]]), steps="2")], COVER | {"delta": "1"}, "not more than 2"),
        ("covering-number", [], [packing(X, affine([[-1]]), points=[])], COVER, "not more than 8/5 apart"),
        ("covering-number", [], [packing(affine([[Q(1, 2)]], [TINY]))], COVER, "more than 1 non-zero"),
        ("covering-number", [], [packing(X)], COVER | {"R": str(1 - TINY)}, "stay within"),
        ("covering-number", [], [packing(X, points=[["2"]])], COVER, "outside the cube"),
        ("covering-number", [], [packing(steps="5")], COVER | {"delta": str(Q(2, 5) - TINY)}, "too coarse"),
        ("covering-number", [], [packing(steps="5/2")], COVER, "positive whole number"),
        ("covering-number", [], [packing(steps="-3")], COVER, "positive whole number"),
        (
            "covering-number",
            [],
            [packing(points=[], steps="9" * 99)],
            COVER | {"d": 9999, "K": 9999},
            "bits in a covering",
        ),
        ("covering-number", [], [], COVER, "is missing"),
    ],
)
def test_bad_claims(quantity, about, witnesses, options, reason):
    with pytest.raises(eg.ExactgenError, match=reason):
        claim(quantity, about, witnesses, **options)


def test_a_law_that_stands_in_is_charged_for():
    near = {"law": MIDDLE.to_json(str), "w1": [{"rule": "line"}]}
    found = claim("smooth-ipm", [UNIFORM, MIDDLE], slopes(0, 0, first=near))
    assert (found.lower, found.upper) == (0, Q(1, 4))


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        (lambda: approximate("z", 1), "must be x, or x and y"),
        (lambda: approximate("x", 0), "positive"),
        (lambda: approximate("x", 1, smoothness=4), "at most 3"),
        (lambda: approximate("sqrt(x)", 1), "order 1 .* not shown to be bounded"),
        (lambda: approximate("x*y", "1e-9"), "grid nodes"),
        (lambda: network_class(TANH), "ends in tanh"),
        (lambda: network_class(X, "normal"), "the box needs"),
        (lambda: network_class(X, [(1, 0)]), "the box needs"),
        (lambda: ipm(UNIFORM, MIDDLE, []), "one or more networks"),
        (lambda: ipm(UNIFORM, "uniform:2", [X]), "different dimensions"),
        (lambda: holder_ipm(UNIFORM, MIDDLE, beta=3), "1 or 2"),
        (lambda: holder_ipm("uniform:2", "uniform:2", beta=2), "on a line"),
        (lambda: expected_w1(MIDDLE, 2), "histogram on a line"),
    ],
)
def test_bad_input(call, reason):
    with pytest.raises(eg.BadInput, match=reason):
        call()
