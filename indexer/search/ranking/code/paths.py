"""What a file's path says of it."""

import numpy as np

from indexer.analysis.code.languages import is_template
from indexer.store.arrays import Mask
from indexer.store.corpus import Corpus, joined
from indexer.store.snapshot import File, SegmentView

_NAMELESS = frozenset({"__init__", "index", "mod", "main", "lib", "route", "page"})  # their folder names them


def names_of(file: File) -> tuple[str, str]:
    """Of its folder and of itself, without an extension."""
    *folders, name = ["", "", *file.view.files.paths[file.number].split("/")]
    # A template has the extension of what it makes too: receipt.html.erb.
    stem = (name.partition(".") if is_template(name) else name.rpartition("."))[0] or name
    return (folders[-2], folders[-1]) if folders[-1] and stem in _NAMELESS else (folders[-1], stem)


def templates(corpus: Corpus) -> Mask:
    """By file number."""
    return joined((view.derived(_templates) for view in corpus.views), np.bool_)


def _templates(view: SegmentView) -> Mask:
    return np.array(list(map(is_template, view.files.paths)), np.bool_)
