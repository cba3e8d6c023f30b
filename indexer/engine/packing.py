"""Filling `get_doc_context`'s content: whole sections, each under its heading path and source."""

from indexer.api import Deadline
from indexer.api.sizes import clipped, json_chars
from indexer.engine.citations import SEPARATOR, citation_of, name_of
from indexer.search.ranking.docs.pieces import Piece, around, bytes_of, section_piece, shortened
from indexer.search.ranking.docs.ranking import Hit, Ranking

LEAST_SCORE = 0.6  # of the best hit's: below it a section is padding
CHARS_A_SECTION = 1000  # so five sections at most by default, and more in a larger answer
FEWEST_SECTIONS = 3
TRIED_FOR_EACH = 2  # some hits repeat another or do not fit
SHORTENED_AMONG = 2  # after the first sections, a scrap is not worth its room
LEAST_ROOM = 500  # a further section is not shortened to less
INTRODUCTION_BYTES = 200  # a section this short only leads into its first subsection
_UTF8_BYTES = 4
_JOINT = "\n\n"


class Packer:
    """Keeps two limits: the characters of the content, and those of the answer as JSON."""

    def __init__(self, ranking: Ranking, max_chars: int, answer_chars: int) -> None:
        self._ranking, self._shelf = ranking, ranking.shelf
        self._most = max(FEWEST_SECTIONS, max_chars // CHARS_A_SECTION)
        self._chars, self._answer_chars = max_chars + len(_JOINT), answer_chars
        self._seen: set[str] = set()
        self._taken: set[int] = set()
        self._texts: list[str] = []
        self.pieces: list[Piece] = []
        self.left_at: int | None = None  # the line where a named page stops short

    @property
    def content(self) -> str:
        return _JOINT.join(self._texts)

    @property
    def _room(self) -> int:
        return min(self._chars, self._answer_chars)

    def add_hits(self) -> None:
        hits = self._ranking.hits
        for hit in hits[: TRIED_FOR_EACH * self._most]:
            if hit.score < LEAST_SCORE * hits[0].score or len(self.pieces) >= self._most:
                break
            self._add_hit(hit)
            if self._room < LEAST_ROOM / 2:
                break

    def add_page(self, page: int) -> None:
        """From its top, for as long as it fits."""
        passages = self._shelf.passages(page)
        passage = passages.start
        while passage < passages.stop:
            if not self._add_whole(passage):
                chunk = self._shelf.corpus.chunk(passage)
                added = self._add_shortened(passage, range(chunk.line, chunk.end_line + 1), from_top=True)
                self.left_at = self.pieces[-1].end_line + 1 if added else chunk.line
                return
            passage = self._shelf.section(passage).stop

    def _add_hit(self, hit: Hit) -> None:
        chunk, section = self._ranking.chunk(hit), self._shelf.section(hit.passage)
        if not self._add_whole(hit.passage, distinct=True):
            if len(self.pieces) < SHORTENED_AMONG:
                self._add_shortened(hit.passage, range(chunk.line, chunk.end_line + 1))
        elif bytes_of(self._shelf, section) < INTRODUCTION_BYTES and section.stop in self._shelf.passages(
            hit.page
        ):
            child = self._shelf.corpus.chunk(section.stop)
            if child.label.startswith(chunk.label + "\n"):
                self._add_hit(Hit(section.stop, hit.page, hit.score))

    def _add_whole(self, passage: int, *, distinct: bool = False) -> bool:
        """True if the section needs nothing more: it is added now, or its text is there already."""
        Deadline.current().check()
        section = self._shelf.section(passage)
        if section.start in self._taken:
            return True
        if bytes_of(self._shelf, section) > _UTF8_BYTES * self._chars:
            return False
        piece = section_piece(self._shelf, section)
        return len(piece.text) < self._chars and self._add(piece, section.start, distinct)

    def _add_shortened(self, passage: int, focus: range, *, from_top: bool = False) -> bool:
        if self.pieces and self._room < LEAST_ROOM:
            return False
        piece = section_piece(self._shelf, around(self._shelf, passage, self._chars))
        # The widest line numbers and no text: what the heading and the source cost at most.
        frame = piece._replace(text=".", line=piece.end_line, whole=False)
        chars, answer_chars = self._cost(frame)
        room = min(self._chars - chars, self._answer_chars - answer_chars)
        size = len if self._answer_chars - answer_chars >= 2 * room else json_chars
        weights = {} if from_top else self._ranking.question.shares
        count = len(self.pieces)
        for measure in (size, json_chars):
            short = shortened(piece, focus, weights, room, measure)
            if count and (short.lost or not short.text):
                break
            if self._add(short, self._shelf.section(passage).start, not from_top):
                break
        if not self.pieces:
            # The limit is too small even for the heading; the source alone still says where to read.
            self.pieces.append(piece._replace(whole=False))
            self._texts.append(clipped(name_of(piece.file), self._chars - len(_JOINT)))
            self._chars = 0
        return len(self.pieces) > count

    def _add(self, piece: Piece, section: int, distinct: bool) -> bool:
        plain = " ".join(piece.text.split())
        if distinct and plain in self._seen:
            return True
        chars, answer_chars = self._cost(piece)
        if chars > self._chars or answer_chars > self._answer_chars:
            return False
        self._chars, self._answer_chars = self._chars - chars, self._answer_chars - answer_chars
        self._seen.update([plain] if plain else [])
        self._taken.add(section)
        self.pieces.append(piece)
        self._texts.append(_rendered(piece))
        return True

    def _cost(self, piece: Piece) -> tuple[int, int]:
        text = _rendered(piece) + _JOINT
        return len(text), json_chars(text) + json_chars(citation_of(piece))


def _rendered(piece: Piece) -> str:
    name = name_of(piece.file)
    heading = clipped(SEPARATOR.join(piece.headings) or name)
    source = f"Source: {name}:{piece.line}-{piece.end_line}" + " (part of the section)" * (not piece.whole)
    return f"## {heading}\n{source}{_JOINT}{piece.text.lstrip(chr(10))}".rstrip()
