"""onnxruntime under test: exactgen conform forward -- python with_onnxruntime.py [float32|float64]."""

import json
import sys

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper

DTYPE = np.dtype(sys.argv[1] if len(sys.argv) > 1 else "float32")


def model(layers):
    nodes, constants, value = [], [], "input"
    for index, layer in enumerate(layers):
        if index:
            nodes.append(helper.make_node("Relu", [value], [value := f"relu{index}"]))
        names = [f"weight{index}", f"bias{index}"]
        constants += map(numpy_helper.from_array, (np.array(layer[key], DTYPE) for key in ("weight", "bias")), names)
        nodes.append(helper.make_node("Gemm", [value, *names], [value := f"affine{index}"], transB=1))
    kind = helper.np_dtype_to_tensor_dtype(DTYPE)
    first, last = ([helper.make_tensor_value_info(name, kind, [1, None])] for name in ("input", value))
    graph = helper.make_graph(nodes, "network", first, last, constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


for line in sys.stdin:
    case = json.loads(line)
    if case["suite"] != "forward":
        print(json.dumps({"declined": "onnxruntime only evaluates networks"}))
        continue
    session = onnxruntime.InferenceSession(
        model(case["network"]["layers"]).SerializeToString(), providers=["CPUExecutionProvider"]
    )
    (outputs,) = session.run(None, {"input": np.array([case["input"]], DTYPE)})
    print(json.dumps({"answer": outputs[0].tolist()}))
