"""What a root's libraries say of a visible file."""

from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

import numpy as np

from indexer.store.arrays import Mask
from indexer.store.files import Files
from indexer.store.snapshot import File, Origin, SegmentView


@dataclass(frozen=True, eq=False)
class GuardedOrigin(Origin):
    """A folder with libraries. It gains the masks of new segments, and none of them is ever changed."""

    private: WeakKeyDictionary[Files, Mask] = field(default_factory=WeakKeyDictionary)


def private_files(view: SegmentView) -> Mask:
    """The files that are hidden from readers. None of them is visible in a reader's view."""
    origin = view.origin
    return origin.private[view.files] if isinstance(origin, GuardedOrigin) else np.zeros_like(view.known)


def is_private(file: File) -> bool:
    origin = file.view.origin
    return isinstance(origin, GuardedOrigin) and bool(origin.private[file.view.files][file.number])
