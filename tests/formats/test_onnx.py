from contextlib import suppress
from fractions import Fraction

import numpy as np
import onnx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactgen.formats.networks.onnx_graphs import OPERATORS, parse_onnx
from exactgen.kernel.arithmetic.numbers import Q

import inner as eg
from oracles.onnx_models import model, node, runs, weights

W, B = weights(4, 4), weights(4)
NORM = {"s": B, "t": weights(4, seed=1), "m": weights(4, seed=2), "v": abs(weights(4, seed=3))}
UNARY = ("Ceil", "Cos", "Floor", "Log", "Reciprocal", "ReduceProd", "Round", "Sign", "Sin", "Softplus", "Sqrt")
GRAPHS = {
    "gemm": model([node("y = Gemm x w b", alpha=0.3, beta=-2.0, transB=1)], w=weights(3, 4), b=weights(3)),
    "gemm on the left": model([node("y = Gemm w x", transA=1, transB=1)], w=weights(4, 3)),
    "gemm of a column": model(["y = Gemm w x"], (4, 1), w=W),
    "matmul": model(["a = MatMul x w", "b = Add c a", "y = Relu b"], w=W, c=B),
    "matmul of vectors": model(["a = MatMul w x", "y = MatMul a b"], (4,), w=W, b=B),
    "matmul of stacks": model(["y = MatMul x w"], (1, 2, 1, 4), w=weights(2, 4, 3)),
    "arithmetic": model(["a = Sub b x", "c = Mul b a", "d = Div c b2", "e = Neg d", "y = Sub e b"], b=B, b2=3.0),
    "constant arithmetic": model(["a = Div w b", "c = MatMul a w", "d = Relu c", "y = MatMul x d"], w=W, b=B),
    "leaky": model(["a = LeakyRelu x", "b = MatMul a w", node("y = LeakyRelu b", alpha=-1.5)], w=W),
    "prelu and abs": model(["a = PRelu x b", "c = MatMul a w", "y = Abs c"], b=B, w=W),
    "hard sigmoid": model([node("y = HardSigmoid x", alpha=0.75)]),
    "clip": model(["y = Clip x a b"], a=-0.5, b=1.0),
    "clip below": model(["y = Clip x a"], a=-0.5),
    "clip above": model(["y = Clip x _ b"], b=1.0),
    "clip to infinity": model(["y = Clip x a b"], a=0.0, b=np.inf),
    "clip crossed": model(["y = Clip x b a"], a=-0.5, b=1.0),
    "clip by attributes": model([node("y = Clip x", min=-0.5, max=1.0)], opset=7),
    "max and min": model(["a = MatMul x w", "c = Max b x a", "y = Min c h a"], w=W, b=B, h=1.0),
    "sum and mean": model(["a = Relu x", "c = Sum x a b", "y = Mean c x"], b=B),
    "reductions": model(
        ["a = ReduceSum x one", node("y = ReduceMean a last", keepdims=0)], (1, 2, 3), one=[1], last=[-1]
    ),
    "batch norm": model([node("y = BatchNormalization x s t m v", epsilon=0.1)], ("N", 4, 2), **NORM),
    "scaler": model([node("y = ai.onnx.ml.Scaler x", offset=[1.0, 2, 3, 4], scale=[0.5, 2, 3, 4])]),
    "skips": model(
        ["a = MatMul x w", "b = Relu a", "c = MatMul b w", "d = Relu c", "e = Abs d", "y = Sum x b e c"], w=W
    ),
    "conv as dense": model(["a = Conv x w b", "y = Flatten a"], (1, 1, 1, 4), 8, w=weights(4, 1, 1, 4), b=B),
    "conv": model(
        [node("y = Conv x w b", group=2, strides=[2, 1], dilations=[1, 2], pads=[1, 0, 0, 2])],
        (1, 4, 3, 3),
        w=weights(4, 2, 2, 2),
        b=B,
    ),
    "conv same": model([node("y = Conv x w", auto_pad="SAME_LOWER", strides=[2])], (1, 1, 5), w=weights(2, 1, 2)),
    "tanh": model(["a = MatMul x w", "c = Tanh a", "d = Mul c b", "e = Add d b", "y = Identity e"], w=W, b=B),
    "sigmoid": model(["a = Sigmoid x", "c = Mul a b", "y = Sub h c"], b=[1.0, 0, -2, 3], h=0.5),
    "tanh inside": model(["a = Tanh x", "b = MatMul a w", "c = Relu b", "y = Add c x"], w=W),
    "tanh of sigmoid": model(["a = Sigmoid x", "y = Tanh a"]),
    "tanh beside sigmoid": model(["a = Tanh x", "b = Sigmoid x", node("y = Concat a b", axis=1)]),
    "elus": model([node("a = Elu x", alpha=0.5), "b = Selu a", node("y = Celu b", alpha=3.0)]),
    "gelus": model(["a = Gelu x", node("y = Gelu a", approximate="tanh")], opset=20),
    "gelu by erf": model(["a = Div x r", "b = Erf a", "c = Add b o", "y = Mul x c"], r=2**0.5, o=1.0),
    "swish": model([node("y = Swish x", alpha=1.5)], opset=24),
    "casts": model([node("a = Cast x", to=11), "b = CastLike a x", "y = Dropout b"]),
    "view": model(
        [
            "s = Shape x",
            "n = Gather s one",
            "k = Div n two",
            "u = Unsqueeze k zero",
            node("t = Concat u rest", axis=0),
            "r = Reshape x t",
            "y = Transpose r",
        ],
        one=1,
        two=2,
        zero=[0],
        rest=[-1],
    ),
    "reshape keeps": model(["a = Reshape x s", node("b = Transpose a", perm=[0, 2, 1]), "y = Squeeze b"], s=[0, 2, 2]),
    "slice": model(["y = Slice x a b c d"], a=[9], b=[-(2**63)], c=[-1], d=[-2]),
    "slice from before the start": model(["y = Slice x a a c d"], a=[-9], c=[1], d=[-1]),
    "old slice": model(
        [node("a = Slice x", starts=[1], ends=[-1], axes=[1]), node("y = Unsqueeze a", axes=[0, 3])], opset=9
    ),
    "gather": model([node("y = Gather x i", axis=1)], i=[[-1, 0], [2, 2]]),
    "split": model([node("a b = Split x", axis=1, num_outputs=2), node("y = Concat b c a", axis=1)], (1, 5), c=[[2.0]]),
    "split by sizes": model([node("a y = Split x s", axis=-1)], s=[1, 3]),
    "tile and expand": model(["a = Tile x r", "y = Expand a s"], r=[1, 2], s=[2, 1]),
    "constants": model(
        [
            node("s = Constant", value_ints=[1, 4]),
            "z = ConstantOfShape s",
            node("c = Constant", value_float=0.1),
            "y = Sum x z c",
        ]
    ),
    "rows centred": model(["a = Reshape x s", "m = ReduceMean a one", "y = Sub x m"], (3, 1), s=[1, -1], one=[1]),
    "rows counted": model(["s = Shape x", "n = Gather s zero", "f = CastLike n x", "y = Div x f"], (3, 2), zero=0),
    "rows cut": model(
        ["a = Reshape x s", "b = Slice a zero two one", "y = Reshape b t"],
        (3, 1),
        s=[1, -1],
        t=[-1, 1],
        zero=[0],
        one=[1],
        two=[2],
    ),
    "integer division": model(["a = Neg s", "b = Div a t", "c = CastLike b x", "y = Mul x c"], s=7, t=2),
    "integer mean": model(["a = ReduceMean s", "c = CastLike a x", "y = Mul x c"], s=[3, 4]),
    "integers wrap": model(["a = Mul s s", "c = CastLike a x", "y = Mul x c"], s=np.int32(65537)),
    "cast to float16": model(["a = CastLike s h", "c = CastLike a x", "y = Mul x c"], s=2049, h=np.float16(0)),
    "computed casts": model(["a = Neg s", node("b = Cast a", to=7), "c = CastLike b x", "y = Mul x c"], s=2.75),
    "transposed conv": model([node("y = ConvTranspose x w", strides=[2])], (1, 2, 2), w=weights(2, 1, 3)),
    "pools": model([node("a = MaxPool x", kernel_shape=[2]), node("y = AveragePool a", kernel_shape=[2])], (1, 1, 5)),
    "global pools": model(["a = GlobalMaxPool x", "b = GlobalAveragePool x", "y = Sub a b"], (1, 2, 3, 2)),
    "pad and resize": model(["a = Pad x p", "y = Resize a _ s"], p=[0, 1, 0, 2], s=[1, 2.0]),
    "upsample": model(["y = Upsample x s"], opset=9, s=[1, 3.0]),
    "extremes": model(["a = ReduceMax x one", "b = ReduceMin x one", "c = ReduceL1 x one", "y = Sum a b c"], one=[1]),
    "running sums": model(["a = CumSum x one", node("y = CumSum a one", exclusive=1, reverse=1)], one=1),
    "einsum": model([node("y = Einsum x w", equation="bi,ji->bj")], w=W),
    "blocks": model(
        [node("a = DepthToSpace x", blocksize=2, mode="CRD"), "b = Trilu a", node("y = SpaceToDepth b", blocksize=2)],
        (1, 8, 1, 2),
    ),
    "scatter": model(
        ["a = GatherND x i", "b = Neg a", "c = ScatterND x j b", "y = Where m c h"],
        (1, 4),
        i=[[0, 1]],
        j=[[0, 3]],
        m=[True, False, True, True],
        h=0.5,
    ),
    "elements": model(
        [node("a = GatherElements x i", axis=1), node("y = ScatterElements x j a", axis=1)], i=[[3, 0]], j=[[1, 2]]
    ),
    "weight norm": model(
        ["n = ReduceL2 w one", "v = Div w n", "u = LpNormalization v", "y = MatMul x u"], w=W, one=[1]
    ),
    "quantized": model(["q = QuantizeLinear w s", "d = DequantizeLinear q s", "y = MatMul x d"], w=W, s=0.1),
    "functions of constants": model(
        [
            "a = Exp b",
            *(f"{name} = {name} a" for name in UNARY),
            "p = Pow a b",
            f"w = Sum p {' '.join(UNARY)}",
            "y = Mul x w",
        ],
        b=B,
    ),
    "logic of constants": model(
        [
            "n = Size w",
            "r = Range zero n four",
            "m = Mod r three",
            *(f"{name} = {name} m one" for name in ("Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual")),
            "a = And LessOrEqual GreaterOrEqual",
            "b = Or a Greater",
            "c = Not b",
            "y = Where c x h",
        ],
        w=W,
        h=0.5,
        zero=0,
        one=1,
        three=3,
        four=4,
    ),
    "rows that merge": model(["a = Reshape x s", "y = ReduceSum a one"], (2, 2), s=[1, -1], one=[1]),
    "rows that mix": model(["y = ReduceSum x zero"], (2, 2), zero=[0]),
}


def saved(graph, folder):
    onnx.save(graph, folder / "model.onnx")
    return folder / "model.onnx"


def assert_agrees(network, path):
    for x, y in runs(path):
        assert [float(entry.lower) for entry in network.enclose(list(map(Q, x)))] == pytest.approx(y, 1e-5, 1e-5)


@pytest.mark.parametrize("name", GRAPHS)
def test_each_operator_agrees_with_onnxruntime(name, tmp_path):
    path = saved(GRAPHS[name], tmp_path)
    assert_agrees(eg.load(path), path)


def test_every_supported_operator_has_a_graph():
    used = {f"{n.domain}.{n.op_type}".lstrip(".") for graph in GRAPHS.values() for n in graph.graph.node}
    assert used == set(OPERATORS)


def test_real_models_agree_with_onnxruntime(corpus, cli):
    paths = sorted(corpus.glob("*/*.onnx"))
    assert paths
    for path in paths:
        assert_agrees(eg.load(path), path)
    assert cli("eval", corpus / "cases/sub_div.onnx", "1/2", "--json").json["outputs"] == [["1/6"]]


def test_opset_6_broadcasts_along_the_axis_given(tmp_path):
    nodes = [node("a = Add x b", broadcast=1, axis=1), "y = PRelu a s"]
    network = eg.load(saved(model(nodes, (1, 2, 2), 6, b=[1.0, 2.0], s=[0.5, 0.25]), tmp_path))
    assert network([-3, 0, -4, 1]) == [-1, 1, Fraction(-1, 2), 3]


def test_weights_listed_as_inputs_and_a_fixed_batch_are_not_inputs(tmp_path):
    graph = model(["y = MatMul x w"], (8, 4), w=W)
    graph.graph.input.append(onnx.helper.make_tensor_value_info("w", 1, [4, 4]))
    assert eg.load(saved(graph, tmp_path))([1, 0, 0, 0]) == W[0].tolist()


def test_gemm_takes_a_row_with_more_axes(tmp_path):
    assert eg.load(saved(model(["y = Gemm x w"], (1, 1, 1, 4), w=W), tmp_path))([1, 0, 0, 0]) == W[0].tolist()


def test_narrow_floats(tmp_path):
    graph = model(["c = CastLike w x", "y = Mul x c"], (1,))
    graph.graph.initializer.append(onnx.helper.make_tensor("w", onnx.TensorProto.BFLOAT16, [1], b"\xc0\x3f", raw=True))
    assert eg.load(saved(graph, tmp_path))(1) == [1.5]
    lines = [node("h = Cast x", to=10), "c = CastLike s h", "d = Add c one", "y = Mul h d"]
    assert eg.load(saved(model(lines, (1,), s=2049.0, one=np.float16(1)), tmp_path))(1) == [2048]


def test_an_operator_that_no_output_needs_is_ignored(tmp_path):
    assert eg.load(saved(model(["a = Softmax x", "y = Relu x"], (1,)), tmp_path))(-1) == [0]


def test_batch_norm_is_rounded_down_slightly_and_says_so(tmp_path):
    nodes = [node("y = BatchNormalization x s t t v", epsilon=1.0)]
    network = eg.load(saved(model(nodes, (1, 1), s=[1.0], t=[0.0], v=[1.0]), tmp_path))
    assert 1 - Fraction(1, 2**61) < 2 * network(1)[0] ** 2 < 1
    assert "BatchNorm" in network.describe()


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (model(["a = Exp x", "y = Softmax a"]), "operator .*Softmax is not supported"),
        (model(["y = com.example.Relu x"]), "operator com.example.Relu is not"),
        (model(["y = Erf x"]), "erf is supported only within GELU"),
        (model(["y = Resize x _ s"], s=[1, 1.1]), "runtimes differ"),
        (model(["y = Sqrt x"]), "Sqrt node 'y': it is read only on constants"),
        (model(["q = QuantizeLinear x s", "y = DequantizeLinear q s"], s=0.1), "only on constants"),
        (model(["m = ReduceMean x zero", "y = Sub x m"], zero=[0]), "mixes the rows.*fixed shape"),
        (model(["a = Reshape x s", "m = ReduceMean a one", "y = Sub x m"], s=[1, -1], one=[1]), "mixes the rows"),
        (model([node("a y = MaxPool x", kernel_shape=[2])], (1, 1, 4)), "second output"),
        (model([node("y = Resize x _ s", mode="linear", antialias=1)], s=[1, 0.5]), "antialias"),
        (model([node("y = ScatterND x i b", reduction="add")], i=[[0]], b=[B]), "reduction 'add'"),
        (model(["r = Range a b a", "y = Mul x r"], a=1.0, b=1e12), "too many numbers"),
        (model(["y = Mul x x"]), "Mul node 'y': it multiplies two values"),
        (model(["y = MatMul x x"], (4,)), "multiplies two values"),
        (model(["y = Div b x"], b=B), "divides by a value"),
        (model(["y = Div x b"], b=0.0), "divides by zero"),
        (model(["y = PRelu x x"]), "must be a constant"),
        (model(["y = Add x b"], b=[0, np.nan, 0, 0]), r"nan is not a finite number \(at index \[1\]\)"),
        (model([node("y = Cast x", to=7)]), "not a float"),
        (model(["y = Dropout x r t"], r=0.5, t=True), "training mode"),
        (model([node("y = BatchNormalization x s t m v", training_mode=1)], **NORM), "training mode"),
        (model(["y = BatchNormalization x s t m v"], **NORM | {"v": -NORM["v"]}), "not positive"),
        (model([node("y = Relu x", alpha=0.1)]), "malformed: Unrecognized attribute"),
        (model(["y = MatMul x w"], w=weights(3, 3)), "do not fit"),
        (model(["y = Add x y"]), "nothing before it computes"),
        (model(["y = Relu x", "y = Neg y"]), "name of an earlier value"),
        (model(["y = Relu x"], ("N", "M")), "no fixed shape"),
        (model(["y = Relu x"], (1, 2**40)), "too many numbers"),
        (model(["y = Relu x"], (1, 10**6)), "too many inputs"),
        (model(["y = Expand x s"], s=[2**30, 1]), "too many numbers"),
        (model([*(f"c{k + 1} = Mul c{k} c{k}" for k in range(60)), "y = Mul x c60"], c0=3.0), "too many bits"),
    ],
)
def test_refusals_name_the_cause(graph, reason, tmp_path):
    with pytest.raises(eg.BadInput, match=reason):
        eg.load(saved(graph, tmp_path))


@pytest.mark.parametrize(
    ("location", "reason"),
    [
        ("inside.bin", None),
        ("../outside.bin", "outside the model's folder"),
        ("{root}/outside.bin", "outside the model's folder"),
        ("link.bin", "outside the model's folder"),
        ("missing.bin", "not beside the model"),
        ("short.bin", "shorter than the model says"),
    ],
)
def test_side_files_stay_in_the_models_folder(location, reason, tmp_path):
    (folder := tmp_path / "model").mkdir()
    for path in (tmp_path / "outside.bin", folder / "inside.bin"):
        path.write_bytes(bytes(8) + W.tobytes())
    (folder / "short.bin").write_bytes(bytes(9))
    (folder / "link.bin").symlink_to(tmp_path / "outside.bin")
    graph = model(["y = MatMul x w"], w=W)
    tensor = graph.graph.initializer[0]
    tensor.ClearField("raw_data")
    tensor.data_location = onnx.TensorProto.EXTERNAL
    for key, value in {"location": location.format(root=tmp_path), "offset": "8", "length": "64"}.items():
        tensor.external_data.add(key=key, value=value)
    (path := folder / "model.onnx").write_bytes(graph.SerializeToString())
    if reason is None:
        assert eg.load(path)([0, 1, 0, 0]) == W[1].tolist()
    else:
        with pytest.raises(eg.BadInput, match=reason):
            eg.load(path)


@settings(max_examples=400)
@given(st.sampled_from(list(GRAPHS)), st.lists(st.tuples(st.integers(0, 999), st.integers(0, 255)), max_size=3))
def test_damaged_files_load_or_are_refused(name, changes):
    data = bytearray(GRAPHS[name].SerializeToString())
    for position, byte in changes:
        data[position % len(data)] = byte
    with suppress(eg.BadInput):
        assert parse_onnx(bytes(data), "model").depth >= 1


@settings(max_examples=300)
@given(st.sampled_from(list(GRAPHS)), st.data())
def test_rewired_graphs_load_or_are_refused(name, data):
    graph = onnx.ModelProto.FromString(GRAPHS[name].SerializeToString())
    changed = data.draw(st.sampled_from(list(graph.graph.node)))
    names = ["x", "", *(tensor.name for tensor in graph.graph.initializer)]
    changed.op_type = data.draw(st.sampled_from([changed.op_type, *OPERATORS]))
    changed.input[1:] = data.draw(st.lists(st.sampled_from(names), max_size=2))
    with suppress(eg.BadInput):
        assert parse_onnx(graph.SerializeToString(), "model").depth >= 1
