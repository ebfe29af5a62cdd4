import itertools
import json
import os
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.formats.files import write_files
from exactgen.kernel.arithmetic.numbers import Q
from exactgen.kernel.networks.network import Layer, Network

import inner as eg
from oracles.onnx_models import runs, weights

POINT = [0.5, -1.25]
SIZES = [2, *[3] * 10, 4, 1]
LAYERS = [(weights(b, a, seed=k), weights(b, seed=k)) for k, (a, b) in enumerate(itertools.pairwise(SIZES))]


def forward(hidden, final=lambda x: x):
    x = np.array(POINT)
    for number, (weight, bias) in enumerate(LAYERS):
        x = weight @ (hidden(x) if number else x) + bias
    return pytest.approx(final(x), rel=1e-12)


def floats(network, point=POINT):
    return [float(entry.lower) for entry in network.enclose(list(map(Q, point)))]


def named(weight_name, bias_name, is_transposed=False):
    arrays = {}
    for k, (weight, bias) in enumerate(LAYERS):
        arrays[weight_name(k)], arrays[bias_name(k)] = weight.T.copy() if is_transposed else weight, bias
    return arrays


def dense(k):
    return f"dense_{k}" if k else "dense"


def role(k):
    return {0: "input", 11: "head"}.get(k, f"hidden.{k}")


LAYOUTS = {
    "pytorch": named(lambda k: f"net.{2 * k}.weight", lambda k: f"net.{2 * k}.bias"),
    "pytorch attributes": named(lambda k: f"{role(k)}.weight", lambda k: f"{role(k)}.bias"),
    "keras": named(lambda k: f"{dense(k)}/kernel:0", lambda k: f"{dense(k)}/bias:0", True),
    "keras list": named(lambda k: f"arr_{2 * k}", lambda k: f"arr_{2 * k + 1}", True),
    "scikit-learn": named(lambda k: f"coefs_{k}", lambda k: f"intercepts_{k}", True),
    "scikit-learn list": named(lambda k: f"arr_{k}", lambda k: f"arr_{12 + k}", True),
    "textbook": named(lambda k: f"W{k + 1}", lambda k: f"b{k + 1}"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_give_the_same_network(layout, tmp_path):
    np.savez(tmp_path / "a.npz", **LAYOUTS[layout])
    safetensors.numpy.save_file(LAYOUTS[layout], tmp_path / "a.SAFETENSORS")
    for path in tmp_path.iterdir():
        assert floats(eg.load(path, activation="abs")) == forward(abs)


@pytest.mark.parametrize(
    ("activation", "expected"),
    [
        ("ReLU", forward(lambda x: np.maximum(x, 0))),
        ("leaky_relu:0.2,tanh", forward(lambda x: np.maximum(x, x / 5), np.tanh)),
        ("hardtanh, sigmoid", forward(lambda x: x.clip(-1, 1), lambda x: 1 / (1 + np.exp(-x)))),
        ("linear,relu6", forward(lambda x: x, lambda x: x.clip(0, 6))),
    ],
)
def test_activations(activation, expected, tmp_path):
    np.savez(tmp_path / "a.npz", **LAYOUTS["pytorch"])
    assert floats(eg.load(tmp_path / "a.npz", activation=activation)) == expected


def test_bfloat16(tmp_path):
    header = json.dumps({"weight": {"dtype": "BF16", "shape": [1, 1], "data_offsets": [0, 2]}}).encode()
    (path := tmp_path / "a.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + b"\xc0\xbf")
    assert eg.load(path, activation="relu")(1) == [-1.5]


SQUARE = weights(2, 2)


def squares(*names):
    return {f"{name}.weight": SQUARE for name in names}


def shaped(**shapes):
    return {f"{name}.weight": weights(*shape) for name, shape in shapes.items()}


@pytest.mark.parametrize(
    "names",
    [
        "0 1 2",
        "0 2 4",
        "0 3 6",
        "net.1 net.3 net.5",
        "0.0 1.0 2",
        "fc1 fc2 out",
        "fcIn body.0 head",
        "model.fc1 model.fc2 model.fc_out",
    ],
)
def test_plain_chains_load(names, tmp_path):
    np.savez(
        tmp_path / "a.npz",
        **{f"{name}.weight": [[k + 2.0]] for k, name in enumerate(names.split())},
        **{f"{names.split()[0]}.bias": [1.0]},
    )
    assert eg.load(tmp_path / "a.npz", activation="relu")(1) == [36]


@pytest.mark.parametrize(
    ("arrays", "activation", "reason"),
    [
        ({"0.weight": SQUARE}, None, "name them with --activation"),
        ({"0.weight": SQUARE}, "mish", "unknown activation 'mish'"),
        ({"0.weight": SQUARE}, "leaky_relu", "give the slope"),
        ({"W1": SQUARE, "W2": SQUARE}, "relu", "more than one way"),
        ({"a.weight": SQUARE, "z.weight": SQUARE}, "relu", "more than one way"),
        ({"0.weight": SQUARE, "1.weight": weights(3, 3)}, "relu", "do not form a chain"),
        ({"0.weight": SQUARE, "1.running_var": weights(2)}, "relu", "'1.running_var' is not the weight"),
        ({"0.weight": SQUARE, "1.bias": weights(2)}, "relu", "a bias has no matrix"),
        ({"0.weight": SQUARE * np.inf}, "relu", "inf is not a finite number"),
        ({"0.weight": np.array([[{}]])}, "relu", "pickled objects"),
        (squares("blocks.0.fc_in", "blocks.0.fc_out", "blocks.1.fc_in", "blocks.1.fc_out"), "relu", "order.*unclear"),
        (squares("in1", "out1", "in2", "out2"), "relu", "order.*unclear"),
        (squares("b.0.fc1", "b.0.fc2", "b.1.fc1", "b.1.fc2"), "relu", "come in blocks"),
        (shaped(head=(4, 2), body=(4, 4), tail=(2, 4)), "relu", "order.*unclear"),
        (shaped(generator=(2, 3), discriminator=(1, 2)), "relu", "two networks"),
        (shaped(**{"netG.0": (2, 3), "netD.0": (1, 2)}), "relu", "'netD.0'.*two networks"),
        (squares("input", "res_blocks.0.fc1", "res_blocks.0.fc2", "output"), "relu", "skip connection"),
        (squares("fc1", "fc2", "myShortcut"), "relu", "skip connection"),
        (squares("0", "1", "3"), "relu", "uneven numbers 0, 1, 3"),
        (squares("fc1", "fc21", "fc22"), "relu", "uneven numbers"),
        ({"weight_ih_l0": weights(3, 2), "weight_hh_l0": weights(3, 3)}, "relu", "recurrent layer"),
        (shaped(i2h=(3, 2), h2h=(3, 3)), "relu", "recurrent layer"),
        ({}, "relu", "no weights"),
    ],
)
def test_arrays_that_do_not_determine_a_network_are_refused(arrays, activation, reason, tmp_path):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(eg.BadInput, match=reason):
        eg.load(tmp_path / "a.npz", activation=activation)


@pytest.mark.parametrize("suffix", ["PKL", "h5", "keras"])
def test_other_formats_are_told_how_to_export(suffix):
    with pytest.raises(eg.BadInput, match="export"):
        eg.load(f"model.{suffix}")


@pytest.mark.parametrize("suffix", ["onnx", "nnet", "npz", "safetensors", "pth", "json", "png"])
@pytest.mark.parametrize("data", [b"", b"PK\x03\x04\xff" * 9], ids=["empty", "junk"])
def test_other_bytes_are_refused_by_file_name(suffix, data, tmp_path):
    (path := tmp_path / f"a.{suffix}").write_bytes(data)
    with pytest.raises(eg.BadInput, match=f"a.{suffix}"):
        eg.load(path, activation="relu")


BODY = "1,\n-1,\n0,\n0,\n1,3,\n0.1,\n"  # |x|, three times as steep on the left, plus 1/10
STANDARD = "// note\n2,1,1,2,\n1,2,1,\n0,\n-3,\n5,\n1,7,\n2,10,\n" + BODY


def nnet(text, folder):
    (folder / "a.nnet").write_text(text)
    return eg.load(folder / "a.nnet")


@pytest.mark.parametrize(
    "head",
    ["2\n1,2,1\n0\n0\n0\n0\n0\n", "2, 1, 1, 2 \r\n1, 2,1, 1\n0\n0\n0\n0\n0\n", "2\n1 2 1\nany\n-9\n9\n0,0\n1,1\n"],
)
def test_nnet_headers(head, tmp_path):
    assert nnet(head + BODY, tmp_path)(-2) == [Fraction(61, 10)]


def test_nnet_clips_then_scales_inputs_and_outputs(tmp_path):
    network = nnet(STANDARD, tmp_path)
    assert [network(x)[0] for x in (-9, -3, 3, 5, 99)] == [68, 68, 18, 28, 28]


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("0.1,\n", "", "ends before"),
        ("0.1,\n", "0.1,\n1\n", "line 15: there are more numbers"),
        ("1,3,", "1,", "line 13: expected 2"),
        ("1,3,", "1,nan", "line 13: 'nan' is not"),
        ("2,10,", "0,10,", "range of zero"),
        ("2,10,", "2,", "2 ranges"),
        ("2,1,1,2,", "2,3,1,2,", "contradict"),
        ("1,2,1,", "1,2,1,4", "expected 3 sizes"),
        ("1,2,1,", "1,999999999999,1", "ends before|expected"),
    ],
)
def test_bad_nnet_files(old, new, reason, tmp_path):
    with pytest.raises(eg.BadInput, match=reason):
        nnet(STANDARD.replace(old, new), tmp_path)


@settings(max_examples=150)
@given(start=st.integers(0, len(STANDARD)), length=st.integers(0, 4), text=st.text("0129,-./e \n", max_size=6))
def test_damaged_nnet_files_load_or_are_refused(start, length, text, tmp_path):
    with suppress(eg.BadInput):
        assert nnet(STANDARD[:start] + text + STANDARD[start + length :], tmp_path).depth >= 1


def test_real_networks_agree_with_their_onnx_twins(corpus):
    assert all(eg.load(path).depth > 1 for path in corpus.glob("networks/*.nnet"))
    for name, twin, activation, point in [
        ("exports/relu.npz", "exports/relu_legacy.onnx", "relu", POINT),
        ("exports/relu.safetensors", "exports/relu_legacy.onnx", "relu", POINT),
        ("exports/leaky.safetensors", "exports/leaky_legacy.onnx", "leaky_relu:0.2", POINT),
        ("networks/acasxu_testnetwork2.nnet", "networks/acasxu_testnetwork2.onnx", None, [15299, -1, 1, 600, 500]),
    ]:
        expected = pytest.approx(floats(eg.load(corpus / twin), point), rel=1e-4)
        assert floats(eg.load(corpus / name, activation=activation), point) == expected


@pytest.mark.parametrize("suffix", ["json", "onnx", "safetensors", "npz"])
def test_convert_keeps_float_weights_and_a_final_tanh(suffix, cli):
    np.savez("a.npz", **LAYOUTS["keras"], output_scale=[0.5], output_shift=[3.0])
    assert cli("convert", "a.npz", f"b.{suffix}", "--activation", "abs,tanh", "--json").json["exact"]
    assert eg.load(f"b.{suffix}").to_json(str) == eg.load("a.npz", activation="abs,tanh").to_json(str)
    assert floats(eg.load(f"b.{suffix}")) == forward(abs, lambda x: np.tanh(x) / 2 + 3)
    assert cli("convert", f"b.{suffix}", f"c.{suffix}").status == 0
    assert Path(f"b.{suffix}").read_bytes() == Path(f"c.{suffix}").read_bytes()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_the_saved_network_is_certified_runs_and_reads_back(dtype, cli):
    Path("h.csv").write_text("1,2,4\n3,7,5\n2,1,9\n")
    options = ("--s", 5, "--save-network", "g.onnx", "--dtype", dtype, "-o", "c.json", "--json")
    result = cli("certify", "hist:h.csv", *options).json
    assert not result["saved"]["exact"]
    assert float(Fraction(result["saved"]["w1"]["upper"])) == pytest.approx(1 / (3 * 3 * 2**5), rel=0.01)
    held = json.loads(Path("c.json").read_text())["objects"][f"saved-{dtype}-network"]
    assert held == eg.load("g.onnx").to_json(str) | {"rounded": dtype}
    assert f"W1 (l2) between 'saved-{dtype}-law' and 'target'" in cli("verify", "c.json").out
    for x, y in runs("g.onnx"):
        assert floats(eg.load("g.onnx"), x) == pytest.approx(y, 1e-3, 1e-3)
    again = cli("certify", "hist:h.csv", "--network", "g.onnx", "--gap", "0.9", "-o", "d.json", "--json").json
    assert Fraction(again["w1"]["upper"]) <= Fraction(result["saved"]["w1"]["upper"])
    assert cli("verify", "d.json").status == 0


def test_python_saves_too(tmp_path):
    certificate = eg.certify("uniform:2", s=4, save_network=tmp_path / "g.safetensors", dtype="float32")
    assert eg.load(tmp_path / "g.safetensors").to_json(str) == certificate["objects"]["network"]
    assert eg.Network([([["1/3"]], [0])]).save(tmp_path / "third.npz")(1) == [1 / 3]


@pytest.mark.parametrize(("s", "dtype", "advice"), [(25, "float32", "--dtype float64"), (54, "float64", "use a .json")])
def test_a_collapsing_network_is_refused_with_an_order_that_works(s, dtype, advice, cli):
    options = ("--save-network", "g.onnx", "--dtype", dtype, "-o", "c.json")
    refused = cli("certify", "uniform:2", "--s", s, *options)
    assert (refused.status, os.listdir()) == (2, [])
    assert advice in refused.err
    order = int(refused.err.split("--s ")[1].split()[0])
    assert s - 8 < order < s
    assert cli("certify", "uniform:2", "--s", order, *options).status == 0


@pytest.mark.parametrize(
    ("layers", "name", "dtype", "reason"),
    [
        ([([[1], [1]], [1, 1 + 2**-30]), ([[1, 1]], [0])], "g.onnx", "float32", "two knots of layer 1 coincide"),
        ([([["1e50"]], [0])], "g.onnx", "float32", "beyond its range.*--dtype float64"),
        ([([["1e500"]], [0])], "g.npz", None, "beyond its range"),
        ([([[1]], [0])], "g.json", "float32", "is exact"),
        ([([[1]], [0])], "g.pt", None, "use the ending"),
        ([([[1]], [0])], "g.onnx", "int8", "dtype must be"),
    ],
)
def test_refusals_leave_no_file(layers, name, dtype, reason, tmp_path):
    with pytest.raises(eg.BadInput, match=reason):
        eg.Network(layers).save(tmp_path / name, dtype=dtype)
    assert not os.listdir(tmp_path)


def test_a_huge_sparse_layer_is_not_written_densely(cli):
    Path("g.json").write_text(json.dumps(Network([Layer(5000, [], [Q(0)] * 5000)]).to_json(str)))
    assert "save it as .json" in cli("convert", "g.json", "g.onnx").err


@pytest.mark.parametrize(
    ("failure", "raised"), [(OSError(28, "No space left"), eg.BadInput), (KeyboardInterrupt(), KeyboardInterrupt)]
)
def test_a_failed_write_keeps_the_earlier_files(failure, raised, tmp_path):
    (tmp_path / "a").write_text("earlier")

    def cut_short():
        yield b"sec"
        raise failure

    with pytest.raises(raised):
        write_files({tmp_path / "a": b"first", tmp_path / "b": cut_short()})
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "earlier"}
