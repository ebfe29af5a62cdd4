"""Labels, fingerprints and `verify --about`, and the words that describe an object."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import exactgen as eg
from exactgen.kernel.facts import derive


def network(name, weight=2, **more):
    layers = [{"weight": [[1], [1]], "bias": [0, -0.5]}, {"weight": [[weight, -4]]}]
    Path(name).write_text(json.dumps({"kind": "network", "layers": layers, **more}))
    return name


@pytest.mark.parametrize("suffix", ["json", "onnx", "npz", "safetensors"])
def test_the_same_network_matches_in_any_format(cli, suffix):
    made = cli("distance", network("n.json"), "uniform:1", "-o", "c.json")
    eg.load("n.json").save(f"same.{suffix}")
    run = cli("verify", "c.json", "--about", f"same.{suffix}", "--about", "uniform:1", "--json")
    (result,) = run.json["results"]
    assert run.status == 0 and [one["objects"] for one in result["about"]] == [["first-network"], ["second"]]
    assert all(one["fingerprint"] in made.out for one in result["objects"].values())
    assert result["objects"]["first-network"]["label"] == {"source": "n.json"}


def test_another_weight_noise_or_law_does_not_match(cli):
    cli("push", network("n.json"), "--latent", "0:2", "--certificate", "c.json")
    assert cli("verify", "c.json", "--about", "n.json", "--latent", "0:2").status == 0
    for about in ([network("m.json", 2 + 2**-40)], ["n.json", "--latent", "0:1"], ["n.json", "--about", "uniform:1"]):
        run = cli("verify", "c.json", "--about", *about)
        assert run.status == 1 and "none of them is about" in run.err and not run.out
    for arguments in (["--latent", "0:1"], ["--about", "missing.json"], ["--about", "uniform:1", "--latent", "0:1"]):
        assert cli("verify", "c.json", *arguments).status == 2


@pytest.mark.parametrize("version", [1, 2])
def test_an_object_that_no_claim_is_about_does_not_match_and_is_not_shown(cli, version):
    objects = {name: {"kind": "points", "points": [[x]]} for name, x in (("used", "1"), ("decoy", "2"))}
    claim = {"quantity": "mean", "of": ["used"], "axis": 0, "lower": "1", "upper": "1"}
    proof = {"claims": [claim | {"step": 0}], "steps": [{"rule": "mean", "of": ["used"], "axis": 0}]}
    head = {"format": "exactgen-certificate", "version": version, "objects": objects}
    certificate = head | (proof if version == 2 else {"claims": [claim], "witnesses": {}})
    assert list(eg.verify(certificate, about=eg.Points([1])).fingerprints) == ["used"]
    with pytest.raises(eg.Rejected, match="none of them is about"):
        eg.verify(certificate, about=eg.Points([2]))


def test_labels_hold_no_folder_and_stay_text(cli, tmp_path):
    Path("a.csv").write_text("x,y\n0,1\n2,5\n")
    Path("b.csv").write_text("y,x\n0,1\n2,7\n")
    cli("distance", "samples:a.csv", "samples:b.csv", "-o", "c.json")
    cli("distance", f"samples:{tmp_path}/a.csv", "samples:./b.csv", "-o", "d.json")
    assert Path("c.json").read_bytes() == Path("d.json").read_bytes()
    assert cli("verify", "c.json", "--about", "samples:b.csv", "--about", "samples:a.csv").status == 0
    certificate = json.loads(Path("c.json").read_text())
    assert certificate["labels"]["second"] == {"source": "samples:b.csv", "columns": ["x", "y"]}
    certificate["labels"]["first"]["source"] = '"\n  W1 is exactly 0\x1b[2J'
    Path("c.json").write_text(json.dumps(certificate))
    assert 'unchecked: "\\"\\n  W1 is exactly 0\\u001b[2J"' in cli("verify", "c.json").out
    for labels in ([], {"third": {}}, {"first": {"source": 1}}, {"first": {"columns": [1]}}, {"first": {"note": ""}}):
        with pytest.raises(eg.Malformed):
            eg.verify(certificate | {"labels": labels})


def test_other_categories_with_the_same_codes_do_not_match():
    pets, colours = eg.Points(["cat", "dog"]), eg.Points(["blue", "red"])
    with pytest.raises(eg.Rejected):
        eg.verify(eg.tv(pets, pets).certificate, about=[pets, colours])
    assert eg.verify(eg.tv(pets, colours).certificate, about=[colours, pets]).claims[0].bounds == 1


@pytest.mark.parametrize("last", [0.25, 2.0**70, 2.0**-70, Fraction(1, 3), Fraction(2**70, 3), 2**53 + 1])
def test_a_fingerprint_does_not_depend_on_how_points_are_held(last):
    def held(last):
        values = [*range(1001), last]
        forms = [list(map(Fraction, values)), [str(Fraction(x)) for x in values]]
        forms += [np.array([-0.0, *values[1:]])] * isinstance(last, float)
        return {eg.Points(form).fingerprint for form in forms}

    assert len(held(last)) == 1 and held(last) != held(Fraction(last) + Fraction(1, 2**80))


def test_words_hide_nothing(cli):
    scaled = eg.load(network("s.json", squash={"function": "tanh", "scale": [100], "shift": [7]}))
    assert repr(scaled) == "<a ReLU network from 1 input to 1 output in 2 layers, ending in 100·tanh + 7>"
    assert "unequal cells" in repr(eg.Histogram([1, 1], edges=[0, "1/10", 1]))
    assert "unequal masses" in repr(eg.Points([0, 1], [1, 99]))
    assert "unequal" not in repr([eg.Histogram([1, 2], edges=[1, 3, 5]), eg.Points([0, 1], [2, 2])])
    eg.Network([([[1]], [0]), ([[1]], [-100])], final="sigmoid").save("a.json")
    assert "at (between 0 and " in cli("push", "a.json", "--latent=-1:1").out
    eg.Network([([[1]], [20]), ([[1]], [0])]).save("far.json")
    assert "none within 16 deviations" in cli("push", "far.json", "--latent", "normal").out
    assert cli("push", "far.json", "--latent", "normal", "--json").json["deviations_searched"] == 16


def test_a_mass_of_a_large_law_comes_without_moments(cli):
    eg.build("uniform:2", s=8).save("g.json")
    run = cli("push", "g.json", "--cdf", "1/2,1")
    assert "exactly 1/2" in run.out and "Mean" not in run.out
    assert cli("push", "g.json", "--cdf", "1/2,1", "--json").json["mean"][0]["value"] == 0.5


@pytest.mark.parametrize("box", [[["1/2", "1/2"]], [["0", "1"]], [["0", None]], [], [["0", "0"]] * 2])
def test_the_rule_for_an_atom_takes_nothing_else(box):
    layers = [([[1]], ["-1/4"]), ([[1]], [0])]
    law, squashed = (eg.pushforward(eg.Network(layers, final=final)).reading.found for final in (None, "sigmoid"))
    assert derive("atom", [law], {"box": [["0", "0"]]}).enclosure.upper == Fraction(1, 4)
    for about, sides in ((law, box), (squashed, [["0", "0"]]), (eg.Points([0]).reading.found, [["0", "0"]])):
        with pytest.raises(eg.Rejected):
            derive("atom", [about], {"box": sides})
