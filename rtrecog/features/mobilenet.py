"""MobileNetV3 (Howard et al., 2019) without its classifier, as an ONNX graph built from timm's weights."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from rtrecog.arrays import Floats
from rtrecog.settings.recognition import FeatureKind

NORM_EPSILON = 1e-5


class Layout(NamedTuple):
    """What the weights do not tell. Stages are numbered as timm's `blocks` are."""

    strides: tuple[int, ...]
    """Of each stage's first block."""
    first_swish: int
    """The stage from which the activation is the hard swish, and no longer ReLU."""
    tapped: tuple[int, ...]
    """The last stages at strides 8, 16 and 32, whose maps come out before the final one."""


LAYOUTS: dict[FeatureKind, Layout] = {
    "network": Layout((1, 2, 2, 2, 1, 2), first_swish=3, tapped=(2, 4, 5)),
    "light": Layout((2, 2, 2, 1, 2), first_swish=2, tapped=(1, 3, 4)),
}


def build_onnx(weights: Mapping[str, Floats], layout: Layout) -> bytes:
    """The graph takes (1, 3, height, width), RGB normalised as for ImageNet, and gives four maps."""
    graph, maps = _Graph(weights), []
    x = graph.node("HardSwish", graph.normed("image", "conv_stem", "bn1", stride=2))
    for stage, stride in enumerate(layout.strides):
        activation = "HardSwish" if stage >= layout.first_swish else "Relu"
        blocks = sorted({key.split(".")[2] for key in weights if key.startswith(f"blocks.{stage}.")})
        for block in blocks:
            x = graph.block(x, f"blocks.{stage}.{block}", stride if block == "0" else 1, activation)
        maps += [x] if stage in layout.tapped else []
    last = f"blocks.{len(layout.strides)}.0"
    maps.append(graph.node("HardSwish", graph.normed(x, f"{last}.conv", f"{last}.bn1")))
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, "height", "width"])
    outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, [1, None, None, None]) for x in maps]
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

    def constant(self, value: Floats) -> str:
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
        gate = self.node("HardSigmoid", self.convolved(squeezed, *expand), alpha=1 / 6, beta=0.5)
        return self.node("Mul", x, gate)

    def block(self, x: str, name: str, stride: int, activation: str) -> str:
        """An inverted residual; the first stage's does without the expansion."""
        expands = f"{name}.conv_pwl.weight" in self.weights
        norms = (f"{name}.bn{number}" for number in (1, 2, 3))
        y = self.node(activation, self.normed(x, f"{name}.conv_pw", next(norms))) if expands else x
        y = self.node(activation, self.normed(y, f"{name}.conv_dw", next(norms), stride))
        if f"{name}.se.conv_reduce.weight" in self.weights:
            y = self.excited(y, f"{name}.se")
        last = f"{name}.conv_pwl" if expands else f"{name}.conv_pw"
        y = self.normed(y, last, next(norms))
        same_width = self.weights[f"{name}.conv_pw.weight"].shape[1] == len(self.weights[f"{last}.weight"])
        return self.node("Add", x, y) if stride == 1 and same_width else y
