"""Downloading a model, which needs no engine."""

import os
from pathlib import Path

from indexer.analysis.embedding.model import (
    CONFIG,
    DEFAULT_MODEL,
    HUB_NAME,
    cache_folder,
    check_extra,
    hub_cache,
    needed_files,
)
from indexer.errors import KartotekaError


def fetch_model(name: str, index_dir: Path, *, again: bool) -> str:
    """Returns its name on the hub, once it has embedded a text."""
    check_extra()
    if not HUB_NAME.fullmatch(name := DEFAULT_MODEL if name == "default" else name):
        raise KartotekaError(
            "invalid_argument",
            f"{name!r} is no name on the hub, such as {DEFAULT_MODEL}. Give a folder to --embeddings itself.",
        )
    folder = _download(name, again)
    from indexer.analysis.embedding.encoder import encode

    try:
        encode(folder, cache_folder(index_dir, folder), ["?"], True, 1)
    except Exception as error:  # the runtime's and the tokenizer's have no common base
        message = f"{name} cannot be run: {error}. If the download is damaged, add --again."
        raise KartotekaError("unavailable", message) from error
    return name


def _download(name: str, again: bool) -> Path:
    """Only data is fetched, and of several forms of the weights only the one that is used."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, list_repo_files

    def fetch(file: str) -> Path:
        return Path(hf_hub_download(name, file, cache_dir=hub_cache(os.environ), force_download=again))

    try:
        offered = list_repo_files(name)
        folder = fetch(CONFIG).parent
        for file in reversed(needed_files(offered, folder)):  # with its weights a model counts as there
            fetch(file)
    except KartotekaError:
        raise
    except Exception as error:  # the client's own, its HTTP library's and the disk's
        cause = str(error).strip().partition("\n")[0].rstrip(".")
        raise KartotekaError(
            "unavailable",
            f"Cannot download {name}: {cause}. Check the name and the network. "
            "Or copy the model's folder here, and give that to --embeddings.",
        ) from error
    return folder.resolve()
