"""The ONNX operators that work on neighbouring entries: convolutions, pools, padding and resizing."""

import operator
from collections.abc import Callable
from functools import partial
from math import ceil, floor
from typing import Any

import numpy as np

from exactgen.formats.networks import windows
from exactgen.formats.networks.circuit import Tensor, check_size, elementwise
from exactgen.formats.networks.onnx_nodes import Node, exactly
from exactgen.kernel.arithmetic.numbers import HALF, ONE, ZERO, Q
from exactgen.kernel.errors import BadInput


def _steps(node: Node, name: str, default: int = 1) -> list[int]:
    steps = list(node.attributes.get(name, [default] * (node[0].ndim - 2)))
    if min(steps) < default:
        raise BadInput(f"its {name} must be at least {default}")
    return steps


def _halves(total: int, is_upper: bool) -> tuple[int, int]:
    """SAME_UPPER puts the odd one at the end."""
    return (total // 2, total - total // 2) if is_upper else (total - total // 2, total // 2)


def _listed_pads(node: Node) -> list[tuple[int, int]]:
    rank = node[0].ndim - 2
    pads = node.attributes.get("pads", [0] * 2 * rank)
    return list(zip(pads[:rank], pads[rank:], strict=True))


def _auto_pad(node: Node) -> str:
    return node.word("auto_pad", "NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER")


def _padding(node: Node, spans: list[int], strides: list[int]) -> list[tuple[int, int]]:
    if not (mode := _auto_pad(node)).startswith("SAME"):
        return _listed_pads(node)
    axes = zip(node[0].shape[2:], spans, strides, strict=True)
    totals = [(size - 1) // stride * stride + span - size for size, span, stride in axes]
    return [_halves(max(0, total), mode == "SAME_UPPER") for total in totals]


def _with_bias(node: Node, result: Tensor) -> Tensor:
    if node.optional(2) is None:
        return result
    return elementwise(operator.add, result, windows.from_axis(node.constant(2), 1, result.ndim))


def _conv(node: Node) -> Tensor:
    kernels, strides, dilations = node.constant(1), _steps(node, "strides"), _steps(node, "dilations")
    pads, groups = _padding(node, windows.spans(kernels.shape[2:], dilations), strides), node.attributes.get("group", 1)
    return _with_bias(node, windows.convolution(node.exact(0), kernels, strides, pads, dilations, groups))


def _conv_transpose(node: Node) -> Tensor:
    x, kernels, strides, dilations = node.exact(0), node.constant(1), _steps(node, "strides"), _steps(node, "dilations")
    extras, mode, cuts = _steps(node, "output_padding", 0), _auto_pad(node), _listed_pads(node)
    if "output_shape" in node.attributes or mode.startswith("SAME"):
        wanted = node.attributes.get("output_shape", np.multiply(x.shape[2:], strides).tolist())[-len(strides) :]
        axes = zip(windows.spans(x.shape[2:], strides), windows.spans(kernels.shape[2:], dilations), strict=True)
        full = [spread + span - 1 + extra for (spread, span), extra in zip(axes, extras, strict=True)]
        totals = [size - length for size, length in zip(full, wanted, strict=True)]
        if min(totals) < 0 and "output_shape" not in node.attributes:
            raise BadInput("runtimes differ on auto_pad with a stride longer than the kernel; give its pads")
        cuts = [_halves(total, mode == "SAME_UPPER") if total > 0 else (0, total) for total in totals]
    cuts = [(before, after - extra) for (before, after), extra in zip(cuts, extras, strict=True)]
    groups = node.attributes.get("group", 1)
    return _with_bias(node, windows.transposed_convolution(x, kernels, strides, cuts, dilations, groups))


def _pool(is_max: bool, node: Node) -> Tensor:
    """A maximum or a mean over a box is one along each axis in turn."""
    x, strides, dilations = node.exact(0), _steps(node, "strides"), _steps(node, "dilations")
    spans = windows.spans(node.attributes.get("kernel_shape", x.shape[2:]), dilations)
    if _auto_pad(node).startswith("SAME") and (max(dilations) > 1 or any(map(operator.gt, strides, spans))):
        raise BadInput("runtimes differ on auto_pad with dilations, or a stride longer than the kernel; give its pads")
    axes = zip(x.shape[2:], spans, strides, dilations, _padding(node, spans, strides), strict=True)
    for axis, (size, span, stride, dilation, (before, after)) in enumerate(axes, 2):
        check_size([size + before + after, span])
        # With ceil_mode a last window may overhang, unless it would start in the padding.
        last = size + after - span
        starts = range(-before, min(last + stride, size) if node.attributes.get("ceil_mode") else last + 1, stride)
        reached = [range(start, min(start + span, size + after), dilation) for start in starts]
        inside = [[place for place in window if 0 <= place < size] for window in reached]
        if not inside or not all(inside):
            raise BadInput("a window holds no entry")
        x = windows.along(x, axis, inside, node.circuit.greatest if is_max else lambda entries: sum(entries, ZERO))
        if not is_max:
            shares = [Q(1, len(window)) for window in (reached if node.attributes.get("count_include_pad") else inside)]
            x = elementwise(operator.mul, x, windows.from_axis(np.array(shares, dtype=object), axis, x.ndim))
    return x


def _pad(node: Node) -> Tensor:
    listed = node.integers(1, "paddings" if node.opset < 2 else "pads") or []
    axes, pads = node.integers(3) or range(node[0].ndim), [(0, 0)] * node[0].ndim
    for axis, before, after in zip(axes, listed[: len(axes)], listed[len(axes) :], strict=True):
        if before or after:
            pads[node.axis(axis)] = before, after
    filler = node.optional(2, "value")
    mode = node.word("mode", "constant", "reflect", "edge", "wrap")
    return windows.padded(node.exact(0), pads, mode, ZERO if filler is None else exactly(filler).item())


# Where new place i lies among the old ones, from the scale and the old and new lengths; in any type of number.
_ORIGINS: dict[str, Callable[[Any, Any, int, int], Any]] = {
    "half_pixel": lambda i, scale, old, new: (2 * i + 1) / scale / 2 - type(i)(0.5),
    "half_pixel_symmetric": lambda i, scale, old, new: ((2 * i + 1 - new) / scale + (old - 1)) / 2,
    "pytorch_half_pixel": lambda i, scale, old, new: (2 * i + 1) / scale / 2 - type(i)(0.5) if new > 1 else i,
    "align_corners": lambda i, scale, old, new: i * (old - 1) / max(new - 1, 1),
    "asymmetric": lambda i, scale, old, new: i / scale,
    "tf_half_pixel_for_nn": lambda i, scale, old, new: (2 * i + 1) / scale / 2,
}
_NEAREST: dict[str, Callable[[Any], Any]] = {
    "round_prefer_floor": lambda place: ceil(place - HALF),
    "round_prefer_ceil": lambda place: floor(place + HALF),
    "floor": floor,
    "ceil": ceil,
}


def _cubic(a: Q, distance: Q) -> Q:
    """The kernel of Keys, "Cubic convolution interpolation for digital image processing"."""
    if distance <= 1:
        return ((a + 2) * distance - (a + 3)) * distance * distance + 1
    return a * (((distance - 5) * distance + 8) * distance - 4)


def _interpolation(node: Node, is_cubic: bool, origins: list[Q], old: int) -> Tensor:
    check_size([len(origins), old])
    matrix, reach = np.full((len(origins), old), ZERO, dtype=object), 1 + is_cubic
    a = node.number("cubic_coeff_a", -0.75)
    for row, origin in zip(matrix, origins, strict=True):
        for place in range(int(floor(origin)) + 1 - reach, int(floor(origin)) + 1 + reach):
            if 0 <= place < old or not node.attributes.get("exclude_outside"):
                distance = abs(origin - place)
                row[min(max(place, 0), old - 1)] += _cubic(a, distance) if is_cubic else ONE - distance
        row /= sum(row)
    return matrix


def _targets(node: Node, old: list[int]) -> list[tuple[Q, int]]:
    """The scale and the new length of each axis."""
    if sizes := node.integers(3):
        node.word("keep_aspect_ratio_policy", "stretch")
        return [(Q(new, size), new) for new, size in zip(sizes, old, strict=True)]
    scales = np.array(node.attributes["scales"]) if node.opset < 9 else node.constant(1 if node.opset < 11 else 2)
    pairs = zip(exactly(scales), old, strict=True)
    return [(scale, floor(np.float32(float(scale)) * np.float32(size))) for scale, size in pairs]


def _resize(node: Node) -> Tensor:
    """Lengths and nearest places jump, so they are found in float32, as runtimes find them."""
    x, mode = node.exact(0), node.word("mode", "nearest", "linear", "bilinear", "cubic")
    origin = _ORIGINS["asymmetric" if node.opset < 11 else node.word("coordinate_transformation_mode", *_ORIGINS)]
    axes = node.attributes.get("axes", range(x.ndim))
    targets = _targets(node, sizes := [x.shape[axis] for axis in axes])
    if [new for _, new in targets] == sizes and any(scale != 1 for scale, _ in targets):
        raise BadInput("runtimes differ on a scale that changes no length")
    if mode == "nearest" and origin is _ORIGINS["half_pixel_symmetric"]:
        raise BadInput("runtimes differ on the nearest places under half_pixel_symmetric")
    for axis, (scale, new) in zip(axes, targets, strict=True):
        if scale == 1:
            continue
        old = x.shape[node.axis(axis)]
        check_size([x.size // old, new])
        if node.attributes.get("antialias") and scale < 1:
            raise BadInput("antialias is not supported")
        if mode != "nearest":
            origins = [origin(Q(i), scale, old, new) for i in range(new)]
            x = windows.mixed(x, axis, _interpolation(node, mode == "cubic", origins, old))
            continue
        rule = node.word("nearest_mode", *_NEAREST) if node.opset >= 11 else "floor" if scale > 1 else "ceil"
        places = (Q(float(origin(np.float32(i), np.float32(float(scale)), old, new))) for i in range(new))
        x = x.take([int(_NEAREST[rule](place)) for place in places], axis, mode="clip")
    return x


OPERATORS: dict[str, Callable[[Node], Tensor]] = {
    "AveragePool": partial(_pool, False),
    "Conv": _conv,
    "ConvTranspose": _conv_transpose,
    "GlobalAveragePool": partial(_pool, False),
    "GlobalMaxPool": partial(_pool, True),
    "MaxPool": partial(_pool, True),
    "Pad": _pad,
    "Resize": _resize,
    "Upsample": _resize,
}
