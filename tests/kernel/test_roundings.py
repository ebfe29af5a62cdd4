"""Charges that full precision hides. Each test coarsens one step, or aims at its last unit, and checks a true value."""

from fractions import Fraction as F
from math import isqrt, log, pi, sqrt

import numpy as np
import pytest
from flint import arb, fmpq_poly

from exactgen.kernel.arithmetic.arrays import square_roots
from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Enclosure, Q
from exactgen.kernel.errors import Rejected, Undecided
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws import averages
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks import polylines
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.records import Record
from exactgen.kernel.rules import proportional
from exactgen.kernel.rules.classes import approximation, entropy_bound
from exactgen.kernel.rules.grids import difference, potential, projection, raster
from exactgen.kernel.rules.grids.lattice import FINE
from exactgen.kernel.rules.lines import lines
from exactgen.kernel.rules.transport import pieces
from exactgen.kernel.rules.transport import semidiscrete as pieces_rule
from exactgen.kernel.rules.transport.cones import Cones
from exactgen.kernel.rules.variation import atoms, cellwise, flats
from exactgen.kernel.terms import balls, patches
from exactgen.kernel.terms.formula import Formula
from exactgen.kernel.views import Polygons
from exactgen.search import standins as chosen

UNIT = (ZERO, ONE)


def vague_total(above):
    """A true `total` that knows no better lower end than 0 for a sum above this."""

    def total(values):
        exact = sum(values, ZERO)
        return Enclosure(ZERO if exact > above else exact, exact)

    return total


@pytest.mark.parametrize("is_sign_known", [True, False])
def test_a_negative_factor_does_not_make_two_densities_one(is_sign_known, monkeypatch):
    """As if the search for negative values had missed them: the two laws then sit on different halves."""
    monkeypatch.setattr(Density, "_refuse_negative", lambda *_: False)
    if not is_sign_known:
        monkeypatch.setattr(proportional, "enclose", lambda *_: Enclosure(-ONE, ONE))
    laws = [Density(Formula.parse(text)) for text in ("x - 1/2", "1/2 - x")]
    for place in ("0", "1/2", "1"):
        with pytest.raises(Rejected, match="not shown to be proportional"):
            derive("tv-proportional", laws, {"at": [place]})


def test_a_potential_gains_nothing_from_misplaced_mass(monkeypatch):
    """The laws are 1 apart. Their difference is doubled, and owns up to that."""
    laws = [Histogram(np.array(weights), [(ZERO, ONE, Q(2))]) for weights in ([1, 0], [0, 1])]
    doubled = difference.Difference([difference.Term(laws[0].edges, np.array([2, -2]) << 40)], 40, 2 << 40)
    monkeypatch.setattr(potential, "difference", lambda *_: doubled)
    witness = {"edges": [["0", "1", "2"]], "potential": [0, 1000, 2000]}
    assert potential.bound(laws, Record(witness | {"ground": "l1"}, "witness")).enclosure.lower <= 1


def test_pieces_pay_for_the_mass_that_rounding_loses(monkeypatch):
    for module in (pieces, pieces_rule):
        monkeypatch.setattr(module, "WHOLE", 1)
    witness = {
        "ground": "l1",
        "nodes": "halves",
        "rounds": [],
        "from": [],
        "to": [],
        "masses": [],
        "apexes": [0],
        "heights": ["0"],
    }
    found = pieces_rule.bound(
        [Histogram(np.array([1, 1])), Points(np.array([[2], [3]]))], Record(witness, "w")
    ).enclosure
    assert found.lower <= 2 <= found.upper


def test_the_mean_of_a_folded_law_pays_for_its_noise_too():
    """tanh(relu(Z − 2)), with a stand-in for Z that never reaches 2."""
    layers = [Layer(1, [(0, 0, ONE)], [bias]) for bias in (Q(-2), ZERO)]
    law = Pushforward(Network(layers, Squash("tanh", (ONE,), (ZERO,))), [Normal(ZERO, ONE)])
    found = derive("mean", [law], {"axis": 0, **chosen.polylines(law, 1, 16)}).enclosure
    t = (np.arange(8000) + 0.5) / 1000
    assert found.lower < (np.tanh(t) * np.exp(-((t + 2) ** 2) / 2)).sum() / 1000 / sqrt(2 * pi) < found.upper


def test_a_product_in_fixed_point_pays_for_both_factors(monkeypatch):
    """A constant just below 1, on triangles of many sizes."""
    monkeypatch.setattr(averages, "MAX_EXACT_BITS", 0)
    monkeypatch.setattr(averages, "FIXED_BITS", 8)
    level = 1 - Q(1, 10**6)
    for k in range(1, 3 * 37):
        layers = [Layer(2, [(0, 0, Q(2)), (0, 1, ONE)], [Q(-k, 37)]), Layer(1, [(0, 0, Q(1, 10**7))], [level])]
        assert averages._Triangles(Pushforward(Network(layers), [UNIT] * 2)).moment(0, 0).upper >= level**2


@pytest.mark.parametrize("is_inside", [True, False])
@pytest.mark.parametrize("end", ["low", "high"])
def test_a_turning_point_within_a_hair_of_an_end(end, is_inside):
    """|x³ − 6x| turns at √2, where its square is 32."""
    below, above = (Q(isqrt(2 * 10**120) + k, 10**60) for k in (0, 1))
    ends = (below if is_inside else above, Q(2)) if end == "low" else (ONE, above if is_inside else below)
    found = approximation._turning_values(fmpq_poly([0, -6, 0, 1]), *ends)
    assert any(value.upper**2 >= 32 for value in found) if is_inside else not any(value.lower for value in found)


def test_no_operation_is_asked_about_an_undefined_argument():
    first = balls._guarded(lambda a, _: a)
    assert first(arb(1), arb(2)) == 1 and not first(arb(1), arb("nan")).is_finite()


def test_a_patch_with_a_vague_value_at_its_centre():
    patch = patches._patch(
        Formula(HALF), "x", (UNIT,), [None, *[Enclosure(ZERO, end) for end in (ONE, ONE, ZERO)]], clip=False
    )
    assert patch.integral.lower <= HALF <= patch.integral.upper and patch.values.lower <= HALF <= patch.values.upper


@pytest.mark.parametrize("sizes", [(1, 300), (300, 1)])
def test_a_difference_without_an_overlay_owns_up_to_both_roundings(sizes, monkeypatch):
    monkeypatch.setattr(difference, "overlaid", lambda *_: None)
    terms, exponent, error = difference.difference(*(Histogram(np.ones(size, dtype=int)) for size in sizes))
    assert sum(abs(abs(int(x)) - F(2**exponent, len(masses))) for _, masses in terms for x in masses) <= error


def test_a_projection_owns_up_to_rounding_at_the_edges_of_either_grid():
    fine, masses = equal_edges(1000), np.random.default_rng(0).integers(10**6, size=1000)
    whole = difference.Difference([difference.Term([UNIT], np.array([1500]))], 0, 0)
    in_cells, _, error = projection.cell_masses(whole, [fine])
    assert np.abs(2 * in_cells - 3).sum() <= 2 * error
    (_, right), error = projection.node_masses(difference.Difference([difference.Term([fine], masses)], 0, 0), [UNIT])
    assert abs(int(right) - F(int(masses @ np.arange(1, 2000, 2)), 2000)) <= error


def test_a_raster_rounds_the_spread_in_a_cell_up():
    canvas, place = raster.Canvas((UNIT,), [1], "l1"), np.array([[(1 << FINE - 1) + 7]])
    canvas.draw_lines(place, place, np.array([1 << 56]), power=1)
    assert (canvas.cost / 2**56) ** 2 >= Q(1, 12) + Q(7, 1 << FINE) ** 2


def filled(mass, columns):
    """A triangle of area 200 in the corner of a canvas of unit cells."""
    canvas = raster.Canvas(((ZERO, Q(columns)), (ZERO, Q(21))), [columns, 21], "l1")
    corners = np.array([[1, 2], [101, 2], [1, 102]])[:, :, None] * (1 << FINE) // 5
    canvas.draw_triangles(corners, np.array([mass]), np.array([0]))
    return canvas


def test_a_raster_charges_each_cell_that_a_triangle_fills_in_part():
    """Half of 2/3, the mean distance between two points of a cell, for each unit of density."""
    canvas = filled(200 << 40, 21)
    shares = canvas.table / 2**40
    assert canvas.cost >= Q(int(((shares > 0.01) & (shares < 0.99)).sum()) << 40, 3) > 0


def test_a_raster_owns_up_to_rounding_that_runs_along_a_row():
    canvas = filled(200 * 1001, 1000)
    assert int(np.abs(canvas.table[21:]).sum()) <= canvas.error


def test_fewer_translates_pay_the_upper_end_of_their_moves(monkeypatch):
    """Atoms at 0, 1, 2 and 3 become one, at a mean distance of at least 1."""
    monkeypatch.setattr(lines, "total", vague_total(0))
    monkeypatch.setattr(Pushforward, "strands", [Strand(ONE, UNIT, [(ZERO, ZERO)], [((ONE,), 4)])])
    assert lines.near_profile(Pushforward(Network([Layer(1, [], [ZERO])]), [UNIT]), Q(9))[1] >= 1


def test_unlisted_atoms_may_share_the_upper_end_of_their_mass(monkeypatch):
    monkeypatch.setattr(atoms, "total", vague_total(0))
    law = Pushforward(Network([Layer(1, [], [ONE])]), [UNIT])
    assert atoms.atom_overlap(law, Points(np.array([[1]])), is_listed=False).upper >= 1


def test_patches_fit_under_a_cell_only_by_the_upper_end_of_their_density(monkeypatch):
    monkeypatch.setattr(cellwise, "total", vague_total(1))
    quarter = Pushforward(Network([Layer(2, [(0, 0, HALF), (1, 1, HALF)], [ZERO] * 2)]), [UNIT] * 2)
    found = cellwise.polygon_overlap(quarter.view(Polygons), Histogram(np.array([[1]])))
    assert found.lower <= Q(1, 4) <= found.upper


def test_the_gap_of_a_polyline_is_rounded_up():
    with polylines.precise():
        assert max(gap for _, gap in polylines._gaps(lambda x: x / 3, lambda *_: arb(0), UNIT, (ZERO, ZERO), 16)) >= Q(
            1, 3
        )


def test_the_lower_end_of_dudleys_bound_keeps_its_best_radius(monkeypatch):
    """For ±1 and ±9/10 with 36 draws the best δ is 1/20, above which two balls cover."""
    sharp = entropy_bound._root_log
    monkeypatch.setattr(entropy_bound, "_root_log", lambda *given: sharp(*given) + Enclosure(ZERO, ONE))
    found = entropy_bound._dudley([(Q(k, 10),) for k in (-10, -9, 9, 10)], ONE, 36)
    assert found.lower - 1e-9 <= 0.1 + 0.95 * 2 * sqrt(log(2)) <= found.upper


def test_a_cone_that_ties_at_the_rim_of_a_group_is_kept():
    """At the origin both cones round down to 4."""
    cones = Cones(np.array([[0, 0], [3, 3]]), np.array([4, 0]), "l2")
    (near,) = cones.near(np.array([[0, 0], [2, 2]]), np.array([0, 0]))
    assert near.cones[near.block[near.rows] == 0].tolist() == [0, 1]


def test_leading_bits_do_not_rule_out_the_lowest_cone():
    for shift in range(40, 50):
        apexes = np.array([[0] * 4, [1 << shift] * 4, [1 << 100] * 4], dtype=object)
        values, _ = Cones(apexes, np.zeros(3, dtype=object), "l1").lowest(apexes[1:2] - 1)
        assert values.tolist() == [4]


def test_a_guessed_root_whose_square_overflows_is_refused(monkeypatch):
    monkeypatch.setattr(np, "sqrt", lambda _: np.array([1.0, 2.0**32]))
    with pytest.raises(Undecided, match="could not be confirmed"):
        square_roots(np.array([1, 0]), round_up=False)


def test_a_mean_distance_pays_for_the_rounded_centre():
    """Along the diagonal of 16 axes, from 400 to 404 away."""
    segment, first = pieces.Pieces(np.array([[[100] * 16, [101] * 16]]) << 20, np.array([1]), False), np.array([0])
    assert segment.mean_distances(first, np.zeros((1, 16), dtype=int), first, "l2")[0] >= 402


def test_atoms_of_both_signs_at_one_place_cancel():
    place = ((ONE, ONE),)
    assert flats._on_one_flat([(HALF, place), (Q(-1, 3), place)], []) == Enclosure.exactly(Q(1, 6))


@pytest.mark.parametrize(("low", "high"), [(1, 2), (-2, -1), (-3, 2), (-2, 3)])
def test_the_size_of_a_vague_mass(low, high):
    found = abs(Enclosure(Q(low), Q(high)))
    assert all(found.lower <= abs(value) <= found.upper for value in range(low, high + 1))
