"""Networks with tanh, sigmoid, SiLU, GELU or ELU inside, against PyTorch and onnxruntime."""

import json

import numpy as np
import pytest

import exactgen as eg
from exactgen.kernel.errors import BadInput

torch = pytest.importorskip("torch")
onnxruntime = pytest.importorskip("onnxruntime")
nn = torch.nn
POINTS = np.array([[0.5, -1], [0, 0], [-7, 3], [40, -90]])


class Applying(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


MODULES = {
    "tanh": nn.Tanh(),
    "sigmoid": nn.Sigmoid(),
    "silu": nn.SiLU(),
    "gelu": nn.GELU(),
    "gelu_tanh": nn.GELU("tanh"),
    "elu": nn.ELU(),
    "elu with alpha": nn.ELU(0.25),
    "selu": nn.SELU(),
    "celu": nn.CELU(2.0),
    "quick gelu": Applying(lambda x: x * torch.sigmoid(1.702 * x)),
    "written gelu": Applying(lambda x: 0.5 * x * (1 + torch.erf(x / 2**0.5))),
    "skip": Applying(lambda x: x + torch.tanh(x) - torch.relu(x)),
}


def model(activation, *final):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(2, 3), activation, nn.Linear(3, 3), activation, nn.Linear(3, 2), *final).double()


def outputs(network):
    return np.array([network(point) for point in POINTS], dtype=float)


@pytest.mark.parametrize("name", MODULES)
def test_a_module_keeps_its_function_in_every_file(name, tmp_path):
    module = model(MODULES[name], *[nn.Tanh()] * (name == "silu"))
    network, expected = eg.load(module, inputs=2), module(torch.tensor(POINTS)).detach().numpy()
    assert outputs(network) == pytest.approx(expected, abs=1e-11)
    assert network.sample(1, latent=POINTS[2]) == pytest.approx(expected[2:3], abs=1e-11)
    network.save(tmp_path / "net.json")
    assert eg.load(tmp_path / "net.json").fingerprint == network.fingerprint
    network.save(tmp_path / "net.onnx", dtype="float32")
    assert outputs(eg.load(tmp_path / "net.onnx")) == pytest.approx(expected, abs=1e-4)
    ran = onnxruntime.InferenceSession(tmp_path / "net.onnx").run(None, {"input": POINTS.astype("f4")})[0]
    assert ran == pytest.approx(expected, abs=1e-4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("name", "opset"), [("gelu", 17), ("gelu_tanh", 20), ("silu", 17), ("selu", 17), ("celu", 17)])
def test_exports_of_pytorch(name, opset, tmp_path):
    module, points = model(MODULES[name]).float(), torch.tensor(POINTS).float()
    torch.onnx.export(module, (points[:1],), tmp_path / "net.onnx", opset_version=opset, dynamo=False)
    assert outputs(eg.load(tmp_path / "net.onnx")) == pytest.approx(module(points).detach().numpy(), abs=1e-5)


@pytest.mark.parametrize("name", list(MODULES)[:6])
def test_weights_with_a_named_activation(name, tmp_path):
    module = model(MODULES[name])
    np.savez(tmp_path / "net.npz", **{key: x.numpy() for key, x in module.state_dict().items()})
    network = eg.load(tmp_path / "net.npz", activation=name)
    assert outputs(network) == pytest.approx(module(torch.tensor(POINTS)).detach().numpy(), abs=1e-11)
    network.save(tmp_path / "again.safetensors")
    assert eg.load(tmp_path / "again.safetensors").fingerprint == network.fingerprint
    pairs = [(layer.weight.detach().numpy(), layer.bias.detach().numpy()) for layer in module[::2]]
    assert eg.Network(pairs, activation=name).fingerprint == network.fingerprint != eg.Network(pairs).fingerprint


@pytest.mark.parametrize(
    "function",
    [
        torch.erf,
        lambda x: x * torch.sigmoid(x + 1),
        lambda x: x * torch.sigmoid(x.flip(1)),
        lambda x: x * torch.tanh(x),
    ],
)
def test_other_products_are_refused(function):
    with pytest.raises(BadInput, match="supported only"):
        eg.load(model(Applying(function)), inputs=2)


@pytest.mark.parametrize(
    "activations", [("softplus", None), (["tanh"], None), ([1, 2], None), ("erf", None), ("tanh", "tanh"), (3, None)]
)
def test_bad_activations_in_json(activations, tmp_path):
    layers = [{"weight": [[1], [2]]}, {"weight": [[1, 1]]}]
    layers = [layer | ({"activation": name} if name else {}) for layer, name in zip(layers, activations, strict=True)]
    (tmp_path / "net.json").write_text(json.dumps({"kind": "network", "layers": layers}))
    with pytest.raises(BadInput, match="activation"):
        eg.load(tmp_path / "net.json")


def test_a_file_of_weights_cannot_hold_two_activations(tmp_path):
    with pytest.raises(BadInput, match="one hidden activation"):
        eg.load(model(MODULES["skip"]), inputs=2).save(tmp_path / "net.npz")
