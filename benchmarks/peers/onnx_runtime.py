"""ONNX Runtime, which only the drop-in is raced against."""

from typing import Any

import onnxruntime
from onnx import TensorProto, helper, numpy_helper

from ..jobs import Array
from ..timing import Call


def version() -> str:
    return str(onnxruntime.__version__)


def resize_call(array: Array, sizes: Array, attributes: dict[str, Any]) -> Call:
    """A model of one Resize node, on one thread."""
    graph = helper.make_graph(
        [helper.make_node("Resize", ["X", "", "", "sizes"], ["Y"], **attributes)],
        "resize",
        [helper.make_tensor_value_info("X", TensorProto.FLOAT, array.shape)],
        [helper.make_tensor_value_info("Y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(sizes, "sizes")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 19)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda: session.run(None, {"X": array})[0]
