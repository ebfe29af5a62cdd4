"""Which networks have a default noise, and how one is given."""

from pathlib import Path

import numpy as np
import onnx
import pytest
import safetensors.numpy

from exactgen.papers.instances.relu import generators

import inner as eg
from oracles.onnx_models import model

WEIGHT = np.array([[1.0, 1 / 3]])
SUM = eg.Network([(WEIGHT, [0])])
RELEASED = Path(__file__).parents[1] / "released/format-1/networks"


@pytest.fixture
def models(cli):
    onnx.save(model(["y = MatMul x w"], ("N", 2), w=WEIGHT.T), "m.onnx")
    np.savez("m.npz", weight=WEIGHT)
    safetensors.numpy.save_file({"weight": WEIGHT}, "m.safetensors")
    Path("m.nnet").write_text("1\n2,1\n0\n0,0\n1,1\n0,0,0\n1,1,1\n1,1\n0\n")


@pytest.mark.parametrize(
    "command",
    [
        "push m.onnx",
        "push m.nnet --float",
        "push m.npz --activation relu",
        "sample m.safetensors --activation relu --count 1",
        "distance uniform:1 m.onnx",
        "distance m.onnx uniform:1 --metric tv",
        "certify uniform:1 --network m.onnx",
    ],
)
def test_commands_ask_for_the_noise(command, cli, models):
    refused = cli(*command.split())
    assert refused.status == 2 and "--latent normal or --latent 0:1" in refused.err
    assert cli(*command.split(), "--latent", "0:1").status == 0


def test_where_there_is_no_option_the_message_asks_for_a_law(cli, models):
    critic = eg.Network([([[1]], [0])])
    for call in (lambda: eg.ipm("m.onnx", "uniform:1", [critic]), lambda: eg.certify("m.onnx", s=2)):
        with pytest.raises(eg.BadInput, match=r'eg.pushforward\(model, "normal"\)'):
            call()
    with pytest.raises(eg.BadInput, match="no default"):
        eg.plot("m.onnx")
    assert eg.ipm(eg.pushforward("m.nnet", "0:1"), "uniform:1", [critic]).upper == 0.5


@pytest.mark.parametrize("suffix", ["json", "onnx", "npz", "safetensors"])
def test_saving_keeps_a_default_and_gives_none(suffix, cli, models):
    dtype = None if suffix == "json" else "float32"
    held = eg.load("m.npz", activation="relu").save(f"a.{suffix}", dtype=dtype)
    assert cli("convert", f"a.{suffix}", "b.json").status == 0
    for network in (held, f"a.{suffix}", "b.json"):
        with pytest.raises(eg.BadInput, match="no default"):
            eg.pushforward(network)
    for network in (SUM.save(f"own.{suffix}", dtype=dtype), f"own.{suffix}"):
        assert eg.pushforward(network).latent == ((0, 1), (0, 1))


def test_files_of_the_first_release_keep_their_default():
    paths = list(RELEASED.iterdir())
    assert paths and all(eg.load(path).sample(1, seed=0).shape[0] == 1 for path in paths)


def test_one_entry_serves_all_inputs_but_a_pair_of_numbers_is_two_entries():
    assert eg.pushforward(SUM, "normal").latent == eg.pushforward(SUM, "normal,normal").latent
    assert eg.pushforward(SUM, "-1:1").latent == eg.pushforward(SUM, [(-1, 1)]).latent == ((-1, 1), (-1, 1))
    assert eg.pushforward(SUM, (0, 1)).latent == ((0, 0), (1, 1))
    with pytest.raises(eg.BadInput, match='one for all, such as "normal" or the range "0:1"'):
        eg.pushforward(eg.Network([([[1, 1, 1]], [0])]), (0, 1))


def test_check_takes_a_file_of_weights_and_a_gap(cli, monkeypatch):
    search, gaps = generators.w1_evidence, []
    monkeypatch.setattr(generators, "w1_evidence", lambda *given: gaps.append(given[-1]) or search(*given))
    np.savez("w.npz", **{"0.weight": [[1.0], [1.0]], "0.bias": [0, -0.5], "2.weight": [[1.0, 0], [2, -4]]})
    command = ("check", "relu/thm-4.4", "--set", "network=w.npz", "--set", "s=1", "--set", "target=uniform:2")
    assert "--activation" in cli(*command).err
    assert "conclusion holds: W" in cli(*command, "--activation", "relu", "--gap", "0.75").out
    assert gaps == [0.75]
    assert cli(*command, "--activation", "relu", "--gap", "0").status == 2
