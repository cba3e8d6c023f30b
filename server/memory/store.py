"""The memory file, shared by threads, processes and the user's editor.

The file is only ever replaced whole, so reading needs no lock. A write holds the lock from before it
reads the file until the new one is on disk.
"""

import json
import os
import re
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from filelock import FileLock, Timeout

from indexer.api import KartotekaError
from kartoteka.stamps import MAX_CONTROL_FILE, Watched
from server.log import log
from server.memory.format import MemoryRecords, new_entry, parse, render
from server.memory.keys import check_key
from server.memory.values import encode_value
from server.private_file import TEMPORARY_SUFFIX, make_private_folder, write_private

LARGEST_STORE = 32 * 2**20
LOCK_SECONDS = 30.0
_POLL_SECONDS = 0.002
_EMPTY = render({})


class Store:
    def __init__(self, path: Path) -> None:
        # Every spelling of the path must lead to one lock.
        self.path = Path(os.path.realpath(path))
        self.backup = Path(f"{self.path}.bak")
        self._file_lock = FileLock(f"{self.path}.lock", mode=0o600)
        self._turn = threading.Lock()  # our own writers wait here, and only one polls the file's lock
        self._guard = threading.Lock()  # over the fields below
        self._watched = Watched(self.path)
        self._current = False
        self._content = _EMPTY
        self._entries: MemoryRecords = {}
        self._swept = False

    def entries(self) -> MemoryRecords:
        """What the file holds now. The mapping never changes afterwards."""
        with self._guard:
            if not self._watched.changed() and self._current:
                return self._entries
            before = self._content
            with self._failing_to("read"):
                entries = self._load()
            content = self._content
        if content is not before and entries:
            self._back_up_outside_change(content)
        return entries

    def save(self, key: str, value: object, cancelled: Callable[[], bool] = lambda: False) -> None:
        encoded = encode_value(value)
        with self._changing(cancelled) as (entries, size):
            # A key from a foreign file stays usable, whatever its form.
            if key not in entries:
                check_key(key)
            now = datetime.now().isoformat(timespec="seconds")
            self._write({**entries, key: new_entry(key, encoded, now, entries.get(key))}, size)

    def delete(self, key: str, cancelled: Callable[[], bool] = lambda: False) -> bool:
        with self._changing(cancelled) as (entries, _):
            if key not in entries:
                check_key(key)
                return False
            rest = dict(entries)
            del rest[key]
            self._write(rest, MAX_CONTROL_FILE)
            return True

    @contextmanager
    def _changing(self, cancelled: Callable[[], bool]) -> Iterator[tuple[MemoryRecords, int]]:
        """The entries and the file's size, both from the disk itself: no write trusts a timestamp."""
        end = time.monotonic() + LOCK_SECONDS
        with self._failing_to("write"), self._turn:
            make_private_folder(self.path.parent)
            seconds = max(0, end - time.monotonic())
            with self._file_lock.acquire(seconds, _POLL_SECONDS, cancel_check=cancelled):
                if cancelled():
                    raise KartotekaError("timeout", "The call was cancelled. Nothing was changed.")
                with self._guard:
                    found = self._load(), len(self._content)
                self._sweep()
                yield found

    def _load(self) -> MemoryRecords:
        self._current = False
        content = self._read()
        if content != self._content:
            try:
                self._entries, self._content = parse(content, self._entries), content
            except json.JSONDecodeError as error:
                raise self._damaged(error) from None
        self._current = True
        return self._entries

    def _read(self) -> bytes:
        try:
            status = self.path.stat()
        except FileNotFoundError:
            return _EMPTY
        if not stat.S_ISREG(status.st_mode):
            raise OSError("it is not a regular file")
        if status.st_size > MAX_CONTROL_FILE:
            raise OSError(f"it is over {MAX_CONTROL_FILE // 2**20} MB")
        content = self.path.read_bytes()
        # A blank file is a new one, unless the backup shows that it has lost something.
        is_blank = not content.lstrip(b"\xef\xbb\xbf \t\r\n")
        return _EMPTY if is_blank and self._backed_up() in (None, _EMPTY) else content

    def _write(self, entries: MemoryRecords, old_size: int) -> None:
        content = render(entries)
        if len(content) > max(LARGEST_STORE, old_size):
            raise KartotekaError(
                "too_large",
                f"The memory would grow past {LARGEST_STORE // 2**20} MB. Delete keys that are no longer "
                "needed, or choose another --memory-file.",
            )
        write_private(self.path, content)
        with self._guard:
            self._entries, self._content = entries, content
        self._back_up(content)

    def _back_up(self, content: bytes) -> None:
        try:
            write_private(self.backup, content)
        except OSError as error:
            log.warning("Cannot write the memory's backup %s: %s.", self.backup, error.strerror)

    def _backed_up(self) -> bytes | None:
        return self.backup.read_bytes() if self.backup.is_file() else None

    def _back_up_outside_change(self, content: bytes) -> None:
        # Whoever holds the lock is about to leave a newer backup.
        with suppress(OSError):
            if self._backed_up() != content:
                with self._file_lock.acquire(blocking=False):
                    if self._read() == content:
                        self._back_up(content)

    def _sweep(self) -> None:
        """Removes what killed writers left. Under the lock, no temporary file is in use."""
        if not self._swept:
            self._swept = True
            left = re.compile(rf"{re.escape(self.path.name)}(\.bak)?\.\w{{8}}{re.escape(TEMPORARY_SUFFIX)}")
            with suppress(OSError):
                for name in filter(left.fullmatch, os.listdir(self.path.parent)):
                    os.unlink(self.path.parent / name)

    def _damaged(self, error: json.JSONDecodeError) -> KartotekaError:
        backup = f", or copy the last good state over it from {self.backup}" * self.backup.is_file()
        return KartotekaError(
            "unavailable",
            f"The memory file {self.path} is damaged at line {error.lineno}, column {error.colno}: "
            f"{error.msg.removesuffix(' at').removesuffix(' starting')}. It is left as it is. "
            f"Mend it as a JSON object in UTF-8{backup}.",
        )

    @contextmanager
    def _failing_to(self, action: str) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise KartotekaError(
                "timeout",
                f"Another process has held {self._file_lock.lock_file} for {LOCK_SECONDS:g} s. "
                "Nothing was changed. Try again, or end that process.",
            ) from None
        except OSError as error:
            raise KartotekaError(
                "unavailable",
                f"Cannot {action} the memory file {self.path}: {error.strerror or error}. "
                "Check it, its folder and the free space, or choose another --memory-file.",
            ) from None
