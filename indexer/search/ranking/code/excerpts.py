"""A few lines that show why a chunk was found."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from indexer.analysis.code.chunks import BETWEEN
from indexer.search.ranking.code.forms import forms_of
from indexer.search.ranking.code.query import CodeQuery
from indexer.store.corpus import StoredChunk
from indexer.text.terms import STEM_MARK

GAP = "…"

_HEAD_LINES = 2  # a definition's header and what follows it, often its summary
_MOST_LINES = 6
_LINE_CHARS = 160
_READ_BYTES = 8 * 1024
_SHORTEST_STEM = 3


class Excerpt(NamedTuple):
    """Lines count from 0, at the chunk's own."""

    lines: list[str]
    shown: list[int]
    telling: list[int]  # those with the question's words, best first

    @property
    def best(self) -> int:
        return self.telling[0] if self.telling else 0

    def cut(self, numbers: list[int]) -> dict[int, str]:
        """These lines, without their common margin and the ends of long ones."""
        margin = min((len(self.lines[n]) - len(self.lines[n].lstrip()) for n in numbers), default=0)
        lines = {number: self.lines[number][margin:].rstrip() for number in numbers}
        return {
            n: line if len(line) <= _LINE_CHARS else line[:_LINE_CHARS] + GAP for n, line in lines.items()
        }

    def joined(self) -> str:
        kept = []
        for earlier, (number, line) in zip([None, *self.shown], self.cut(self.shown).items(), strict=False):
            if earlier is not None and any(each.strip() for each in self.lines[earlier + 1 : number]):
                kept.append(GAP)
            kept.append(line)
        return "\n".join(kept)


def excerpt(chunk: StoredChunk, query: CodeQuery, marked: Sequence[int] = ()) -> Excerpt:
    """The marked lines of the file come before those that only have the query's words."""
    file, files = chunk.file, chunk.file.view.files
    start = chunk.start if chunk.tag == BETWEEN else files.line_offset(file.number, chunk.line) - file.offset
    reach = max([start + _READ_BYTES, *(files.line_offset(file.number, n + 1) - file.offset for n in marked)])
    text = file.between(start, min(chunk.end, reach)).removesuffix("\n")
    lines = text.split("\n")
    first = [line - chunk.line for line in marked if 0 <= line - chunk.line < len(lines)]
    telling = list(dict.fromkeys([*first, *_telling(text[:_READ_BYTES], query)]))
    filled = [number for number, line in enumerate(lines[: 2 * _MOST_LINES]) if line.strip()]
    head = [] if chunk.tag == BETWEEN else filled[:_HEAD_LINES]
    shown = sorted(list(dict.fromkeys([*head, *telling, *([] if telling else filled)]))[:_MOST_LINES])
    return Excerpt(lines, shown, telling)


def _telling(text: str, query: CodeQuery) -> list[int]:
    """The lines with the question's words, best first. A stem is near enough to a word's beginning."""
    stems = _stems(query.leading_terms)
    lines = (text := text.lower()).split("\n")
    worth: Counter[int] = Counter()
    for stem in filter(text.__contains__, [*stems, *map(str.lower, query.identifiers)]):
        holders = [number for number, line in enumerate(lines) if stem in line]
        # A word that is on few lines of the chunk says more about each.
        worth.update(dict.fromkeys(holders, 1 + _MOST_LINES // max(1, len(holders))))
    return sorted(worth, key=lambda number: (-worth[number], number))[:_MOST_LINES]


@lru_cache(maxsize=16)
def _stems(asked: tuple[str, ...]) -> list[str]:
    """Without a form that only lengthens its term."""
    forms = (form for term in asked for form in forms_of(term) if form == term or not form.startswith(term))
    terms = {form.rstrip(STEM_MARK) for form in forms}
    return sorted({term.removesuffix("i") for term in terms if len(term) >= _SHORTEST_STEM})
