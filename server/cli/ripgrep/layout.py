"""Batches of lines as the text that ripgrep would print."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, pairwise, repeat

from indexer.api.requests import StreamLines
from indexer.api.results import FileLines
from server.cli.ripgrep.flags import Choices
from server.cli.terminal import Printer, harmless

_INDENT = " \t\v\f\r"


class Layout:
    def __init__(self, choices: Choices, request: StreamLines, printer: Printer) -> None:
        self._choices, self._report, self._printer = choices, request.report, printer
        self._heading = choices.heading and not choices.vimgrep
        self._column = choices.vimgrep if choices.column is None else choices.column
        self._gap = (
            f"{choices.gap}\n" if (request.before or request.after) and choices.gap is not None else ""
        )
        self._plain = choices.with_number and not (request.spans or choices.trim or choices.max_columns)
        self._path, self._next = "", 0  # the last file, and the line that would follow without a gap
        self._has_after, self._awaits_context = request.after > 0, False
        self._leads = ["", ""]  # what starts a chosen line of that file, and one of context
        self._marks = [choices.match_mark, choices.context_mark]

    def text_of(self, batch: FileLines, path: str) -> str:
        choices = self._choices
        if self._report == "lines":
            start = self._new_file(path, batch["numbers"][0]) if path != self._path else ""
            return start + "".join(self._simply(batch) if self._plain else self._in_full(batch))
        if self._report in ("count", "matches"):
            return f"{self._name(path, ':') if choices.with_path else ''}{batch['count']}\n"
        return self._name(path, "\n")

    def _name(self, path: str, end: str) -> str:
        choices = self._choices
        return self._printer.paint("path", path).replace("/", choices.slash) + ("\0" if choices.null else end)

    def _new_file(self, path: str, first: int) -> str:
        between = ("\n" if self._heading else self._gap) if self._path else ""
        self._path, self._next = path, first
        if not self._choices.with_path:
            return between
        if self._heading:
            return between + self._name(path, "\n")
        name, null = self._name(path, ""), self._choices.null
        self._leads = [name, name] if null else [name + self._marks[0], name + self._marks[1]]
        return between

    def _simply(self, batch: FileLines) -> list[str]:
        """The usual layout, at the least cost for a line."""
        numbers, texts, leads, marks = batch["numbers"], batch["texts"], self._leads, self._marks
        if not "".join(texts).replace("\t", "").isprintable():
            texts = list(map(harmless, texts))
        if not batch["context"]:
            lead, mark = leads[0], marks[0]
            return [f"{lead}{number}{mark}{text}\n" for number, text in zip(numbers, texts, strict=True)]
        expected, self._next = [self._next, *(number + 1 for number in numbers)], numbers[-1] + 1
        return [
            f"{self._gap * (number != follows)}{leads[context]}{number}{marks[context]}{text}\n"
            for number, text, context, follows in zip(
                numbers, texts, batch["context"], expected, strict=False
            )
        ]

    def _in_full(self, batch: FileLines) -> Iterator[str]:
        paint: Callable[[int], str] = (
            partial(self._printer.paint, "number") if self._printer.coloured else str
        )
        with_number = self._choices.with_number
        contexts, all_spans = batch["context"] or repeat(False), batch["spans"] or repeat(list[int]())
        for first, text, context, spans in zip(
            batch["numbers"], batch["texts"], contexts, all_spans, strict=False
        ):
            # A replacement may take line ends away, so that the numbers show a gap where there can be none.
            yield self._gap * (first != self._next and not self._awaits_context)
            self._awaits_context = self._has_after and not context
            self._next = first + text.count("\n") + 1
            lead, mark = self._leads[context], self._marks[context]
            for below, column, shown in self._rows(text, spans, context):
                line = f"{paint(first + below)}{mark}" if with_number else ""
                yield f"{lead}{line}{paint(column) + mark if column and self._column else ''}{shown}\n"

    def _rows(self, text: str, spans: list[int], context: bool) -> Iterator[tuple[int, int, str]]:
        """For each row: how many lines down the text it is, its column (0 for none), and what it shows."""
        choices = self._choices
        if not (spans and (choices.only_matching or choices.vimgrep)):
            column = self._bytes(text, 0, spans[0]) + 1 if spans else 0
            for below, (line, own) in enumerate(_lines(text, spans) if "\n" in text else [(text, spans)]):
                yield below, column, self._shown(line, own, context)
            return
        below = done = line_start = 0
        for start, end in zip(spans[::2], spans[1::2], strict=True):
            if breaks := text.count("\n", done, start):
                below, line_start = below + breaks, text.rfind("\n", 0, start) + 1
            done, column = start, self._bytes(text, line_start, start) + 1
            if not choices.only_matching:
                line = text[line_start:].partition("\n")[0]
                own = [start - line_start, min(end - line_start, len(line))]
                yield below, column, self._shown(line, own, context)
                continue
            for further, piece in enumerate(text[start:end].split("\n")):
                if piece or "\n" not in text:
                    shown = self._shown(piece, [0, len(piece)], context)
                    yield below + further, 1 if further else column, shown

    def _bytes(self, text: str, start: int, end: int) -> int:
        return end - start if not self._column or text.isascii() else len(text[start:end].encode())

    def _shown(self, text: str, spans: list[int], context: bool) -> str:
        choices = self._choices
        if choices.trim and (indent := len(text) - len(text.lstrip(_INDENT))):
            text, spans = text[indent:], [max(0, edge - indent) for edge in spans]
        if choices.max_columns:
            # Ripgrep counts the line end too, where it prints the line as it was read.
            as_read = not (spans and (choices.only_matching or choices.replacement is not None))
            if len(text.encode(errors="replace")) + as_read > choices.max_columns:
                return self._shortened(text, spans, context)
        return self._painted(text, spans)

    def _shortened(self, text: str, spans: list[int], context: bool) -> str:
        choices = self._choices
        if choices.preview:
            kept, more = choices.max_columns, sum(start >= choices.max_columns for start in spans[::2])
            rest = f"{more} more match{'es' * (more != 1)}" if spans else "omitted end of long line"
            return f"{self._painted(text[:kept], [min(edge, kept) for edge in spans])} [... {rest}]"
        if spans and not choices.only_matching:
            return f"[Omitted long line with {len(spans) // 2} matches]"
        return f"[Omitted long {'context' if context else 'matching'} line]"

    def _painted(self, text: str, spans: list[int]) -> str:
        if not self._printer.coloured:
            return harmless(text)
        parts = zip(pairwise([0, *spans, len(text)]), cycle((False, True)))
        return "".join(
            self._printer.paint("match", text[a:b]) if matches else harmless(text[a:b])
            for (a, b), matches in parts
        )


def _lines(text: str, spans: list[int]) -> Iterator[tuple[str, list[int]]]:
    """Each line of a text, with its part of each match."""
    start = 0
    for line in text.split("\n"):
        end = start + len(line)
        own = spans[bisect_right(spans, start) // 2 * 2 : (bisect_right(spans, end) + 1) // 2 * 2]
        yield line, [min(max(edge, start), end) - start for edge in own]
        start = end + 1
