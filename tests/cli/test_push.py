"""`push`, `eval` and `sample` on users' networks."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import inner as eg
from claims import Draft, enclosed
from oracles.polygons import float_outputs

CLIP = [([[4], [4]], [-1, -2]), ([[1, -1]], [0])]
FOLD = [([[3], [-3]], [-1, 1]), ([[1, 1]], [0])]
SHEAR = [([[1, 2], [0, 1]], [2, -2])]


def saved(layers, **options):
    eg.Network(layers, **options).save("net.json")
    return "net.json"


def sawtooth(order, inputs=1):
    first = ([[1] + [0] * (inputs - 1)] * 2, [0, "-1/2"])
    return [first, *[([[2, -4], [2, -4]], [0, "-1/2"])] * (order - 1), ([[2, -4]], [0])]


def exact(found):
    assert found["lower"] == found["upper"]
    return found["lower"]


def test_atoms_and_closed_boxes(cli):
    result = cli("push", saved(CLIP), "--cdf", 0, "--cdf", "-1/9", "--mass", "1:", "--mass", "0:1/2", "--json").json
    assert [(exact(*atom["at"]), exact(atom["mass"])) for atom in result["atoms"]] == [("0", "1/4"), ("1", "1/2")]
    assert list(map(exact, result["mean"] + result["cdf"] + result["mass"])) == ["5/8", "1/4", "0", "1/2", "3/8"]
    assert "at (1), mass exactly 1/2" in cli("push", "net.json").out


def test_densities():
    assert eg.pushforward(eg.Network(FOLD)).density() == [
        (0, 1, Fraction(2, 3), Fraction(2, 3)),
        (1, 2, Fraction(1, 3), Fraction(1, 3)),
    ]
    law = eg.pushforward(eg.Network([([[1, 1]], [0])]))
    assert law.density() == [(0, 1, 0, 1), (1, 2, 1, 0)]
    assert law.cdf(0.5).lower == Fraction(1, 8)
    assert eg.pushforward(eg.Network([([[1, 0], [-1, 0]], ["-1/3", "1/3"]), ([[1, -1]], [0])])).density() == [
        (Fraction(-1, 3), Fraction(2, 3), 1, 1)
    ]


def test_a_narrow_range_is_not_a_constant():
    law = eg.pushforward(eg.Network([([[2.0**-20]], [0]), ([[2.0**20]], [0])]))
    assert law.mass(["3/4:1"]).lower == Fraction(1, 4)


def test_a_parallelogram_is_written_and_loads_again(cli):
    first = cli("push", saved(SHEAR), "--mass", "3:4,-2:-3/2", "-o", "law.json", "--json")
    assert exact(*first.json["mass"]) == "1/4"
    record = json.loads(Path("law.json").read_text())
    assert record["pieces"][0]["outputs"] == [["2", "-2"], ["3", "-2"], ["5", "-1"], ["4", "-1"]]
    record["pieces"][0]["outputs"] = []
    Path("law.json").write_text(json.dumps(record))
    assert cli("push", "law.json", "--mass", "3:4,-2:-3/2", "--json").json == first.json


def test_a_smooth_law_loads_again_and_its_claims_verify(cli):
    options = ["--cdf", "1/3", "--json"]
    first = cli(
        "push", saved(CLIP, final="tanh"), "--latent=normal(1;2)", *options, "-o", "l.json", "--certificate", "c"
    )
    assert cli("push", "l.json", *options).json == first.json
    assert "the mass of (−∞, 1/3] under 'law'" in cli("verify", "c").out


def test_all_inputs_fixed(cli):
    for floats in [], ["--float"]:
        result = cli("push", saved(SHEAR), "--latent", "1,-1", "--cdf", "1,-3", "--cdf", "0,0", "--json", *floats).json
        assert [([*map(exact, atom["at"])], exact(atom["mass"])) for atom in result["atoms"]] == [(["1", "-3"], "1")]
        assert list(map(exact, result["cdf"])) == ["1", "0"]


def test_floats_are_marked(cli):
    assert "NOT certified" in cli("push", saved(FOLD), "--float").out
    result = cli("push", "net.json", "--float", "--cdf", "3/2", "--json").json
    assert result["certified"] is False
    assert float(Fraction(exact(*result["cdf"]))) == pytest.approx(5 / 6)


def test_atoms_too_many_to_list_are_left_out(cli):
    folds = [([[2, -4, 0], [2, -4, 0], [0, 0, 1]], [0, "-1/2", 0])] * 40
    steps = ([[2.0**-40, -(2.0**-39), 1]], [0])  # flat on every falling side of a tooth
    run = cli("push", saved([([[1], [1], [1]], [0, "-1/2", 0]), *folds, steps, ([[1]], [0])]), "--json")
    assert (run.json["atoms"], run.json["pieces"]["atoms"]) == (None, str(2**40))
    assert "atoms are left out" in run.err


@pytest.mark.parametrize(
    ("layers", "options", "reason"),
    [
        ([([[1, 1, 1]], [0])], ["--density"], "--latent=0:1,0:1,0"),
        (SHEAR, ["--latent", "0:1,0:1,0:1"], "takes 2 input"),
        (SHEAR, ["--latent", "normal(0,1)"], "semicolon"),
        (SHEAR, ["--latent", "normal(0;-1),0"], "positive deviation"),
        (SHEAR, ["--latent", "gauss,0"], "normal(MEAN;SD)"),
        (SHEAR, ["--latent", "1:0,0"], "low to high"),
        (SHEAR, ["--cdf", "1"], "2 dimension"),
        (SHEAR, ["--mass", "1:0,0:1"], "low to high"),
        (SHEAR, ["--mass", "0:1:2,0:1"], "LO:HI"),
        (SHEAR, ["--mass", "nan:1,0:1"], "not a finite number"),
        (SHEAR, ["--density"], "one output"),
        (SHEAR, ["--float", "-o", "law.json"], "--float"),
        (SHEAR, ["-o", "law.csv"], ".json"),
        (sawtooth(60), ["--float"], "exact law"),
        ([([["1e999"]], [0])], ["--float"], "range of floats"),
    ],
)
def test_bad_requests(cli, layers, options, reason):
    run = cli("push", saved(layers), *options)
    assert (run.status, run.out) == (2, "")
    assert reason in run.err


def test_eval_after_a_tanh(cli):
    result = cli("eval", saved(FOLD, final="tanh"), "2/3", "--json").json
    ((output,),), ((bounds,),) = result["outputs"], result["bounds"]
    low, high = Fraction(bounds["lower"]), Fraction(bounds["upper"])
    assert low < Fraction(output) < high < low + Fraction(1, 2**120)
    assert float(low) == pytest.approx(np.tanh(1), abs=1e-15)
    assert cli("eval", "net.json", "2/3").out.startswith("between 0.76159415")


def test_samples_where_floats_would_collapse():
    assert eg.Network(sawtooth(60)).sample(4000, seed=0).mean() == pytest.approx(0.5, abs=0.02)
    with pytest.raises(eg.BadInput, match="in floats gives wrong outputs"):
        eg.Network(sawtooth(60, inputs=3)).sample(10)
    cancelling = eg.Network([([[1, 0], [0, 1]], [10**30, 0]), ([[1, 1]], [-(10**30)])])
    assert (cancelling.sample(4000, seed=0) <= 0.5).mean() == pytest.approx(1 / 8, abs=0.02)


def test_samples_with_many_inputs(cli):
    run = cli(
        "sample", saved([([[1, 1, 1]], [0])]), "--latent", "normal(1;3),normal(0;4),0:2", "--count", 9999, "--json"
    )
    points = np.array(run.json["samples"])
    assert (points.mean(), points.std()) == pytest.approx((2, (25 + 1 / 3) ** 0.5), abs=0.3)


@pytest.mark.parametrize(
    ("law", "box", "mass"),
    [
        (lambda: eg.Histogram([[1, 2], [3, 4]]), [["1/4", "9"], [None, "1/2"]], Fraction(7, 20)),
        (lambda: eg.Points([-0.5, 0.25, 0.25, 3], [1, 2, 3, 4]), [["-1/2", "1/4"]], Fraction(3, 5)),
        (lambda: eg.Points(["-1/3", "1/3", "2/3"]), [["-3/10", "6/10"]], Fraction(1, 3)),
        (lambda: eg.load("density:x*y"), [[None, "1/2"], ["1/2", "7"]], Fraction(3, 16)),
        (lambda: eg.pushforward(eg.Network(CLIP)), [["1", "1"]], Fraction(1, 2)),
    ],
)
def test_mass_claims(law, box, mass):
    draft = Draft()
    found = draft.claim("mass", [law()], box=box)
    assert found.lower == found.upper == mass
    eg.verify(draft.certificate())
    for change, reason in [
        ({"lower": str(mass + Fraction(1, 10**100))}, "lower bound is not proved"),
        ({"upper": str(mass - Fraction(1, 10**100))}, "upper bound is not proved"),
        ({"box": [*box, [None, None]]}, "entries"),
        ({"box": [["1", "0"]] * len(box)}, "low to high"),
        ({"box": [[0, 1]] * len(box)}, "expected a rational"),
    ]:
        forged = draft.certificate()
        forged["claims"][0].update(change)
        if "box" in change:
            forged["steps"][0].update(change)
        with pytest.raises(eg.Rejected, match=reason):
            eg.verify(forged)


@pytest.mark.parametrize(("quantity", "options"), [("mean", {"axis": 2}), ("covariance", {"axes": [0, -1]})])
def test_an_axis_must_exist(quantity, options):
    with pytest.raises(eg.Malformed, match="integer from 0 to 1"):
        enclosed(quantity, [eg.pushforward(eg.Network(SHEAR))], **options)


@pytest.mark.parametrize(
    ("name", "options", "field", "value"),
    [
        ("gemm_attrs", ["--mass", "3:4,-2:-3/2"], "mass", "1/4"),
        ("clip", ["--cdf", "0"], "cdf", "1/4"),
        ("sub_div", ["--cdf", "1/4"], "cdf", "3/4"),
        ("narrow", ["--mass", "3/4:1"], "mass", "1/4"),
    ],
)
def test_the_small_onnx_cases(cli, corpus, name, options, field, value):
    result = cli("push", corpus / "cases" / f"{name}.onnx", "--latent", "0:1", *options, "--json")
    assert exact(*result.json[field]) == value


@pytest.mark.parametrize(("name", "noise"), [("ring", "0:1"), ("gaussians", "normal")])
def test_box_masses_against_a_million_samples(corpus, name, noise):
    law, rng = eg.pushforward(corpus / "generators" / f"{name}.onnx", [noise] * 2), np.random.default_rng(0)
    points = float_outputs(law.network.to_json(str), (rng.normal if noise == "normal" else rng.random)(size=(10**6, 2)))
    for low, high in np.sort(np.quantile(points[:999], rng.random(8), axis=0).reshape(4, 2, 2), axis=1):
        mass = float(law.mass(zip(low, high, strict=True)).lower)
        inside = ((low <= points) & (points <= high)).all(axis=1).mean()
        assert abs(inside - mass) <= 5 * (mass * (1 - mass) / 10**6) ** 0.5
