"""Linear regions, box masses and moments of piecewise-affine laws, against plain Fractions."""

from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from laws import sawtooth

from exactgen.kernel.arithmetic.numbers import Q, to_fraction
from exactgen.kernel.geometry.lattices import Face, masses_within
from exactgen.kernel.geometry.strands import Strand
from exactgen.kernel.networks import splitting
from exactgen.kernel.networks.folding import trace
from exactgen.kernel.networks.outputs import is_dense

import inner as eg
from oracles import polygons, tracer
from strategies import networks, pieces_of, small_numbers

ends = st.none() | small_numbers
sides = st.tuples(ends, ends).map(lambda pair: pair if None in pair else tuple(sorted(pair)))


@st.composite
def planar_networks(draw):
    """Tiny weights, so that lines coincide, pass through corners, and vanish."""
    numbers = st.sampled_from([-2, -1, -1, 0, 1, 1, 2, Fraction(1, 2), Fraction(-1, 2), Fraction(-1, 3)])
    widths = [2, *draw(st.lists(st.integers(1, 3), max_size=2)), draw(st.integers(1, 3))]
    return eg.Network(
        ([[draw(numbers) for _ in range(inputs)] for _ in range(width)], [draw(numbers) for _ in range(width)])
        for inputs, width in pairwise(widths)
    )


def random_network(widths, seed=0):
    rng = np.random.default_rng(seed)
    return eg.Network(
        ((rng.normal(size=(b, a)) / a**0.5).astype("f"), rng.normal(0, 0.3, b).astype("f")) for a, b in pairwise(widths)
    )


def exactly(enclosure):
    assert enclosure.is_exact
    return to_fraction(enclosure.lower)


def as_segments(parts):
    return [(to_fraction(mass), *(tuple(map(to_fraction, end)) for end in (a, b))) for mass, a, b in parts]


@settings(max_examples=80)
@given(planar_networks(), st.data())
def test_box_masses_in_the_plane(network, data):
    law, cells = eg.pushforward(network), polygons.cells(tracer.layers_of(network.to_json(str)))
    assert len(law.regions) == len(cells)
    assert sum(mass for mass, _ in law.simplices) == 1
    for _ in range(3):
        box = [data.draw(sides) for _ in range(network.outputs)]
        assert exactly(law.mass(box)) == polygons.box_mass(cells, box)
    flat = {tuple(c for _, _, c in maps) for _, maps in cells if not any(a or b for a, b, _ in maps)}
    assert {tuple(map(exactly, at)): exactly(mass) for at, mass in law.atoms()} == {
        place: polygons.box_mass(cells, [(x, x) for x in place]) for place in flat
    }


@given(planar_networks())
def test_floats_find_the_same_law(network):
    law, floats = eg.pushforward(network), eg.float_pushforward(network)
    assert floats.mean() == pytest.approx([float(exactly(mean)) for mean in law.mean()])
    assert floats.covariance().ravel() == pytest.approx([float(exactly(x)) for row in law.covariance() for x in row])
    assert floats.cdf([0.137] * law.dimension) == pytest.approx(float(exactly(law.cdf([0.137] * law.dimension))))


def test_regions_of_a_plane_through_a_trained_network():
    network = random_network((3, 20, 20, 2))
    law, layers = eg.pushforward(network, [(-2, "1/3"), "1/7", (0, 3)]), tracer.layers_of(network.to_json(str))
    assert len(law.regions) > 200
    assert sum(mass for mass, _ in law.simplices) == 1
    assert all(mass > 0 for mass, _ in law.simplices)
    for region in law.regions[::20]:
        for (x, z), image in zip(region.corners, region.images, strict=True):
            assert list(image) == tracer.forward(layers, [to_fraction(x), Fraction(1, 7), to_fraction(z)])


@settings(max_examples=100)
@given(networks())
def test_splitting_a_line_gives_the_listed_law(network):
    regions = eg.pushforward(network).regions
    parts = as_segments((r.corners[1][0] - r.corners[0][0], *r.images) for r in regions)
    assert tracer.canonical(parts) == tracer.canonical(pieces_of(network))


def test_splitting_and_folding_agree_on_a_dense_network():
    network = random_network((1, 24, 24, 24, 2))
    assert is_dense(network)
    assert not is_dense(eg.build(eg.Histogram(np.arange(1, 1025).reshape(32, 32)), s=3))
    for n in range(2, 9):
        assert not is_dense(eg.build(eg.Histogram(np.arange(1, n * n + 1).reshape(n, n)), s=9, construction="paper"))
    folded = [
        (strand.mass * (end - start), a, b)
        for strand in trace(network, [Q(-1)], [Q(2)])
        for (start, end), (a, b) in zip(
            pairwise(strand.times), pairwise(zip(*strand.coordinates, strict=True)), strict=True
        )
    ]
    split = [(mass, *vertices) for mass, vertices in eg.pushforward(network, [(-1, 2)]).simplices]
    assert tracer.canonical(as_segments(split)) == tracer.canonical(as_segments(folded))


@settings(max_examples=100)
@given(networks(), st.data())
def test_masses_and_moments_of_folded_curves(network, data):
    law, pieces = eg.pushforward(network), pieces_of(network)
    box = [data.draw(sides) for _ in range(network.outputs)]
    assert exactly(law.mass(box)) == polygons.segment_mass(pieces, box)
    simpson = sum(m * (a[0] * a[-1] + (a[0] + b[0]) * (a[-1] + b[-1]) + b[0] * b[-1]) / 6 for m, a, b in pieces)
    assert exactly(law.covariance()[0][-1]) == simpson - exactly(law.mean()[0]) * exactly(law.mean()[-1])
    still = {a for _, a, b in pieces if a == b}
    assert {tuple(map(exactly, at)): exactly(mass) for at, mass in law.atoms()} == {
        place: polygons.segment_mass(pieces, [(x, x) for x in place]) for place in still
    }


pairs = st.tuples(small_numbers, small_numbers)


@settings(max_examples=200)
@given(pairs, pairs, st.lists(st.tuples(pairs, st.integers(2, 7)), max_size=3), sides, sides)
def test_overlapping_translates(start, end, steps, across, up):
    strand = Strand(
        Q(1),
        [Q(0), Q(1)],
        [[Q(a), Q(b)] for a, b in zip(start, end, strict=True)],
        [(tuple(Q(x) / 3 for x in step), count) for step, count in steps],
    )
    pieces = [(Fraction(1), start, end)]
    for step, count in steps:
        pieces = [
            (mass / count, *(tuple(x + k * r / 3 for x, r in zip(point, step, strict=True)) for point in (a, b)))
            for mass, a, b in pieces
            for k in range(count)
        ]
    faces = [
        Face(axis, sign, Q(limit))
        for axis, side in enumerate([across, up])
        for sign, limit in zip((1, -1), side, strict=True)
        if limit is not None
    ]
    assert sum(masses_within(strand, faces)) == polygons.segment_mass(pieces, [across, up])


@pytest.mark.parametrize(("weights", "s"), [([[1, 2], [3, 4]], 1000), ([[[1, 2], [3, 4]], [[5, 6], [7, 8]]], 100)])
def test_folds_are_not_listed(weights, s):
    target = eg.Histogram(weights)
    law, box = eg.pushforward(eg.build(target, s=s)), [("1/3", "5/7"), ("1/9", "2/3"), (None, "3/5")]
    box = box[: target.dimension]
    assert abs(exactly(law.mass(box)) - exactly(target.mass(box))) < 2.0 ** (10 - s)
    assert abs(
        exactly(law.covariance()[0][0]) - variance_of_halves(np.sum(weights, axis=tuple(range(1, len(box)))))
    ) < 2.0 ** (10 - s)
    assert law.atoms() == []


def variance_of_halves(halves):
    """Of the law with these masses on [0, 1/2] and [1/2, 1]."""
    share = Fraction(int(halves[0]), int(sum(halves)))
    return Fraction(1, 48) + share * (1 - share) / 4


@pytest.mark.parametrize("fixed_bits", [3, 160])
def test_long_sums_are_rounded_outward(monkeypatch, fixed_bits):
    network = random_network((2, 5, 5, 2))
    exact = eg.pushforward(network, "-3:3,-3:3")
    expected = [*exact.mean(), *exact.covariance()[0]]
    monkeypatch.setattr("exactgen.kernel.laws.averages.MAX_EXACT_BITS", 0)
    monkeypatch.setattr("exactgen.kernel.laws.averages.FIXED_BITS", fixed_bits)
    law = eg.pushforward(network, "-3:3,-3:3")
    for found, value in zip([*law.mean(), *law.covariance()[0]], map(exactly, expected), strict=True):
        assert found.lower < value < found.upper
        assert fixed_bits == 3 or found.upper - found.lower < 1e-27


def test_only_curves_have_strands_and_only_affine_laws_have_simplices():
    line, plane = [([[1], [1]], [0, 0])], [([[1, 0], [0, 1]], [0, 0])]
    smooth = [eg.pushforward(eg.Network(line), "normal"), eg.pushforward(eg.Network(line, final="tanh"))]
    for law in [*smooth, eg.pushforward(eg.Network(plane))]:
        with pytest.raises(eg.Rejected, match="needs a curve"):
            _ = law.strands
    for law in smooth:
        with pytest.raises(eg.Rejected, match="piecewise-affine"):
            _ = law.simplices
    with pytest.raises(eg.Rejected, match="no bounds"):
        smooth[0].bounding_box()
    with pytest.raises(eg.Rejected, match="no linear regions"):
        _ = smooth[1].regions
    with pytest.raises(eg.Rejected, match="no exact rational"):
        smooth[1].network.evaluate([Q(1)])


@pytest.mark.parametrize(("limit", "reason"), [("MAX_REGIONS", "linear regions:"), ("MAX_TABLE_BYTES", "bytes")])
def test_too_many_regions_are_refused(monkeypatch, limit, reason):
    monkeypatch.setattr(f"exactgen.kernel.networks.splitting.{limit}", 20)
    with pytest.raises(eg.LimitExceeded, match=reason):
        eg.pushforward(random_network((2, 20, 20, 2)), "-1:1,-1:1")


def test_too_many_regions_are_refused_before_they_are_cut(monkeypatch):
    cuts, cut = [], splitting.cut
    monkeypatch.setattr(splitting, "cut", lambda *given: cuts.append(1) or cut(*given))
    with pytest.raises(eg.LimitExceeded, match="linear regions"):
        len(eg.pushforward(sawtooth(30, [(0, 1)], [0])).regions)
    assert len(cuts) < 10_000
    cuts.clear()
    monkeypatch.setattr(splitting, "MAX_REGIONS", 500)
    with pytest.raises(eg.LimitExceeded, match="linear regions"):
        eg.pushforward(random_network((2, 150, 1)), "-1:1,-1:1")
    assert not cuts


def test_lines_through_one_point_are_not_taken_for_many_regions(monkeypatch):
    monkeypatch.setattr(splitting, "MAX_REGIONS", 300)
    fan = eg.Network([([[k, 150 - k] for k in range(150)], [0] * 150), ([[1] * 150], [0])])
    assert len(eg.pushforward(fan, "-1:1,-1:1").regions) == 300
