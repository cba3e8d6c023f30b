"""Reading one file into the record that the store keeps of it."""

import errno
import os
import stat
from typing import NamedTuple

import xxhash

from indexer.sources.worktree.found import Found
from indexer.sources.worktree.tree import Selection
from indexer.text.decoding import stored_form
from indexer.text.formats import is_binary_document
from kartoteka.stamps import has_settled, stamp_of
from kartoteka.system import file_status, open_to_read

UNSETTLED = 0
"""The stamp of a file read so soon after a write that a second write could leave its times the same."""


class Original(NamedTuple):
    """A binary document on disk. The index holds no copy of it: the worker that converts it reads it."""

    place: str
    size: int
    digest: int

    def read(self) -> bytes | None:
        """None unless it is still the very file that was recorded."""
        try:
            with open(open_to_read(self.place, follow=False), "rb") as file:
                raw = file.read(self.size + 1) or b""
        except OSError:
            return None
        return raw if xxhash.xxh3_64_intdigest(raw) == self.digest else None


class FileRecord(NamedTuple):
    path: str
    stamp: int
    skip: str = ""
    text: bytes = b""
    digest: int = 0
    inode: int = 0
    linked: bool = False  # whether the inode has other names
    guessed: str = ""  # the encoding, if neither a BOM nor the user named it
    original: Original | None = None


def read_record(root: str, path: str, found: Found, selection: Selection) -> FileRecord:
    if found.skip:
        return FileRecord(path, found.stamp, found.skip)
    try:
        # The path may have become a link since it was looked at.
        descriptor = open_to_read(f"{root}/{path}", follow=False)
        try:
            return _read(descriptor, root, path, selection)
        finally:
            os.close(descriptor)
    except OSError as error:
        # Unsettled, so that every sweep tries again: the cause may pass without a change to the file.
        return FileRecord(path, UNSETTLED, "link" if error.errno == errno.ELOOP else "unreadable")


def _read(descriptor: int, root: str, path: str, selection: Selection) -> FileRecord:
    # The stamp is taken before the bytes, so it can be older than they are but never newer.
    status = file_status(descriptor)
    stamp = stamp_of(status) if has_settled(status) else UNSETTLED
    if not stat.S_ISREG(status.st_mode):
        return FileRecord(path, stamp, "special")
    if status.st_size > selection.max_file_size:
        return FileRecord(path, stamp, "too_large")
    raw = os.read(descriptor, status.st_size)
    while len(raw) < status.st_size and (more := os.read(descriptor, status.st_size - len(raw))):
        raw += more
    text, guessed = stored_form(raw, selection.encoding)
    inode, linked = status.st_ino % 2**64, status.st_nlink > 1
    if raw and is_binary_document(path):
        # Exact search gets only what ripgrep would search: the bytes of a PDF that has no NUL.
        original = Original(f"{root}/{path}", len(raw), xxhash.xxh3_64_intdigest(raw))
        return FileRecord(path, stamp, "", text or b"", original.digest, inode, linked, "", original)
    if text is None:
        return FileRecord(path, stamp, "binary", inode=inode, linked=linked)
    return FileRecord(path, stamp, "", text, xxhash.xxh3_64_intdigest(text), inode, linked, guessed)
