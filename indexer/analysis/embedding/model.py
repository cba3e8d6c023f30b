"""A model is a folder in the layout of the Hugging Face hub: finding it, and the files that it needs."""

import importlib.util
import json
import os
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from indexer.errors import KartotekaError
from kartoteka.stamps import stamp_of
from kartoteka.system import file_status

DEFAULT_MODEL = "ibm-granite/granite-embedding-107m-multilingual"
MOST_TOKENS = 256

REVISION = 1
"""Raise it whenever a text would get another vector from the same model."""

CONFIG, TOKENIZER, CHECKPOINT = "config.json", "tokenizer.json", "model.safetensors"
POOLING, PROMPTS, MODULES = "1_Pooling/config.json", "config_sentence_transformers.json", "modules.json"
BUILT_TYPES = ("bert", "roberta", "xlm-roberta")  # those that `bert.py` builds from a checkpoint

_GRAPHS = ("onnx/model.onnx", "model.onnx", "onnx/model_quantized.onnx", "model_quantized.onnx")
_KNOWN = (CONFIG, TOKENIZER, POOLING, PROMPTS, MODULES)
_NAMES = (*_KNOWN, CHECKPOINT, *_GRAPHS, *(f"{graph}_data" for graph in _GRAPHS))
_EXTRA = ("huggingface_hub", "onnx", "onnxruntime", "safetensors", "tokenizers")
_BLOCK_BYTES = 2**22
HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def check_extra() -> None:
    if not all(map(importlib.util.find_spec, _EXTRA)):
        raise KartotekaError(
            "unavailable",
            "Embeddings need the extra `semantic`. In Kartoteka's folder and environment, run: "
            'pip install ".[semantic]"',
        )


def hub_cache(environment: Mapping[str, str]) -> Path:
    """Where the hub's own clients keep models, so that none is downloaded twice."""
    user_home = environment.get("USERPROFILE" if os.name == "nt" else "HOME") or Path.home()
    caches = environment.get("XDG_CACHE_HOME") or Path(user_home, ".cache")
    home = environment.get("HF_HOME") or Path(caches, "huggingface")
    return Path(environment.get("HF_HUB_CACHE") or Path(home, "hub")).expanduser()


def find_model(name: str, folder: Path, environment: Mapping[str, str]) -> Path:
    """`folder` is the name taken as a path. Nothing is downloaded, and the hub's client is not imported."""
    check_extra()
    if name != "default" and folder.is_dir():
        model_files(folder)
        return folder
    if not HUB_NAME.fullmatch(hub_name := DEFAULT_MODEL if name == "default" else name):
        raise KartotekaError(
            "invalid_argument",
            f"--embeddings is {name!r}, which is neither a folder nor a hub's OWNER/NAME. "
            "For the default model, run `kartoteka model get` and use --embeddings default.",
        )
    home = hub_cache(environment) / f"models--{hub_name.replace('/', '--')}"
    try:
        model_files(found := home / "snapshots" / (home / "refs" / "main").read_text("ascii").strip())
    except (OSError, ValueError, KartotekaError):
        message = f"The model {hub_name} is not downloaded. Run: kartoteka model get {hub_name}"
        raise KartotekaError("unavailable", message) from None
    return found.resolve()


def name_of(folder: Path) -> str:
    """As people know it, and without the path."""
    home = folder.parent.parent.name
    return "/".join(home.split("--")[1:]) if home.startswith("models--") else folder.name


def model_files(folder: Path) -> list[str]:
    """The weights come first."""
    return needed_files([name for name in _NAMES if (folder / name).is_file()], folder)


def needed_files(offered: Collection[str], folder: Path) -> list[str]:
    """Of a model's files, those that are used. The folder need only have its small ones."""
    is_built = CHECKPOINT in offered and setting(folder, CONFIG).get("model_type") in BUILT_TYPES
    weights = CHECKPOINT if is_built else next((name for name in _GRAPHS if name in offered), None)
    if not weights or TOKENIZER not in offered:
        raise KartotekaError(
            "invalid_argument",
            f"{name_of(folder)} is no model that can be used. It needs {TOKENIZER}, and either model.onnx "
            f"or the {CHECKPOINT} of a BERT or RoBERTa encoder. `kartoteka model get` fetches one.",
        )
    return [name for name in (weights, f"{weights}_data", *_KNOWN) if name in offered]


def setting(folder: Path, name: str) -> dict[str, Any]:
    """One of its JSON objects; empty if there is none."""
    try:
        return dict(json.loads((folder / name).read_bytes())) if (folder / name).is_file() else {}
    except (OSError, ValueError, TypeError) as error:
        message = f"The model's {name} cannot be read ({type(error).__name__}). Restore it."
        raise KartotekaError("invalid_argument", message) from error


def stamps_of(folder: Path) -> list[int]:
    """They change when the model is replaced."""
    stamps = []
    for name in _NAMES:
        with suppress(OSError):
            stamps.append(stamp_of(file_status(str(folder / name))))
    return stamps


def cache_folder(index_dir: Path, folder: Path) -> Path:
    """For what is made with a model. It is named by the content, so the model may be moved or replaced."""
    import xxhash

    digest = xxhash.xxh3_64(seed=REVISION)
    try:
        for name in model_files(folder):
            with open(folder / name, "rb") as file:
                while block := file.read(_BLOCK_BYTES):
                    digest.update(block)
    except OSError as error:
        message = f"The model {name_of(folder)} cannot be read: {error.strerror}. Correct --embeddings."
        raise KartotekaError("unavailable", message) from error
    return index_dir / "models" / digest.hexdigest()
