"""The report shows as valid only what it has just checked, and works in a browser with no network."""

import json
import os
import shutil
from copy import deepcopy
from html import unescape
from pathlib import Path

import numpy as np
import pytest

from exactgen.papers.rates.definitions import EXPERIMENTS
from exactgen.papers.rates.slopes import judge

import inner as eg

QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
HOSTILE = "<script>alert(1)<img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture(scope="module")
def result():
    """A result of `rates`, with errors near 1/√n for an estimator and near 1 for a control."""
    experiment, rows = EXPERIMENTS["statistical-error"], []
    for row in experiment.rows("density:x"):
        numerators = [
            [(1000 + k) * 1000 // int(1 if row.control else n**0.5) for k in range(8)] for n in experiment.sizes
        ]
        errors = np.array(numerators)[..., None].repeat(2, axis=2) / 10**6
        found = judge(experiment.sizes, errors, float(row.exponent), control=row.control, seed=0)
        sizes = [
            {"n": n, "replicates": [{"lower": f"{k}/1000000", "upper": f"{k}/1000000"} for k in ks]}
            for n, ks in zip(experiment.sizes, numerators, strict=True)
        ]
        head = {"id": row.name, "verdict": found.verdict, "slope": found.whole.slope, "exponent": str(row.exponent)}
        rows.append(head | {"control": row.control, "setting": {"target": HOSTILE}, "sizes": sizes})
    return {"format": "exactgen-rates", "version": 1, "experiment": experiment.name, "seed": 0, "results": rows}


def written(name, value):
    Path(name).write_text(json.dumps(value))
    return name


def text(name="out.html"):
    return unescape(Path(name).read_text(encoding="utf-8"))


def test_statements_come_with_wording_verdict_picture_and_errata(cli):
    assert cli("check", "relu/thm-3.2", "gan/clip", "relu/lem-3.1-identity", "-o", "certs").status == 0
    run = cli("report", "certs", "-o", "out.html", "--json")
    assert run.status == 0 and [row["verdict"] for row in run.json["results"]] == ["proved", "refuted", "refuted"]
    statement = eg.catalogue()["relu/thm-3.2"]
    for words in (statement.says, statement.formula, statement.errata[0].repair, "Counterexample"):
        assert words in text()
    assert eg.catalogue()["gan/lem-1"].errata[0].problem in text()
    assert text().count("data:image/png") == 2


def test_our_bound_stands_beside_the_printed_one_and_the_bytes_repeat(cli):
    eg.certify(eg.Histogram([[1, 2], [3, 4]]), s=4).save("a.json")
    assert [cli("report", "a.json", "-o", name).status for name in ("out.html", "again.html")] == [0, 0]
    assert text() == text("again.html")
    for words in ("0.01041667]", "0.08838834", "<td>1056", "Theorem 4.4, for n = 2 and s = 4"):  # 1/96, √8/32, 88·12
        assert words in text()


def test_a_false_certificate_is_shown_as_invalid_beside_a_valid_one(cli):
    certificate = eg.w1("uniform:1", eg.Points([0.25, 0.75])).certificate
    certificate.save("good.json")
    certificate["claims"][0] |= {"lower": "0", "upper": "1/9"}
    certificate.save("false.json")
    run = cli("report", "good.json", "false.json", "-o", "out.html")
    assert run.status == 1 and "false.json is not valid" in run.err and "1 invalid, 1 valid" in run.out
    _, _, invalid, valid = text().split("<section")
    assert "the upper bound is not proved" in invalid and "<img" not in invalid and "badge valid" not in invalid
    assert "badge valid" in valid and "exactly 1/8" in valid


@pytest.mark.parametrize("content", ["", "[]", '"good.json"', '{"format": "exactgen-rates"', '{"format": 1.5}'])
def test_rubbish_gets_one_line(cli, content):
    eg.w1("uniform:1", "uniform:1").certificate.save("good.json")
    Path("a.json").write_text(content)
    run = cli("report", "a.json", "-o", "out.html")
    assert run.status == 2 and run.err.count("\n") == 1 and "badge valid" not in text()


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["no.json", "-o", "out.html"], "no such file"),
        ([".", "-o", "a.json"], ".html"),
        ([".", "-o", "a.html"], "holds"),
    ],
)
def test_bad_usage_writes_nothing(cli, arguments, reason):
    run = cli("report", *arguments)
    assert run.status == 2 and reason in run.err and not list(Path().iterdir())


def test_a_rates_folder_is_monte_carlo_and_its_working_files_are_passed_over(cli, result):
    for name in ("parts", "generators"):
        os.makedirs(f"rates/{name}")
        written(f"rates/{name}/a.json", {})
    run = cli("report", Path(written("rates/result.json", result)).parent, "-o", "out.html")
    assert run.status == 0 and run.out == "Wrote out.html: 1 monte-carlo\n"
    assert "badge supported" in text() and "badge unsupported" in text() and "−0.500" in text()
    assert "badge valid" not in text() and "badge certified" not in text()


def test_the_rates_picture_has_the_three_slopes(result):
    lines = {line.get_label(): line for line in eg.plot([result]).figure.axes[0].lines}
    for label, slope in {"fit: −0.500": -1 / 2, "theorem: −1/3": -1 / 3, "minimax: −1/2": -1 / 2}.items():
        assert np.polyfit(*np.log(lines[label].get_data()), 1)[0] == pytest.approx(slope, abs=1e-3)


def test_rates_draws_into_the_folder_that_it_makes(cli):
    pytest.importorskip("jax")
    options = ["--target", "density:x", "--replicates", 8, "--jobs", 1, "-o", "new", "--plot", "new/a.svg"]
    assert "Wrote new/a.svg" in cli("rates", "statistical-error", *options).out
    assert "statistical-error/own/critic-class" in text("new/a.svg")
    assert cli("report", "new", "-o", "out.html").out == "Wrote out.html: 1 monte-carlo\n"


REPLICATE = ("results", 0, "sizes", -1, "replicates", 0)


@pytest.mark.parametrize(
    ("place", "value", "status", "reason"),
    [
        (("results", 1, "verdict"), "supported", 1, "verdict is written as"),
        (("results", 0, "slope"), -0.9, 1, "slope is written as"),
        (("results", 0, "slope"), float("nan"), 1, "slope is written as"),
        (("results", 0, "exponent"), "0", 1, "exponent is written as"),
        (("results", 1, "control"), False, 1, "control is written as"),
        ((*REPLICATE, "upper"), "100", 1, "verdict is written as"),
        ((*REPLICATE, "upper"), "0", 2, "lower ≤ upper"),
        ((*REPLICATE, "upper"), "1" + "0" * 400, 2, "lower ≤ upper"),
        ((*REPLICATE, "lower"), 0.5, 2, "expected a rational"),
        (REPLICATE[:-1], [], 2, "replicates"),
        (REPLICATE[:-1], [{"lower": "1", "upper": "1"}] * 9, 2, "different numbers"),
        (("results", 0, "sizes", 0, "n"), 1, 2, "expected an integer"),
        (("results", 0, "sizes"), [], 2, "entries"),
        (("results", 0, "setting"), None, 2, "expected an object"),
        (("results",), [], 2, "not the rows"),
        (("experiment",), "d9", 2, "unknown experiment"),
        (("seed",), -1, 2, "expected an integer"),
        (("version",), 2, 2, "expected an integer"),
    ],
)
def test_an_altered_rate_result_is_invalid(cli, result, place, value, status, reason):
    part = altered = deepcopy(result)
    for key in place[:-1]:
        part = part[key]
    part[place[-1]] = value
    run = cli("report", written("a.json", altered), "-o", "out.html")
    assert run.status == status and reason in run.err and run.err.count("\n") == 1
    assert "badge invalid" in text() and "badge supported" not in text()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium on PATH")
def test_in_a_browser_it_is_offline_quiet_and_keeps_names_as_text(cli, result):
    playwright = pytest.importorskip("playwright.sync_api")
    eg.certify("uniform:2", s=3).save("<script>.json")
    eg.check("relu/thm-3.2").certificate.save("statement.json")
    written("rates.json", result), written("bad.json", {"format": "<script>alert(1)</script>"})
    assert cli("report", ".", "-o", "out.html").status == 2
    address, requests, complaints = Path("out.html").resolve().as_uri(), [], []
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET_BROWSER)
        page = browser.new_page(offline=True)
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda happening: complaints.append(happening))
        page.goto(address)
        shown = page.inner_text("main")
        assert "<script>.json" in shown and "<script>alert(1)</script>" in shown and HOSTILE in shown
        assert page.locator("script").count() == 0
        assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 3
        for width in (1280, 360):
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
        browser.close()
    assert [url for url in requests if not url.startswith("data:")] == [address] and not complaints
