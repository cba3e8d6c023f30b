"""Filling `get_doc_context`'s content: whole sections, each under its heading path and source."""

from indexer.analysis.documents.parts import without_part
from indexer.api import Deadline
from indexer.api.sizes import clipped, json_chars
from indexer.engine.citations import SEPARATOR, citation_of, name_of
from indexer.search.ranking.docs.extracts import (
    Extract,
    around,
    bytes_of,
    lines_of,
    section_extract,
    shortened,
    with_includes,
)
from indexer.search.ranking.docs.ranking import Ranking, ScoredSection
from indexer.store.library import is_private
from indexer.store.snapshot import Snapshot

LEAST_SCORE = 0.6  # of the best hit's: below it a section is padding
CHARS_A_SECTION = 1000  # so five sections at most by default, and more in a larger answer
FEWEST_SECTIONS = 3
TRIED_FOR_EACH = 2  # some hits repeat another or do not fit
SHORTENED_AMONG = 2  # after the first sections, a scrap is not worth its room
LEAST_ROOM = 500  # a further section is not shortened to less
INTRODUCTION_BYTES = 200  # a section this short only leads into its first subsection
# For a brief answer.
RIVAL_SCORE = 0.85  # below it a section is only named
BRIEF_CHARS = 2500  # with rivals
WINNER_CHARS = 4000  # for the best section alone
_UTF8_BYTES = 4
_JOINT = "\n\n"


class Packer:
    """Keeps two limits: the characters of the content, and those of the answer as JSON."""

    def __init__(self, ranking: Ranking, max_chars: int, answer_chars: int, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._ranking, self._table = ranking, ranking.table
        self._most = max(FEWEST_SECTIONS, max_chars // CHARS_A_SECTION)
        self._chars, self._answer_chars = max_chars + len(_JOINT), answer_chars
        self._seen: set[str] = set()
        self._taken: set[int] = set()
        self._texts: list[str] = []
        self.extracts: list[Extract] = []
        self.left_at: int | None = None  # the line where a named page stops short

    @property
    def content(self) -> str:
        return _JOINT.join(self._texts)

    @property
    def _room(self) -> int:
        return min(self._chars, self._answer_chars)

    def add_hits(self, *, brief: bool) -> None:
        hits = self._ranking.hits
        if brief:
            self._chars = min(self._chars, WINNER_CHARS)
        for hit in hits[: TRIED_FOR_EACH * self._most]:
            if hit.score < LEAST_SCORE * hits[0].score or len(self.extracts) >= self._most:
                break
            # A scrap cannot win, since it explains nothing.
            if brief and len(self.content) >= LEAST_ROOM:
                self._chars = min(self._chars, BRIEF_CHARS - len(self.content))
                if hit.score < RIVAL_SCORE * hits[0].score:
                    break
                # A rival that does not fit is named, which serves better than a piece of it.
                self._add_whole(hit.passage, distinct=True)
            else:
                self._add_hit(hit)
            if self._room < LEAST_ROOM / 2:
                break

    def passed_over(self) -> list[ScoredSection]:
        """The hits that are not in the content, and are good or of the best page."""
        hits = self._ranking.hits
        good = (hit for hit in hits if hit.score >= LEAST_SCORE * hits[0].score or hit.page == hits[0].page)
        return [hit for hit in good if self._table.section(hit.passage).start not in self._taken]

    def add_page(self, page: int) -> None:
        """From its top, for as long as it fits."""
        passages = self._table.passages(page)
        passage = passages.start
        while passage < passages.stop:
            if not self._add_whole(passage):
                chunk = self._table.corpus.chunk(passage)
                added = self._add_shortened(passage, lines_of(chunk), from_top=True)
                self.left_at = self.extracts[-1].end_line + 1 if added else chunk.line
                return
            passage = self._table.section(passage).stop

    def _add_hit(self, hit: ScoredSection) -> None:
        chunk, section = self._ranking.chunk(hit), self._table.section(hit.passage)
        if not self._add_whole(hit.passage, distinct=True):
            if len(self.extracts) < SHORTENED_AMONG:
                self._add_shortened(hit.passage, lines_of(chunk))
        elif section.stop in self._table.passages(hit.page) and self._leads_on(section):
            self._add_hit(ScoredSection(section.stop, hit.page, hit.score))

    def _leads_on(self, section: range) -> bool:
        """Into a subsection, from a heading at a page's foot, or from a notebook's prose to its code."""
        first, following = map(self._table.corpus.chunk, (section.start, section.stop))
        own, other = (
            without_part(each.label) if each.rendition else each.label for each in (first, following)
        )
        if own == other != first.label:
            is_prose = not (text := first.text().strip()).startswith("```")
            return not text or (is_prose and following.text().startswith("```"))
        return bytes_of(self._table, section) < INTRODUCTION_BYTES and other.startswith(own + "\n")

    def _add_whole(self, passage: int, *, distinct: bool = False) -> bool:
        """True if the section needs nothing more: it is added now, or its text is there already."""
        Deadline.current().check()
        section = self._table.section(passage)
        if section.start in self._taken:
            return True
        if bytes_of(self._table, section) > _UTF8_BYTES * self._chars:
            return False
        extract = section_extract(self._table, section)
        if len(extract.text) >= self._chars:
            return False
        chars, answer_chars = self._cost(extract)
        spare = min(self._chars - chars, self._answer_chars - answer_chars)
        # JSON's escapes can make what is included longer than its characters.
        rooms = (spare, spare // 2, 0) if spare > 0 else (0,)
        return any(
            self._add(with_includes(self._snapshot, extract, room), section.start, distinct) for room in rooms
        )

    def _add_shortened(self, passage: int, focus: range, *, from_top: bool = False) -> bool:
        if self.extracts and self._room < LEAST_ROOM:
            return False
        extract = section_extract(self._table, around(self._table, passage, self._chars))
        # The widest line numbers and no text: what the heading and the source cost at most.
        frame = extract._replace(text=".", line=extract.end_line, whole=False)
        chars, answer_chars = self._cost(frame)
        room = min(self._chars - chars, self._answer_chars - answer_chars)
        extract = with_includes(self._snapshot, extract, 2 * room // 3)
        size = len if self._answer_chars - answer_chars >= 2 * room else json_chars
        weights = {} if from_top else self._ranking.query.shares
        count = len(self.extracts)
        for measure in (size, json_chars):
            short = shortened(extract, focus, weights, room, measure)
            if count and (short.lost or not short.text):
                break
            if self._add(short, self._table.section(passage).start, not from_top):
                break
        if not self.extracts:
            # The limit is too small even for the heading; the source alone still says where to read.
            self.extracts.append(extract._replace(whole=False))
            self._texts.append(clipped(name_of(extract.file), self._chars - len(_JOINT)))
            self._chars = 0
        return len(self.extracts) > count

    def _add(self, extract: Extract, section: int, distinct: bool) -> bool:
        plain = " ".join(extract.text.split())
        if distinct and plain in self._seen:
            return True
        chars, answer_chars = self._cost(extract)
        if chars > self._chars or answer_chars > self._answer_chars:
            return False
        self._chars, self._answer_chars = self._chars - chars, self._answer_chars - answer_chars
        self._seen.update([plain] if plain else [])
        self._taken.add(section)
        self.extracts.append(extract)
        self._texts.append(_rendered(extract))
        return True

    def _cost(self, extract: Extract) -> tuple[int, int]:
        text = _rendered(extract) + _JOINT
        return len(text), json_chars(text) + json_chars(citation_of(extract))


def _rendered(extract: Extract) -> str:
    name = name_of(extract.file)
    heading = clipped(SEPARATOR.join(extract.headings) or name)
    marks = " (private)" * is_private(extract.file) + " (part of the section)" * (not extract.whole)
    source = f"Source: {name}:{extract.line}-{extract.end_line}{marks}"
    return f"## {heading}\n{source}{_JOINT}{extract.text.lstrip(chr(10))}".rstrip()
