"""A row that nothing can fail certifies nothing. So each `certified` row has a control that fails on its instances."""

from dataclasses import replace
from fractions import Fraction as F

import numpy as np
import pytest

from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.wiring import affine, chained
from exactgen.kernel.terms.formula import Formula
from exactgen.papers.checking import run_check
from exactgen.papers.gaps import asking_for
from exactgen.papers.instances import checks_of
from exactgen.statements.cases import Case

import inner as eg
from committed import verified

STATEMENTS = eg.catalogue()


def failures(instances):
    return [c.name for found in instances for c in found.clauses if c.role == "conclusion" and c.holds is False]


def rerun(identifier, instance, **changes):
    check = checks_of(identifier.partition("/")[0])[identifier]
    changed = replace(check, instances=[check.instances[instance]], **changes)
    with asking_for(Q(9, 10)):
        return failures(run_check(identifier, STATEMENTS[identifier], changed).judgement.instances)


def stored_instances(identifier):
    return verified(identifier).judgement.instances


def tighter(factor):
    """The same bound times a factor."""

    def control(identifier, _):
        clauses = [c for found in stored_instances(identifier) for c in found.clauses]
        bounds = [c for c in clauses if c.role == "conclusion" and c.relation in ("≤", "<")]
        return [c.name for c in bounds if c.left.lower > Q(factor) * c.right.upper]

    return control


def exhibit(name, wrong, instance=0):
    """`wrong` gets the usual recipe and the instance's values."""

    def control(identifier, _):
        check = checks_of(identifier.partition("/")[0])[identifier]
        recipes = {**check.exhibits, name: lambda **values: wrong(check.exhibits[name], values)}
        return rerun(identifier, instance, exhibits=recipes)

    return control


def for_the_uniform_law(recipe, values):
    target = values["target"]
    if isinstance(target, Histogram):
        return recipe(**values | {"target": Histogram(np.ones(target.shape, int))})
    return recipe(**values | {"target": Density(Formula.parse("1"), target.dimension)})


def shrunk(network, factor=F(63, 64)):
    *body, last = network.layers
    entries = [(row, column, Q(factor) * value) for row, column, value in last.entries]
    return Network([*body, Layer(last.inputs, entries, [Q(factor) * value for value in last.bias])])


def a_little_short(recipe, values):
    return shrunk(recipe(**values))


def on_the_diagonal(_, values):
    """The rival, with one noise fed to both inputs."""
    return chained(affine([[1], [1]]), values["rival"])


def with_a_short_network(identifier, monkeypatch):
    """The first network of each claim, which the wording builds itself, has its outputs shrunk by 1/64."""
    measure = Case.measure

    def bent(case, quantity, first, *others, **options):
        if isinstance(first, Pushforward):
            first = Pushforward(shrunk(first.network), first.box)
        elif isinstance(first, Network):
            first = shrunk(first)
        return measure(case, quantity, first, *others, **options)

    monkeypatch.setattr(Case, "measure", bent)
    return rerun(identifier, 0)


def uniform(name, instance=0):
    return exhibit(name, for_the_uniform_law, instance)


# Each control, and words of the conclusion that it must break.
CONTROLS = {
    "relu/thm-1.4": (tighter("9/10"), "W ≤"),
    "relu/thm-2.1": (uniform("histogram", -1), "TV ≤"),
    "relu/thm-2.2": (
        exhibit("network", lambda recipe, values: for_the_uniform_law(recipe, values | {"n": 1}), -1),
        "W ≤",
    ),
    "relu/thm-2.2-sharp": (uniform("network"), "W ≤"),
    "relu/thm-2.2-any-d": (uniform("network", 1), "W ≤"),
    "relu/one-noise": (exhibit("network", on_the_diagonal, 1), "W("),
    "relu/count-formulas-networks": (tighter("999/1000"), "within its formula"),
    "relu/lem-3.1": (with_a_short_network, "uniform law"),
    "relu/thm-3.2-corrected": (exhibit("histogram", lambda *_: Histogram(np.array([1]))), "is the histogram"),
    "relu/thm-3.3": (with_a_short_network, "f#U = p"),
    "relu/lem-4.1-corrected": (with_a_short_network, "stated mass"),
    "relu/lem-4.2-corrected": (with_a_short_network, "is the sum"),
    "relu/thm-4.3": (uniform("network", 1), "W ≤"),
    "relu/thm-4.3-cell-mass-corrected": (with_a_short_network, "stated mass"),
    "relu/thm-4.4": (uniform("network", 3), "W ≤"),
    "relu/thm-4.4-sharp": (tighter("99/100"), "W ≤"),
    "relu/thm-5.1": (exhibit("network", a_little_short, 2), "W ≤"),
    "relu/conditional-weights-corrected": (with_a_short_network, "target's mass"),
    "relu/counts": (tighter("99/100"), "M("),
    "relu/depth-corrected": (uniform("network"), "W ≤"),
    "relu/pushforwards-corrected": (exhibit("polyline", a_little_short), "is the polyline"),
    "relu/sawtooth": (with_a_short_network, "= g_s"),
    "relu/snake-corrected": (tighter("99/100"), "M("),
    "relu/snake-order": (with_a_short_network, "shares a side"),
    "relu/width": (tighter("9/10"), "at most"),
    "gan/assumptions": (tighter("2/3"), "bounded above"),
    "gan/clip-corrected": (with_a_short_network, "agree"),
    "gan/lem-1-corrected": (uniform("gradient"), "proportional"),
    "gan/lem-2-corrected": (uniform("from_target"), "proportional"),
    "gan/lem-3": (tighter("4/5"), "sup error"),
    "gan/lem-4-corrected": (tighter("99/100"), "2·E2 + E3"),
    "gan/lem-4-example": (tighter("3/5"), "smaller loss"),
    "gan/lem-5": (uniform("network"), "W1"),
    "gan/lem-5-any-map": (uniform("network"), "W1"),
    "gan/lem-6": (exhibit("x0", lambda *_: (-1,)), "sup error"),
    "gan/lem-6-corrected": (
        exhibit("network", lambda recipe, values: recipe(**values | {"eps": Q(1, 4)}), 1),
        "sup error",
    ),
    "gan/lem-7": (tighter("2/3"), "Massart"),
    "gan/lem-8-corrected": (tighter("49/100"), "N ≤"),
    "gan/moser-corrected": (exhibit("residual", lambda *_: Q(1, 4)), "accuracy"),
    "gan/multiplication": (exhibit("product", a_little_short), "product: the sup error"),
    "gan/perturbation-corrected": (tighter("9/10"), "‖f − f′‖"),
    "gan/thm-1a-corrected": (uniform("inverse"), "proportional"),
    "gan/thm-1b-corrected": (exhibit("network", a_little_short), "sup error"),
    "gan/thm-1b-any-map": (exhibit("network", a_little_short), "sup error"),
}


def test_every_certified_row_has_a_control():
    assert set(CONTROLS) == {name for name, statement in STATEMENTS.items() if statement.verdict == "certified"}


@pytest.mark.parametrize("identifier", CONTROLS)
def test_the_control_fails(identifier, monkeypatch):
    control, words = CONTROLS[identifier]
    assert any(words in name for name in control(identifier, monkeypatch))


@pytest.mark.parametrize(
    ("identifier", "instance", "rows", "bias"),
    [
        ("gan/lem-3", 3, [["1/2", "1/2"]], ["-1/4"]),
        ("gan/lem-3", 4, [["13/20", "-1/5"]], ["1/10"]),
        ("gan/lem-6-corrected", 2, [[0, 0]], [0]),
        ("gan/thm-1b-corrected", 2, [[1, 0], [0, 1]], ["1/20", "1/20"]),
        ("gan/lem-5", 2, [[1, 0], [0, 1]], [0, 0]),
        ("gan/lem-5", 2, [["249/250", "1/12"], ["1/12", "249/250"]], ["-1/25", "-1/25"]),  # the target's moments
    ],
)
def test_in_the_plane_a_well_fitted_affine_map_fails(identifier, instance, rows, bias):
    check = checks_of("gan")[identifier]
    network = affine([list(map(Q, row)) for row in rows], list(map(Q, bias)))
    changed = replace(check, instances=[check.instances[instance] | {"network": network}])
    with asking_for(Q(1, 2)):
        found = failures(run_check(identifier, STATEMENTS[identifier], changed).judgement.instances)
    assert any(name.endswith("at most ε") for name in found)


def test_every_count_formula_is_attained():
    clauses = [c for found in stored_instances("relu/count-formulas-networks") for c in found.clauses]
    counts = [c for c in clauses if c.name.endswith("its formula")]
    assert len({c.name for c in counts}) == 5 and all(c.left == c.right for c in counts)


@pytest.mark.parametrize("identifier", ["relu/thm-2.2", "relu/thm-4.4"])
def test_the_main_theorems_have_many_instances_a_small_bound_and_the_printed_network(identifier):
    printed = []
    for found in (instances := stored_instances(identifier)):
        n, s = int(found.values["n"]), int(found.values["s"])
        size = next(c.left.lower for c in found.clauses if c.name.startswith("M("))
        printed.append(size > 3 * n * n + 11 * n + 6 * s - 6)  # the lean network never has more
    assert len(instances) >= 5 and any(printed)
    assert min(found.clauses[-1].right.upper for found in instances) < Q(1, 20)
