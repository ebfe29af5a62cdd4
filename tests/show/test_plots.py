"""Pictures: what they show, checked against values found by hand, and how --plot writes them."""

import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image

from exactgen.kernel.networks.wiring import affine, chained, side_by_side
from exactgen.show import curves, lines, transport
from exactgen.show.pictures import Picture
from exactgen.show.rasters import Raster, raster
from exactgen.statements.relu._maps import sawtooth

import inner as eg

WEIGHTS = np.array([[1, 2, 0], [3, 4, 1], [2, 7, 5]])
LEFT, RIGHT = eg.Histogram([[9, 7], [2, 1], [1, 2]]), eg.Histogram([[1, 1], [1, 3], [8, 9]])
HINGE = eg.Network([([[2]], [-1]), ([[1]], [0])])  # ρ(2z − 1): an atom of mass 1/2, and density 1/2 on [0, 1]


def titles(picture):
    return [axes.get_title() for axes in picture.figure.axes]


def panel(picture, words):
    return next(axes for axes in picture.figure.axes if words in axes.get_title())


def legs(distance, field):
    witnesses = distance.certificate["steps"]
    return [
        transport.Leg(*(law.reading.found for law in distance.laws), witness)
        for witness in witnesses
        if field in witness
    ]


@pytest.mark.parametrize("s", [1, 4, 1000])
def test_a_generated_law_has_the_targets_cells(s):
    law = eg.pushforward(eg.build(eg.Histogram(WEIGHTS), s=s))
    np.testing.assert_allclose(raster(law, (0, 1), (3, 3)).masses, WEIGHTS / WEIGHTS.sum(), atol=1e-3)


def test_marginals_of_a_curve_in_space():
    weights = np.arange(1, 13).reshape(2, 3, 2) ** 2
    law = eg.pushforward(eg.build(eg.Histogram(weights), s=40))
    for pair, hidden in [((0, 1), 2), ((0, 2), 1), ((1, 2), 0)]:
        expected = weights.sum(axis=hidden) / weights.sum()
        np.testing.assert_allclose(raster(law, pair, expected.shape).masses, expected, atol=1e-3)
        np.testing.assert_allclose(raster(eg.Histogram(weights), pair).masses, expected)


def test_a_column_that_spans_many_pixels_stays_even():
    law = eg.pushforward(eg.build(eg.Histogram([[1, 3]]), s=4))
    np.testing.assert_allclose(raster(law, (0, 1), (4, 2)).density, [[0.5, 1.5]] * 4, atol=1e-3)


def test_regridding_shares_cells_by_area():
    found = Raster([np.array([0, 1, 3.0]), np.array([0, 1.0])], np.array([[0.2], [0.8]]))
    masses = found.on([np.array([-1, 0.5, 2, 9]), np.array([0, 0.25, 1])]).masses
    np.testing.assert_allclose(masses, np.outer([0.1, 0.5, 0.4], [0.25, 0.75]))


def test_the_zoom_lies_on_the_network_far_below_floats():
    network = eg.build(eg.Histogram([[1, 3, 4]]), s=1200)  # its first output is its input
    found = curves.window(eg.pushforward(network))
    assert found.is_complete and float(found.width) == 0 and 12 <= len(found.segments) <= 60
    assert (found.segments.min(axis=(0, 1)) == 0).all() and (found.segments.max(axis=(0, 1)) == 1).all()
    for u, y in found.segments.mean(axis=1)[::4]:
        place = Fraction(str(found.start)) + Fraction(u) * Fraction(str(found.width))
        assert float(network(place)[1]) == pytest.approx(y)


def test_the_zoom_leans_with_slanted_sweeps(monkeypatch):
    monkeypatch.setattr(curves, "MAX_DRAWN", 200)
    turned = chained(side_by_side(affine([[1]]), sawtooth(80)), affine([[1, 2], [1, -1]]))
    found = curves.window(eg.pushforward(turned))
    assert found.is_complete and 4 <= len(found.segments) <= 60
    assert float(found.shear) == pytest.approx([-2, -1 / 2][found.axis])


@pytest.mark.parametrize("network", [HINGE, chained(sawtooth(100), HINGE)])
def test_a_density_on_a_line_comes_with_its_atom(network):
    found = lines.outline(eg.pushforward(network))
    assert found.atoms.tolist() == [[0, 0.5]] and found.density[:, 1].max() == 0.5
    np.testing.assert_allclose(found.below(np.array([-1, 0, 0.5, 2])), [0, 0.5, 0.75, 1])
    assert ("The network's output" in titles(eg.plot(network))) == (network is HINGE)


def test_sampled_densities_leave_their_atoms_out():
    found = lines.outline(eg.pushforward(HINGE, "normal(1/2;1/2)"))  # ρ(Z) for a standard normal Z
    np.testing.assert_allclose(found.atoms, [[0, 0.5]])
    assert found.density[:, 1].max() == pytest.approx(0.3989, abs=0.02)
    assert found.below(np.array([1.0]))[0] == pytest.approx(0.8413, abs=0.005)


def test_regions_tile_the_latent_square():
    picture = eg.plot(eg.Network([([[1, 1], [1, -1]], ["-3/5", 0]), ([[1, 0], [0, 1]], [0, 0])]))
    axes = panel(picture, "4 linear region")
    corners = [path.vertices.T for path in axes.collections[0].get_paths()]
    assert sum(x[:-1] @ y[1:] - x[1:] @ y[:-1] for x, y in corners) / 2 == pytest.approx(1)
    assert [text.get_text().split()[-1] for text in axes.get_legend().texts] == ["atom", "segment", "polygon"]


@pytest.mark.parametrize(("laws", "sign"), [((LEFT, RIGHT), 1), ((RIGHT, LEFT), -1)])
def test_flux_and_potential_run_from_the_first_law_to_the_second(laws, sign):
    found = eg.w1(*laws, gap="1/50")
    edges, (across, _) = transport.flux_field(*legs(found, "flux"))
    shift = float(laws[1].mean()[0].upper - laws[0].mean()[0].upper)
    assert (across * np.outer(*map(np.diff, edges))).sum() == pytest.approx(shift, rel=0.02)
    for leg in legs(found, "spline"):
        values = transport.potential_field(leg)[1]
        assert 0.8 < sign * (values[0] - values[-1]).mean() <= 1.001
    assert "Flux from A to B (upper bound)" in titles(eg.plot(found))


def test_a_plan_joins_the_points_where_they_are():
    (leg,) = legs(eg.w1(eg.Points([[5, -2], [9, 1]], weights=[1, 3]), eg.Points([[6, -2], [9, 3]], [1, 3])), "from")
    ends, masses = transport.shipments(leg)
    moves = sorted(zip(masses.tolist(), (sorted(pair) for pair in ends.tolist()), strict=True))
    assert moves == [(0.25, [[5, -2], [6, -2]]), (0.75, [[9, 1], [9, 3]])]


def test_a_plan_from_an_area_goes_to_the_nearer_point():
    square = eg.Histogram([[1]], edges=[[2, 4], [-1, 1]])
    leg, *_ = legs(eg.w1(square, eg.Points([[2.5, 0], [3.5, 0]]), gap="1/5"), "from")
    ends, masses = transport.shipments(leg)
    np.testing.assert_allclose(masses @ ends[:, 0], [3, 0], atol=1e-3)
    assert ((ends[:, 0, 0] < 3) == (ends[:, 1, 0] < 3)).all()


def test_a_plan_from_normal_noise_goes_to_the_nearer_point():
    blob = eg.pushforward(eg.Network([([[1, 0], [0, 1]], [10, 20])]), "normal")
    picture = eg.plot(eg.w1(blob, eg.Points([[9, 20], [11, 20]]), gap="1/5"))
    ends = np.array(panel(picture, "Transport plan").collections[0].get_segments())
    np.testing.assert_allclose(np.median(ends, axis=0)[:, 1], 20, atol=0.5)
    assert np.mean((ends[:, 0, 0] < 10) == (ends[:, 1, 0] < 10)) > 0.9


def test_the_bounds_panel_holds_certified_values_beside_the_papers():
    picture = eg.plot_generator(eg.Histogram([[1, 2], [3, 4]]), s=30)
    printed, upper, lower = (10 ** np.array(line.get_ydata()) for line in panel(picture, "at n = 2").lines)
    s = np.array(panel(picture, "at n = 2").lines[0].get_xdata())
    np.testing.assert_allclose(printed, 8**0.5 / (2 * 2.0**s))
    np.testing.assert_allclose(upper, 1 / (6 * 2.0**s))
    assert (lower < upper).all() and "Generated: the curve, magnified" in titles(picture)


def test_the_papers_third_figure_has_its_five_strokes():
    (line,) = panel(eg.paper_figure(3), "h₂").lines
    np.testing.assert_allclose(np.interp(np.arange(6) / 5, *line.get_data()), [0, 1, 0, 1, 0, 1], atol=1e-12)
    with pytest.raises(eg.BadInput, match="from 1 to 4"):
        eg.paper_figure(5)


def test_figures_writes_all_four(cli):
    assert cli("figures", "-o", "out", "--format", "svg").status == 0
    assert [f"After Figure {k}" in Path(f"out/figure-{k}.svg").read_text() for k in (1, 2, 3, 4)] == [True] * 4


@pytest.mark.parametrize(("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF")])
def test_the_same_input_gives_the_same_bytes(cli, monkeypatch, name, start):
    contents = []
    for epoch, settings in (("0", {}), ("86400", {"font.size": 30, "text.usetex": True})):
        monkeypatch.setenv("SOURCE_DATE_EPOCH", epoch)
        with matplotlib.rc_context(settings):
            assert f"Wrote {name}" in cli("distance", "density:x", "uniform:1", "--plot", name).out
        contents.append(Path(name).read_bytes())
    assert contents[0] == contents[1] and contents[0].startswith(start)


@pytest.mark.parametrize(
    "command",
    [["certify", "density:1+x*y*z", "--n", 2, "--s", 3], ["push", "net.json"], ["push", "net.json", "--float"]],
)
def test_commands_write_a_picture(cli, command):
    HINGE.save("net.json")
    assert cli(*command, "--plot", "a.png", "--json").json
    assert np.array(Image.open("a.png")).std() > 10


@pytest.mark.parametrize(
    "command", [["certify", "no.png"], ["push", "no.onnx"], ["distance", "a", "b"], ["rates", "x"]]
)
@pytest.mark.parametrize(("name", "reason"), [("a.jpg", ".png, .svg or .pdf"), ("no/a.png", "does not exist")])
def test_a_bad_name_is_refused_before_the_input_is_read(cli, command, name, reason):
    run = cli(*command, "--plot", name)
    assert run.status == 2 and reason in run.err and run.err.count("\n") == 1 and not list(Path().iterdir())


def test_a_picture_that_fails_leaves_no_other_output(cli):
    eg.Network([([["1e400"]], [0])]).save("net.json")
    run = cli("distance", "net.json", "uniform:1", "-o", "cert.json", "--plot", "a.png")
    assert run.status == 2 and "cannot be plotted" in run.err and not Path("cert.json").exists()


@pytest.mark.parametrize(
    "law",
    [
        eg.Network([([[0], [0]], [3, 1])]),
        eg.Network([([[1, 1], [0, 0]], [3, 1])]),
        eg.Network([([["1e-30"], ["1e-30"]], [1, 1])], final="tanh"),
        eg.Points([5]),
        eg.Histogram([[1, 2], [3, "1e400"]], edges=[[0, "1/100", 1], [-5, 0, 1]]),
    ],
)
def test_degenerate_laws_get_a_proper_frame(law):
    first, second, *_ = eg.plot(law).figure.axes * 2
    assert (first.has_data() or second.has_data()) and 0 < np.diff(first.get_xlim())[0] < 10


def test_a_piece_too_narrow_for_floats_keeps_its_mass():
    found = lines.outline(eg.pushforward(eg.Network([([["1e-30"]], [1])])))
    assert found.below(np.array([0.5, 1.5])).tolist() == [0, 1]


def test_text_is_never_read_as_mathematics():
    words = r"$\nocommand$ <b>"
    assert b"nocommand" in Picture(words, [lambda axes: axes.set_title(words)]).rendered("svg")


def test_plot_refuses_what_it_cannot_show():
    forged = eg.certify("uniform:2", s=2)
    forged["claims"][0] |= {"lower": "0", "upper": "0"}
    with pytest.raises(eg.Rejected):
        eg.plot(forged)
    for arguments in [([1, 2],), ([],), (3,), ("uniform:1", "uniform:2")]:
        with pytest.raises(eg.BadInput):
            eg.plot(*arguments)


def test_matplotlib_loads_only_for_a_picture_and_pyplot_never(tmp_path):
    program = """if True:
        import sys
        from exactgen.cli.main import main
        main(["distance", "uniform:1", "uniform:1"])
        before = "matplotlib" in sys.modules
        main(["distance", "uniform:1", "uniform:1", "--plot", "a.svg"])
        print(before, "matplotlib" in sys.modules, "matplotlib.pyplot" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.endswith("False True False\n")


def test_cards_show_what_is_known_and_compute_nothing():
    network = eg.build("uniform:2", s=60)
    law = eg.Pushforward(network, eg.pushforward(network).latent)
    assert "<td" in network._repr_html_() and f">{network.connectivity}<" in law._repr_html_()
    assert not {"strands", "regions"} & set(vars(law)) and "<img" not in law._repr_html_()
    density = eg.Density("1 + sin(x*y)")
    assert "sin(x*y)" in density._repr_html_() and "total" not in vars(density)
    assert "<img" in LEFT._repr_html_() and "<img" not in eg.Histogram(np.ones((600, 600), dtype=int))._repr_html_()
    distance = eg.w1("uniform:1", eg.Points([0.25, 0.75]))
    assert "exactly 1/8" in distance._repr_html_() and "certificate" not in vars(distance)
    certificate = distance.certificate
    certificate["claims"][0]["of"][0] = "<script>"
    assert "w1(&lt;script&gt;, second)" in certificate._repr_html_()
