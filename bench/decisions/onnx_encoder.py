"""A BERT folder as an ONNX Runtime session, built from the fused operators that its own optimiser would use."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file


def session(folder: Path, threads: int) -> onnxruntime.InferenceSession:
    """Its input is `ids`, of one text; its output is the last layer."""
    config = json.loads((folder / "config.json").read_text())
    weights = load_file(folder / "model.safetensors")
    nodes, constants = [], []

    def constant(array: Any) -> str:
        constants.append(numpy_helper.from_array(np.ascontiguousarray(array), f"c{len(constants)}"))
        return f"c{len(constants) - 1}"

    def node(kind: str, *inputs: str, **attributes: Any) -> str:
        domain = "" if kind == "MatMul" else "com.microsoft"
        nodes.append(helper.make_node(kind, inputs, [f"n{len(nodes)}"], domain=domain, **attributes))
        return f"n{len(nodes) - 1}"

    def norm(name: str) -> list[str]:
        return [constant(weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias")]

    def dense(x: str, name: str) -> tuple[str, str]:
        return node("MatMul", x, constant(weights[f"{name}.dense.weight"].T)), constant(weights[f"{name}.dense.bias"])

    def residual(x: str, skipped: str, name: str) -> str:
        product, bias = dense(x, name)
        return node(
            "SkipLayerNormalization",
            product,
            skipped,
            *norm(name),
            bias,
            epsilon=config["layer_norm_eps"],
        )

    words, positions, types = (
        weights[f"embeddings.{name}_embeddings.weight"] for name in ("word", "position", "token_type")
    )
    tables = constant(words), constant(positions + types[0])
    x = node(
        "EmbedLayerNormalization",
        "ids",
        "",
        *tables,
        "",
        *norm("embeddings"),
        epsilon=config["layer_norm_eps"],
    )
    nodes[-1].output.append("mask")
    for index in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{index}"
        names = [f"{layer}.attention.self.{name}" for name in ("query", "key", "value")]
        joined = [constant(np.concatenate([weights[f"{n}.{part}"] for n in names]).T) for part in ("weight", "bias")]
        x = residual(
            node("Attention", x, *joined, num_heads=config["num_attention_heads"]),
            x,
            f"{layer}.attention.output",
        )
        x = residual(node("BiasGelu", *dense(x, f"{layer}.intermediate")), x, f"{layer}.output")

    ids = helper.make_tensor_value_info("ids", TensorProto.INT32, [1, "tokens"])
    out = helper.make_tensor_value_info(x, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])
    graph = helper.make_graph(nodes, "encoder", [ids], [out], constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)
