"""The main job through the command line."""

import json
import subprocess
import sys
from fractions import Fraction as F
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import exactgen as eg

TENT = {
    "kind": "network",
    "layers": [{"weight": [["1"], ["1"]], "bias": ["0", "-1/2"]}, {"weight": [["2", "-4"]], "bias": ["0"]}],
}


def test_certify_save_verify_and_certify_again(cli):
    Path("masses.csv").write_text("1,2\n3,4\n")
    made = cli("certify", "hist:masses.csv", "--s", 8, "-o", "cert.json", "--save-network", "net.json", "--json")
    assert made.status == 0
    assert (made.json["w1"]["upper"], made.json["depth"], made.json["connectivity"]) == ("1/1536", 13, 76)
    checked = cli("verify", "cert.json")
    assert checked.status == 0 and "W1 (l2) between 'law' and 'target' is between 0.00064" in checked.out
    assert cli("certify", "hist:masses.csv", "--network", "net.json", "--json").json == made.json


def test_the_result_stands_beside_the_papers(cli):
    run = cli("certify", "uniform:2", "--s", 4)
    assert "and 0.02083334" in run.out and "Theorem 4.4 promises W1 ≤ 0.1767767" in run.out


def test_the_default_accuracy_is_announced(cli):
    run = cli("certify", "uniform:2", "--json")
    assert "s = 19" in run.err and F(run.json["w1"]["upper"]) <= F(1, 10**6)


def test_an_accuracy_out_of_reach_is_undecided(cli):
    Path("masses.csv").write_text("1,2\n3,4\n")
    run = cli("certify", "hist:masses.csv", "--n", 1, "--eps", "1e-6", "-o", "cert.json")
    assert run.status == 3 and "above --eps" in run.err
    assert cli("verify", "cert.json").status == 0


def test_an_image_has_its_origin_at_the_bottom_left(cli):
    Image.fromarray(np.array([[1, 2, 3], [4, 5, 6]], np.uint8)).save("photo.png")
    assert cli("certify", "photo.png", "--s", 3, "-o", "cert.json").status == 0
    assert json.loads(Path("cert.json").read_text())["objects"]["target"]["weights"] == [[4, 1], [5, 2], [6, 3]]


def test_eval_is_exact(cli):
    Path("tent.json").write_text(json.dumps(TENT))
    assert cli("eval", "tent.json", "0.1", "2/3", "-1/2", "--json").json == {"outputs": [["1/5"], ["2/3"], ["0"]]}


def test_samples_follow_the_law_where_floats_collapse():
    points = eg.pushforward(eg.build(eg.Histogram([[1, 2], [3, 4]]), s=80)).sample(200_000, seed=0)
    counts = np.histogramdd(points, bins=4, range=[(0, 1)] * 2)[0] / len(points)
    assert np.abs(counts - np.kron([[1, 2], [3, 4]], np.ones((2, 2))) / 40).max() < 0.003


def test_samples_lie_on_the_curve():
    x, y = eg.pushforward(eg.build("uniform:2", s=3)).sample(1000, seed=0).T
    assert np.allclose(y, 1 - np.abs(8 * x % 2 - 1)) and len(set(np.floor(8 * x))) == 8


def test_sample_repeats_with_its_seed(cli):
    first, again = (cli("sample", "uniform:3", "--count", 5, "--seed", 1).out for _ in range(2))
    assert first == again != cli("sample", "uniform:3", "--count", 5, "--seed", 2).out
    assert np.loadtxt(first.splitlines(), delimiter=",").shape == (5, 3)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("certify masses.csv", "hist:masses.csv"),
        ("certify hist:absent.csv", "cannot read absent.csv"),
        ("certify hist:negative.csv", "negative"),
        ("certify uniform:0", "dimension from 1"),
        ("certify uniform:2 --s 0", "from 1 up"),
        ("certify uniform:2 --s 1000000", "limit"),
        ("certify uniform:2 --n 100000", "--n"),
        ("certify uniform:2 --s 3 --eps 1", "not both"),
        ("certify uniform:2 --eps 0", "positive"),
        ("certify uniform:2 --eps 1e-999999999", "exponent"),
        ("certify uniform:2 --construction best", "unknown construction"),
        ("certify uniform:2 --network tent.json", "dimensions"),
        ("certify uniform:2 --save-network nowhere/net.json", "does not exist"),
        ("certify uniform:2 --save-network cert.json", "same file name"),
        ("certify uniform:2 --depth 3", "unrecognized arguments"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_file(cli, arguments, reason):
    Path("masses.csv").write_text("1,2\n3,4\n")
    Path("negative.csv").write_text("1,2\n3,-4\n")
    Path("tent.json").write_text(json.dumps(TENT))
    before = set(Path().iterdir())
    run = cli(*arguments.split(), "-o", "cert.json")
    assert (run.status, run.out, run.err.count("\n")) == (2, "", 1) and reason in run.err
    assert set(Path().iterdir()) == before


def test_options_may_stand_between_the_other_arguments(cli):
    Path("tent.json").write_text(json.dumps(TENT))
    assert cli("eval", "tent.json", "1/4", "--json", "-1").json == {"outputs": [["1/2"], ["0"]]}


def test_a_terminal_without_unicode_still_gets_the_result(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    run = subprocess.run([sys.executable, "-m", "exactgen", "certify", "uniform:2", "--s", "4"], capture_output=True)
    assert run.returncode == 0 and b"0.02083334" in run.stdout


def test_verify_statuses(cli):
    good = eg.certify("uniform:2", s=3)
    Path("all").mkdir()
    assert cli("verify", "all").status == 2
    good.save("all/good.json")
    assert cli("verify", "all").status == 0
    good["claims"][0]["upper"] = "1/25"
    good.save("all/false.json")
    run = cli("verify", "all")
    assert run.status == 1 and "upper bound is not proved" in run.err
    Path("all/cut.json").write_text(json.dumps(good)[:-5])
    assert cli("verify", "all").status == 2


def test_verify_loads_only_trusted_code_and_works_without_asserts(tmp_path):
    eg.certify("uniform:2", s=3).save(tmp_path / "cert.json")
    code = "import sys; from exactgen.cli.main import main; main(sys.argv[1:]); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-O", "-c", code, "verify", tmp_path / "cert.json"], capture_output=True)
    assert b": valid" in run.stdout
    for module in (b"exactgen.search", b"exactgen.generators", b"exactgen.api", b"scipy", b"sympy"):
        assert module not in run.stdout
