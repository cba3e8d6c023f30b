"""Edits of `kartoteka.json` and of a manifest, as functions of their text, and saving them."""

import json
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from indexer.errors import KartotekaError
from indexer.sources.library.fields import normal_path
from indexer.sources.library.json_text import put, remove
from indexer.sources.library.leftovers import is_leftover
from indexer.sources.library.manifest import Manifest, file_key
from indexer.sources.library.record import record_name
from indexer.sources.library.rules import ANY_PAGE, VERSION, Rules, matches, parse_rules
from indexer.text.decoding import to_text
from kartoteka.system import flush_file, flush_folder, replace_file

NEW_RULES = f'{{\n  "version": {VERSION},\n  "private": [],\n  "documents": []\n}}\n'

_LOCK_SECONDS = 30
_SPECIAL = re.compile(r"[*?\[{}]")


def with_globs(text: str, globs: Iterable[str]) -> str:
    for glob in globs:
        known = _rules(text).private
        if glob not in known or any(later.startswith("!") for later in known[known.index(glob) + 1 :]):
            text = _inserted(text, "private", len(known), glob)
    return text


def with_file(text: str, file: str, public: bool) -> str:
    """A private file always gets a row, so that it stays private whatever becomes of the globs."""
    wanted = None if public and not _is_private_without_a_row(_rules(text), file) else public
    places = [number - 1 for number, named in _rules(text).named if file_key(named) == file_key(file)]
    if not places and wanted is not None:
        return _inserted(text, "documents", len(_rules(text).named), {"file": file, "public": public})
    for place in reversed(places):
        text = _with_verdict(text, place, wanted)
    return text


def with_folder(text: str, folder: str, public: bool) -> str:
    """`folder` is empty for the library's own. Pages that have a row that withholds them stay private."""
    start = f"{folder}/" if folder else ""
    glob = "/" + _SPECIAL.sub(r"[\g<0>]", start) if folder else "**"
    for place, old in reversed(list(enumerate(_rules(text).private))):
        if old == (glob if public else "!" + glob):
            text = remove(text, ("private",), place)
    for (number, file), row in reversed(list(zip(_rules(text).named, _rows(text), strict=True))):
        is_opened = row.get("public") and file_key(file).startswith(file_key(start))
        if file_key(file) == file_key(folder or ".") if public else is_opened:
            text = _with_verdict(text, number - 1, None)
    rules, page = _rules(text), [start + ANY_PAGE]
    if not public:
        return with_globs(text, [glob])
    if not rules.glob_verdicts(page)[0]:
        return text
    last = max(place for place, old in enumerate(rules.private) if matches(old, page)[0])
    text = _inserted(text, "private", last + 1, "!" + glob)
    # Other globs, such as *.draft.md, go on applying, so those that come earlier move behind the exception.
    for place, old in reversed(list(enumerate(rules.private[:last]))):
        if old.startswith("!"):
            break
        if not matches(old, page)[0]:
            text, last = remove(_inserted(text, "private", last + 2, old), ("private",), place), last - 1
    return text


def with_manifest_row(text: str, file: str, public: bool, manifest: Manifest) -> str:
    numbers = [row.number for row in manifest.rows if file_key(row.file) == file_key(normal_path(file))]
    if not numbers and public:
        raise KartotekaError(
            "not_found", f"The manifest has no sound row for {file}. Add one with its id and title."
        )
    for number in numbers:
        text = put(text, (number - 1,), "public", public)
    return text


def _rules(text: str) -> Rules:
    return parse_rules(text.encode())


def _rows(text: str) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = json.loads(text, parse_int=float).get("documents", [])
    return rows


def _is_private_without_a_row(rules: Rules, file: str) -> bool:
    return is_leftover(file) or bool(rules.glob_verdicts([unicodedata.normalize("NFC", file)])[0])


def _inserted(text: str, key: str, place: int, item: object) -> str:
    if key not in json.loads(text, parse_int=float):
        text = put(text, (), key, [])
    return put(text, (key,), place, item)


def _with_verdict(text: str, place: int, public: bool | None) -> str:
    """A row that has nothing left to say is removed."""
    row = _rows(text)[place]
    if public is not None:
        return put(text, ("documents", place), "public", public)
    if row.keys() <= {"file", "public"}:
        return remove(text, ("documents",), place)
    return remove(text, ("documents", place), "public") if "public" in row else text


def edit(
    path: Path, locks: Path, parse: Callable[[bytes], Manifest], change: Callable[[str], str], new: str = ""
) -> None:
    """A broken file is never overwritten; a missing one starts as `new`."""
    from filelock import FileLock, Timeout

    # Replacing a link would cut the file off from where the user keeps it.
    target = Path(os.path.realpath(path))
    try:
        locks.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(locks / record_name(str(target), ".lock"), timeout=_LOCK_SECONDS):
            while True:
                before = _content(target, new)
                raw = new.encode() if before is None else before
                if (parsed := parse(raw)).broken:
                    raise KartotekaError("invalid_argument", f"{path}: {parsed.faults[0].message}")
                text = to_text(raw) or ""
                if (changed := change(text)) == text and before is not None:
                    return
                if _replace(target, before, changed, new):
                    return
    except Timeout:
        raise KartotekaError("unavailable", f"Another command is changing {path}. Try again.") from None
    except UnicodeEncodeError:
        raise KartotekaError("invalid_argument", "That name is not valid UTF-8. Rename it first.") from None
    except OSError as error:
        raise KartotekaError(
            "unavailable", f"Cannot change {path}: {error.strerror}. Check that it is there and writable."
        ) from None


def _content(path: Path, new: str) -> bytes | None:
    if new and not path.exists():
        return None
    # A named pipe would block for ever.
    return b"" if path.exists() and not path.is_file() else path.read_bytes()


def _replace(path: Path, before: bytes | None, text: str, new: str) -> bool:
    """False if the file was saved meanwhile by something that takes no lock, such as a text editor."""
    # Its name hides it from readers, as a copy of the file.
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        with open(temporary, "wb") as file:
            file.write(text.encode("utf-8-sig" if (before or b"").startswith(b"\xef\xbb\xbf") else "utf-8"))
            file.flush()
            flush_file(file.fileno())
        if _content(path, new) != before:
            return False
        if before is not None:
            shutil.copymode(path, temporary)
        replace_file(temporary, path)
    finally:
        with suppress(OSError):
            temporary.unlink()
    flush_folder(path.parent)
    return True
