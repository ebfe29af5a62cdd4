"""Trees of halvings, and the rules that take them. A poor witness gives wide bounds or is refused, never false ones."""

from math import prod

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactgen.halving.trees import written
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.errors import Malformed, Rejected
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry.halvings import Tree, halves
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.terms.formula import Formula

SQUARE, UNIT = ((ZERO, ONE),) * 2, {"x": ["0", "1"]}
SUM = Network([Layer(2, [(0, 0, ONE), (0, 1, ONE)], [ZERO])])
LINE = Network([Layer(1, [(0, 0, ONE)], [ZERO])])


@st.composite
def trees(draw, ways, roots=1):
    leaves, cuts = list(range(roots, 2 * roots)), {}
    for _ in range(draw(st.integers(0, 12))):
        node = leaves.pop(draw(st.integers(0, len(leaves) - 1)))
        cuts[node] = draw(st.integers(0, ways - 1))
        leaves += [2 * node, 2 * node + 1]
    return written(cuts, roots)


def boxes(codes):
    return Tree(codes).leaves_of([SQUARE], 2, lambda nodes, axes: sum(map(halves, nodes, axes), ()))


def test_the_example_of_the_specification():
    low, high = (0, Q(1, 2)), (Q(1, 2), 1)
    assert boxes([1, 0, 2]) == boxes([1, 0, 2, 0, 0]) == [(low, (0, 1)), (high, low), (high, high)]


@given(trees(2), st.integers(0, 100), st.integers(0, 100))
def test_leaves_tile_the_root(codes, i, j):
    leaves, point = boxes(codes), (Q(3 * i + 1, 303), Q(3 * j + 1, 303))
    assert len(leaves) == 1 + np.count_nonzero(codes)
    assert sum(prod(b - a for a, b in box) for box in leaves) == 1
    assert sum(all(a < x < b for x, (a, b) in zip(point, box, strict=True)) for box in leaves) == 1


def test_a_large_tree_is_read_a_level_at_a_time():
    calls = []

    def halve(rows, _):
        calls.append(len(rows))
        middles = rows.sum(axis=1) // 2
        return np.column_stack([rows[:, 0], middles, middles, rows[:, 1]]).reshape(-1, 2)

    leaves = Tree(np.ones(2**18 - 1, dtype=np.int64)).leaves(np.array([[0, 2**18]]), 1, halve)
    assert (leaves == np.arange(2**18)[:, None] + [0, 1]).all()
    assert len(calls) == 18


@given(trees(1), st.integers(0, 8))
def test_any_tree_and_point_give_true_bounds(codes, eighths):
    witness = {"box": UNIT, "trees": [codes]}
    least = derive("minimum", [Formula.parse("abs(3*x - 1) + x")], witness | {"point": {"x": f"{eighths}/8"}}).enclosure
    assert least.lower <= Q(1, 3) <= least.upper
    area = derive("integral", [Formula.parse("abs(3*x - 1)")], witness).enclosure
    assert area.lower <= Q(5, 6) <= area.upper
    density = Density(Formula.parse("abs(3*x - 1)"))
    mean = derive("mean", [density], {"axis": 0, "trees": [codes, codes[:1]]}).enclosure
    assert mean.lower <= Q(29, 45) <= mean.upper
    mass = derive("mass", [density], {"box": [["0", "1/3"]], "trees": [codes, codes]}).enclosure
    assert mass.lower <= Q(1, 5) <= mass.upper


@given(trees(3, roots=2), st.integers(0, 3))
def test_any_fan_and_tree_bound_the_error(codes, apex):
    witness = {"box": [["0", "1"]] * 2, "trees": [codes], "apexes": [apex]}
    found = derive("formula-error", [SUM, Formula.parse("x + y + 1 - abs(3*x - 1)/2")], witness).enclosure
    assert found.lower <= 1 <= found.upper


WAVE, POLE = Formula.parse("sin(5*x)"), Formula.parse("1/(3*x - 1)")
AT_ZERO = {"box": UNIT, "point": {"x": "0"}}
TAKERS = {
    "minimum": ([WAVE], AT_ZERO, 1),
    "maximum": ([WAVE], AT_ZERO, 1),
    "lipschitz": ([WAVE], AT_ZERO | {"ground": "l2"}, 2),
    "integral": ([WAVE], {"box": UNIT}, 1),
    "formula-error": ([LINE, WAVE], {"box": [["0", "1"]]}, 1),
    "density": ([Density(WAVE + 2), Histogram(np.array([1]))], {"ground": "l2"}, 1),
    "tv-cells": ([Density(WAVE + 2), Histogram(np.array([1]))], {"cells": 1}, 1),
    "mean": ([Density(WAVE + 2)], {"axis": 0}, 2),
    "mass": ([Density(WAVE + 2)], {"box": [["0", "1/2"]]}, 2),
    "ipm": ([Density(WAVE + 2), Histogram(np.array([1])), LINE], {}, 3),
}


@pytest.mark.parametrize("rule", TAKERS)
def test_bad_trees(rule):
    about, fields, count = TAKERS[rule]
    derive(rule, about, fields | {"trees": [[1, 1]] * count})
    with pytest.raises(Malformed, match="more trees"):
        derive(rule, about, fields | {"trees": [[]] * (count + 1)})
    for tree, reason in [
        ([2], "from 0 to 1"),
        ([-1], "from 0 to 1"),
        ([0, 1], "more entries than nodes"),
        ([1, 0, 0, 0], "more entries than nodes"),
        ([True], "expected integers"),
        (["1"], "expected integers"),
        (1, "expected a list"),
    ]:
        with pytest.raises(Malformed, match=reason):
            derive(rule, about, fields | {"trees": [[]] * (count - 1) + [tree]})


@pytest.mark.parametrize("point", [{"x": "-1/100"}, {"x": "101/100"}, {}, {"y": "0"}, {"x": "0", "y": "0"}])
@pytest.mark.parametrize("rule", ["minimum", "maximum", "lipschitz"])
def test_the_point_must_be_in_the_box(rule, point):
    with pytest.raises(Rejected, match="not inside the box"):
        derive(rule, [WAVE], TAKERS[rule][1] | {"point": point})


@pytest.mark.parametrize("rule", ["minimum", "maximum", "lipschitz", "integral"])
@pytest.mark.parametrize("tree", [[], [1], [1, 1, 0, 0, 1]])
def test_no_tree_hides_a_pole(rule, tree):
    with pytest.raises(Rejected, match="not shown to be defined"):
        derive(rule, [POLE], TAKERS[rule][1] | {"trees": [tree]})


def test_a_slope_needs_the_formula_itself_to_be_defined():
    with pytest.raises(Rejected, match="not shown to be defined"):
        derive("lipschitz", [Formula.parse("x + log(-1)")], TAKERS["lipschitz"][1])


@pytest.mark.parametrize(("apexes", "error"), [([0, 0], Rejected), ([-1], Malformed), (["0"], Malformed)])
def test_bad_apexes(apexes, error):
    with pytest.raises(error, match="apexes"):
        derive("formula-error", [SUM, WAVE], {"box": [["0", "1"]] * 2, "apexes": apexes})
