"""The questions that `get_doc_context` had no source for: written to the log, and counted from it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypedDict

from indexer.api import KartotekaError
from server.log import log, masked

# The log has one line for each record, so a question cannot pass for another record.
_RECORD = re.compile(rb"(\d{4}-\d\d-\d\d \d\d:\d\d):\S+ INFO unanswered (\{.*\})\r?\n")
_WORD = re.compile(r"[\w+#]+")


class Unanswered(TypedDict):
    question: str  # as it was last asked
    count: int
    last_asked: str


def log_unanswered(root: Path, question: str) -> None:
    """All of a user's projects share one log."""
    log.info(
        "unanswered %s", json.dumps({"root": str(root), "question": masked(question)}, ensure_ascii=False)
    )


def unanswered_in(log_file: Path, root: Path) -> list[Unanswered]:
    """The most asked first, then the latest. Case, `ё` and punctuation do not make another question."""
    rows: dict[tuple[str, ...], Unanswered] = {}
    for time, question in _records(log_file, str(root)):
        key = tuple(_WORD.findall(question.casefold().replace("ё", "е"))) or (question,)
        count = rows.pop(key)["count"] if key in rows else 0
        rows[key] = {"question": question, "count": count + 1, "last_asked": time}
    return sorted(rows.values(), key=lambda row: row["count"])[::-1]


def _records(log_file: Path, root: str) -> Iterator[tuple[str, str]]:
    for suffix in (".2", ".1", ""):
        for match in filter(None, map(_RECORD.fullmatch, _lines(Path(f"{log_file}{suffix}")))):
            try:
                record = json.loads(match[2])
            except ValueError:
                continue  # a full disk cut it short
            if record.get("root") == root and isinstance(question := record.get("question"), str):
                yield match[1].decode(), question


def _lines(path: Path) -> list[bytes]:
    try:
        return path.read_bytes().splitlines(keepends=True)
    except FileNotFoundError:
        return []
    except OSError as error:
        raise KartotekaError(
            "unavailable", f"Cannot read the log {path}: {error.strerror}. Run this as the server's user."
        ) from None
