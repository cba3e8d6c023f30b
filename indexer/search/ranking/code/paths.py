"""What a file's path says of it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from indexer.analysis.code.languages import is_template
from indexer.store.arrays import Mask
from indexer.store.corpus import Corpus, joined
from indexer.store.snapshot import File, SegmentView

_NAMELESS = frozenset({"__init__", "index", "mod", "main", "lib", "route", "page"})  # their folder names them


class PathNames(NamedTuple):
    folder: str
    name: str  # without an extension
    is_template: bool


def names_of(file: File) -> PathNames:
    return _names_in(file.view.files.paths[file.number])


@lru_cache(maxsize=20_000)
def _names_in(path: str) -> PathNames:
    *_, outer, folder, name = ["", "", *path.split("/")]
    # A template has the extension of what it makes too: receipt.html.erb.
    stem = (name.partition(".") if is_template(path) else name.rpartition("."))[0] or name
    names = (outer, folder) if folder and stem in _NAMELESS else (folder, stem)
    return PathNames(*names, is_template(path))


def templates(corpus: Corpus) -> Mask:
    """By file number."""
    return joined((view.derived(_templates) for view in corpus.views), np.bool_)


def _templates(view: SegmentView) -> Mask:
    return np.array(list(map(is_template, view.files.paths)), np.bool_)
