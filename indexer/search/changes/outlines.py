"""The base's version of a file: its text, which is read anew, and its outline, which is kept by blob id."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

import numpy as np

from indexer.search.changes.files import Old
from indexer.search.changes.keeping import Kept
from indexer.sources.git.past import contents
from indexer.sources.worktree.reading import FileRecord
from indexer.sources.worktree.tree import Selection
from indexer.store.files import Files, build_files
from indexer.store.segment import Segment, new_id
from indexer.store.snapshot import File, Origin, SegmentView, Snapshot
from indexer.text.decoding import stored_form

_kept = Kept[bytes](64 * 2**20, len)


def old_texts(olds: Iterable[Old], selection: Selection) -> Iterator[tuple[Old, bytes | None]]:
    """As the index would hold them; None if binary or too large. Those that git lacks are left out."""
    by_blob = defaultdict(list)
    for old in olds:
        by_blob[old.blob].append(old)
    for blob, raw in contents(by_blob, selection.max_file_size):
        text = raw and stored_form(raw, selection.encoding)[0]
        yield from ((old, text) for old in by_blob[blob])


@lru_cache(maxsize=2)
def _view(prefix: str, texts: tuple[tuple[str, bytes], ...]) -> SegmentView:
    """What is parsed after a call has run out of time lands in its segment, where the next call finds it."""
    files = Files(build_files("", (FileRecord(path, 0, text=text) for path, text in texts), raw=True))
    return SegmentView(Segment(new_id(), files), np.ones(len(files), np.bool_), Origin(prefix))


def old_view(snapshot: Snapshot, prefix: str, texts: Mapping[Old, bytes]) -> dict[Old, tuple[File, bytes]]:
    """Each as a file of one view that is in no index, with its packed outline."""
    view = _view(prefix, tuple((old.path, text) for old, text in texts.items()))
    own = {old: File(view, view.files.numbers[old.path]) for old in texts}
    # The path chooses the language, and the size tells apart the readings of one blob in two encodings.
    keys = {old: (old.blob.id, old.path, len(text)) for old, text in texts.items()}
    packed = {old: _kept.get(key) or _indexed(snapshot, own[old]) for old, key in keys.items()}
    missing = [old for old in texts if not packed[old]]
    for old, structure in zip(
        missing, snapshot.structures("code", [own[old] for old in missing]), strict=True
    ):
        packed[old] = structure
        _kept.add(keys[old], structure)
    return {old: (own[old], packed[old]) for old in texts}


def _indexed(snapshot: Snapshot, old: File) -> bytes:
    """A segment keeps the outline of a file that has been edited since."""
    path = old.view.files.paths[old.number]
    for view in snapshot.views:
        chunks, number = view.segment.chunks.get("code"), view.files.numbers.get(path)
        if chunks is not None and number is not None and view.files.digests[number] == old.digest:
            return chunks.structures[number]
    return b""
