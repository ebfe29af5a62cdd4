"""The parts of a bound, one at a time. In a whole rule, the slack of one part would hide a term that another lost."""

from collections import Counter
from fractions import Fraction as F
from itertools import product
from math import log, sqrt

import numpy as np
import pytest
from drawings import rasterised
from flint import arb

from exactgen.kernel.arithmetic.arrays import safe_bits
from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Enclosure, Q
from exactgen.kernel.facts import derive
from exactgen.kernel.geometry import patches as polygons
from exactgen.kernel.geometry.halvings import Tree
from exactgen.kernel.geometry.polygons import volume
from exactgen.kernel.geometry.polylines import Polyline
from exactgen.kernel.geometry.profiles import Profile, absolute_mass, area
from exactgen.kernel.geometry.simplices import Simplex
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.laws import standins
from exactgen.kernel.laws.density import Density
from exactgen.kernel.laws.histogram import Histogram, equal_edges
from exactgen.kernel.laws.points import Points
from exactgen.kernel.laws.pushforward import Pushforward
from exactgen.kernel.networks import families, folding, polylines
from exactgen.kernel.networks.network import Layer, Network
from exactgen.kernel.networks.noise import Normal
from exactgen.kernel.networks.squashing import Squash
from exactgen.kernel.records import Record
from exactgen.kernel.rules.curves import blocks, combs, zigzag
from exactgen.kernel.rules.curves.columns import histogram_columns
from exactgen.kernel.rules.grids import flux, lattice, potential, projection, raster
from exactgen.kernel.rules.grids.difference import Difference, Term
from exactgen.kernel.rules.lines import lines
from exactgen.kernel.rules.transport.cones import Cones
from exactgen.kernel.rules.transport.pieces import Pieces, _slopes
from exactgen.kernel.rules.variation import atoms, flats
from exactgen.kernel.terms import balls, cells, intervals, patches
from exactgen.kernel.terms.derivatives import derivative
from exactgen.kernel.terms.formula import Formula
from exactgen.search import combs as choices
from exactgen.search import standins as chosen
from exactgen.search.grids.drawing import wide

UNIT, SQUARE = (ZERO, ONE), Histogram(np.array([[1]]))
SNAP = 14 / 2**18


def upright(left, step=ZERO, count=1, mass=ONE):
    return Strand(mass, UNIT, [(left, left), UNIT], [((step, ZERO), count)] * (count > 1))


def strips_of(placed):
    return sorted(
        row.left + k * row.stride * row.width for comb in placed for row in comb.teeth for k in range(row.number)
    )


def placed_in(strands, target, counts):
    grid = blocks.Blocks(target, counts)
    return [grid.comb(*part) for part in choices.place(strands, grid)]


@pytest.mark.parametrize("stride", [-3, -2, -1, 0, 1, 2, 4])
def test_a_comb_has_the_strips_and_the_cost_of_its_teeth(stride):
    strand = upright(Q(101, 200), Q(stride, 100) + Q(1, 9999), 9)
    folded, listed = (placed_in(strands, SQUARE, [100]) for strands in ([strand], list(strand.unfolded())))
    assert len(folded) == 1 and set(strips_of(folded)) == set(strips_of(listed))
    assert blocks.redraw_cost(folded, "l1") == blocks.redraw_cost(listed, "l1")
    (column,), stretching = combs.redrawn(folded)
    assert column.base[0][0] == strips_of(listed)[0] and stretching == max(abs(stride) - 1, 0) * Q(1, 200)


def test_two_combs_of_three_do_not_fill_their_periods():
    strands = [upright(Q(2 * k + 1, 200), Q(3, 100), 9, HALF) for k in (10, 11)]
    columns, stretching = combs.redrawn(placed_in(strands, SQUARE, [100]))
    assert sum(column.profile.mass for column in columns) == 1 and stretching == Q(1, 100)


def test_combs_that_overlap_in_part_keep_their_places():
    strands = [upright(Q(2 * k + 1, 200), Q(1, 100), 10, HALF) for k in (10, 14)]
    columns, _ = combs.redrawn(placed_in(strands, SQUARE, [100]))
    found = sorted((100 * low, 100 * high, 20 * profile.mass) for ((low, high),), profile in columns)
    assert found == [(10, 14, 4), (14, 20, 12), (20, 24, 4)]


def test_the_zigzag_potential_pays_for_steepness_and_for_mass_astray():
    column, rising, falling = (Polyline(UNIT, ends) for ends in (UNIT, (-HALF, HALF), (HALF, -HALF)))
    for ridge in (rising, falling):
        assert float(zigzag._gain(ridge, column, ONE, "linf", 60)) == pytest.approx((1 / 12 + 1 / 4) / 2)
    bent = [Polyline((ZERO, HALF, ONE), (sign * HALF, ZERO, ZERO)) for sign in (1, -1)]
    assert len({zigzag._gain(ridge, column, ONE, "linf", 60) for ridge in bent}) == 1
    target = Histogram(np.array([[1], [0]]), [(ZERO, ONE, Q(3)), UNIT])
    placed = placed_in([upright(Q(1, 20), Q(1, 5), 5), upright(Q(-1), mass=Q(1, 63))], target, [10])
    given = [Polyline(UNIT, (ZERO, ZERO)), None], [column.profile for column in histogram_columns(target)]
    grid = blocks.Blocks(target, [10])
    with_it, without = (zigzag.zigzag_bound([some], *given, grid, "l1") for some in (placed, placed[:1]))
    assert 0 < without - with_it - Q(1, 63) * Q(2, 10) < Q(1, 10**20)


@pytest.mark.parametrize(("first", "is_followed"), [(-1, False), (0, True), (1, True), (2, False)])
def test_the_zigzag_follows_a_comb_only_inside_its_column(first, is_followed):
    (comb,) = placed_in([upright(Q(2 * first + 1, 20), Q(1, 5), 5)], SQUARE, [10])
    assert (zigzag.track(comb, 10) is not None) == is_followed


@pytest.mark.parametrize("step", [ONE, -ONE])
def test_fewer_translates_keep_the_mean_and_pay_for_both_spacings(step):
    strand = Strand(ONE, UNIT, [UNIT], [((step,), 4)])
    fewer, moved = lines.with_fewer_copies(strand, Q(3))
    assert (fewer.copies, fewer.mean(0), moved) == (2, strand.mean(0), Q(3, 4))
    assert strand.span(0) == (min(0, 3 * step), 1 + max(0, 3 * step))


def test_rounded_masses_still_sum_to_one():
    sheet = Network([Layer(2, [(0, 0, ONE), (0, 1, Q(-1, 7))], [Q(-1, 3)]), Layer(1, [(0, 0, ONE)], [ZERO])])
    assert lines.near_profile(Pushforward(sheet, [UNIT] * 2), Q(1, 8))[0].mass == 1


def listed(family):
    counts = [range(count) for _, count in family.steps]
    places = [
        family.start.get(0, 0) + sum(k * step[0] for k, (step, _) in zip(ks, family.steps, strict=True))
        for ks in product(*counts)
    ]
    return [(place, family.mass / len(places)) for place in places]


@pytest.mark.parametrize("start", [-17, -2, 3, 12])
@pytest.mark.parametrize(("long", "short"), [(5, 1), (5, -1), (-5, 1), (-5, -1)])
def test_a_relu_on_a_lattice_with_two_steps(start, long, short):
    family = families.Family(ONE, {0: Q(start)}, {}, [({0: Q(long)}, 4), ({0: Q(short)}, 4)])
    found = Counter()
    for path in folding._paths([family], [ZERO], Layer(1, [(0, 0, ONE)], [ZERO])):
        for place, mass in listed(path.family):
            found[place] += 16 * mass
    assert found == Counter(max(place, 0) for place, _ in listed(family))


def test_the_error_of_a_polyline_is_measured_along_all_of_it():
    gaps = list(polylines._gaps(lambda x: x, lambda *_: arb(0), UNIT, (ZERO, ZERO), 16))
    assert sum(width for width, _ in gaps) == 1 and gaps[-1][1] >= 1


@pytest.mark.parametrize("dimension", [1, 2, 3, 16, 1000])
def test_safe_bits_leave_room_for_every_axis(dimension):
    assert dimension << 2 * safe_bits(dimension, "l2") < 1 << 52 and dimension << safe_bits(dimension, "l1") < 1 << 60


def test_a_raster_with_coarse_masses_carries_what_it_loses_across_the_box(monkeypatch):
    """One unit for the simplex, five for its one piece, and six for the cell; half of that moves."""
    monkeypatch.setattr(raster, "_MASS_BITS", 8)
    _, moved = rasterised([Simplex(ONE, ((Q(-13, 2),),))], ((Q(-7), Q(-6)),), [1], "l1")
    assert float(moved) == pytest.approx((259 * sqrt(1 / 12) + 12 / 2) / 256 + SNAP, abs=1e-5)


def test_a_flux_carries_misplaced_mass_across_its_grid(monkeypatch):
    laws = [Histogram(np.array(weights), [(Q(-7), Q(-6), Q(-5))]) for weights in ([1, 0], [0, 1])]
    witness = {"edges": [["-7", "-6", "-5"]], "exponent": 20, "flux": [1 << 20]}
    signed = flux.difference(*laws)
    monkeypatch.setattr(flux, "difference", lambda *_: signed._replace(error=1 << signed.exponent))
    found = flux.bound(laws, Record(witness | {"ground": "l1"}, "witness")).enclosure
    assert float(found.upper) == pytest.approx(1 + 2 * 2, abs=1e-4)


def test_steps_are_fused_only_if_parallel():
    steps = [({0: ONE, 1: ONE}, 2), ({0: Q(2), 1: Q(5)}, 2)]
    assert families.normalised(families.Family(ONE, {}, {}, steps)).steps == steps


@pytest.mark.parametrize(
    ("places", "cost"),
    [
        (["1/2"], sqrt(1 / 12)),
        (["3/5", "9/10"], sqrt(1 / 12 + (0.01 + 0.04 + 0.16) / 3)),
        (["1/2"] * 3, sqrt(1 / 12 + 1 / 24) + 1 / 6),
    ],
)
def test_the_cost_of_filling_one_cell(places, cost):
    simplex = Simplex(ONE, tuple((Q(x) - 7,) for x in places))
    _, moved = rasterised([simplex], ((Q(-7), Q(-6)),), [1], "l1")
    assert float(moved) == pytest.approx(cost + SNAP, abs=1e-5)


@pytest.mark.parametrize("corners", [[(1, 2), (95, 61)], [(1, 2), (95, 11), (40, 90)], [(1, 2), (95, 90), (50, 47)]])
def test_a_raster_owns_up_to_the_mass_that_it_loses(corners):
    canvas = raster.Canvas((UNIT, UNIT), [23, 29], "l1")
    points, masses = canvas.snapped([Simplex(ONE, tuple((Q(x, 97), Q(y, 97)) for x, y in corners))], len(corners))
    if corners[2:]:
        canvas.draw_triangles(points, masses - 1, wide(points))
    else:
        canvas.draw_lines(*points, masses - 1, power=1)
    assert 1 < abs(2**56 - int(canvas.table.sum())) <= canvas.error < 2**44


@pytest.mark.parametrize(
    "corners", [[(9, 30), (40, 31), (20, 20)], [(30, 9), (20, 15), (31, 50)], [(0, 40), (40, 0), (1, 1)]]
)
def test_rays_keep_the_centre_and_end_at_most_a_cell_apart(corners):
    corners = np.array(corners) << lattice.FINE
    starts, ends, masses = lattice.rays(list(corners[:, :, None]), np.array([1 << 40]))
    assert (starts + 2 * ends) / 3 @ (masses / 2**40) == pytest.approx(corners.mean(axis=0), abs=4)
    assert len(masses) >= 20 and np.abs(np.diff(ends[:, : len(masses) // 2])).max() <= 1 << lattice.FINE


@pytest.mark.parametrize("scale", [1, 1 << 40])
@pytest.mark.parametrize("inherited", [0, 10**6])
def test_a_projection_owns_up_to_its_rounding(scale, inherited):
    """Masses 1, 2 and −4 on the thirds of [1, 2], seen from its halves."""
    term, halves = Term([equal_edges(3, ONE, Q(2))], np.array([1, 2, -4]) * scale), [equal_edges(2, ONE, Q(2))]
    signed = Difference([term], 0, inherited)
    in_cells, evening, error = projection.cell_masses(signed, halves)
    assert inherited + np.abs(in_cells - np.array([2, -3]) * scale).sum() < error < inherited + 1000
    assert abs(evening - Q(7, 12) * scale) < 1
    at_nodes, error = projection.node_masses(signed, halves)
    exact = [F(5, 6), F(2, 3), F(-5, 2)]
    assert (
        inherited + sum(abs(int(x) - y * scale) for x, y in zip(at_nodes, exact, strict=True))
        < error
        < inherited + 1000
    )


def test_the_box_of_a_difference_holds_every_term():
    assert Difference([Term([UNIT], None), Term([(HALF, Q(2))], None)], 0, 0).box == ((0, 2),)


def test_a_flux_pays_for_what_rounding_hides():
    edges = [(ZERO, Q(9, 10), Q(18, 10), Q(28, 10))]
    assert flux._cost([np.array([0, 1, 0, 0])], edges, "l1") >= Q(9, 10)
    assert flux._mean_norms([(np.array([0]), np.array([1]))], "l2") ** 2 >= Q(1, 3)
    for sign in (1, -1):
        assert flux._sweep(sign * np.array([3, -3]), 2, np.array([0, 0]), [(ZERO, ONE, Q(2))]) >= Q(3, 4)


@pytest.mark.parametrize("axis", [0, 1])
def test_very_uneven_cells_overflow_nothing(axis):
    thin, size = Q(1, 1 << 20), 1 << 29
    edges = [(ZERO, thin, 1 + thin), (ZERO, thin) if axis else UNIT]
    faces = [np.array([[0], [size], [0]]), np.zeros((2, 2), dtype=np.int64)]
    assert float(flux._cost(faces, edges, "l2")) == pytest.approx(size * (1 + sqrt(7)) / sqrt(48), rel=1e-4)
    values = np.array([[0, 0], [size, size], [size, size]])
    assert size / thin <= potential._lipschitz(values, edges, "l2") < 1.001 * size / thin


@pytest.mark.parametrize("ground", ["l1", "l2", "linf"])
def test_the_mean_of_a_potential_sees_every_cone_that_reaches_a_piece(ground):
    """A thin triangle, with one cone far to its left and one at its tip."""
    corners, apexes, heights = (
        np.array([[[9000, 0], [9000, 0], [18000, 0]]]),
        np.array([[0, 0], [18000, 0]]),
        [0, 14000],
    )
    xs = 18000 - 9000 * np.sqrt((np.arange(1000) + 0.5) / 1000)
    truth = np.minimum(xs, 14000 + 18000 - xs).mean()
    piece = Pieces(corners << 20, np.array([1]), False)
    (found,) = piece.mean_potentials(Cones(apexes, np.array(heights), ground), in_halves=False)
    assert 0.8 * truth < found <= truth


@pytest.mark.parametrize(
    ("text", "slope"),
    [("x^x", 4 * (log(2) + 1)), ("min(3*x, 5*x)", 3), ("min(5*x, 3*x)", 3), ("max(3*x, 5*x)", 5)],
)
def test_a_derivative_at_two(text, slope):
    assert float(intervals.enclose(derivative(Formula.parse(text), "x"), {"x": (Q(2), Q(2))}).lower) == pytest.approx(
        slope
    )


@pytest.mark.parametrize("start", [-6, 1, 4, 7])
def test_a_sine_that_turns_twice(start):
    found = intervals.enclose(Formula.parse("sin(x)"), {"x": (Q(start), Q(start + 5))})
    assert (found.lower, found.upper) == (-1, 1)


@pytest.mark.parametrize("text", ["min(log(x), 1)", "max(1, log(x))", "1^log(x)"])
def test_one_undefined_argument_is_enough(text):
    assert balls.ends(balls.evaluate(Formula.parse(text), {"x": np.array(arb(-1))}).item()) is None


@pytest.mark.parametrize(
    ("text", "clip", "integral", "least", "most"),
    [("10*x + 30*y", False, 20, 0, 40), ("x - 1/2", True, F(1, 8), 0, F(1, 2)), ("-1 - x", True, 0, 0, 0)],
)
def test_one_patch(text, clip, integral, least, most):
    (patch,) = patches.patches(Formula.parse(text), "xy", [[UNIT], [UNIT]], crossed=True, clip=clip)
    assert (
        patch.integral.lower <= integral <= patch.integral.upper
        and patch.values.lower <= least <= most <= patch.values.upper
    )


def test_a_cell_charges_every_axis_and_every_patch():
    found = Density(Formula.parse("1 + x + y")).cells([UNIT, UNIT], Tree())
    assert (float(found.flattening), float(found.variation)) == pytest.approx((1 / 12, 1 / 6))
    low, high = (patches.Patch((), Enclosure(ONE, Q(2)), Enclosure(Q(k), Q(k + 1)), (Q(k),)) for k in (1, 5))
    assert (
        cells._joined([low, high]) == cells._joined([high, low]) == (Enclosure(Q(2), Q(4)), Enclosure(ONE, Q(6)), [5])
    )


@pytest.mark.parametrize(("least", "most"), [(ZERO, HALF), (HALF, ONE)])
def test_a_density_is_charged_for_the_worse_end_of_each_mass(least, most, monkeypatch):
    vague = cells.Cells(np.full(2, least), np.full(2, most), None, None, ZERO, ZERO)
    monkeypatch.setattr(Density, "cells", lambda *_: vague)
    laws = Density(Formula("x")), Histogram(np.array([1, 1]))
    assert derive("density", laws, {"ground": "l1"}).enclosure.upper == HALF


def test_long_numbers_are_shortened_outward():
    third, tiny = Q(3**9000 + 1, 3**9001), Q(1, 3**9000)
    assert third < blocks.tidy(third) < third + Q(1, 10**20)
    for value in (third, -third, tiny, -tiny):
        found = intervals._shortened(Enclosure(value, value))
        assert found.lower < value < found.upper < found.lower + Q(1, 10**20)
    assert intervals._shortened(Enclosure(-1 / tiny, ZERO)) is None
    short = Enclosure(tiny, third).shortened(100)
    assert short.lower < tiny and third < short.upper == Enclosure(ZERO, third).shortened(100).upper
    ends = balls.ends(arb(1, 0.5))
    assert ends.lower <= HALF and ends.upper >= 3 * HALF


def test_negative_weights_and_scales_add_to_the_errors_of_a_stand_in():
    layers = [Layer(1, [(0, 0, ONE), (1, 0, Q(-2))], [ZERO] * 2), Layer(2, [(0, 0, Q(3)), (0, 1, ONE)], [ZERO])]
    assert standins.global_slopes(Network(layers), 0) == [5]
    up, down = (Pushforward(Network(layers, Squash("tanh", (s,), (ONE,))), [Normal(ZERO, ONE)]) for s in (Q(2), Q(-2)))
    assert chosen.replaced(up, 2, 2).errors == chosen.replaced(down, 2, 2).errors
    assert down.bounding_box() == ((-1, 3),)
    ((low, high),) = Pushforward(down.network, [UNIT]).bounding_box()
    assert low < 1 - 2 * np.tanh(3) + 1e-9 and high >= 1


def test_negative_mass_counts_by_its_size():
    assert absolute_mass(Profile([ZERO, ZERO], [ZERO, -ONE])).lower == 1
    assert polygons.absolute_integral([polygons.Patch(Q(-2), [(ZERO, ZERO), (ONE, ZERO), (ZERO, ONE)])]).lower == 1


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("a", "b", "c"), [(1, 1, 9), (1, 30, 70), (30, 1, 70), (5, -7, 1), (1, 2, 100)])
def test_a_parabola_that_crosses_zero_with_few_bits(a, b, c, sign):
    profile, t = Profile(UNIT, (Q(sign * a), Q(sign * b)), [Q(sign * c)]), (np.arange(10**4) + 0.5) / 10**4
    found, truth = area(profile, 3), np.abs(a + (b - a) * t + c * t * (t - 1)).mean()
    assert found.lower - 1e-6 <= truth <= found.upper + 1e-6
    assert profile.at(HALF) == sign * (Q(a + b, 2) - Q(c, 4))


def test_points_meet_few_translates_of_an_atom():
    piece = flats.Piece(((ZERO, ZERO),), (((ONE, ZERO), 10), ((ZERO, ZERO), 1000)))
    assert atoms._hit(piece, 3) == Q(3, 10)


def test_a_tangent_plane_is_no_steeper_than_its_cone():
    assert (_slopes(np.array([[1, 2, -5], [1, 3, 4]]), "l2") ** 2).sum(axis=0).max() <= 1 << 56


def test_each_point_keeps_the_cones_within_its_own_margin():
    cones = Cones(np.array([[0], [100]]), np.array([0, 0]), "l1")
    (near,) = cones.near(np.array([[0], [0]]), np.array([0, 100]))
    assert (near.rows.tolist(), near.cones.tolist()) == ([0, 1, 1], [0, 0, 1])


def test_translates_that_land_on_one_atom_add_up(monkeypatch):
    still = {flats.Piece(((ZERO,),), (((ONE,), 2),)): HALF, flats.Piece(((ONE,),), ()): HALF}
    monkeypatch.setattr(atoms, "pieces_of", lambda _: still)
    law = Pushforward(Network([Layer(1, [], [ZERO])]), [UNIT])
    assert atoms.atom_overlap(law, Points(np.array([[1]]))).lower == Q(3, 4)


def test_the_length_of_an_interval():
    assert volume([(Q(-3),), (Q(2),)]) == 5


def test_the_box_of_a_point_set():
    assert Points(np.array([[1, -4], [3, 2]]), 2).bounding_box() == ((HALF, Q(3, 2)), (-2, 1))
