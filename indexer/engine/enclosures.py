"""Naming the definition or section that holds each of a few matches."""

from indexer.api import KartotekaError
from indexer.api.results import LineMatch
from indexer.api.sizes import clipped
from indexer.engine.inquiry import Inquiry
from indexer.engine.locating import Enclosures
from indexer.engine.sizing import full_size
from indexer.store.snapshot import File, Snapshot

FEW_MATCHES = 6
_PARSED_BYTES = 2**20
_PARSING_SECONDS = 5.0
_LABEL_CHARS = len("  [in ]")
_UNNAMED = "All matches are here, but a file could not be parsed in time to name their definitions."


def name_enclosures(
    inquiry: Inquiry, snapshot: Snapshot, found: list[tuple[File, LineMatch]], chars: int
) -> None:
    """A file that has just changed is parsed for it, so that the answer is that of a new index."""
    last, enclosures = None, None
    try:
        with inquiry.deadline.sooner(_PARSING_SECONDS).applied():
            for file, match in found:
                if file.size > _PARSED_BYTES:
                    continue
                if not enclosures or enclosures.file != file:
                    last, enclosures = None, Enclosures(snapshot, file)
                around = enclosures.around(match["line"])
                if around and around != last and not _is_evident(around.name, around.line, match):
                    label = _label(around.name, around.line, around.end_line, match)
                    if (chars := chars - full_size(label) - _LABEL_CHARS) >= 0:
                        match["within"] = label
                last = around
    except KartotekaError:
        inquiry.incomplete = inquiry.incomplete or _UNNAMED


def _label(name: str, first: int, last: int, match: LineMatch) -> str:
    """A definition of one line, such as a key, is all there. Only its owner is not."""
    if first < last:
        return f"{clipped(name)} {first}-{last}"
    owner, _, own = name.rpartition(".")
    return clipped(owner if owner and own in match["content"] else name)


def _is_evident(name: str, line: int, match: LineMatch) -> bool:
    """Whether the lines that are shown have the name's own, and all of the name."""
    before = match.get("before", [])
    above = match["line"] - line
    return 0 <= above <= len(before) and name in (before[-above] if above else match["content"])
