"""A BERT or RoBERTa encoder's checkpoint as an ONNX graph, for one text at a time.

So a model needs no ONNX file of its own. Only the table of tokens, which is most of a multilingual model, is
rounded to 8 bits: rounded layers cost accuracy, and without VNNI they are no faster.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from indexer.analysis.embedding.quantising import LARGEST

_OPSET, _IR_VERSION = 17, 8
_RUNTIME = "com.microsoft"  # the domain of ONNX Runtime's fused operators
_FUSED = ("Gelu", "MultiHeadAttention")
_TOKENS = "input_ids"
_WORDS = "embeddings.word_embeddings.weight"


def build(checkpoint: Path, config: Mapping[str, Any], target: Path) -> None:
    """The weights are saved beside the graph, where the runtime maps them."""
    if (config["hidden_act"], config.get("position_embedding_type", "absolute")) != ("gelu", "absolute"):
        raise ValueError("only an encoder with GELU and absolute positions can be built from its checkpoint")
    graph = _Graph(load_file(checkpoint), config["layer_norm_eps"])
    # RoBERTa counts positions from after its padding token.
    state = _embeddings(graph, 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1)
    for number in range(config["num_hidden_layers"]):
        state = _layer(graph, state, f"encoder.layer.{number}", config["num_attention_heads"])
    source = helper.make_tensor_value_info(_TOKENS, TensorProto.INT64, [1, "tokens"])
    result = helper.make_tensor_value_info(state, TensorProto.FLOAT, [1, "tokens", config["hidden_size"]])
    model = helper.make_model(
        helper.make_graph(graph.nodes, "encoder", [source], [result], graph.constants),
        opset_imports=[helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=_IR_VERSION,
    )
    onnx.save(model, target, save_as_external_data=True, location=f"{target.name}_data")


class _Graph:
    """Its methods take and return the names of values."""

    def __init__(self, tensors: Mapping[str, NDArray[Any]], epsilon: float) -> None:
        # A checkpoint that was saved with a task's head has the encoder under a name.
        self._prefix = next(name for name in tensors if name.endswith(_WORDS)).removesuffix(_WORDS)
        self._tensors, self._epsilon = tensors, epsilon
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def weights(self, name: str) -> NDArray[np.float32]:
        return self._tensors[self._prefix + name].astype(np.float32)

    def constant(self, value: ArrayLike) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output, domain = f"v{len(self.nodes)}", _RUNTIME if kind in _FUSED else ""
        self.nodes.append(helper.make_node(kind, inputs, [output], domain=domain, **attributes))
        return output

    def linear(self, value: str, name: str) -> str:
        product = self.op("MatMul", value, self.constant(self.weights(f"{name}.weight").T))
        return self.op("Add", product, self.constant(self.weights(f"{name}.bias")))

    def normed_sum(self, one: str, other: str, name: str) -> str:
        constants = [self.constant(self.weights(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias")]
        return self.op("LayerNormalization", self.op("Add", one, other), *constants, epsilon=self._epsilon)


def _embeddings(graph: _Graph, first_position: int) -> str:
    table = graph.weights(_WORDS)
    scales = np.maximum(np.abs(table).max(axis=1, keepdims=True) / LARGEST, np.finfo(np.float32).tiny)
    table /= scales
    rows = graph.op("Gather", graph.constant(np.rint(table, out=table).astype(np.int8)), _TOKENS)
    words = graph.op("Cast", rows, to=TensorProto.FLOAT)
    words = graph.op("Mul", words, graph.op("Gather", graph.constant(scales), _TOKENS))

    places = graph.weights("embeddings.position_embeddings.weight")[first_position:]
    places += graph.weights("embeddings.token_type_embeddings.weight")[0]
    length = graph.op("Gather", graph.op("Shape", _TOKENS), graph.constant(1))
    positions = graph.op("Range", graph.constant(0), length, graph.constant(1))
    return graph.normed_sum(words, graph.op("Gather", graph.constant(places), positions), "embeddings")


def _layer(graph: _Graph, state: str, name: str, heads: int) -> str:
    parts = [graph.linear(state, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
    attended = graph.op("MultiHeadAttention", *parts, num_heads=heads)
    change = graph.linear(attended, f"{name}.attention.output.dense")
    state = graph.normed_sum(state, change, f"{name}.attention.output")
    inner = graph.op("Gelu", graph.linear(state, f"{name}.intermediate.dense"))
    return graph.normed_sum(state, graph.linear(inner, f"{name}.output.dense"), f"{name}.output")
