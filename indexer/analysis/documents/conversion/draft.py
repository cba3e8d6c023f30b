"""A rendition while a converter writes it."""

from collections.abc import Iterable

from indexer.analysis import limits
from indexer.analysis.documents.headings import LONGEST_HEADING, Heading, Structure, one_line
from indexer.analysis.documents.refusals import RefusedError
from indexer.analysis.documents.rendition import Line, pack_rendition
from indexer.analysis.documents.split import sections_of
from indexer.text.decoding import compose

_DEEPEST_LEVEL = 6


class Draft:
    """Headings are stated, not parsed, so a line of the text that starts with "#" needs no escape."""

    def __init__(self, part_name: str = "") -> None:
        self.title, self.part_name, self.part = "", part_name, 0
        self.lines: list[Line] = []
        self.headings: list[Heading] = []
        self.start = 0  # the lines before it are in no section
        self._size = 0

    def add(self, text: str, first: int = 0, last: int = 0) -> None:
        """Lines that all come from these lines on disk."""
        self._size += len(text) + 1
        if self._size > limits.PARSED_BYTES or len(self.lines) + text.count("\n") > limits.PARSED_LINES:
            raise RefusedError("over_limits")
        own = compose(text).replace("\0", "").split("\n")
        self.lines += [Line(line.rstrip(), first, last or first, self.part) for line in own]

    def gap(self) -> None:
        """Ends a block."""
        if self.lines and self.lines[-1].text:
            self.lines.append(self.lines[-1]._replace(text=""))

    def block(self, text: str, first: int = 0, last: int = 0) -> None:
        if text.strip():
            self.gap()
            self.add(text.strip("\n"), first, last)

    def code(self, lines: Iterable[tuple[str, int]], language: str = "") -> None:
        """Each with its line on disk."""
        rows = list(lines)
        if filled := [number for number, (text, _) in enumerate(rows) if text.strip()]:
            rows = rows[filled[0] : filled[-1] + 1]
            fence = "````" if any("```" in text for text, _ in rows) else "```"
            self.gap()
            for text, line in [(fence + language, rows[0][1]), *rows, (fence, rows[-1][1])]:
                self.add(text, line)

    def heading(self, level: int, text: str, first: int = 0, last: int = 0) -> None:
        if text := compose(one_line(text.replace("\0", "")))[:LONGEST_HEADING]:
            self.block(f"{'#' * min(level, _DEEPEST_LEVEL)} {text}", first, last)
            self.headings.append(Heading(level, text, len(self.lines) - 1, len(self.lines)))

    def packed(self, name: str) -> bytes:
        """Pages and cells need a title above them, so the file's name may stand in."""
        title = compose(one_line(self.title.replace("\0", "")))[:LONGEST_HEADING]
        texts = [line.text for line in self.lines]
        document = sections_of(texts, Structure(self.headings, self.start, title))
        if self.part_name and not document.title:
            document = document._replace(title=compose(one_line(name)))
        return pack_rendition(document, self.lines, self.part_name)


def table_row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(one_line(cell).replace("|", "\\|") for cell in cells) + " |"


def table_rule(columns: int) -> str:
    return "|" + "---|" * columns
