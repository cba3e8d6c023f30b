"""Whether a page's own front matter makes it private. Any doubt does."""

import json
import re

from indexer.text.formats import is_binary_document, is_document
from indexer.text.front_matter import fields_of

# Enough of a file to tell that it has no front matter.
HEAD_BYTES = 4096

_YES, _NO = {"true", "yes", "y", "on", "1", "да"}, {"false", "no", "n", "off", "0", "нет"}
_UNSET = {"", "~", "null", "none"}
_HIDING, _SHOWING = ("draft", "private"), ("publish", "published", "public")
_MONTH_OR_DAY = "jan|feb|mar|apr|may(?!be)|jun|jul|aug|sep|oct|nov|dec|mon|tue|wed|thu|fri|sat|sun"
_DATE = re.compile(rf"(?=.*(?<!\d)\d{{4}}(?!\d))(?:\d|(?:{_MONTH_OR_DAY})\w*[.,]? \w{{1,4}}\b)")
# Looser than any site generator: a stray comment or a conflict above the dashes must not publish a draft.
_OPENER = re.compile(rb"(?s)(?:\s|\xef\xbb\xbf|<!--.*?-->|<{7}[^\n]*+)*+(---|\+\+\+|;;;|\{(?=\s*+\"))")
_CLOSERS = {b"---": r"---|\.\.\.", b"+++": r"\+\+\+", b";;;": ";;;", b"{": r"\}"}
_KEY = "|".join([*_HIDING, *_SHOWING])
_ENTRY = re.compile(
    rf"""(?:^(?P<top>["']?)|(?<![\w-]))(?P<key>{_KEY})["']?
    (?:[^\S\n]*+[:=：]
       (?:(?:[^\S\n]*+(?:\#.{{0,200}})?\n){{1,20}}+(?=[ \t]|-[ ]))?  # the value may be on a later line
      |(?(top)[^\S\n]|(?!)))  # at the margin, the colon may be forgotten
    (?=(?P<value>.{{0,200}}))""",
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)
# Quarto and nbdev keep a notebook's front matter in its first cell.
_FIRST_CELL = re.compile(rb'(?<!\\)"source"\s*:\s*(?=[\["])')


def may_have_front_matter(path: str, head: bytes) -> bool:
    if _is_notebook(path):
        return b"---" in head or not _FIRST_CELL.search(head[:-100])
    if not (opener := _OPENER.match(head)):
        return len(head) >= HEAD_BYTES and head.lstrip()[:4] in (b"", b"<!--")
    # Data files begin in the same ways.
    return path.lower().endswith(".md") if opener[1] == b"{" else not path.lower().endswith((".yml", ".yaml"))


def may_hide_front_matter(path: str, skip: str) -> bool:
    """For a file whose text is not read, for this reason."""
    if skip in ("too_large", "binary"):
        return is_document(path) and not is_binary_document(path)
    return skip == "unreadable"


def draft_reason(path: str, stored: bytes) -> str | None:
    """The entry that makes a page private, given its text as the index holds it."""
    stored = _first_cell(stored) if _is_notebook(path) else stored
    if not (opener := _OPENER.match(stored)):
        return None
    text = stored[opener.start(1) :].decode()
    entries = list(_ENTRY.finditer(text, 0, _end(text, opener)))
    # The lines at the margin come first: of a key that is repeated, a parser keeps only one value.
    if reason := _reason([(each["key"], each["value"]) for each in entries if each["top"] is not None]):
        return reason
    if all(each["top"] is not None for each in entries):
        return None
    # The others may be nested, or words in a description. Only sound front matter can show that.
    if fields := fields_of(text):
        return _reason([(key, str(value)) for key, value in fields.items()])
    return _reason([(each["key"], each["value"]) for each in entries])


def _is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def _first_cell(notebook: bytes) -> bytes:
    """It is read by itself, so a conflict further down does not publish the page."""
    if not (found := _FIRST_CELL.search(notebook)):
        return b""
    try:
        source, _ = json.JSONDecoder(strict=False).raw_decode(notebook[found.end() :].decode())
        return "".join(source).encode(errors="replace")
    except (ValueError, TypeError, RecursionError):
        return notebook[found.end() :].lstrip(b'[" \t\n').replace(b"\\n", b"\n")


def _end(text: str, opener: re.Match[bytes]) -> int:
    """Unclosed front matter may go on to the end, and each side of a conflict may have its own."""
    start = text.find("\n>>>>>>>") if b"<<<<<<<" in opener[0] else 0
    closer = re.compile(rf"\n(?:{_CLOSERS[opener[1]]})[ \t]*$", re.MULTILINE).search(text, max(0, start))
    return closer.start() if closer else len(text)


def _reason(entries: list[tuple[str, str]]) -> str | None:
    for key, written in entries:
        key, value = key.lower(), written.partition(" #")[0].strip().rstrip(",}").strip("\"' ").lower()
        hides = key in _HIDING and value not in _NO
        withholds = key in _SHOWING and value not in _YES and not _DATE.match(value)
        if value not in _UNSET and (hides or withholds):
            return f"{key}: {value[:40]}"
    return None
