"""The ids that git would give a file's content, found without git and so without its filters."""

import hashlib
import os
import stat

from indexer.deadline import Deadline
from kartoteka.system import open_to_read

_SHA1_DIGITS = 40
_PIECE_BYTES = 8 * 2**20
_LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize {}\n"


def _begun(size: int, like: str) -> "hashlib._Hash":
    function = hashlib.sha1 if len(like) == _SHA1_DIGITS else hashlib.sha256
    return function(b"blob %d\0" % size, usedforsecurity=False)


def id_of(content: bytes, like: str) -> str:
    """`like` is any id of the repository, and tells its hash function."""
    digest = _begun(len(content), like)
    digest.update(content)
    return digest.hexdigest()


def ids_on_disk(path: str, like: str) -> set[str]:
    """As it is, with LF line ends, and as Git LFS stores it. Empty unless it is a readable regular file."""
    try:
        with open(open_to_read(path, follow=False), "rb") as file:
            if not stat.S_ISREG((status := os.fstat(file.fileno())).st_mode):
                return set()
            plain, large, piece = _begun(status.st_size, like), hashlib.sha256(), b""
            while more := file.read(_PIECE_BYTES):
                Deadline.current().check()
                plain.update(piece := more)
                large.update(piece)
    except OSError:
        return set()
    ids = {plain.hexdigest(), id_of(_LFS_POINTER.format(large.hexdigest(), status.st_size).encode(), like)}
    is_text = len(piece) == status.st_size and b"\0" not in piece
    return ids | {id_of(piece.replace(b"\r\n", b"\n"), like)} if is_text else ids
