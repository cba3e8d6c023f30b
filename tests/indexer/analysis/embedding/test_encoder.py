import json
import math

import numpy as np
import pytest
from safetensors.numpy import save_file

from indexer.analysis.embedding.encoder import Encoder
from indexer.analysis.embedding.gist import GIST_CHARS, gist
from tests.support import write
from tests.toy_model import write_tokenizer

WIDTH, HEADS, WORDS = 16, 2, ["one", "two", "three", "query"]
LAYER = "encoder.layer.0"


def checkpoint():
    random = np.random.default_rng(0)
    linear = {f"attention.{name}": (WIDTH, WIDTH) for name in ("self.query", "self.key", "self.value")}
    linear |= {"attention.output.dense": (WIDTH, WIDTH), "intermediate.dense": (32, WIDTH)}
    linear |= {
        "output.dense": (WIDTH, 32),
        "attention.output.LayerNorm": (WIDTH,),
        "output.LayerNorm": (WIDTH,),
    }
    shapes = {f"{LAYER}.{name}": shape for name, shape in linear.items()} | {"embeddings.LayerNorm": (WIDTH,)}
    shapes = {f"{name}.weight": shape for name, shape in shapes.items()} | {
        f"{name}.bias": shape[:1] for name, shape in shapes.items()
    }
    shapes |= {
        f"embeddings.{name}_embeddings.weight": (9, WIDTH) for name in ("word", "position", "token_type")
    }
    return {name: random.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}


def reference(weights, tokens, first):
    """The encoder as its paper has it."""

    def linear(x, name):
        return x @ weights[f"{LAYER}.{name}.weight"].T + weights[f"{LAYER}.{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    words, places, kinds = (
        weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
    )
    x = norm(words[tokens] + places[first : first + len(tokens)] + kinds[0], "embeddings")
    q, k, v = (
        linear(x, f"attention.self.{name}").reshape(len(x), HEADS, -1).swapaxes(0, 1)
        for name in ("query", "key", "value")
    )
    attention = np.exp(q @ k.swapaxes(1, 2) / math.sqrt(WIDTH / HEADS))
    attended = (attention / attention.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(len(x), WIDTH)
    x = norm(x + linear(attended, "attention.output.dense"), f"{LAYER}.attention.output")
    inner = linear(x, "intermediate.dense")
    inner *= (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
    return norm(x + linear(inner, "output.dense"), f"{LAYER}.output")


@pytest.mark.parametrize(
    ("kind", "prefix", "first", "by_first"), [("bert", "", 0, False), ("xlm-roberta", "roberta.", 2, True)]
)
def test_a_checkpoint_gives_the_vectors_of_its_architecture(tmp_path, kind, prefix, first, by_first):
    config = {"model_type": kind, "hidden_act": "gelu", "layer_norm_eps": 1e-12, "pad_token_id": 1}
    config |= {"num_hidden_layers": 1, "num_attention_heads": HEADS, "hidden_size": WIDTH}
    settings = {
        "config.json": config,
        "1_Pooling/config.json": {"pooling_mode_cls_token": by_first},
        "config_sentence_transformers.json": {"prompts": {"query": "query "}},
    }
    write(tmp_path, {name: json.dumps(value) for name, value in settings.items()})
    write_tokenizer(tmp_path, WORDS)
    weights = checkpoint()
    save_file({prefix + name: value for name, value in weights.items()}, tmp_path / "model.safetensors")
    encoder = Encoder(tmp_path, tmp_path / "cache")
    for is_question, tokens in ((False, [3, 1, 2]), (True, [4, 3, 1, 2])):
        states = reference(weights, tokens, first)
        right = states[0] if by_first else states.mean(axis=0)
        found = np.frombuffer(encoder.vector("three one two", is_question=is_question), np.int8)
        assert np.abs(found - right * 127 / np.abs(right).max()).max() < 3


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("Use [the **cache**](a.md).\n\n```py\nsecret = 1\n```\n\nThen wait.", "Use the cache . Then wait."),
        (".. note::\n\n   Call :func:`~shop.cart.total` first\n\n   x = y[0] + f(1)", "Call total first"),
        ("```sh\nmake test\n```", "sh make test"),
        ("", ""),
    ],
)
def test_the_gist_is_the_headings_and_the_prose(text, right):
    assert gist("Shop\nCarts", text) == f"Shop > Carts\n{right}".strip()


def test_the_gist_of_a_long_passage_ends_with_a_whole_word():
    found = gist("", "walrus " * 400)
    assert set(found.split()) == {"walrus"}
    assert GIST_CHARS - 10 < len(found) <= GIST_CHARS
