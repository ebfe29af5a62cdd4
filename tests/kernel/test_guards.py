"""Each check on a claim, a witness or an object refuses with its own reason."""

import numpy as np
import pytest
from faults import changed
from flint import arb

from exactgen.kernel.arithmetic import arrays
from exactgen.kernel.arithmetic import balls as reals
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Enclosure, Q
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.masses import checked_masses
from exactgen.kernel.laws.points import Points
from exactgen.kernel.networks import gaussian, polylines, wiring
from exactgen.kernel.networks.network import Layer
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.rules.classes.architectures import Architecture
from exactgen.kernel.rules.grids import raster
from exactgen.kernel.rules.transport import pieces
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.integrals import Tiles

import format_1
import inner as eg
from format_1 import (
    BARS,
    BELL,
    DOTS,
    LINE,
    PARTS,
    RAMP,
    SQUASHED,
    TILES,
    UNIT,
    certificate,
    density,
    formula,
    network,
)

NET, X, SIDES = network(([[1]], [0])), formula("x"), {"x": UNIT}
FAMILY = {"d": 1, "L": 1, "p": 1, "kappa": "1", "B": "1"}
EFFORT = {"boxes": 2, "tolerance": "1"}
SMOOTH = {"levels": [None], "slopes": ["0", "0"]}
# For each quantity: its objects, its witnesses and its fields.
SOUND = {
    "atoms": ([RAMP], [], {}),
    "class-distance": ([NET], [], {"box": [UNIT], "count": 1, "lipschitz": "yes"}),
    "covariance": ([RAMP], [], {"axes": [0, 0]}),
    "covering-number": (
        [],
        [{"points": [["0"]], "packing": [], "steps": "2"}],
        FAMILY | {"R": "1", "K": 1, "delta": "1"},
    ),
    "difference": ([NET, NET], [], {}),
    "entropy-bound": ([DOTS, NET], [], {"n": 2, "by": "massart"}),
    "expected-w1": ([BARS], [], {"n": 2}),
    "formula-error": ([NET, X], [], {"box": [UNIT]}),
    "identity": ([X, X], [], {}),
    "inequality": ([X, X], [{"squares": []}], {"box": SIDES, "strict": "no"}),
    "ipm": ([BARS, DOTS, NET], [], {}),
    "least-density": ([BARS], [], {}),
    "lipschitz": ([X], [EFFORT], {"box": SIDES, "ground": "l1"}),
    "mass": ([BARS], [], {"box": [["0", None]]}),
    "mean": ([BARS], [], {"axis": 0}),
    "output": ([NET], [], {"at": ["1"], "output": 0}),
    "slope": ([NET], [], {"ground": "l1"}),
    "smooth-ipm": ([BARS, BARS], [SMOOTH], {}),
    "sup-norm": ([NET], [], {"box": [UNIT]}),
    "tv": ([BARS, DOTS], [PARTS], {}),
    "value": ([X], [], {"at": {"x": "1"}}),
    "w1": ([BARS, DOTS], [LINE], {"ground": "l1"}),
    "weight-sensitivity": ([], [{"first": NET, "second": NET, "point": ["0"]}], FAMILY | {"h": "1"}),
    **dict.fromkeys(["connectivity", "depth", "largest-weight", "width"], ([NET], [], {})),
    **dict.fromkeys(["highest", "lowest"], ([NET], [], {"on": UNIT})),
    **dict.fromkeys(["expected-ipm", "rademacher"], ([DOTS, NET], [], {"n": 2})),
    **dict.fromkeys(["integral", "maximum", "minimum"], ([X], [EFFORT], {"box": SIDES})),
}
ANY_NUMBER_OF_OBJECTS = {"class-distance", "entropy-bound", "expected-ipm", "formula-error", "ipm", "rademacher"}
ANY_NUMBER_OF_WITNESSES = {"tv", "w1", "weight-sensitivity"}


def sound(name):
    """A valid certificate for a quantity, or for W1 by a rule."""
    if name in SOUND:
        about, witnesses, fields = SOUND[name]
        return certificate(name, about, *witnesses, **fields)
    first, second, *witnesses = format_1.DISTANCES[name]
    return certificate("w1", [first, second], *witnesses, ground="l1")


def refused(content, reason):
    with pytest.raises(eg.ExactgenError, match=reason):
        eg.verify(content)


@pytest.mark.parametrize("quantity", sorted(SOUND))
def test_each_quantity_checks_its_objects_witnesses_and_choices(quantity):
    (about, witnesses, fields), valid = SOUND[quantity], sound(quantity)
    assert eg.verify(valid).claims
    for name, record in zip("abc", about, strict=False):
        stranger = BARS if record["kind"] in ("network", "formula") else X
        refused(changed(valid, f"objects.{name}", stranger), r"of: expected a \w+, found (a histogram|the formula)")
    if quantity not in ANY_NUMBER_OF_OBJECTS:
        more = changed(valid, "objects.z", valid["objects"].get("a", X))
        more["claims"][0]["of"].append("z")
        refused(more, f"expected {len(about)} object")
    if quantity not in ANY_NUMBER_OF_WITNESSES:
        more = changed(valid, "claims.0.witness", "w") | {"witnesses": {"w": witnesses * 2 or [{}]}}
        refused(more, "one witness" if witnesses else "takes no witness")
    for key, value in fields.items():
        if isinstance(value, str) and value[0].isalpha():
            refused(changed(valid, f"claims.0.{key}", "other"), f"unknown {key} 'other'")
        if isinstance(value, list):
            refused(changed(valid, f"claims.0.{key}", value * 2), f"{key}: expected {len(value)} entries")


CLAIM, WITNESS, LAYER = "claims.0", "witnesses.w.0", "objects.a.layers.0"
THREE, SQUASH = ["0", "1", "2"], SQUASHED["network"]["squash"]
RANGES = [
    ("weight-sensitivity", f"{CLAIM}.d", 1, 1 << 16),
    ("weight-sensitivity", f"{CLAIM}.L", 1, 20_000),
    ("weight-sensitivity", f"{CLAIM}.p", 1, 1 << 23),
    ("rademacher", f"{CLAIM}.n", 1, 1 << 30),
    ("expected-w1", f"{CLAIM}.n", 1, 1 << 12),
    ("minimum", f"{WITNESS}.boxes", 0, 1 << 17),
    ("bernstein", f"{WITNESS}.halvings", 0, 2000),
    ("bernstein", "objects.a.dimension", 1, 8),
    ("stand-in-noise", f"{WITNESS}.side", 0, 1),
    ("stand-in-noise", f"{WITNESS}.squash", 2, polylines.MAX_PIECES),
    ("depth", f"{LAYER}.shape.0", 1, 1 << 62),
]


@pytest.mark.parametrize(("name", "path", "least", "most"), RANGES)
def test_an_integer_just_outside_its_range(name, path, least, most):
    for value in (least - 1, most + 1):
        refused(changed(sound(name), path, value), f"expected an integer from {least} to {most}, found {value}")


DAMAGE = [
    ("sup-norm", f"{CLAIM}.box.0", THREE, "expected 2 entries"),
    ("sup-norm", f"{CLAIM}.box.0", ["1", "0"], "box: each range must run from low to high"),
    ("mass", f"{CLAIM}.box.0", THREE, "expected 2 entries"),
    ("minimum", f"{CLAIM}.box.x", THREE, "expected 2 entries"),
    ("minimum", f"{CLAIM}.box.2y", UNIT, "not the name of a variable"),
    ("minimum", f"{CLAIM}.box.7", UNIT, "must be plain JSON"),
    ("value", f"{CLAIM}.at", dict.fromkeys("abcdefghijklmnopx", "0"), "too many variables"),
    ("value", "objects.a.text", "...", "not a number|cannot hold"),
    ("output", "objects.a.squash", SQUASH, r"claims\[0\]: a network that ends in sigmoid"),
    ("formula-error", "objects.b.text", "1/(3*x - 1)", "not shown to be defined and bounded on the whole box"),
    ("covering-number", f"{WITNESS}.points.0", UNIT, "expected 1 entries"),
    ("smooth-ipm", "objects.a", TILES, "this metric is about laws on a line"),
    ("smooth-ipm", "objects.b", TILES, "this metric is about laws on a line"),
    ("smooth-ipm", f"{WITNESS}.first", {"law": X, "w1": []}, "expected a law"),
    ("depth", f"{LAYER}.entries.0.0", -1, "outside a 1×1 layer"),
    ("depth", f"{LAYER}.entries.0.0", 1, "outside a 1×1 layer"),
    ("depth", f"{LAYER}.entries.0.1", -1, "outside a 1×1 layer"),
    ("depth", f"{LAYER}.entries.0.1", 1, "outside a 1×1 layer"),
    ("depth", "objects.a.squash", SQUASH | {"shift": UNIT}, "a shift for each output"),
    ("depth", "objects.a.squash", SQUASH | {"scale": UNIT, "shift": UNIT}, "non-zero scale"),
    ("depth", f"{LAYER}.shape.1", (1 << 23) + 1, "too many neurons"),
    ("strips", f"{WITNESS}.strips", ["4", "1/2"], "one positive whole number"),
    ("tube", WITNESS, {"rule": "strips", "strips": ["4", "4", "4", "9/2"]}, "one positive whole number"),
    ("weight-sensitivity", f"{CLAIM}.h", "0", "h: expected a positive number"),
    ("weight-sensitivity", f"{WITNESS}.first", network(([[1]], [0]), ([[1]], [0])), r"2 layers, not 1"),
    ("depth", "objects.a", network(([[2**24 + 1]], [0]), rounded="float32"), "has a weight that is not"),
    ("depth", "objects.a", network(([[-(2**24) - 1]], [0]), rounded="float32"), "has a weight that is not"),
    ("flux", f"{WITNESS}.flux.0", 1 << 63, "integers of size at most"),
    ("flux", f"{WITNESS}.flux", np.full(4, 0.5), "expected a list"),
    ("atoms", "objects.a-network", BARS, "expected a network"),
    ("w1", "objects.b.numerators.0", "1/2", "expected whole numbers"),
    ("w1", "objects.b.denominator", "0", "positive denominator"),
    ("w1", "objects.b.denominator", "-4", "positive denominator"),
    ("w1", "objects.a.weights", [], "there are no masses"),
    ("w1", "objects.a.weights", np.ones((1,) * 17, dtype=int).tolist(), "too many dimensions"),
    ("w1", "objects.a", {"kind": "grid", "weights": []}, "a grid needs a table"),
    ("w1", "objects.a", density("x*y") | {"dimension": 1}, "dimension must be from 2"),
    ("w1", f"{CLAIM}.upper", "1" * 100_001, "too many digits"),
    ("w1", WITNESS, LINE | {"spacing": "0"}, "expected a positive number"),
    ("line", WITNESS, {"rule": "strips", "strips": ["2"]}, "two dimensions or more"),
    ("flux", f"{WITNESS}.edges.0", ["0"], "two edges or more"),
    ("flux", f"{WITNESS}.flux.0", -(1 << 29) - 1, "integers of size at most"),
    ("flux", f"{WITNESS}.flux.0", True, "integers of size at most"),
    ("flux", f"{WITNESS}.flux.0", "1", "integers of size at most"),
    ("raster", f"{WITNESS}.cells", [2, 2, 2], "cells: expected 2 entries"),
    ("raster", f"{WITNESS}.box.0", THREE, "box: expected 2 entries"),
    ("plan", f"{WITNESS}.apexes", [0] * 5, "at most as many apexes"),
]


@pytest.mark.parametrize(("name", "path", "value", "reason"), DAMAGE, ids=lambda part: str(part)[:30])
def test_one_damaged_field(name, path, value, reason):
    refused(changed(sound(name), path, value), reason)


@pytest.mark.parametrize("pieces", [1, polylines.MAX_PIECES + 1])
def test_a_smooth_ipm_limits_the_pieces_of_a_stand_in(pieces):
    with pytest.raises(eg.Malformed, match="pieces: expected an integer from 2"):
        certificate("smooth-ipm", [BELL, BARS], SMOOTH | {"first": {"pieces": pieces}})


ONE_INPUT, TWO_INPUTS, TWO_OUTPUTS = wiring.affine([[1]]), wiring.affine([[1, 1]]), wiring.affine([[1], [1]])
PACKING = {"points": [], "packing": [network(([[1, -1, 0]], [0]))], "steps": "9"}  # 0 at two corners, 2 at another
WIDE = {"d": 3, "R": "1", "K": 2, "delta": "1"}
SOLID = [Simplex(ONE, ((ZERO,),) * 4)]
CALLS = {
    "must be integers": [
        lambda: checked_masses(np.array([0.5, 1.0])),
        lambda: checked_masses(np.array([Q(1, 2), 1], dtype=object)),
    ],
    "must be exact rationals": [lambda: Enclosure(0.5, ONE), lambda: Enclosure(ZERO, 0.5)],
    "needs a table of masses": [lambda: Grid(np.array(1)), lambda: Histogram(np.array(1))],
    "too many dimensions": [lambda: Histogram(np.ones((1,) * 17, dtype=int))],
    "one row each": [lambda: Points(np.ones(2))],
    "float64 or integers": [lambda: Points(np.ones((1, 1), dtype=np.float32)), lambda: Points(np.array([[Q(1, 2)]]))],
    "at least one input and one output": [lambda: Layer(0, [], [ZERO]), lambda: Layer(1, [], [])],
    "but the point has 2": [lambda: ONE_INPUT.evaluate([ONE, ONE])],
    "tanh or sigmoid": [lambda: Squash("erf", (ONE,), (ZERO,))],
    "box: each range must run": [lambda: certificate("sup-norm", [format_1.CRITIC], box=[UNIT, UNIT[::-1]])],
    "outside the cube": [lambda: Architecture(2, 1, 1, ONE, ONE).point(["0", "-2"], "point")],
    "not found to be positive": [lambda: Density(Formula.parse("sin(1)^2 + cos(1)^2 - 1"))],
    "not shown to stay within": [lambda: certificate("covering-number", [], PACKING, **FAMILY | WIDE)],
    "cannot feed one": [lambda: wiring.chained(ONE_INPUT, TWO_INPUTS)],
    "same number of inputs": [lambda: wiring.side_by_side(ONE_INPUT, TWO_INPUTS)],
    "and the other has 2": [lambda: wiring.subtracted(ONE_INPUT, TWO_OUTPUTS)],
    "dimension must be from 1": [lambda: Density(Formula("x"), 9)],
    "must fill the density's unit cube": [
        lambda: Density(Formula("x")).tiles([[ZERO, ONE]] * 2),
        lambda: Density(Formula("y")).tiles([[ZERO, ONE], [ZERO, Q(2)]]),
    ],
    "must increase strictly": [lambda: Density(Formula("x")).tiles([[ZERO, ONE, ONE]])],
    "not shown to be defined": [
        lambda f=f: Tiles(Formula.parse(f), "x", [(ZERO, ONE)], False).leaves(Tree([1])) for f in ("1/x", "1/(1 - x)")
    ],
    "could not be enclosed": [lambda: reals.enclosed(arb("nan")), lambda: reals.enclosed(-(arb(2) ** (1 << 19)))],
    "does not increase": [
        lambda: polylines._checked("tanh", 1, ("-1",), ("1",)),
        lambda: polylines._checked("tanh", 1, ("1",), ("0",)),
    ],
    "vertices in a simplex": [
        lambda: raster.Canvas(((ZERO, ONE),), [1], "l1").draw(SOLID, None),
        lambda: pieces._with_equal_corners(SOLID),
    ],
}


@pytest.mark.parametrize("reason", CALLS)
def test_what_only_a_caller_in_python_can_get_wrong(reason):
    for call in CALLS[reason]:
        with pytest.raises(eg.ExactgenError, match=reason):
            call()


def test_a_verdict_names_both_ends_of_a_box():
    (claim,) = eg.verify(sound("mass")).claims
    assert "the mass of [0, ∞) under 'a'" in str(claim)


def test_a_mean_needs_a_total_mass_that_is_shown_to_be_positive(monkeypatch):
    monkeypatch.setattr(Density, "moment", lambda *_: Enclosure(ZERO, ONE))
    with pytest.raises(eg.Undecided, match="not known to differ from zero"):
        certificate("ipm", [density("exp(x)"), BARS, NET])


def test_an_error_in_an_integrand_is_not_lost():
    with pytest.raises(ZeroDivisionError):
        gaussian.integral(lambda _: 1 // 0)


@pytest.mark.parametrize("guess", [2, 4])
def test_a_guessed_root_that_is_off_by_one_is_mended(guess, monkeypatch):
    monkeypatch.setattr(np, "sqrt", lambda _: np.array([2, guess]))
    assert arrays.square_roots(np.array([4, 9]), round_up=False).tolist() == [2, 3]


@pytest.mark.parametrize("guess", [1, 5, -3, -5])
def test_one_wrong_guess_of_a_root_is_caught(guess, monkeypatch):
    monkeypatch.setattr(np, "sqrt", lambda _: np.array([2, guess]))
    with pytest.raises(eg.ExactgenError, match="could not be confirmed"):
        arrays.square_roots(np.array([4, 9]), round_up=True)
