"""Settings that have only gained keys, as all translations do at once. Their old text needs no parsing."""

from collections import Counter

from indexer.analysis.model import Definition
from indexer.search.symbols.outlines import FileOutline


def new_keys(old: bytes, outline: FileOutline) -> list[Definition] | None:
    """Those without whose lines today's text is the old one. None if there is more to the change."""
    before, after = _lines(old), _lines(outline.file.text())
    known, keys = set(before), list(outline.definitions())
    spans: dict[int, Definition] = {}  # by line
    for key in keys:
        if key.line not in spans and after[key.line - 1] not in known:
            spans.update(dict.fromkeys(range(key.start_line, key.end_line + 1), key))
    if outline.flaw or not spans or [line for n, line in enumerate(after, 1) if n not in spans] != before:
        return None
    new, counts = [key for key in keys if key.line in spans], Counter(key.name for key in keys)
    return new if all(counts[key.name] == 1 for key in new) else None


def _lines(text: bytes) -> list[bytes]:
    """A comma comes and goes with the next key."""
    return text.replace(b",\n", b"\n").split(b"\n")
