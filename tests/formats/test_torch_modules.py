"""Live modules and checkpoints, against what PyTorch itself computes."""

import copy
import os
from fractions import Fraction

import pytest
import safetensors.torch
import torch
from torch import nn
from torch.nn import functional as F
from torch.nn.utils import parametrizations

import inner as eg


def linear(weight, bias):
    layer = nn.Linear(len(weight[0]), len(weight))
    layer.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})
    return layer


def A():
    return linear([[1, 2], [3, -1]], [0, 1])


class Written(nn.Module):
    """`forward(layer, x)` as a module."""

    def __init__(self, forward, layer=None):
        super().__init__()
        self.written, self.layer = forward, A() if layer is None else layer

    def forward(self, x):
        return self.written(self.layer, x)


def changed(change):
    def forward(layer, x):
        change(y := layer(x))
        return y

    return Written(forward)


def chunked(m, x):
    a, b = x.chunk(2, 1)
    return torch.cat([a, b + m(a)], 1)


def triple_first(y):
    y[:, 0] *= 3


def into_zeros(layer, x):
    y = x.new_zeros(len(x), 3)
    y[:, [2, 0]] = layer(x)
    y[:, 1] = 5
    return y


def run_once(module):
    module(torch.ones(1, 2))
    return module


NICE = Written(lambda m, x: torch.cat([x[:, :1], x[:, 1:] + m(x[:, :1])], 1), linear([[2]], [1]))
EXACT = {
    "chunks": (lambda: Written(chunked, linear([[2]], [1])), [1, 1]),
    "clamp the data": (lambda: changed(lambda y: y.data.clamp_(0, 1)), [0, 1]),
    "set the data": (lambda: changed(lambda y: setattr(y, "data", y.data.clamp(0, 1))), [0, 1]),
    "view": (lambda: changed(lambda y: y.view(-1).relu_()), [0, 6]),
    "narrow": (lambda: changed(lambda y: y.narrow(1, 0, 1).neg_()), [3, 6]),
    "detach": (lambda: changed(lambda y: y.detach().mul_(3)), [-9, 18]),
    "add the data": (lambda: Written(lambda a, x: a(x) + 2 * a(x).data), [-9, 18]),
    "column": (lambda: changed(triple_first), [-9, 6]),
    "out": (lambda: changed(lambda y: torch.add(y, 1, alpha=2, out=y)), [-1, 8]),
    "into zeros": (lambda: Written(into_zeros), [6, 5, -3]),
    "unused statistic": (lambda: changed(lambda y: y.norm()), [-3, 6]),
    "double slope": (lambda: nn.Sequential(A(), nn.LeakyReLU(0.2)).double(), [-3 * Fraction(0.2), 6]),
    "unflatten": (lambda: nn.Sequential(A(), nn.Unflatten(1, (2, 1))), [-3, 6]),
    "bfloat16": (lambda: A().bfloat16(), [-3, 6]),
    "float16": (lambda: A().half(), [-3, 6]),
    "two outputs": (lambda: Written(lambda a, x: (a(x), {"mean": a(x).mean(1) / 3})), [-3, 6, Fraction(1, 2)]),
}


@pytest.mark.parametrize("name", EXACT)
def test_exact_values(name):
    make, expected = EXACT[name]
    assert eg.load(make())([1, -2]) == expected


def test_constants_of_a_double_module_keep_their_digits():
    assert eg.load(nn.Sequential(A(), nn.Hardsigmoid()).double())([1, 0])[0] == Fraction(2, 3)
    network = eg.load(nn.Sequential(A(), nn.BatchNorm1d(2, eps=0.21)).double())
    assert float(network([1, -2])[0]) == pytest.approx(-3 / 1.1, rel=1e-15)
    assert "BatchNorm" in repr(network)


def test_the_width_is_never_guessed():
    with pytest.raises(eg.BadInput, match="several input widths fit.*inputs=2"):
        eg.load(NICE)
    assert eg.load(NICE, inputs=2)([1, -2]) == [1, 1]
    assert eg.load(Written(lambda a, x: a(torch.cat([x, -x], 1))))(1) == [-1, 5]
    with pytest.raises(eg.BadInput, match=r"fails on an input of shape \(1, 3\)"):
        eg.load(A(), inputs=3)
    with pytest.raises(eg.BadInput, match="takes no row of numbers"):
        eg.load(nn.Conv2d(2, 1, 1))


def image(*layers):
    return nn.Sequential(nn.Linear(2, 48), nn.Unflatten(1, (4, 3, 4)), *layers)


def residual(layers, z):
    hidden = layers[1](layers[0](z.view(z.size(0), -1)))
    return torch.tanh(layers[2](hidden + F.leaky_relu(hidden, 0.2))) / 2 + 0.5


AS_TORCH = {
    "residual": lambda: Written(residual, nn.ModuleList([nn.Linear(2, 5), nn.BatchNorm1d(5), nn.Linear(5, 2)])),
    "weight norm": lambda: parametrizations.weight_norm(A()),
    "old weight norm": lambda: nn.utils.weight_norm(A()),
    "spectral norm": lambda: nn.Sequential(parametrizations.spectral_norm(A()), nn.ReLU(), nn.Linear(2, 3)),
    "old spectral norm": lambda: run_once(nn.utils.spectral_norm(A())),
    "activations": lambda: nn.Sequential(
        A(), nn.PReLU(2), nn.Dropout(), nn.RReLU(), nn.ReLU6(True), A(), nn.Softshrink(), nn.Sigmoid()
    ),
    "convolutions": lambda: image(
        nn.Conv2d(4, 2, 2, padding=1, padding_mode="reflect", groups=2),
        nn.BatchNorm2d(2),
        nn.ConvTranspose2d(2, 2, (3, 2), stride=2, padding=1, output_padding=(1, 0), dilation=(1, 2)),
    ),
    "pools": lambda: image(nn.MaxPool2d(2, 1, 1), nn.AvgPool2d(3, 2, 1, ceil_mode=True), nn.AdaptiveAvgPool2d(2)),
    "resizing": lambda: image(
        nn.PixelShuffle(2),
        nn.Upsample((3, 5)),
        nn.Upsample(scale_factor=1.5, mode="bilinear"),
        nn.ConstantPad2d(1, 2.5),
    ),
    "extremes": lambda: Written(
        lambda a, x: torch.stack([a(x).max(1)[0], a(x).amin(1), torch.min(x, a(x)).sum(1), 1 - x[:, 0].abs()], 1)
    ),
    "orders": lambda: Written(lambda a, x: F.pad(a(x).flip(1), (1, 0)).roll(1, 1).cumsum(1).repeat(1, 2)[:, [0, 4, 2]]),
    "scripted": lambda: torch.jit.script(nn.Sequential(A(), nn.ReLU(), A())),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", AS_TORCH)
def test_modules_agree_with_torch_and_are_left_alone(name, capsys):
    torch.manual_seed(0)
    module = AS_TORCH[name]()
    state, seed = copy.deepcopy(module.state_dict()), torch.get_rng_state()
    network = eg.load(module)
    assert module.training and torch.equal(seed, torch.get_rng_state()) and capsys.readouterr() == ("", "")
    assert all(torch.equal(state[key], tensor) for key, tensor in module.state_dict().items())
    for x in torch.randn(3, 1, 2):
        expected = module.eval()(x).ravel().tolist()
        assert list(map(float, network(x[0].tolist()))) == pytest.approx(expected, abs=1e-5)


def test_a_shaped_input():
    module = nn.ConvTranspose2d(2, 1, 2)
    expected = module(torch.tensor([1.0, -2]).view(1, 2, 1, 1)).ravel().tolist()
    assert list(map(float, eg.load(module, inputs=(2, 1, 1))([1, -2]))) == pytest.approx(expected, abs=1e-6)


def counting(layer, x):
    layer.calls = getattr(layer, "calls", 0) + 1
    return layer(x) * layer.calls


@pytest.mark.parametrize(
    ("forward", "reason"),
    [
        (lambda a, x: a(x) if torch.equal(x, x.relu()) else -a(x), "branch on a tensor's values"),
        (lambda a, x: a(x) if torch.allclose(x, x.relu()) else -a(x), "branch on a tensor's values"),
        (lambda a, x: a(x) if x.sum() > 1e9 else -a(x), "branch on a tensor's values"),
        (lambda a, x: a(x) * (max(x[0].tolist()) < 1e9), "branch on a tensor's values"),
        (lambda a, x: a(torch.from_numpy(x.numpy().clip(-1e9, 1e9))), "takes values out"),
        (lambda a, x: a(torch.tensor([[x[0, 1], x[0, 0]]])), "takes values out"),
        (lambda a, x: a(x)[a(x) < 1e9], "takes values out"),
        (lambda a, x: a(x) * (1 + (x.untyped_storage()[3] > 127)), "takes values out"),
        (counting, "differs from module"),
        (lambda a, x: a(x - x.mean(0)), "not on other rows"),
        (lambda a, x: a(x) + 1e-30 * torch.randn(2), "draws random numbers"),
        (lambda a, x: F.dropout(a(x)), "draws random numbers"),
        (lambda a, x: a(x) * x, "multiplies two values"),
        (lambda a, x: F.softplus(a(x)), "softplus is not supported"),
        (lambda a, x: a(x).long().float(), "whole numbers"),
        (lambda a, x: a(x).max(1)[1].float(), "whole numbers"),
        (lambda a, x: torch.where(x > 1e9, x, a(x)), "gt is not supported"),
        (lambda a, x: F.threshold(a(x), 1e9, 0), "jumps"),
        (lambda a, x: a(x) + torch.tensor([0, torch.inf]), "not a finite number"),
    ],
)
def test_refusals_name_the_cause(forward, reason):
    with pytest.raises(eg.BadInput, match=reason):
        eg.load(Written(forward), inputs=2)


def test_a_module_has_no_default_noise():
    with pytest.raises(eg.BadInput, match="--latent normal"):
        eg.w1(A(), "uniform:2")
    assert eg.pushforward(A(), "0:1").mean()[0].lower == Fraction(3, 2)


def chain(first=A):
    return nn.Sequential(first(), nn.ReLU(), linear([[1, 1]], [0]))


@pytest.mark.parametrize(
    "saved",
    [
        lambda: chain().state_dict(),
        lambda: chain().bfloat16().state_dict(),
        lambda: {
            "epoch": 3,
            "model": chain().state_dict(),
            "optimizer": {"state": [torch.ones(2)], "param_groups": []},
        },
    ],
)
def test_state_dicts(saved, tmp_path):
    torch.save(saved(), tmp_path / "net.pth")
    network = eg.load(tmp_path / "net.pth", activation="relu")
    assert network([1, -2]) == [6]
    with pytest.raises(eg.BadInput, match="no default"):
        network.sample(1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["weight_norm", "spectral_norm"])
@pytest.mark.parametrize("library", [nn.utils, parametrizations])
def test_normalised_weights(library, name, tmp_path):
    module = run_once(chain(lambda: getattr(library, name)(A()))).eval()
    safetensors.torch.save_file(module.state_dict(), tmp_path / "net.safetensors")
    found = eg.load(tmp_path / "net.safetensors", activation="relu")([1, -2])
    assert float(found[0]) == pytest.approx(module(torch.tensor([1.0, -2])).item(), rel=1e-5)


def test_a_module_after_the_last_layer_must_be_named(tmp_path):
    torch.save({"model": chain().append(nn.Hardtanh()).state_dict()}, tmp_path / "net.pth")
    with pytest.raises(eg.BadInput, match="'3' after its last layer.*relu,linear"):
        eg.load(tmp_path / "net.pth", activation="relu")
    assert eg.load(tmp_path / "net.pth", activation="relu,hardtanh")([1, -2]) == [1]


class MakesAFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


@pytest.mark.parametrize(
    ("saved", "reason"),
    [
        (chain, "holds Python objects.*state_dict"),
        (MakesAFolder, "holds Python objects"),
        (lambda: {"G": A().state_dict(), "D": nn.Linear(2, 1).state_dict()}, "two networks"),
        (lambda: nn.LSTM(2, 2).state_dict(), "recurrent"),
        (lambda: {**A().state_dict(), "scale": torch.tensor(2.0)}, "'scale' is not the weight"),
    ],
)
def test_other_pickles_are_refused_and_never_run(saved, reason, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    torch.save(saved(), "net.pt")
    with pytest.raises(eg.BadInput, match=reason):
        eg.load("net.pt", activation="relu")
    assert os.listdir() == ["net.pt"]


def test_an_old_torch_opens_no_pickle(tmp_path, monkeypatch):
    torch.save(A().state_dict(), tmp_path / "net.pt")
    monkeypatch.setattr(torch, "__version__", type(torch.__version__)("2.5.1+cpu"))
    with pytest.raises(eg.BadInput, match="upgrade to 2.6"):
        eg.load(tmp_path / "net.pt", activation="relu")
