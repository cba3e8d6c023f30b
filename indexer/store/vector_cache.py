"""One model's vectors by the digest of their text: an SQLite file that the user's projects share.

vectors    key: the digest; vector: a signed byte a dimension; used: the day that it was last needed
"""

import contextlib
import sqlite3
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

KEPT_DAYS = 90
_NOTED_DAYS = 7  # so that reading seldom writes
_BUSY_SECONDS = 0.5
_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (key INTEGER PRIMARY KEY, vector BLOB NOT NULL, used INTEGER)"


class VectorCache:
    """Any thread may use it. A damaged file is begun anew; where none can be written, memory stands in."""

    def __init__(self, folder: Path) -> None:
        self._path, self._lock = folder / "vectors.sqlite", threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self.unsaved_reason: str | None = None

    def get(self, keys: Sequence[int]) -> dict[int, bytes]:
        """At most 999 at a time."""
        among = f"WHERE key IN ({','.join('?' * len(keys))})"

        def read(connection: sqlite3.Connection) -> dict[int, bytes]:
            rows = connection.execute(f"SELECT key, vector, used FROM vectors {among}", keys).fetchall()
            if any(used < _today() - _NOTED_DAYS for _, _, used in rows):
                with contextlib.suppress(sqlite3.OperationalError):
                    connection.execute(f"UPDATE vectors SET used = {_today()} {among}", keys)
            return {key: vector for key, vector, _ in rows}

        return self._run(read) or {}

    def put(self, vectors: Mapping[int, bytes]) -> None:
        statement = f"INSERT OR REPLACE INTO vectors VALUES (?, ?, {_today()})"
        self._run(lambda connection: connection.executemany(statement, vectors.items()))

    def expire(self) -> None:
        self._run(lambda own: own.execute("DELETE FROM vectors WHERE used < ?", [_today() - KEPT_DAYS]))

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T | None:
        """None while another process holds the file. The second try finds a deleted or damaged one gone."""
        with self._lock:
            for is_last in (False, True):
                try:
                    return self._try(work)
                except (OSError, sqlite3.DatabaseError) as error:
                    self._disconnect()
                    if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                        return None
                    if is_last:
                        self.unsaved_reason = getattr(error, "strerror", None) or str(error)
                    elif not isinstance(error, OSError | sqlite3.OperationalError):
                        with contextlib.suppress(OSError):
                            self._path.unlink()
            return self._try(work)

    def _try(self, work: Callable[[sqlite3.Connection], T]) -> T:
        if self._connection is None:
            if not self.unsaved_reason:
                self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            place = ":memory:" if self.unsaved_reason else self._path
            self._connection = sqlite3.connect(place, _BUSY_SECONDS, check_same_thread=False)
            self._connection.execute("PRAGMA synchronous = OFF")
            self._connection.execute(_SCHEMA)
        with self._connection:
            return work(self._connection)

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None


def _today() -> int:
    return int(time.time() // (24 * 3600))
