"""What a source file tells those who call it: signatures, docstrings and doc comments."""

import re
import textwrap
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from indexer.analysis.code.languages import language_of
from indexer.analysis.code.outline import outline
from indexer.analysis.code.visibility import is_crates_own
from indexer.analysis.model import Definition, Span

Lines = list[tuple[str, int]]  # each with its line on disk

_LONGEST_SIGNATURE = 3000  # bytes
_SHORT_TYPE = 30  # lines; such a type is shown whole
_MOST_OVERLOADS = 4
_SHOWN_WHOLE = frozenset({"interface", "type", "struct", "enum"})
_CALLED = frozenset({"function", "method"})
_VALUES = frozenset({"variable", "constant"})
_COMMENT_MARK = re.compile(r"^[ \t]*(?:/\*[*!]?|//[/!]?|\*(?!/)|#:?|--+)|[ \t]*\*+/[ \t]*$")
_DIRECTIVE = re.compile(r"\s*(?:go:|nolint|@__\w+__|#__\w+__|eslint|@ts-|type: |noqa|pylint:|fmt: )")
_QUOTED = re.compile(r"""[rRuU]?("{3}|'{3}|"|')(.*)\1""", re.DOTALL)
_BEFORE_DOCSTRING = re.compile(rb"[ \t]*:?(?:\s|#[^\n]*)*+")
_ALIAS = re.compile(rb"[{,]\s*(?:type )?([\w$]+) as (\w{2,})\s*(?=[,}])")
_MODULE_IN_QUOTES = re.compile(r"^.*[/@-][^.]*\.")


class Entry(NamedTuple):
    name: str  # qualified; empty for what a module says of itself
    line: int
    signature: Lines
    text: Lines


def entries_of(path: str, text: bytes) -> list[Entry]:
    """In file order. What is private or local has none."""
    return list(_Source(path, text).entries())


class _Source:
    def __init__(self, path: str, text: bytes) -> None:
        self._text, self._outline = text, outline(path, text)
        self._language = language.name if (language := language_of(path, text)) else ""
        self._starts = [0, *(each.end() for each in re.finditer(b"\n", text))]
        self._span_starts = [span.start for span in self._outline.spans]
        self._is_stub = path.endswith((".pyi", ".d.ts", ".d.mts", ".d.cts"))
        # A reserved word is exported as `_enum as enum`, and a bundler renames a clash to `parse$1`.
        self._aliases = {old.decode(): new.decode() for old, new in _ALIAS.findall(text) if new in old}
        self._named = {each.name: each for each in self._outline.definitions}

    def entries(self) -> Iterator[Entry]:
        if about := self._about():
            yield Entry("", about[0][1], [], about)
        last, overloads, shown_until = None, 0, 0
        for definition in self._outline.definitions:
            owner = self._named.get(definition.name.rpartition(".")[0])
            if (
                definition.line <= shown_until
                or (owner and owner.kind in _CALLED)
                or definition.kind == "namespace"
            ):
                continue
            entry = self._entry(definition)
            if self._is_private(definition) or not (entry.text or self._is_exported(definition)):
                continue
            if self._is_shown_whole(definition):
                shown_until = definition.end_line
            if last and last.name == entry.name:
                overloads += 1
                signature = last.signature + entry.signature * (overloads < _MOST_OVERLOADS)
                last = last._replace(signature=signature, text=max(last.text, entry.text, key=len))
            else:
                yield from [last] if last else ()
                last, overloads = entry, 0
        yield from [last] if last else ()

    def _entry(self, definition: Definition) -> Entry:
        end = self._signature_end(definition)
        signature = self._code(definition, end)
        if self._language != "python":
            text = self._comments(self._starts[definition.start_line - 1], definition.name_offset)
        else:
            text = self._docstring(definition, end)
            if maker := self._named.get(f"{definition.name}.__init__"):
                own = self._code(maker, self._signature_end(maker))
                signature += [(f"    {line}", number) for line, number in own]
        name = self._aliases.get(definition.name) or _MODULE_IN_QUOTES.sub("", definition.name)
        return Entry(name, definition.line, signature, text)

    def _is_private(self, definition: Definition) -> bool:
        if self._language == "go":
            return not all(each[:1].isupper() for each in definition.name.split("."))
        if self._language == "rust" and is_crates_own(self._text, definition):
            return True
        name = self._aliases.get(definition.name) or definition.name.rpartition(".")[2]
        is_marked = name.startswith(("_", "#", "~")) and not (name.endswith("__") and name[:2] == "__")
        return is_marked or b"private " in self._before(definition)

    def _is_exported(self, definition: Definition) -> bool:
        """Whether it is worth a section though it has no text."""
        if self._language == "rust":
            return bool(re.search(rb"\bpub |macro_rules", self._before(definition)))
        if self._language == "go" or definition.name.endswith("__"):
            return self._language == "go"
        return definition.kind not in _VALUES or self._is_stub or b"export" in self._before(definition)

    def _before(self, definition: Definition) -> bytes:
        return self._text[
            max(self._starts[definition.line - 1], definition.name_offset - 100) : definition.name_offset
        ]

    def _is_shown_whole(self, definition: Definition) -> bool:
        return definition.kind in _SHOWN_WHOLE and definition.end_line - definition.line < _SHORT_TYPE

    def _signature_end(self, definition: Definition) -> int:
        """The outline cuts a long one short. Here it goes on until its brackets close."""
        start, end = definition.signature_start, definition.signature_end
        last = self._line_end(definition.end_line)
        if self._is_shown_whole(definition):
            return last
        while self._text.count(b"(", start, end) > self._text.count(b")", start, end) and end < last:
            end = self._line_end(self._line_at(end + 1))
        return end

    def _code(self, definition: Definition, end: int) -> Lines:
        start = definition.signature_start
        line = self._line_at(start)
        margin = re.match(rb"[ \t]*", self._text[self._starts[line - 1] : start])
        code = (margin[0] if margin else b"") + self._text[start : min(end, start + _LONGEST_SIGNATURE)]
        cut = " …" * (end - start > _LONGEST_SIGNATURE)
        return _numbered(textwrap.dedent(code.decode(errors="ignore")) + cut, line)

    def _docstring(self, definition: Definition, signature_end: int) -> Lines:
        """A variable's follows it, or is a comment above it."""
        if definition.kind not in _VALUES:
            return self._string_after(signature_end)
        above = self._comments(self._starts[definition.start_line - 1], definition.name_offset)
        return self._string_after(self._line_end(definition.end_line)) or above

    def _string_after(self, offset: int) -> Lines:
        start = gap.end() if (gap := _BEFORE_DOCSTRING.match(self._text, offset)) else offset
        spans = self._spans(start, start + 2)
        if not (spans and (quoted := _QUOTED.fullmatch(self._text[start : spans[0].end].decode()))):
            return []
        first, _, rest = quoted[2].partition("\n")
        return _filled(_numbered(f"{first.strip()}\n{textwrap.dedent(rest)}", self._line_at(start)))

    def _comments(self, start: int, end: int) -> Lines:
        lines = [
            (_COMMENT_MARK.sub("", line), number)
            for span in self._spans(start, end)
            if span.kind == "comment"
            for line, number in _numbered(
                self._text[span.start : span.end].decode().rstrip(), self._line_at(span.start)
            )
        ]
        return _filled([(line.removeprefix(" "), n) for line, n in lines if not _DIRECTIVE.match(line)])

    def _about(self) -> Lines:
        if self._language == "python":
            return self._string_after(0)
        if self._language == "go" and (found := re.search(rb"(?m)^(?:// ?|/\*\s*)Package ", self._text)):
            return self._comments(found.start(), self._text.find(b"\npackage ", found.start()))
        if self._language == "rust" and (found := re.search(rb"(?m)^(?://![^\n]*\n)+|^/\*!", self._text)):
            return self._comments(*found.span())
        return []

    def _spans(self, start: int, end: int) -> list[Span]:
        return self._outline.spans[
            bisect_left(self._span_starts, start) : bisect_left(self._span_starts, end)
        ]

    def _line_at(self, offset: int) -> int:
        return bisect_left(self._starts, offset + 1)

    def _line_end(self, line: int) -> int:
        return self._starts[line] - 1 if line < len(self._starts) else len(self._text)


def _numbered(text: str, first: int) -> Lines:
    return [(line, number) for number, line in enumerate(text.split("\n"), first)]


def _filled(lines: Lines) -> Lines:
    filled = [place for place, (line, _) in enumerate(lines) if line.strip()]
    return lines[filled[0] : filled[-1] + 1] if filled else []
