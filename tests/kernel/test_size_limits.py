"""Each limit on a size is lowered until a small input passes it. A later limit must not be what refuses."""

import numpy as np
import pytest

from exactgen.kernel.arithmetic import arrays
from exactgen.kernel.arithmetic.arrays import over_one_denominator
from exactgen.kernel.arithmetic.numbers import ONE, ZERO, Q
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry import edges
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws import standins
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.grid import Grid
from exactgen.kernel.laws.histogram import Histogram
from exactgen.kernel.laws.masses import read_masses
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks import folding, splitting
from exactgen.kernel.networks.families import Family
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.wiring import affine
from exactgen.kernel.records import Record
from exactgen.kernel.rules.classes.architectures import Architecture
from exactgen.kernel.rules.classes.sampling import mean_largest_average
from exactgen.kernel.rules.curves import columns, strips
from exactgen.kernel.rules.curves.blocks import Blocks
from exactgen.kernel.rules.grids import lattice
from exactgen.kernel.rules.grids.difference import overlaid
from exactgen.kernel.rules.lines import samples
from exactgen.kernel.rules.transport import atoms
from exactgen.kernel.rules.transport.pieces import Lattice
from exactgen.kernel.rules.variation import cellwise
from exactgen.kernel.terms import polynomials
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.terms.integrals import integral
from exactgen.kernel.views import Curve

import inner as eg

UNIT, LONG = (ZERO, ONE), 3**200
LAYER = Layer(1, [(0, 0, Q(3))], [ZERO])
DEEP = Network([LAYER] * 3)
SEGMENT = folding.Path(Family(ONE, {}, {0: ONE}, []), [], [])
STRAND = Strand(ONE, UNIT, [UNIT, UNIT], [((ONE, ZERO), 2)])
WEIGHTS, ROW = np.array([1, LONG], dtype=object), np.array([[0], [1]])
HEAVY, BARS, SQUARE = Points(ROW, 1, WEIGHTS), Histogram(WEIGHTS), Histogram(np.array([[1]]))
EMPTY_PLAN = {"precision": 4000, "from": [], "to": [], "masses": []}
TABLE = np.full((4, 4), 1000)


def curve():
    return Pushforward(affine([[1]]), [UNIT])


def expanded(text):
    return lambda: polynomials.vanishes(Formula.parse(text))


def product(table):
    return lambda: arrays.masked_product(table, table > 0, table)


BYTES, TABLES = "limits.MAX_ARRAY_BYTES", "networks.splitting.MAX_TABLE_BYTES"
# The limit, its lowered value, the function that must refuse, and the job.
CASES = [
    (BYTES, 0, "histogram_columns", lambda: columns.histogram_columns(BARS)),
    (BYTES, 0, "signed_masses", lambda: samples.signed_masses(HEAVY, HEAVY)),
    (BYTES, 0, "in_order", lambda: samples.atom_profile(HEAVY)),
    (BYTES, 0, "times", lambda: arrays.times(WEIGHTS, 3)),
    (BYTES, 0, "floats_as_integers", lambda: arrays.floats_as_integers(np.array([1e-300, 1.0]))),
    (BYTES, 0, "_run_sums", lambda: arrays.dot(WEIGHTS, WEIGHTS)),
    (BYTES, 0, "volumes", lambda: edges.volumes([(ZERO, Q(LONG))])),
    (BYTES, 0, "heights", lambda: BARS.heights(BARS.edges)),
    (BYTES, 0, "masked_product", product(TABLE[:2, :2])),
    (BYTES, 200, "masked_product", product(TABLE)),
    (BYTES, 0, "overlaid", lambda: overlaid(BARS, BARS, BARS.edges)),
    (BYTES, 10, "difference", lambda: atoms.difference(HEAVY, HEAVY)),
    (BYTES, 100, "bound", lambda: derive("plan", [Points(ROW), Points(ROW)], EMPTY_PLAN | {"ground": "l1"})),
    (
        TABLES,
        100,
        "_products",
        lambda: splitting._WholeLayer(LAYER, 1, 1, 1)._products([splitting._Part(None, TABLE, 1)]),
    ),
    (TABLES, 0, "allow", lambda: splitting.split(DEEP, (UNIT,))),
    (TABLES, 0, "__init__", lambda: splitting._WholeLayer(LAYER, 1, 1, 1)),
    (TABLES, 0, "split", lambda: splitting.split(affine([[1]]), (UNIT,))),
    ("networks.splitting.MAX_BITS", 1, "__init__", lambda: splitting.split(DEEP, (UNIT,))),
    (
        "rules.classes.architectures.MAX_BITS",
        1,
        "sensitivity",
        lambda: Architecture(1, 1, 1, ONE, ONE).sensitivity(ONE),
    ),
    (
        "rules.classes.sampling.MAX_SUMS",
        2,
        "mean_largest_average",
        lambda: mean_largest_average([((ONE,), 1), ((ZERO,), 1)], 2),
    ),
    (
        "rules.curves.strips.MAX_FAMILIES",
        0,
        "_combs",
        lambda: list(strips._combs(Curve([STRAND]), Blocks(SQUARE, [1]), [set()])),
    ),
    ("networks.folding.MAX_BITS", 1, "_paths", lambda: folding.trace(DEEP, [ZERO], [ONE])),
    ("networks.folding.MAX_FAMILIES", 0, "_paths", lambda: list(folding._paths([SEGMENT.family], [ZERO], LAYER))),
    ("networks.folding.MAX_FAMILIES", 1, "_gathered", lambda: folding._gathered([SEGMENT] * 2)),
    ("networks.folding.MAX_VERTICES", 1, "_gathered", lambda: folding._gathered([SEGMENT] * 2)),
    ("networks.folding.MAX_FAMILIES", 0, "trace", lambda: folding.trace(affine([[1]]), [ZERO], [ONE])),
    ("networks.folding.MAX_VERTICES", 1, "trace", lambda: folding.trace(affine([[1]]), [ZERO], [ONE])),
    ("geometry.strands.MAX_VERTICES", 7, "unfolded", lambda: list(STRAND.unfolded())),
    ("terms.balls.MAX_BALLS", 0, "evaluate", lambda: integral(Formula.parse("exp(x)"), {"x": UNIT}, Tree())),
    ("terms.polynomials.MAX_BITS", 64, "_times", expanded("(x + 9)*(y + 9)")),
    ("terms.polynomials.MAX_BITS", 16, "_combined", expanded("x + 9")),
    ("terms.polynomials.MAX_TERMS", 1, "_combined", expanded("x + y + z")),
    ("terms.polynomials.MAX_UNKNOWNS", 1, "_expanded", expanded("x + y")),
    ("terms.polynomials.MAX_STORED_BITS", 0, "_expanded", expanded("x")),
    ("terms.polynomials.MAX_TERMS", 3, "_table", lambda: polynomials.quotient(Formula.parse("x + y"), "xy")),
    ("terms.polynomials.MAX_BITS", 1, "shift_matrix", lambda: polynomials.shift_matrix(2, ONE, ONE)),
    ("terms.syntax.MAX_TEXT", 3, "written", lambda: str(Formula("x") + Formula("y") + Formula("z"))),
    (
        "geometry.edges.MAX_GRID_DIMENSION",
        0,
        "read_edges",
        lambda: edges.read_edges(Record({"edges": [["0", "1"]]}, ""), 1),
    ),
    (
        "rules.grids.raster.MAX_GRID_DIMENSION",
        0,
        "__init__",
        lambda: derive("raster", [curve(), BARS], {"ground": "l1"}),
    ),
    ("rules.grids.lattice.MAX_PIECES", 0, "_numbered", lambda: lattice.cut(ROW.T, ROW.T, 1)),
    ("laws.density.MAX_DENSITY_CELLS", 0, "tiles", lambda: Density(Formula("x")).tiles([UNIT])),
    ("terms.formula.MAX_NODES", 2, "steps", lambda: Formula.parse("x + y").steps),
    ("terms.formula.MAX_CONSTANT_BITS", 20, "call", lambda: Formula.parse("9^99")),
    ("laws.grid.MAX_CELLS", 1, "__init__", lambda: Grid(WEIGHTS)),
    ("laws.histogram.MAX_CELLS", 1, "__init__", lambda: Histogram(WEIGHTS)),
    ("laws.points.MAX_CELLS", 1, "__init__", lambda: Points(ROW)),
    ("arithmetic.arrays.MAX_BITS", 3, "over_one_denominator", lambda: over_one_denominator([Q(1, 3), Q(1, 5)])),
    ("networks.network.MAX_BITS", 3, "__call__", lambda: DEEP.evaluate([ONE])),
    ("networks.network.MAX_LAYERS", 2, "__init__", lambda: Network([LAYER] * 3)),
    ("laws.masses.MAX_DIMENSION", 1, "read_masses", lambda: read_masses(Record({"weights": [[1]]}, ""), "weights")),
    ("records.MAX_NESTING", 1, "__init__", lambda: Record({"a": {"b": {}}}, "").record("a").record("b")),
    ("laws.standins.MAX_BITS", 3, "global_slopes", lambda: standins.global_slopes(DEEP, 0)),
    ("rules.transport.pieces.MAX_CORNERS", 1, "__init__", lambda: Lattice(curve().simplices, HEAVY)),
    (
        "rules.transport.pieces.MAX_CORNERS",
        2,
        "halved",
        lambda: Lattice(curve().simplices, HEAVY).pieces.halved(ROW[0], ROW[0]),
    ),
    (
        "geometry.edges.MAX_OVERLAY_CELLS",
        1,
        "volumes",
        lambda: cellwise.grid_overlap(BARS.edges, BARS, BARS),
    ),
]
HELPERS = ("within", "room_for", "_within_memory", "_require_room")


@pytest.mark.parametrize(("limit", "value", "function", "job"), CASES, ids=[f"{c[0]}-{c[2]}" for c in CASES])
def test_a_lowered_limit(limit, value, function, job, monkeypatch):
    monkeypatch.setattr(f"exactgen.kernel.{limit}", value)
    with pytest.raises(eg.LimitExceeded, match="too many") as caught:
        job()
    assert [entry.name for entry in caught.traceback if entry.name not in HELPERS][-1] == function
