"""The user's words on pictures, the user's own axes, and the report's table of runs."""

import json
import re
from xml.etree import ElementTree

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure

import exactgen as eg
from exactgen.cli.main import main

ODD = r"cost $\nosuch$ <b>"


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "real.csv").write_text("height,girth\n170,60\n180,85\n")
    (tmp_path / "fake.csv").write_text("girth,height\n70,160\n80,190\n")


def test_files_and_columns_name_the_panels():
    result = eg.w1("samples:real.csv", "samples:fake.csv")
    for picture in (eg.plot(result), eg.plot(result.certificate)):
        assert [axes.get_title() for axes in picture.figure.axes[:2]] == ["real.csv", "fake.csv"]
        for axes in picture.figure.axes:
            assert (axes.get_xlabel(), axes.get_ylabel()) == ("height", "girth")
            assert 150 < axes.get_xlim()[0] < axes.get_xlim()[1] < 200


def test_units_and_categories():
    metre = pytest.importorskip("astropy.units").m
    assert eg.plot(eg.Points([1, 2] * metre)).figure.axes[0].get_xlabel() == "x (m)"
    pandas = pytest.importorskip("pandas")
    result = eg.tv(*(eg.Points(pandas.Series(list(letters), name="kind")) for letters in ("aab", "bcc")))
    axes = eg.plot(result).figure.axes[0]
    assert [tick.get_text() for tick in axes.get_xticklabels()] == ["a", "b", "c"]


@pytest.mark.parametrize("is_ours", [True, False])
def test_text_stays_text(is_ours):
    ax = None if is_ours else Figure().subplots()
    words = {"labels": [ODD + " 1", "_hidden\x01"], "axis_labels": ODD + " 2", "title": ODD + " 3"}
    picture = eg.plot(eg.Points([1, 2]), "uniform:1", ax=ax, **words)
    with mpl.rc_context({"svg.fonttype": "none"}):
        picture.figure.savefig("picture.svg")
    shown = "".join(ElementTree.parse("picture.svg").getroot().itertext())
    assert all(f"{ODD} {number}" in shown for number in (1, 2, 3))
    assert r"_hidden\x01" in shown


def test_the_users_axes_keep_their_style_and_neighbours():
    with mpl.rc_context({"axes.labelsize": 17, "text.usetex": True}):
        before, figure = dict(mpl.rcParams), Figure()
        left, right = figure.subplots(1, 2)
        picture = eg.plot(eg.w1("samples:real.csv", "samples:fake.csv"), ax=right)
        assert dict(mpl.rcParams) == before
    assert (picture.figure, figure.axes, figure.texts, left.has_data()) == (figure, [left, right], [], False)
    assert right.xaxis.label.get_fontsize() == 17
    assert right.get_title().startswith("Certified")
    legend = right.get_legend().get_texts()
    assert [text.get_text() for text in legend] == ["real.csv", "fake.csv"]
    assert not any(text.get_usetex() for text in (*legend, right.xaxis.label, right.title))


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"labels": ["a", "b"]}, "one text for each law"),
        ({"axis_labels": "a"}, "one text for each coordinate"),
        ({"title": 3}, "takes text"),
        ({"ax": "left"}, "Matplotlib axes"),
        ({"ax": []}, "Matplotlib axes"),
        ({"ax": Figure().subplots(1, 2)}, "only 1 panel"),
    ],
)
def test_refusals(options, reason):
    with pytest.raises(eg.BadInput, match=reason):
        eg.plot("uniform:2", **options)


def test_the_table_of_runs(tmp_path, capsys):
    models = {name: eg.Network([([[1]], [shift])]) for name, shift in (("far", 3), ("near", 1), ("sampled", 2))}
    for name, model in models.items():
        model.save(f"{name}.json")
    assert main(["distance", "far.json", "uniform:1", "-o", "1.json"]) == 0
    assert main(["distance", "uniform:1", "near.json", "-o", "2.json"]) == 0
    capsys.readouterr()
    assert main(["distance", "sampled.json", "uniform:1", "--confidence", "0.9", "--gap", "1/5", "--json"]) == 0
    (tmp_path / "3.json").write_text(capsys.readouterr().out.replace("sampled.json", "<i>sampled"))
    forged = json.loads((tmp_path / "1.json").read_text())
    forged["claims"][0] |= {"lower": "0", "upper": "1/10"}
    (tmp_path / "4.json").write_text(json.dumps(forged))
    assert main(["report", "1.json", "2.json", "3.json", "4.json", "-o", "page.html"]) == 1
    table = re.search('<table class="runs">(.*?)</table>', (tmp_path / "page.html").read_text(), re.DOTALL)[1]
    near, sampled, far = table.split("<tr>")[2:]
    for row, name in ((near, "near"), (sampled, "sampled"), (far, "far")):
        assert name in row
        assert models[name].fingerprint in row
        assert ("certified" in row) == (name != "sampled")
    assert "<td>W1 (l2)<td>3<td>3<td>0" in far
    assert "&lt;i&gt;sampled" in sampled
    assert "confidence 0.9" in sampled
