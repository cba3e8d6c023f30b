"""The files of an installed package. The walk follows no link, so it cannot leave the package's folder."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import suppress

from indexer.errors import KartotekaError
from indexer.sources.packages.disk import UNSETTLED, Stamps, settled_stamp
from indexer.sources.packages.model import Part
from indexer.sources.worktree.admission import Selection
from indexer.sources.worktree.found import Found
from indexer.sources.worktree.reading import FileRecord, read_record
from indexer.sources.worktree.secrets import is_secret
from indexer.text.formats import is_binary_document
from kartoteka.system import file_status, is_folder_entry, is_link, listing

MOST_FILES = 100_000
MOST_BYTES = 512 * 2**20

_NOT_ITS_OWN = frozenset({".git", "node_modules", "__pycache__"})
# Reading these only to learn that they are binary would be most of the work.
_COMPILED = (".so", ".pyd", ".dll", ".dylib", ".a", ".lib", ".exe", ".node", ".wasm", ".pyc")


def records_of(
    part: Part, selection: Selection, hides: Callable[[str], bool], stamps: Stamps
) -> Iterator[tuple[str, FileRecord]]:
    """Each with its place on disk. All that is looked at is added to `stamps`."""
    found = dict(_walk(part, selection, hides, stamps))
    if len(found) > MOST_FILES or sum(each.size for each in found.values() if not each.skip) > MOST_BYTES:
        raise KartotekaError(
            "too_large",
            f"The package has over {MOST_FILES:,} files or {MOST_BYTES >> 20} MB of text. "
            "Serve its folder as a --root instead.",
        )
    for path, entry in found.items():
        record, place = read_record(str(part.folder), path, entry, selection), os.path.join(part.folder, path)
        if record.skip == "unreadable":
            stamps[place] = UNSETTLED
        yield place, record._replace(path=part.prefix + path)


def _walk(
    part: Part, selection: Selection, hides: Callable[[str], bool], stamps: Stamps
) -> Iterator[tuple[str, Found]]:
    only, base = part.only or frozenset(), part.folder.as_posix()
    on_the_way = {path[:at] for path in only for at, letter in enumerate(path) if letter == "/"}
    waiting = [("", part.only is None)]
    while waiting:
        folder, is_whole = waiting.pop()
        place = os.path.join(part.folder, folder[:-1]) if folder else str(part.folder)
        with suppress(OSError):
            stamps[place] = settled_stamp(file_status(place, follow_symlinks=False))
            with listing(place) as entries:
                for entry in entries:
                    path = folder + entry.name
                    is_own = is_whole or path in only
                    if not (is_own or path in on_the_way) or entry.name.lower() in _NOT_ITS_OWN:
                        continue
                    if is_folder_entry(entry):
                        waiting += [(f"{path}/", is_own)] * (path not in part.without)
                    elif is_own and not hides(f"{base}/{path}"):
                        status = entry.stat(follow_symlinks=False)
                        stamps[os.path.join(part.folder, path)] = stamp = settled_stamp(status)
                        yield path, Found(stamp, status.st_size, _skip(part, path, status, selection))


def _skip(part: Part, path: str, status: os.stat_result, selection: Selection) -> str:
    if not stat.S_ISREG(status.st_mode):
        return "link" if is_link(status) else "special"
    if is_secret(path, part.folder.name):
        return "secret"
    if path.endswith(_COMPILED) or ".so." in path or is_binary_document(path):
        return "binary"
    return "too_large" if status.st_size > selection.max_file_size else ""
