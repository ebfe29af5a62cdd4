"""Operators with many attributes, against onnxruntime over a seeded choice of them."""

import random

import numpy as np
import pytest

from exactgen.formats.networks.onnx_graphs import parse_onnx
from exactgen.kernel.arithmetic.numbers import Q

from oracles.onnx_models import model, node, runs, weights

DRAWS = 40


def pool(draw):
    operator, size = draw.choice(["MaxPool", "AveragePool"]), [draw.randint(1, 3), draw.randint(2, 3)]
    attributes = {"kernel_shape": size, "strides": [draw.randint(1, 3), draw.randint(1, 2)]}
    if draw.random() < 0.3:
        attributes |= {"auto_pad": draw.choice(["SAME_UPPER", "SAME_LOWER", "VALID"]), "strides": [1, 2]}
    else:
        attributes |= {"pads": [draw.randrange(k) for k in size * 2], "dilations": [1, draw.randint(1, 2)]}
    attributes |= {"ceil_mode": draw.randint(0, 1)}
    attributes |= {"count_include_pad": draw.randint(0, 1)} if operator == "AveragePool" else {}
    return model([node(f"y = {operator} x", **attributes)], (1, 1, draw.randint(3, 5), draw.randint(5, 6)), 19)


def conv_transpose(draw):
    strides, group = [draw.randint(1, 2), draw.randint(1, 3)], draw.randint(1, 2)
    attributes = {"strides": strides, "group": group, "dilations": [draw.randint(1, 2), 1]}
    attributes |= draw.choice(
        [
            {"pads": [draw.randint(0, 1) for _ in range(4)], "output_padding": [draw.randrange(k) for k in strides]},
            {"auto_pad": draw.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])},
            {"output_shape": [draw.randint(2, 4), draw.randint(3, 4)]},
        ]
    )
    graph = [node("y = ConvTranspose x w b", **attributes)]
    return model(graph, (1, 2, 3, 2), w=weights(2, 2, 2, 3), b=weights(2 * group))


def pad(draw):
    mode, pads = draw.choice(["constant", "reflect", "edge", "wrap"]), [draw.randint(-1, 2) for _ in range(4)]
    if draw.random() < 0.3 and mode != "wrap":
        return model([node("y = Pad x", mode=mode, value=1.5, pads=[0, *pads[:2], 0, *pads[2:]])], (1, 5, 4), 9)
    return model([node("y = Pad x p c a", mode=mode)], (1, 5, 4), 19, p=pads, c=-2.5, a=[-1, 1])


def resize(draw):
    shape, mode = (1, 1, draw.randint(2, 5), draw.randint(2, 10)), draw.choice(["nearest"] * 2 + ["linear", "cubic"])
    scales = [1, 1, draw.choice([1.0, 1.5, 2, 3]), draw.choice([0.6, 0.7, 1.6, 1.7, 2.5])]
    if (opset := draw.choice([7, 9, 10, 19, 19, 19, 19])) < 11:
        mode, scales[3] = mode.replace("cubic", "linear"), scales[3] + (opset < 10)
        line = {7: "y = Upsample x", 9: "y = Upsample x s", 10: "y = Resize x s"}[opset]
        attributes = {"scales": list(map(float, scales))} if opset == 7 else {}
        return model([node(line, mode=mode, **attributes)], shape, opset, s=scales)
    attributes = {
        "mode": mode,
        "nearest_mode": draw.choice(["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]),
        "coordinate_transformation_mode": draw.choice(
            ["half_pixel", "pytorch_half_pixel", "align_corners", "asymmetric"]
            + ["half_pixel_symmetric"] * (mode != "nearest")
        ),
    }
    attributes |= {"exclude_outside": draw.randint(0, 1), "cubic_coeff_a": -0.5} if mode == "cubic" else {}
    if draw.random() < 0.5:
        return model([node("y = Resize x _ s", **attributes)], shape, opset, s=scales)
    return model(
        [node("y = Resize x _ _ s", **attributes)], shape, opset, s=[1, 1, draw.randint(1, 7), draw.randint(1, 13)]
    )


def quantize(draw):
    kind, axis = draw.choice([np.int8, np.uint8]), draw.choice([None, 0, 1])
    scale = np.float32(0.25) if axis is None else np.array([0.5, 0.1, 0.003], np.float32)
    zero = np.array(draw.randint(0, 9) if axis is None else [0, 3, 100], kind)
    lines = [node(line, axis=axis) for line in ("q = QuantizeLinear w s z", "d = DequantizeLinear q s z")]
    w = np.array([[0.125, 0.375, -0.625], [1000, -1000, 0.25], weights(3, seed=draw.randrange(99))])
    return model(
        [*lines, "y = MatMul x d"], (1, 3), 10 if axis is None else draw.choice([13, 19]), w=w, s=scale, z=zero
    )


@pytest.mark.parametrize("make", [pool, conv_transpose, pad, resize, quantize])
def test_attributes_agree_with_onnxruntime(make, tmp_path):
    for seed in range(DRAWS):
        graph = make(random.Random(seed))
        (path := tmp_path / "model.onnx").write_bytes(graph.SerializeToString())
        network = parse_onnx(graph.SerializeToString(), "model")
        for x, y in runs(path, 1):
            assert list(map(float, network.evaluate(list(map(Q, x))))) == pytest.approx(y, 1e-4, 1e-4), graph.graph.node
