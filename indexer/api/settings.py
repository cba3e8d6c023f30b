"""Checking the settings that an engine is opened with, which a front does before there is one."""

from collections.abc import Iterable

from indexer.analysis.embedding.model import find_model
from indexer.sources.library.access import ManifestSetting
from indexer.sources.worktree.admission import Selection
from indexer.sources.worktree.sandbox import package_folder, resolve_root
from indexer.text.decoding import check_encoding, decode
from indexer.text.globs import Globs, escape, split_globs

__all__ = [
    "ManifestSetting",
    "Selection",
    "check_encoding",
    "check_globs",
    "decode",
    "find_model",
    "package_folder",
    "resolve_root",
]


def check_globs(typed: Iterable[str], folder: str = "") -> tuple[str, ...]:
    """Each glob of these lists, from the root. As in ripgrep, one with a slash inside starts at `folder`."""
    return Globs([_anchored(glob, folder) for text in typed for glob in split_globs(text)]).patterns


def _anchored(glob: str, folder: str) -> str:
    body = glob.removeprefix("!")
    if not folder or "/" not in body.rstrip("/") or body.startswith("**/"):
        return glob
    return f"{'!' * (body != glob)}/{escape(folder)}/{body.removeprefix('./').lstrip('/')}"
