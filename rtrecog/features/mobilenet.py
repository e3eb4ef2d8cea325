"""The first blocks of MobileNetV3-small as an ONNX graph, built from timm's weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from rtrecog.arrays import Floats

# name, stride, activation
BLOCKS = (
    ("1.0", 2, "Relu"),
    ("1.1", 1, "Relu"),
    ("2.0", 2, "HardSwish"),
    ("2.1", 1, "HardSwish"),
    ("2.2", 1, "HardSwish"),
    ("3.0", 1, "HardSwish"),
    ("3.1", 1, "HardSwish"),
)
OUTPUTS = ("1.1", "3.1")  # 24 channels at stride 8, 48 at stride 16
NORM_EPSILON = 1e-5


def build_onnx(weights: Mapping[str, Floats]) -> bytes:
    """The graph takes (1, 3, height, width), RGB normalised as for ImageNet, and gives the `OUTPUTS` maps."""
    graph = _Graph(weights)
    x = graph.node("HardSwish", graph.normed("image", "conv_stem", "bn1", stride=2))
    x = graph.node("Relu", graph.normed(x, "blocks.0.0.conv_dw", "blocks.0.0.bn1", stride=2))
    x = graph.normed(graph.excited(x, "blocks.0.0.se"), "blocks.0.0.conv_pw", "blocks.0.0.bn2")
    outputs = []
    for name, stride, activation in BLOCKS:
        x = graph.inverted_residual(x, f"blocks.{name}", stride, activation)
        if name in OUTPUTS:
            outputs.append(helper.make_tensor_value_info(x, TensorProto.FLOAT, [1, None, None, None]))
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, "height", "width"])
    whole = helper.make_graph(graph.nodes, "mobilenet", [image], outputs, graph.constants)
    model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    return bytes(model.SerializeToString())


class _Graph:
    def __init__(self, weights: Mapping[str, Floats]) -> None:
        self.weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Floats | float) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value, np.float32), name))
        return name

    def convolved(self, x: str, kernel: Floats, bias: Floats, stride: int = 1) -> str:
        filters, depth, size, _ = kernel.shape
        layout = {"kernel_shape": [size] * 2, "strides": [stride] * 2, "pads": [size // 2] * 4}
        groups = filters if depth == 1 else 1
        return self.node("Conv", x, self.constant(kernel), self.constant(bias), group=groups, **layout)

    def normed(self, x: str, convolution: str, norm: str, stride: int = 1) -> str:
        """A convolution with its batch normalisation folded in."""
        scale = self.weights[f"{norm}.weight"] / np.sqrt(self.weights[f"{norm}.running_var"] + NORM_EPSILON)
        bias = self.weights[f"{norm}.bias"] - scale * self.weights[f"{norm}.running_mean"]
        return self.convolved(
            x, self.weights[f"{convolution}.weight"] * scale[:, None, None, None], bias, stride
        )

    def excited(self, x: str, name: str) -> str:
        """Squeeze and excitation."""
        reduce, expand = (
            (self.weights[f"{name}.{layer}.weight"], self.weights[f"{name}.{layer}.bias"])
            for layer in ("conv_reduce", "conv_expand")
        )
        squeezed = self.node("Relu", self.convolved(self.node("GlobalAveragePool", x), *reduce))
        # The hard sigmoid is spelled out: OpenCV 5.1 takes any Mul of a HardSigmoid for a HardSwish.
        gate = self.convolved(squeezed, expand[0] / 6, expand[1] / 6 + 0.5)
        return self.node("Mul", x, self.node("Clip", gate, self.constant(0), self.constant(1)))

    def inverted_residual(self, x: str, name: str, stride: int, activation: str) -> str:
        y = self.node(activation, self.normed(x, f"{name}.conv_pw", f"{name}.bn1"))
        y = self.node(activation, self.normed(y, f"{name}.conv_dw", f"{name}.bn2", stride))
        if f"{name}.se.conv_reduce.weight" in self.weights:
            y = self.excited(y, f"{name}.se")
        y = self.normed(y, f"{name}.conv_pwl", f"{name}.bn3")
        same_width = self.weights[f"{name}.conv_pw.weight"].shape[1] == len(self.weights[f"{name}.bn3.bias"])
        return self.node("Add", x, y) if stride == 1 and same_width else y
