"""Checking the settings that an engine is opened with, which a front does before there is one."""

import re
from collections.abc import Iterable

from indexer.analysis.embedding.model import find_model
from indexer.errors import KartotekaError
from indexer.sources.library.access import ManifestSetting
from indexer.sources.worktree.admission import Selection
from indexer.sources.worktree.sandbox import package_folder, resolve_root, resolve_top
from indexer.text.decoding import check_encoding, decode
from indexer.text.globs import Globs, escape, split_globs
from indexer.text.root_globs import root_glob

__all__ = [
    "ManifestSetting",
    "Selection",
    "check_encoding",
    "check_globs",
    "check_root_globs",
    "decode",
    "find_model",
    "package_folder",
    "resolve_root",
    "resolve_top",
]

# Such a slip in a negated glob would show the very root that it was meant to hide.
_FITS_NO_NAME = re.compile(r"^!?/|^![!\s]|//|\\\w|(?:^!?|/)\.\.(?:/|$)")


def check_globs(typed: Iterable[str], folder: str = "") -> tuple[str, ...]:
    """Each glob of these lists, from the root. As in ripgrep, one with a slash inside starts at `folder`."""
    return Globs([_anchored(glob, folder) for text in typed for glob in split_globs(text)]).patterns


def check_root_globs(typed: Iterable[str]) -> tuple[str, ...]:
    """Each glob of these lists, which choose roots by their names."""
    globs = tuple(glob.strip() for text in typed for glob in split_globs(text))
    if not globs or not all(glob.lstrip("!").strip("./") and glob.isprintable() for glob in globs):
        raise KartotekaError("invalid_argument", "A glob for roots is empty. Give a name, or one like org/*.")
    for glob in globs:
        if _FITS_NO_NAME.search(glob):
            raise KartotekaError(
                "invalid_argument",
                f"{glob!r} fits no root's name. Write it as index_status does, such as org/api or !org/api.",
            )
        root_glob(glob)
    return globs


def _anchored(glob: str, folder: str) -> str:
    body = glob.removeprefix("!")
    if not folder or "/" not in body.rstrip("/") or body.startswith("**/"):
        return glob
    return f"{'!' * (body != glob)}/{escape(folder)}/{body.removeprefix('./').lstrip('/')}"
