"""Running a model. Each text is run alone, so that its vector depends on no other."""

import os
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from indexer.analysis.embedding import model
from indexer.analysis.embedding.model import MOST_TOKENS, setting
from indexer.analysis.embedding.quantising import quantised

_ONLY_FATAL = 4
_BUILT = "graph/model.onnx"


class Encoder:
    def __init__(self, folder: Path, cache_folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / model.TOKENIZER)).compile()
        self._session = _open(folder, cache_folder)
        self._inputs = [each.name for each in self._session.get_inputs()]
        # A graph that pools by itself has that as an output of its own.
        self._output = min(
            self._session.get_outputs(), key=lambda each: each.name != "sentence_embedding"
        ).name
        self._pooling = setting(folder, model.POOLING)
        prompts = setting(folder, model.PROMPTS).get("prompts") or {}
        self._prompts = {True: prompts.get("query"), False: prompts.get("document") or prompts.get("passage")}

    def vector(self, text: str, *, is_question: bool) -> bytes:
        text = (self._prompts[is_question] or "") + text.encode(errors="replace").decode()
        encoded = self._tokenizer.encode(text, padding=None, truncation=Truncation(MOST_TOKENS))
        tokens = np.array([encoded.ids or [0]], np.int64)  # a model takes no empty text
        given = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        [[states]] = self._session.run([self._output], {name: given[name] for name in self._inputs})
        return quantised(states if states.ndim == 1 else self._pooled(states))

    def _pooled(self, states: Any) -> Any:
        return states[0] if self._pooling.get("pooling_mode_cls_token") else states.mean(axis=0)


@cache
def _encoder(folder: Path, cache_folder: Path) -> Encoder:
    return Encoder(folder, cache_folder)


def encode(
    folder: Path, cache_folder: Path, texts: list[str], is_question: bool, threads: int
) -> list[bytes]:
    encoder = _encoder(folder, cache_folder)
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(lambda text: encoder.vector(text, is_question=is_question), texts))


def _open(folder: Path, cache_folder: Path) -> Any:
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, _ONLY_FATAL
    graph = folder / model.model_files(folder)[0]
    if graph.name == model.CHECKPOINT and not (graph := cache_folder / _BUILT).is_file():
        _build(folder, graph)
    try:
        return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception:
        shutil.rmtree((cache_folder / _BUILT).parent, ignore_errors=True)  # it is built again next time
        raise


def _build(folder: Path, graph: Path) -> None:
    """Of several processes that build it at once, the first to finish wins."""
    from indexer.analysis.embedding.bert import build

    graph.parents[1].mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=graph.parents[1]) as scratch:
        (draft := Path(scratch, "graph")).mkdir()
        build(folder / model.CHECKPOINT, setting(folder, model.CONFIG), draft / graph.name)
        try:
            os.rename(draft, graph.parent)
        except OSError:
            if not graph.is_file():
                raise
