"""The paper of Perekrestenko, Müller and Bölcskei: reference values, and a wrong variant of every statement."""

from dataclasses import replace
from fractions import Fraction
from itertools import pairwise, product

import numpy as np
import pytest

from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q
from exactgen.kernel.networks.wiring import affine, chained, side_by_side
from exactgen.kernel.terms.formula import variables
from exactgen.papers.checking import run_check
from exactgen.papers.instances import checks_of
from exactgen.papers.instances.relu.polylines import polyline
from exactgen.papers.instances.relu.targets import counting
from exactgen.statements import find
from exactgen.statements.builder import interpolant
from exactgen.statements.relu import _maps, snake
from exactgen.statements.relu._histograms import weights_of
from exactgen.statements.relu._identities import conclude_below, conclude_identity
from exactgen.statements.relu.conditional_weights import printed_weights
from exactgen.statements.relu.count_formulas import nested_count

import inner as eg
from claims import enclosed
from oracles import tracer
from strategies import pieces_of

SQUARE = counting(2, 2)
HEAVY_TOP = eg.Histogram([[1, 3], [1, 3]])


def numbers(text):
    return [Fraction(word) for word in text.split()]


def measured(identifier, clause, **settings):
    """The left side of the first clause whose name starts so."""
    clauses = eg.check(identifier, **settings).judgement.instances[0].clauses
    return next(found.left for found in clauses if found.name.startswith(clause))


def value(identifier, clause, **settings):
    found = measured(identifier, clause, **settings)
    assert found.is_exact
    return found.lower


def corners(network):
    """t, x, y at the ends and the bends of the curve, by the oracle."""
    points = [(t, *ys) for t, ys in tracer.vertices(tracer.layers_of(network.to_json(str)))]
    slopes = [[(b - a) / (q[0] - p[0]) for a, b in zip(p, q, strict=True)] for p, q in pairwise(points)]
    bends = [point for point, (a, b) in zip(points[1:-1], pairwise(slopes), strict=True) if a != b]
    return [x for point in (points[0], *bends, points[-1]) for x in point]


def mass(network, *box):
    return enclosed("mass", [eg.pushforward(network)], box=[list(map(str, side)) for side in box]).lower


def generic(n):
    return eg.Histogram(np.random.default_rng(n).permutation(10**4)[: n * n].reshape(n, n) + 1)


@pytest.mark.parametrize(
    ("d", "n", "s", "depth", "size", "bound", "segments", "output"),
    [
        (1, 2, 1, 2, 5, 132, 2, "1/2"),
        (2, 2, 1, 6, 30, 528, 8, "11/21 1/9"),
        (2, 3, 2, 7, 69, 1320, 36, "8/15 7/15"),
        (3, 2, 1, 10, 81, 2112, 32, "7/13 2/11 3/4"),
        (3, 3, 2, 12, 249, 7920, 432, "23/42 9/14 4/13"),
        (4, 2, 1, 14, 180, 8448, 128, "41/75 2/9 62/69 14/33"),
        (4, 3, 2, 17, 776, 47520, 5184, "68/123 7/10 21/50 49/51"),
    ],
)
def test_theorem_5_1(d, n, s, depth, size, bound, segments, output):
    outcome = eg.check("relu/thm-5.1", d=d, n=n, s=s)
    connectivity, layers, distance = outcome.judgement.instances[0].clauses[-3:]
    assert outcome.verdict == "certified"
    assert (layers.left.lower, connectivity.left.lower, connectivity.right.lower) == (depth, size, bound)
    assert nested_count(d).substitute(n=Q(n), s=Q(s)).value == size
    assert distance.left.upper**2 <= Q(d - 1, 6 * (n * 2**s) ** 2) * (1 + Q(1, 2**16))  # claims are padded
    network = eg.build(counting(n, d), s=s, construction="thm-5.1")
    assert network("1/3") == numbers(output)
    assert polyline(network).layers[0].outputs == segments


def test_reference_curves():
    one_column = eg.build(HEAVY_TOP, s=1, construction="thm-4.3")
    assert corners(one_column) == numbers("0 0 0  1/8 1/8 1/2  1/2 1/2 1  7/8 7/8 1/2  1 1 0")
    weights = weights_of(SQUARE, 2)
    assert _maps.conditional_weights(weights) == [numbers("2/3 4/3"), numbers("6/7 8/7")]
    knots, slopes = _maps.quantile_map(_maps.marginal_weights(weights)).layers
    assert ([-b for b in knots.bias], [a for *_, a in slopes.entries]) == (numbers("0 3/10"), numbers("5/3 -20/21"))
    for network in (_maps.transport_map(weights, _maps.conditional_weights(weights), 1), eg.build(SQUARE, s=1)):
        assert corners(network) == numbers(
            "0 0 0  1/20 1/12 1/2  3/20 1/4 1  1/4 5/12 1/2  3/10 1/2 0"
            "  9/20 17/28 1/2  13/20 3/4 1  17/20 25/28 1/2  1 1 0"
        )


@pytest.mark.parametrize(("n", "s"), [(2, 1), (2, 2), (2, 3), (5, 4), (10, 10)])
def test_the_count_formulas_are_the_counts(n, s):
    outcome = eg.check("relu/counts", s=s, target=generic(n))
    counts = {c.name.partition(" ")[0]: c.left.lower for c in outcome.judgement.instances[0].clauses if c.left}
    assert outcome.verdict == "certified"
    assert (counts["M(one_column)"], counts["M(carried_x)"]) == (4 * n + 13 * s + 7, 2 * s + 8)
    assert counts["M(map)"] == 8 * n * n + 11 * n * s + 7 * n + 2 * s + 3
    assert value("relu/thm-4.3", "M(Φ)", n=n, s=s) == 3 * n + 6 * s + 1
    assert value("relu/thm-4.4", "M(Ψ)", s=s, target=generic(n)) == 3 * n * n + 11 * n + 6 * s - 6


def test_the_counterexamples():
    assert value("relu/thm-3.2", "the law has no atom") == HALF
    assert value("relu/lem-4.1", "the map's law gives the cell i = 0, h = 0", n=1, H=2) == 1
    assert value("relu/lem-4.1", "p gives the cell i = 1", target="uniform:1", n=2, H=1) == HALF
    assert value("relu/lem-4.2", "term 0 is zero on") == HALF
    assert value("relu/thm-4.3-cell-mass", "p gives") == Q(1, 4)
    assert value("relu/conditional-weights", "the map stays") == Q(13, 8)
    assert value("relu/conditional-weights", "cell (0, 0)") == Q(3, 40)
    assert printed_weights(weights_of(SQUARE, 2)) == [numbers("1/2 2/3"), numbers("3/2 4/3")]
    late = enclosed("mass", [eg.load("density:max(x - 1/2, 0)")], box=[["0", "1/2"]])
    assert late.upper == 0
    assert mass(affine([[HALF, HALF]]), (0, "1/4")) == Q(1, 8)


def test_width_and_depth():
    assert value("relu/width", "the width", n=6) == 42
    flat = polyline(eg.build(SQUARE, s=3))
    assert (flat.depth, flat.width, flat.connectivity) == (2, 32, 97)


@pytest.mark.parametrize("n", [1, 2, 3, 4])
def test_cell_averages(n):
    averages = eg.Histogram(np.arange(1, 2 * n, 2))
    assert measured("relu/thm-1.4", "W", first="density:2*x", second=averages).upper == Q(1, 6 * n * n)
    assert value("relu/thm-2.1", "TV", n=n, target="density:2*x") == Q(1, 4 * n)
    found = measured("relu/thm-2.1", "TV", n=n, target="density:x + y")
    assert found.lower <= Q(1, 6 * n) <= found.upper < Q(1, 4 * n)


def snake_map(target, s, *, reading="rescaling-mended", mend_lengths=False, mend_x=False):
    weights = weights_of(target, 2)
    parts = {False: snake.printed_parts(weights), True: snake.repaired_parts(weights)}
    return side_by_side(parts[mend_x][0], snake.heights(parts[mend_lengths][1], 2, s, reading))


def cell_masses(network):
    """In the order (0, 0), (0, 1), (1, 0), (1, 1), by the oracle. A flat stretch at y = 1/2 is in the upper row."""
    masses = dict.fromkeys(product((False, True), repeat=2), 0)
    for weight, a, b in pieces_of(network):
        crossings = {(Fraction(1, 2) - p) / (q - p) for p, q in zip(a, b, strict=True) if (2 * p - 1) * (2 * q - 1) < 0}
        for start, end in pairwise(sorted({0, 1, *crossings})):
            masses[tuple(2 * p + (start + end) * (q - p) >= 1 for p, q in zip(a, b, strict=True))] += weight * (
                end - start
            )
    return list(masses.values())


@pytest.mark.parametrize("s", [1, 2, 6])
@pytest.mark.parametrize(
    ("variant", "masses"),
    [
        ({"mend_lengths": True, "mend_x": True}, "1/10 1/5 3/10 2/5"),
        ({}, "3/20 3/20 97/420 197/420"),
        ({"reading": "indices-mended"}, "3/20 3/20 97/420 197/420"),
        ({"reading": "literal"}, "3/20 3/20 97/420 197/420"),
        ({"mend_lengths": True}, "3/20 3/20 1/4 9/20"),
        ({"mend_x": True}, "1/10 1/5 59/210 44/105"),
    ],
)
def test_the_snakes_masses(variant, masses, s):
    assert cell_masses(snake_map(SQUARE, s, **variant)) == numbers(masses)


def test_the_printed_snake_has_atoms_in_y():
    y = chained(snake_map(eg.load("uniform:2"), 2, reading="indices-mended"), affine([[0, 1]]))
    assert mass(y, (0, 0)) == mass(y, (HALF, HALF)) == Q(3, 20)


@pytest.mark.parametrize("s", [1, 6, 9])
def test_the_printed_snake_stays_1_48_away(s):
    # φ = ρ(min(x − 1/2, 1/2 − y)) is 1-Lipschitz; it is zero outside the lower right cell, which has mass 1/8.
    phi = eg.Network([([[1, 0], [1, 1]], ["-1/2", -1]), ([[1, -1]], [0]), ([[1]], [0])])
    assert eg.pushforward(phi, [("1/2", 1), (0, "1/2")]).mean()[0].lower / 8 == Q(1, 48)
    assert enclosed("highest", [chained(snake_map(HEAVY_TOP, s), phi)], on=["0", "1"]).upper == 0


def test_the_printed_snake_is_refuted_under_every_reading():
    assert cell_masses(snake_map(HEAVY_TOP, 2)) == numbers("1/4 1/4 0 1/2")
    instances = eg.check("relu/snake").judgement.instances
    assert [found.values["reading"] for found in instances if found.is_counterexample] == list(snake.READINGS)
    assert all(found.clauses[-1].left.lower >= Q(1, 48) for found in instances)


def test_the_repaired_snake():
    assert value("relu/snake-corrected", "M(Ψ)", s=1) == 35
    assert [measured("relu/snake-corrected", "W", s=s).upper for s in (1, 2)] == numbers("5/72 3/80")
    assert corners(eg.build(SQUARE, s=1, construction="snake")) == numbers(
        "0 0 0  1/20 1/4 1/2  1/10 1/2 0  1/5 2/3 1/2  3/10 5/6 0  2/5 1 1/2"
        "  3/5 3/4 1  4/5 1/2 1/2  13/15 1/3 1  14/15 1/6 1/2  1 0 1"
    )
    assert cell_masses(eg.build("uniform:2", s=1, construction="snake")) == numbers("1/6 1/3 1/3 1/6")
    assert eg.check("relu/snake-corrected", target=generic(4), s=20).verdict == "certified"


def rechecked(name, wording=None, **settings):
    identifier = f"relu/{name}"
    statement = find(identifier)
    changed = replace(statement, wording=wording or statement.wording)
    return run_check(identifier, changed, checks_of("relu")[identifier], settings)


def failures(outcome):
    """The clauses that are shown to be false, and not just left open."""
    assert outcome.status != 0
    return " | ".join(c.name for found in outcome.judgement.instances for c in found.clauses if c.holds is False)


@pytest.mark.parametrize(
    ("name", "clause", "factor", "settings"),
    [
        ("thm-1.4", "W ≤", Q(1, 4), {}),
        ("thm-2.1", "TV ≤", Q(1, 8), {}),
        ("thm-2.2", "W ≤", Q(1, 60), {"n": 16, "s": 2}),
        ("thm-2.2-sharp", "W ≤", Q(1, 4), {"n": 16, "s": 2}),
        ("thm-4.3", "W ≤", Q(1, 9), {}),
        ("thm-4.4", "W ≤", Q(1, 9), {}),
        ("thm-4.4-sharp", "W ≤", Q(999, 1000), {}),
        ("thm-4.4-sharp", "W ≥", Q(1001, 1000), {}),
        ("thm-5.1", "W ≤", Q(1, 8), {}),
        ("snake-corrected", "W ≤", Q(1, 4), {}),
        ("depth-corrected", "the width", Q(31, 32), {}),
        ("counts", "M(carried_x)", Q(13, 14), {}),
        ("width", "the width is at most", Q(9, 10), {}),
        ("lem-4.1-corrected", "the map's law", 1 + Q(1, 10**100), {}),
        ("thm-4.3-cell-mass-corrected", "M#U", HALF, {}),
    ],
)
def test_a_wrong_constant_is_caught(name, clause, factor, settings):
    def wording(case, **parameters):
        find(f"relu/{name}").wording(case, **parameters)
        left, relation, right = next(found[3:6] for found in case.clauses if found.name.startswith(clause))
        case.conclude("wrong", {"≤": left.__le__, "≥": left.__ge__, "=": left.equals}[relation](right * factor))

    assert "wrong" in failures(rechecked(name, wording, **settings))


NUDGE = Q(1, 10**100)
MOVED_TENT = interpolant([ZERO, HALF + NUDGE, ONE, Q(2)], [ZERO, ONE, ZERO, ZERO])


@pytest.mark.parametrize(
    ("name", "piece", "wrong", "clause"),
    [
        ("lem-3.1", "lem_3_1.affine", lambda rows, bias: affine(rows, [bias[0] + NUDGE]), "h#U"),
        ("thm-3.3", "thm_3_3.quantile_map", lambda weights, edges: _maps.quantile_map(weights), "f#U"),
        ("sawtooth", "_maps.TENT", MOVED_TENT, "Φ = g_s"),
        ("sawtooth-doubling", "_maps.TENT", MOVED_TENT, "g(g(x))"),
        ("sawtooth-doubling", "_maps.TENT", chained(_maps.TENT, affine([[HALF]])), "g(g(x))"),
        ("lem-4.1-corrected", "lem_4_1.TENT", chained(_maps.TENT, affine([[1 - NUDGE]])), "the map's law"),
        ("lem-4.2-corrected", "lem_4_2.TENT", MOVED_TENT, "is the sum"),
        (
            "conditional-weights-corrected",
            "conditional_weights.transport_map",
            lambda w, _, s: _maps.transport_map(w, _maps.conditional_weights(list(zip(*w, strict=True))), s),
            "cell (0, 0)",
        ),
        ("snake-corrected", "snake.repaired_parts", snake.printed_parts, "Ψ is the map"),
        ("snake-order", "snake_order.in_snake_order", lambda n: list(product(range(n), repeat=2)), "shares a side"),
    ],
)
def test_a_wrong_map_is_caught(monkeypatch, name, piece, wrong, clause):
    monkeypatch.setattr(f"exactgen.statements.relu.{piece}", wrong)
    assert clause in failures(rechecked(name, **({"s": 3} if name == "sawtooth" else {})))


@pytest.mark.parametrize(
    ("name", "settings", "clause"),
    [
        ("thm-4.4", {"s": 12, "network": eg.build(eg.Histogram(SQUARE.weights.T), s=12)}, "W ≤"),
        ("thm-4.4", {"s": 3, "network": eg.build(SQUARE, s=4)}, "L(Ψ)"),
        ("thm-2.1", {"n": 32, "histogram": "uniform:2"}, "TV ≤"),
        ("thm-3.2-corrected", {"histogram": "uniform:1"}, "the law is the histogram"),
        ("pushforwards-corrected", {"network": _maps.TENT, "polyline": MOVED_TENT}, "Φ is the polyline"),
        ("lem-3.1-identity", {"inverse": "(y + s)/m - 1"}, "h(h⁻¹(y))"),
    ],
)
def test_a_wrong_exhibit_is_caught(name, settings, clause):
    outcome = rechecked(name, **settings)
    assert outcome.verdict == "undecided" and clause in failures(outcome)


def test_a_wrong_identity_or_count_is_caught():
    n, q, w, column, s = variables("n q w S s")

    def unnormalised(case):
        conclude_identity(case, "mass", column / (q * n * n) * (w / column / (q * n)), w / (q * n) ** 2)

    def too_small(case):
        conclude_below(case, "count", 8 * n**2 + 11 * n * s + 7 * n + 2 * s + 3, 15 * (n**2 + n * s))

    assert rechecked("thm-4.4-identity", unnormalised).verdict == "refuted"
    assert rechecked("count-formulas", too_small).verdict == "undecided"


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("thm-3.2", {"f": affine([[1]])}),
        ("pushforwards", {"network": _maps.sawtooth(3)}),
        ("lem-4.1", {"n": 1, "H": 1}),
        ("lem-4.2", {"f": affine([[3]]), "s": 3}),
        ("thm-4.3-cell-mass", {"n": 2, "s": 2}),
        ("conditional-weights", {"target": "uniform:2", "n": 3}),
        ("snake", {"target": "uniform:2", "n": 2}),
    ],
)
def test_a_false_statement_can_hold_on_an_instance(name, settings):
    outcome = rechecked(name, **settings)
    assert (outcome.verdict, outcome.recorded, outcome.status) == ("certified", "refuted", 0)
