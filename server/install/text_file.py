"""Editing a file of the user's, in the encoding that it has and with its links and permissions."""

import codecs
import contextlib
import errno
import os
import shutil
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path

from indexer.api import KartotekaError

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def is_inside(target: Path, root: Path) -> bool:
    """Git's own folder is no part of the project."""
    return target.is_relative_to(root) and ".git" not in target.relative_to(root).parts


class TextFile:
    """`root` is the project that the file must lie in, if any. `by_hand` is what errors advise."""

    def __init__(self, path: Path, root: Path | None, by_hand: str) -> None:
        self.path, self._root, self._by_hand = path, root, by_hand
        self.target = Path(os.path.realpath(path))
        self.content = self._read()  # None if there is no such file

    def edited(self, edit: Callable[[str], str], content: bytes | None = None) -> bytes:
        """Its content, or the one given, after an edit that raises ValueError for a text it cannot parse."""
        old = (self.content or b"") if content is None else content
        mark = next(filter(old.startswith, _MARKS), b"")
        encoding = _MARKS.get(mark, "utf-8")
        try:
            # Bytes of a legacy encoding pass through as they are.
            if "\0" in (text := old[len(mark) :].decode(encoding, "surrogateescape")):
                raise ValueError("it holds NUL bytes, so save it as UTF-8")
            return mark + edit(text).encode(encoding, "surrogateescape")
        except (ValueError, RecursionError) as error:
            raise KartotekaError(
                "invalid_argument",
                f"Cannot parse {self.path}, so it is left untouched: {error}. "
                f"Correct it, or {self._by_hand}.",
            ) from error

    def _read(self) -> bytes | None:
        # A cloned project must not steer our write to a file of its choice.
        if self._root and not is_inside(self.target, self._root):
            raise KartotekaError(
                "path_outside_project",
                f"{self.path} is a link to {self.target}, outside the project. "
                f"Remove it, or {self._by_hand}.",
            )
        try:
            return self.target.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise self._unavailable("read", error) from error

    def check_writable(self) -> None:
        if self.content is not None and not os.access(self.target, os.W_OK):
            raise self._unavailable("write", PermissionError(errno.EACCES, "it is read-only"))

    def write(self, content: bytes | None) -> None:
        """None deletes the file, and the folders of the project that held nothing else."""
        try:
            if content is None:
                self._delete()
            elif self.content is not None and self._is_irreplaceable():
                self.target.write_bytes(content)
            else:
                self._replace(content)
        except OSError as error:
            raise self._unavailable("write", error) from error

    def _is_irreplaceable(self) -> bool:
        """A new file would have neither its other hard links nor its owner."""
        status = self.target.stat()
        return status.st_nlink > 1 or status.st_uid != getattr(os, "geteuid", lambda: status.st_uid)()

    def _replace(self, content: bytes) -> None:
        """All or nothing. The file keeps its permissions, since it may hold other servers' secrets."""
        target = self.target
        temporary = target.with_name(f".{target.name}.{os.getpid()}.tmp")
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(temporary, "xb") as file:
                if self.content is not None:
                    shutil.copymode(target, temporary)
                file.write(content)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)

    def _delete(self) -> None:
        self.target.unlink()
        with contextlib.suppress(OSError):
            for folder in (
                takewhile(lambda folder: folder != self._root, self.path.parents) if self._root else ()
            ):
                if not folder.is_symlink():
                    folder.rmdir()

    def _unavailable(self, action: str, error: OSError) -> KartotekaError:
        return KartotekaError(
            "unavailable", f"Cannot {action} {self.path}: {error.strerror}. Mend that, or {self._by_hand}."
        )
