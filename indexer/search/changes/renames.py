"""Pairing deleted files with added ones. Both are files that the role may see, so no other sways a pair."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from indexer.deadline import Deadline
from indexer.search.changes.files import Difference
from indexer.search.changes.outlines import old_texts
from indexer.sources.git.ids import id_of, ids_on_disk
from indexer.sources.worktree.tree import Selection
from indexer.store.files import SKIPS
from indexer.store.snapshot import File

_LEAST_SHARE = 0.5  # of the larger file's text, as for git
MOST_COMPARED = 2000  # deleted files, and added ones. With more, only identical ones are paired
_LARGEST_COMPARED = 2**20
_MOST_HOLDERS = 50  # a line in more deleted files than this, as a licence's is, tells none of them

_Pair = tuple[float, Difference, Difference]


def with_renames(differences: list[Difference], start: str, selection: Selection) -> list[Difference]:
    """They are of one root, and in a fixed order. `start` is its absolute path with a final slash."""
    rest = dict.fromkeys(differences)
    for find in (_identical, _similar):
        gone, new = [each for each in rest if not each.new], [each for each in rest if not each.old]
        pairs = sorted(find(gone, new, start, selection), key=_merit) if gone and new else []
        for _, deleted, added in pairs:
            if deleted in rest and added in rest:
                del rest[deleted], rest[added]
                rest[replace(added, old=deleted.old, is_renamed=True)] = None
    return list(rest)


def _merit(pair: _Pair) -> tuple[float, int]:
    """Of equally like files, those whose paths end alike."""
    share, deleted, added = pair
    assert deleted.old
    assert added.new
    return -share, -len(posixpath.commonprefix([deleted.old.path[::-1], added.new.path[::-1]]))


def _identical(gone: list[Difference], new: list[Difference], start: str, _: Selection) -> Iterator[_Pair]:
    by_id = defaultdict(list)
    for each in gone:
        assert each.old
        by_id[each.old.blob.id].append(each)
    like = next(iter(by_id))
    by_id.pop(id_of(b"", like), None)
    for added in new:
        Deadline.current().check()
        assert added.new
        for name in sorted(_ids(added.new, start, like)):
            yield from ((1.0, deleted, added) for deleted in by_id.get(name, [])[:_MOST_HOLDERS])


def _ids(file: File, start: str, like: str) -> set[str]:
    files = file.view.files
    if SKIPS[files.skips[file.number]] == "binary" or files.original_sizes[file.number]:
        return ids_on_disk(start + files.paths[file.number], like)
    return {id_of(file.text(), like)}


def _similar(gone: list[Difference], new: list[Difference], _: str, selection: Selection) -> Iterator[_Pair]:
    if max(len(gone), len(new)) > MOST_COMPARED:
        return
    holders, sizes = defaultdict(list), {}
    numbers = {each.old: number for number, each in enumerate(gone) if each.old}
    for old, text in old_texts(numbers, replace(selection, max_file_size=_LARGEST_COMPARED)):
        lines = _lines(text or b"")
        sizes[numbers[old]] = sum(lines.values())
        for line in lines:
            holders[line].append(numbers[old])
    for added in new:
        Deadline.current().check()
        assert added.new
        lines = _lines(added.new.text() if added.new.size <= _LARGEST_COMPARED else b"")
        shared, common, size = Counter[int](), 0, sum(lines.values())
        for line, length in lines.items():
            if len(holding := holders.get(line, ())) > _MOST_HOLDERS:
                common += length
            else:
                shared.update(dict.fromkeys(holding, length))
        for number in sorted(shared):
            if (share := shared[number] / (max(size, sizes[number]) - common)) >= _LEAST_SHARE:
                yield share, gone[number], added


def _lines(text: bytes) -> dict[int, int]:
    """The length of each distinct line, by its hash."""
    return {hash(line): len(line) for line in map(bytes.strip, text.split(b"\n")) if line}
