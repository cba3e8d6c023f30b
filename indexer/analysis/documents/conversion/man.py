"""A manual page, in the man or the mdoc macros."""

import gzip
import io
import re
import zlib

from indexer.analysis import limits
from indexer.analysis.documents.conversion import mdoc
from indexer.analysis.documents.conversion.draft import Draft, table_row
from indexer.analysis.documents.conversion.mdoc import GLUE
from indexer.analysis.documents.conversion.roff import Request, Roff, arguments
from indexer.analysis.documents.headings import one_line
from indexer.analysis.documents.refusals import RefusedError
from indexer.text.decoding import decode
from indexer.text.formats import is_binary_document

_LEVELS = {"SH": 2, "Sh": 2, "SS": 3, "Ss": 3}
_BREAKS = frozenset(("PP", "LP", "P", "HP", "sp", "Pp", "Lp", "Bl", "El", "Rs", "Re", "YS"))
_FONTS = frozenset(("B", "I", "SM", "SB", "UR", "MT", "UE", "ME", "SY", "OP", "URL", "MTO"))
_ALTERNATING = frozenset(("BR", "RB", "IR", "RI", "BI", "IB"))
_GLUED = re.compile(rf" *{GLUE}[ {GLUE}]*")
_BULLETS = ("•", "*", "-", "o", "")


def convert(path: str, content: bytes) -> Draft:
    source = _unpacked(content) if is_binary_document(path) else content
    if not limits.is_parsable_document(source):
        raise RefusedError("over_limits")
    writer = _Writer()
    for request in writer.roff.requests(source.decode()):
        writer.take(request._replace(line=0) if is_binary_document(path) else request)
    writer.end_block()
    return writer.draft if writer.draft.title else Draft()


def _unpacked(content: bytes) -> bytes:
    try:
        return decode(gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.PARSED_BYTES + 1)) or b""
    except (OSError, EOFError, zlib.error):
        raise RefusedError("damaged") from None


class _Writer:
    def __init__(self) -> None:
        self.draft, self.roff = Draft(), Roff()
        self._words: list[str] = []
        self._first = self._last = 0
        self._name = self._awaited = ""  # the second: the request that takes the next line as its argument
        self._verbatim: list[tuple[str, int]] | None = None
        self._table: list[Request] | None = None
        self._is_item = self._is_tag = False
        self._is_spaced = True

    def take(self, request: Request) -> None:
        name, text, line = request
        if self._table is not None and name != "TE":
            self._table.append(request)
        elif not name:
            self._text(self.roff.plain(text) + GLUE * text.endswith("\\c"), line)
        elif name in _FONTS or name in _ALTERNATING:
            if words := self._words_of(request):
                self._text(words, line)
        elif name in mdoc.MACROS or name[0] == "%" or name in ("Nd", "It", "Dl", "D1"):
            self._mdoc(name, arguments(text), line)
        else:
            self._structure(name, [self.roff.plain(each) for each in arguments(text)], line)

    def end_block(self) -> None:
        if self._table:
            self._write_table(self._table)
        self.draft.code(self._verbatim or ())
        self._end_paragraph()
        self._verbatim, self._table, self._is_item = None, None, False

    def _words_of(self, request: Request) -> str:
        words = ("" if request.name in _ALTERNATING else " ").join(arguments(request.text))
        return self.roff.plain(words) + GLUE * words.endswith("\\c")

    def _structure(self, name: str, given: list[str], line: int) -> None:
        if name in ("TH", "Dt") and given:
            self.draft.title = f"{given[0].lower()}({''.join(given[1:2])})"
        elif name in _LEVELS:
            self.end_block()
            self._awaited = "" if given else name
            self.draft.heading(_LEVELS[name], " ".join(given), line)
        elif name in ("TP", "TQ", "IP"):
            self.end_block()
            self._open_item("".join(given[:1]) if name == "IP" else None, line)
        elif name in ("nf", "EX", "TS") or (name == "Bd" and {"-literal", "-unfilled"} & {*given}):
            if self._verbatim is None or name == "TS":
                self.end_block()
                self._verbatim, self._table = (None, []) if name == "TS" else ([], None)
        elif name in ("fi", "EE", "Ed", "TE"):
            self.end_block()
        elif name in _BREAKS:
            self._text("", line)
        elif name == "RS" and self._words and not self._is_item:
            self._words.append("\n")  # DocBook writes an option so, with its text indented below it
        elif name == "br":
            self._words.append("\n")
        elif name == "Sm":
            self._is_spaced = given != ["off"]
            self._words.append("\1")

    def _open_item(self, tag: str | None, line: int) -> None:
        """Without a tag, the next line is the tag."""
        self._is_item, self._is_tag = tag != "", tag is None
        if tag and tag.strip() not in _BULLETS:
            self._text(tag + GLUE + ":" * tag[-1].isalnum() + "\1", line)

    def _mdoc(self, name: str, given: list[str], line: int) -> None:
        if name == "Nm" and given and not self._name:
            self._name = given[0]
        words = mdoc.words_of([name, *given] if name in mdoc.MACROS else given, self._name)
        text = self.roff.plain((" " if self._is_spaced else GLUE).join(words))
        if name in ("It", "Dl", "D1"):
            self.end_block()
            self._is_item, self._is_tag = name == "It", name == "It" and bool(text) and "Xo" not in given
        if name == "Dl":
            self.draft.code([(_unglued(text), line)])
        elif text:
            self._text("— " * (name == "Nd") + text + GLUE * (not self._is_spaced), line)

    def _text(self, text: str, line: int) -> None:
        if self._awaited:
            self.draft.heading(_LEVELS[self._awaited], _unglued(text), line)
            self._awaited = ""
        elif self._verbatim is not None:
            self._verbatim.append((_unglued(text), line))
        elif not text.strip():
            self._end_paragraph()
        else:
            self._first, self._last = self._first or line, line
            self._words.append(text + ":" * (self._is_tag and not text.endswith((GLUE, ":"))))
            self._is_tag = self._is_tag and text.endswith(GLUE)

    def _end_paragraph(self) -> None:
        lines = filter(None, map(one_line, _unglued(" ".join(self._words)).split("\n")))
        if text := "\n".join(lines):
            self.draft.block("- " * self._is_item + text, self._first, self._last)
            self._is_item = False
        self._words, self._first = [], 0

    def _write_table(self, requests: list[Request]) -> None:
        """Its options and layout come first, and end with a full stop. A cell in `T{ T}` spans lines."""
        self.draft.gap()
        option = re.search(r"tab ?\((.)\)", requests[0].text)
        is_layout, row, first = True, "", 0
        for request in requests:
            name, text, line = request
            if is_layout or name == "T&":
                is_layout = not text.rstrip().endswith(".")
            elif text not in ("_", "=") and (not name or name in _FONTS or name in _ALTERNATING):
                row, first = (
                    f"{row} {self._words_of(request) if name else self.roff.plain(text)}",
                    first or line,
                )
                if row.count("T{") <= row.count("T}"):
                    cells = _unglued(re.sub(r"T[{}]", "", row)).split(option[1] if option else "\t")
                    self.draft.add(table_row(cells), first, line)
                    row, first = "", 0


def _unglued(text: str) -> str:
    return _GLUED.sub("", text).replace("\1", " ")
