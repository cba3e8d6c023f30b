"""A model small enough for every test: a text's vector is the mean of its words', and synonyms share one."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

SYNONYMS = [
    "refund refunds money reimbursement деньги",
    "parcel package посылка",
    "password credentials пароль",
    "kitten cat",
    "zebrafish minnow",
    "kerberos",
    *["cache", "token", "parser", "engine", "deploy", "release"],
]
WIDTH = 64


def write_tokenizer(folder, words):
    vocabulary = {word: number for number, word in enumerate(["[UNK]", *words])}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))


def write_model(folder, seed=0):
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    write_tokenizer(folder, " ".join(SYNONYMS).split())
    random = np.random.default_rng(seed)
    senses = random.permutation(np.eye(WIDTH))
    rows = [senses[-1] / 20, *(senses[n] for n, group in enumerate(SYNONYMS) for _ in group.split())]
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, ["texts", "tokens"])
        for name in ("input_ids", "attention_mask")
    ]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "toy",
        inputs,
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, ["texts", "tokens", WIDTH])],
        [numpy_helper.from_array(np.array(rows, np.float32), "table")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "onnx/model.onnx")
    return folder
