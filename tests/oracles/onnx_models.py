"""Small ONNX graphs from a line of text each, and onnxruntime to say what they compute."""

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


def weights(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).normal(size=shape).astype(np.float32)


def node(text, **attributes):
    """`y = Gemm x w b`; an underscore is an input left out."""
    outputs, (operator, *inputs) = (part.split() for part in text.split("="))
    domain, _, operator = operator.rpartition(".")
    return helper.make_node(operator, [name.strip("_") for name in inputs], outputs, domain=domain, **attributes)


def model(nodes, shape=("N", 4), opset=18, **constants):
    """From the input x to the output y. Python floats become float32, and integers int64."""
    arrays = {name: np.asarray(value) for name, value in constants.items()}
    graph = helper.make_graph(
        [node(entry) if isinstance(entry, str) else entry for entry in nodes],
        "test",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(x.astype(np.float32) if x.dtype == float else x, name) for name, x in arrays.items()],
    )
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("ai.onnx.ml", 1)]
    return helper.make_model(graph, ir_version=8, opset_imports=opsets)


def runs(path, count=6):
    """Random inputs and the outputs that onnxruntime gives, flattened."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # some of them round
    session = onnxruntime.InferenceSession(str(path), options)
    (entry,) = session.get_inputs()
    shape = [size if isinstance(size, int) else 1 for size in entry.shape]
    for x in np.random.default_rng(1).uniform(-2, 2, (count, *shape)):
        x = x.astype(np.float64 if "double" in entry.type else np.float32)
        yield x.ravel().tolist(), session.run(None, {entry.name: x})[0].ravel()
