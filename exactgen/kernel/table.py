"""The table of quantities and rules. It gives the dispatch of `derive`, the JSON Schema and the index in the docs.

The shape of a field is a name that scripts/write_schema.py defines, [shape] for a list, a tuple of allowed words, or a
dict for an object. A field whose name ends in ? is optional. Shapes only describe: each rule checks what it reads.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

Fields = Mapping[str, Any]
_NONE: Fields = {}


class Quantity(NamedTuple):
    """A real number that is fixed by some objects and options alone."""

    of: str
    value: str
    page: str  # in docs/kernel/
    options: Fields = _NONE
    is_metric: bool = False  # symmetric in its two laws, and obeys the triangle inequality

    @property
    def option_names(self) -> set[str]:
        return {name.removesuffix("?") for name in self.options}


class Rule(NamedTuple):
    quantity: str  # empty if it is that of the first premise, with its options
    home: str  # the function, under kernel/rules/: (objects, fields, *premises) -> Measured
    applies: str
    page: str
    witness: Fields = _NONE
    premises: int | None = 0  # None for any number

    @property
    def fields(self) -> Fields:
        return {**(QUANTITIES[self.quantity].options if self.quantity else {}), **self.witness}

    @property
    def field_names(self) -> set[str]:
        return {name.removesuffix("?") for name in self.fields}


Row = TypeVar("Row")


class _Table(dict[str, Row]):
    def __setitem__(self, name: str, row: Row) -> None:
        if name in self:
            raise KeyError(f"two rows are named {name}")
        super().__setitem__(name, row)


QUANTITIES: dict[str, Quantity] = _Table()
RULES: dict[str, Rule] = _Table()


def _direct(
    name: str, home: str, of: str, value: str, page: str, options: Fields = _NONE, witness: Fields = _NONE
) -> None:
    """A quantity with a rule of the same name."""
    QUANTITIES[name], RULES[name] = Quantity(of, value, page, options), Rule(name, home, of, page, witness)


_GROUND, _YES_OR_NO = {"ground": ("l2", "l1", "linf")}, ("yes", "no")
_TREES = {"trees?": [["index"]]}
_POLYLINE = {"knots": ["positive"], "heights": ["positive"], "steps": "count"}
_POLYLINES = {"quantile?": _POLYLINE, "tanh?": _POLYLINE}
_PARTS = {"parts?": ["of-part"]}
_FOR_MOMENTS = {**_TREES, **_POLYLINES, **_PARTS}
OF_PART = {**_FOR_MOMENTS, "means?": ["of-part"]}

# Any quantity

RULES["loosen"] = Rule("", "logic.loosen", "wider bounds", "README", {"lower": "rational", "upper": "rational"}, 1)
RULES["meet"] = Rule("", "logic.meet", "two facts on one number", "README", premises=2)
RULES["via"] = Rule("", "logic.via", "a metric, through a third law", "README", premises=2)

# W1

QUANTITIES["w1"] = Quantity("two laws", "The Wasserstein-1 distance", "README", _GROUND, is_metric=True)
RULES["moments"] = Rule(
    "w1",
    "distances.moments",
    "two laws, bounded or with variances",
    "README",
    {"first?": _FOR_MOMENTS, "second?": _FOR_MOMENTS},
)
RULES["same"] = Rule("w1", "distances.same", "two laws at total variation 0", "line", premises=1)

_STRIPS, _PATH = {"strips": ["positive"]}, {"times": ["rational"], "path": [["rational"]]}
_STEP = {"by": ["rational"], "count": "positive", "axis": "index", "stride": "integer"}
_COMB = {"mass": "positive", **_PATH, "steps": [_STEP], "block": "index", "first": ["rational"]}
_RIDGE = {"block": "index", "heights": ["rational"], "values": ["rational"]}
RULES["strips"] = Rule(
    "w1", "curves.strips.bound", "a curve and a histogram", "curves", {**_STRIPS, "falling?": [["index"]]}
)
RULES["combs"] = Rule(
    "w1", "curves.combs.bound", "a curve and a histogram", "curves", {**_STRIPS, "combs": [_COMB], "ridges?": [_RIDGE]}
)
_MESH, _GRAPH = {"heights": ["rational"], "posts": ["rational"]}, "a plane curve from left to right, and a histogram"
RULES["thread-flux"] = Rule("w1", "curves.thread_flux.bound", _GRAPH, "curves", {**_MESH, "flows": ["integer"]})
RULES["thread-potential"] = Rule(
    "w1",
    "curves.thread_potential.bound",
    _GRAPH,
    "curves",
    {**_MESH, "crests": ["index"], "starts": ["rational"], "slopes": ["integer"]},
)
RULES["tube"] = Rule(
    "w1",
    "curves.tube.bound",
    "a curve and a histogram",
    "curves",
    {"level": "not-negative", "radius": "not-negative", "length": "not-negative"},
)
RULES["columns"] = Rule("w1", "curves.columns.bound", "two histograms", "curves")

RULES["line"] = Rule("w1", "lines.area.bound", "two laws on a line", "line", {"bits?": "index", "spacing?": "positive"})
RULES["bernstein"] = Rule(
    "w1", "lines.bernstein.bound", "a polynomial density and a law, on a line", "line", {"halvings": "index"}
)

RULES["levels"] = Rule("w1", "lines.levels.bound", "two laws on a line, with means", "targets", {"knots": ["rational"]})
RULES["binned"] = Rule("w1", "binned.bound", "a law, then a histogram", "targets")
RULES["normals"] = Rule("w1", "normals.bound", "two normal laws", "targets")
RULES["part"] = Rule("w1", "mixtures.part", "two mixtures that differ in one part", "targets", premises=1)

_SEGMENTS = {"segments?": [["rational"]]}
_PLAN = {
    "from": ["index"],
    "to": ["index"],
    "masses": ["not-negative"],
    "apexes": ["index"],
    "heights": ["not-negative"],
}
RULES["plan"] = Rule("w1", "transport.plan.bound", "two point sets", "plans", {"precision": "index", **_PLAN})
RULES["pieces"] = Rule(
    "w1",
    "transport.semidiscrete.bound",
    "a point set, and a histogram or a pushforward",
    "plans",
    {"rounds": [{"halve": ["index"], "across": ["index"]}], "nodes": ("corners", "halves"), **_PLAN, **_SEGMENTS},
)

RULES["flux"] = Rule(
    "w1", "grids.flux.bound", "two histograms", "flux", {"edges?": "edges", "exponent?": "index", "flux?": ["integer"]}
)
RULES["potential"] = Rule(
    "w1", "grids.potential.bound", "two histograms", "flux", {"edges": "edges", "potential": ["integer"]}
)
RULES["spline"] = Rule(
    "w1", "grids.spline.bound", "two histograms", "flux", {"edges": "edges", "potential": ["integer"]}
)
RULES["raster"] = Rule(
    "w1",
    "grids.raster.bound",
    "a pushforward and a histogram on equal cells",
    "flux",
    {"filled?": ["index"], **_SEGMENTS},
)

RULES["shared-noise"] = Rule("w1", "shared_noise.bound", "two pushforwards under one noise", "regions")
RULES["stand-in"] = Rule("w1", "stand_in.bound", "a pushforward and its stand-in", "regions", _POLYLINES)

RULES["density"] = Rule("w1", "density.bound", "a density and a histogram", "formulas", _TREES)

_SPLITS = {"splits": ["index"]}
_GROUPS = {**_SPLITS, "groups": ["index"], "anchors": ["integer"]}
RULES["envelope-pair"] = Rule("w1", "envelopes.pair.bound", "two networks, fed one draw", "envelopes", _SPLITS)
RULES["envelope-plan"] = Rule(
    "w1",
    "envelopes.plan.bound",
    "two laws with envelopes",
    "envelopes",
    {"first": _GROUPS, "second": _GROUPS, "unit": "positive"}
    | {key: ["index"] for key in ("from", "to", "masses", "depths")},
)

# W2 and other costs

_PERIOD = {"period?": "positive"}
QUANTITIES["w2"] = Quantity("two laws", "The Wasserstein-2 distance", "costs", _PERIOD, is_metric=True)
QUANTITIES["transport"] = Quantity(
    "two laws, perhaps a matrix",
    "The least cost of a coupling",
    "costs",
    {"cost": ("squared", "arc", "matrix"), **_PERIOD, "total?": "positive"},
)
RULES["coupling"] = Rule(
    "transport",
    "transport.coupling.bound",
    "two point sets, under any cost",
    "costs",
    {"from": ["index"], "to": ["index"], "masses": ["not-negative"], "prices": ["rational"]},
)
RULES["root"] = Rule("w2", "w2.squares.root_of", "two laws, from the squared cost", "costs", premises=1)
RULES["square"] = Rule("transport", "w2.squares.square_of", "two laws, from their W2", "costs", premises=1)
RULES["from-w1"] = Rule("w2", "w2.moments.from_w1", "two bounded laws, from their W1", "costs", premises=1)
RULES["spreads"] = Rule("transport", "w2.moments.spreads", "two laws with variances", "costs")
RULES["w2-normals"] = Rule("transport", "w2.moments.normals", "two normal laws", "costs", {"map": [["rational"]]})
RULES["quantiles"] = Rule("transport", "w2.quantiles.bound", "two laws on a line", "costs", RULES["line"].witness)
RULES["quantile-levels"] = Rule(
    "transport", "w2.levels.bound", "a law and points, on a line", "costs", {"knots": ["rational"]}
)
_SKETCH = {"size": "count", "cell": "count", "splits?": ["index"]}
RULES["sketches"] = Rule(
    "w2",
    "w2.sketches.bound",
    "points, histograms, simplices, envelopes and their mixtures",
    "costs",
    {"origin": ["rational"], "unit": "positive", "parts": "count", "first": _SKETCH, "second": _SKETCH}
    | {f"{name}?": shape for name, shape in RULES["coupling"].witness.items()},
)
RULES["flattened"] = Rule("w2", "w2.nearby.flattened", "a density or a normal law, and a histogram", "costs", _TREES)
RULES["w2-stand-in"] = Rule("w2", "w2.nearby.stand_in_bound", "a pushforward and its stand-in", "costs", _POLYLINES)
RULES["swept"] = Rule("w2", "w2.nearby.swept", "a curve and a histogram", "costs", RULES["strips"].witness)
RULES["w2-part"] = Rule("w2", "w2.nearby.part", "two mixtures that differ in one law", "costs", premises=1)

# Total variation

QUANTITIES["tv"] = Quantity("two laws", "The total variation distance", "tv", is_metric=True)
RULES["tv-range"] = Rule("tv", "variation.extremes.any_laws", "any two laws", "tv")
RULES["tv-alike"] = Rule("tv", "variation.extremes.alike", "two laws that are written alike", "tv")
RULES["tv-proportional"] = Rule("tv", "proportional.bound", "two densities", "tv", {"at": ["rational"]})
RULES["tv-singular"] = Rule("tv", "variation.extremes.singular", "a law of no volume and one with a density", "tv")
RULES["tv-points"] = Rule("tv", "variation.atoms.between_points", "two point sets", "tv")
RULES["tv-atoms"] = Rule(
    "tv", "variation.atoms.against_points", "simplices and a point set", "tv", {"listed": _YES_OR_NO}
)
RULES["tv-flats"] = Rule(
    "tv", "variation.flats.bound", "two mixtures of simplices", "tv", {"folded?": [[["rational"]]]}
)
RULES["tv-histograms"] = Rule("tv", "variation.cellwise.histograms", "two histograms", "tv")
RULES["tv-polygons"] = Rule("tv", "variation.cellwise.polygons", "polygons and a histogram", "tv")
RULES["tv-line"] = Rule("tv", "variation.line.bound", "two laws on a line", "tv")
RULES["tv-cells"] = Rule(
    "tv", "variation.cellwise.cells", "a density and another law", "tv", {"cells": "count", **_TREES}
)
RULES["tv-grid"] = Rule("tv", "overlaps.bound", "any two laws, on a grid", "targets", {"edges": "edges"})

# One law

_direct(
    "mass", "statistics.mass", "a law", "The mass of a closed box", "regions", {"box": ["ends"]}, {**_TREES, **_PARTS}
)
RULES["atom"] = Rule("mass", "atoms.atom", "an atom of a pushforward", "regions")
_direct("mean", "statistics.mean", "a law", "The mean of a coordinate", "regions", {"axis": "index"}, _FOR_MOMENTS)
RULES["last-layer"] = Rule("mean", "last_layer.mean", "a pushforward with no squash", "regions")
_direct(
    "covariance",
    "statistics.covariance_of",
    "a law",
    "The covariance of two coordinates",
    "regions",
    {"axes": ["index"]},
    OF_PART,
)
_direct("atoms", "statistics.atoms", "a curve", "The total mass of its atoms", "statements")
_direct("least-density", "statistics.least_density", "a histogram", "The least density of any cell", "statements")

RULES["envelope-mean"] = Rule("mean", "envelopes.means.mean", "a law with envelopes", "envelopes", _SPLITS)

_CHANCE: dict[str, Any] = {"by": ("pieces", "envelopes", "cells", "line", "parts"), "splits?": ["index"]}
_CHANCE |= {"edges?": "edges", **_TREES, "knots?": ["rational"], "parts?": ["chance"]}
_direct(
    "event", "events.rules.event", "a law", "The chance of a condition", "events", {"condition": "condition"}, _CHANCE
)
RULES["mass-as-event"] = Rule("mass", "events.rules.mass", "a law without masses of boxes", "events", _CHANCE)

# One or two networks

_ON = {"on?": "range"}
_direct("depth", "sizes.depth", "a network", "Its number of affine layers", "README")
_direct("width", "sizes.width", "a network", "The most neurons in a layer", "README")
_direct("connectivity", "sizes.connectivity", "a network", "Its number of non-zero weights and biases", "README")
_direct(
    "output",
    "graphs.output",
    "a network",
    "One output at a point",
    "statements",
    {"at": ["rational"], "output": "index"},
)
_direct("highest", "graphs.highest", "a network", "Its greatest output on an interval", "statements", _ON)
_direct("lowest", "graphs.lowest", "a network", "Its least output on an interval", "statements", _ON)
_direct("slope", "graphs.slope", "a network", "Its Lipschitz constant on an interval", "statements", {**_GROUND, **_ON})
_direct("difference", "graphs.difference", "two networks", "Their sup distance on an interval", "statements", _ON)

# Formulas

_BOX, _EXTREME = {"box": "box"}, {**_TREES, "point": "point"}
_direct("value", "formulas.value_at", "a formula", "Its value at a point", "formulas", {"at": "point"})
_direct("minimum", "formulas.minimum_on", "a formula", "Its least value", "formulas", _BOX, _EXTREME)
_direct("maximum", "formulas.maximum_on", "a formula", "Its greatest value", "formulas", _BOX, _EXTREME)
_direct("integral", "formulas.integral_on", "a formula", "Its integral", "formulas", _BOX, _TREES)
_direct(
    "lipschitz", "formulas.lipschitz", "a formula", "Its Lipschitz constant", "formulas", {**_BOX, **_GROUND}, _EXTREME
)
_direct("identity", "formulas.identity", "two formulas", "1 if they are equal, else 0", "formulas")
_direct(
    "inequality",
    "inequality.inequality",
    "two formulas",
    "1 if the first is below the second, else 0",
    "formulas",
    {"box": "sides", "strict": _YES_OR_NO},
    {"point?": "point", "squares?": [{"weight": "text", "root": "text"}]},
)

# Lemmas

QUANTITIES["lemma"] = Quantity(
    "a text of lemmas", "1 if the givens imply the lemma, else 0", "lemmas", {"lemma": "word", "givens": ["word"]}
)
RULES["proof"] = Rule("lemma", "lemmas.proof", "a true lemma", "lemmas", {"proofs": [["node"]]}, None)
RULES["counterexample"] = Rule("lemma", "lemmas.counterexample", "a false lemma", "lemmas", {"at": ["rational"]})

# Classes of functions

_INPUTS, _DRAWS = {"box": ["range"]}, {"n": "count"}
_ARCHITECTURE = {"d": "count", "L": "count", "p": "count", "kappa": "positive", "B": "positive"}
_direct("largest-weight", "classes.members.weight_bound", "a network", "Its largest weight or bias", "classes")
_direct("sup-norm", "classes.members.output_bound", "a network", "Its largest output in size", "classes", _INPUTS)
_direct(
    "formula-error",
    "classes.members.error_bound",
    "a network, formulas",
    "Its sup distance from them",
    "classes",
    _INPUTS,
    {**_TREES, "apexes?": ["index"]},
)
_direct(
    "class-distance",
    "classes.class_distance.class_distance",
    "networks",
    "How well one class approximates another",
    "classes",
    {"count": "count", **_INPUTS, "lipschitz": _YES_OR_NO},
)
_direct(
    "ipm",
    "classes.metrics.ipm",
    "two laws, networks",
    "The networks' integral probability metric",
    "classes",
    _NONE,
    _TREES,
)
_direct(
    "expected-ipm", "classes.metrics.expected_ipm", "points, networks", "The mean IPM to a sample", "classes", _DRAWS
)
_direct("rademacher", "classes.metrics.rademacher", "points, networks", "The Rademacher complexity", "classes", _DRAWS)
_direct(
    "entropy-bound",
    "classes.entropy_bound.entropy_bound",
    "points, networks",
    "Massart's or Dudley's bound on it",
    "classes",
    {**_DRAWS, "by": ("massart", "dudley")},
)
_direct(
    "expected-w1",
    "classes.expected_w1.expected_w1",
    "a histogram",
    "The mean W1 to a sample, on a line",
    "classes",
    _DRAWS,
)
_direct(
    "weight-sensitivity",
    "classes.weight_sensitivity.weight_sensitivity",
    "nothing",
    "How far a change of weights can move a network",
    "classes",
    {**_ARCHITECTURE, "h": "positive"},
    {"pairs": [{"first": "kind.network", "second": "kind.network", "point": ["rational"]}]},
)
_direct(
    "covering-number",
    "classes.covering_number.covering_number",
    "nothing",
    "The covering number of an architecture",
    "classes",
    {**_ARCHITECTURE, "R": "positive", "K": "index", "delta": "positive"},
    {"packing": ["kind.network"], "points": [["rational"]], "steps": "positive"},
)
QUANTITIES["smooth-ipm"] = Quantity("two laws", "The Hölder IPM with β = 2, on a line", "classes", is_metric=True)
RULES["smooth-ipm"] = Rule(
    "smooth-ipm", "classes.smooth_ipm.smooth_ipm", "two laws", "classes", {"levels": ["end"], "slopes": ["rational"]}
)
RULES["below-w1"] = Rule("smooth-ipm", "classes.smooth_ipm.below_w1", "two laws, from their W1", "classes", premises=1)
