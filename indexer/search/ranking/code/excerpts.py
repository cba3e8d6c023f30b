"""A few lines that show why a chunk was found."""

from collections import Counter

from indexer.analysis.code.chunks import BETWEEN
from indexer.search.ranking.code.scoring import forms_asked
from indexer.search.ranking.question import Question
from indexer.store.corpus import StoredChunk
from indexer.text.terms import STEM_MARK

GAP = "…"

_HEAD_LINES = 2  # a definition's header and what follows it, often its summary
_MOST_LINES = 6
_LINE_CHARS = 160
_READ_BYTES = 8 * 1024
_SHORTEST_STEM = 3


def excerpt(chunk: StoredChunk, question: Question) -> tuple[str, int]:
    """The lines, and the number of the one that matches best."""
    file, files = chunk.file, chunk.file.view.files
    start = chunk.start if chunk.tag == BETWEEN else files.line_offset(file.number, chunk.line) - file.offset
    text = file.between(start, min(chunk.end, start + _READ_BYTES)).removesuffix("\n")
    lines = text.split("\n")
    telling = _telling(text, question)
    filled = [number for number, line in enumerate(lines[: 2 * _MOST_LINES]) if line.strip()]
    head = [] if chunk.tag == BETWEEN else filled[:_HEAD_LINES]
    shown = sorted(list(dict.fromkeys([*head, *telling, *([] if telling else filled)]))[:_MOST_LINES])
    return _joined(lines, shown), chunk.line + (telling[0] if telling else 0)


def _telling(text: str, question: Question) -> list[int]:
    """The lines with the question's words, best first. A stem is near enough to a word's beginning."""
    terms = {form.rstrip(STEM_MARK) for forms in forms_asked(question).values() for form in forms}
    stems = sorted({term.removesuffix("i") for term in terms if len(term) >= _SHORTEST_STEM})
    lines = text.lower().split("\n")
    worth: Counter[int] = Counter()
    for stem in [*stems, *map(str.lower, question.identifiers)]:
        holders = [number for number, line in enumerate(lines) if stem in line]
        # A word that is on few lines of the chunk says more about each.
        worth.update(dict.fromkeys(holders, 1 + _MOST_LINES // max(1, len(holders))))
    return sorted(worth, key=lambda number: (-worth[number], number))[:_MOST_LINES]


def _joined(lines: list[str], shown: list[int]) -> str:
    margin = min((len(lines[number]) - len(lines[number].lstrip()) for number in shown), default=0)
    kept = []
    for earlier, number in zip([None, *shown], shown, strict=False):
        if earlier is not None and any(line.strip() for line in lines[earlier + 1 : number]):
            kept.append(GAP)
        line = lines[number][margin:].rstrip()
        kept.append(line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS] + GAP)
    return "\n".join(kept)
