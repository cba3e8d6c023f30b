"""A Word document, as it reads with its tracked changes accepted: headings, lists, tables and notes."""

import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from indexer.analysis import limits
from indexer.analysis.documents.conversion.draft import Draft, table_row, table_rule
from indexer.analysis.documents.refusals import RefusedError

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")  # the stream that holds the zip file
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")  # "Strict Open XML" differs in its namespaces
_P, _TABLE, _ROW, _CELL, _VALUE, _ID = map(qn, ("w:p", "w:tbl", "w:tr", "w:tc", "w:val", "w:id"))
_TEXTS = (qn("w:t"), qn("m:t"))
_SIGNS = {qn("w:tab"): "\t", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_NOTES = {qn("w:footnoteReference"): "footnotes", qn("w:endnoteReference"): "endnotes"}
# A text box is written twice, the second time for older programs.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_UNSEEN = frozenset((_FALLBACK, *map(qn, ("w:del", "w:moveFrom", "w:pPr", "w:rPr"))))
_HEADING_STYLE = re.compile(r"(?:heading|заголовок) ?([1-9])")
_CODE_STYLE = re.compile(r"\bcode\b|preformatted|verbatim")
_BODY_LEVEL = 9  # the outline level of plain text
_MOST_BASES = 10


def convert(path: str, content: bytes) -> Draft:
    if not content.startswith(b"PK") and _ENCRYPTED in content:
        raise RefusedError("encrypted")
    try:
        writer = _Writer(docx.Document(_markup_alone(content)))
    except (RefusedError, MemoryError):
        raise
    except Exception:  # of the zip file, its compression, the XML or the package: they have no common base
        raise RefusedError("damaged") from None
    draft = writer.written()
    if not draft.lines and b"word/media/" in content:
        raise RefusedError("scanned")
    return draft


def _markup_alone(content: bytes) -> io.BytesIO:
    """The package with its pictures emptied, and within the limits: the library unpacks all that it is given.

    Each tag costs memory, whatever its length.
    """
    repacked, room, tags = io.BytesIO(), limits.UNPACKED_BYTES, 0
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(repacked, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            markup = b""
            if name.endswith((".xml", ".rels")):
                if source.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise RefusedError("damaged")  # the others are unpacked without a bound
                with source.open(name) as member:
                    markup = member.read(room + 1)
            room, tags = room - len(markup), tags + limits.tags_in(markup)
            if room < 0 or tags > limits.MOST_TAGS:
                raise RefusedError("over_limits")
            target.writestr(name, _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", markup))
    return repacked


class _Writer:
    def __init__(self, document: Any) -> None:
        self._body, self._draft = document.element.body, Draft()
        self._styles = {each.get(qn("w:styleId")): each for each in document.styles.element}
        self._style = cache(self._read_style)
        self._notes = {
            (kind, note.get(_ID)): note
            for relation in document.part.rels.values()
            if (kind := relation.reltype.rpartition("/")[2]) in _NOTES.values()
            for note in parse_xml(relation.target_part.blob)
        }
        self._code: list[str] = []
        self._in_list = False

    def written(self) -> Draft:
        for block in _inside(self._body, _P, _TABLE) if self._body is not None else ():
            if len(block):
                (self._paragraph if block.tag == _P else self._table)(block)
        self._end_code()
        return self._draft

    def _paragraph(self, paragraph: Any) -> None:
        draft, text, own = self._draft, self._text(paragraph), paragraph.find(qn("w:pPr"))
        name, level, is_item = self._style(_value(own, "w:pStyle"))
        if _CODE_STYLE.search(name):
            self._code.append(text)
            return
        self._end_code()
        if not text.strip() or name.startswith("toc "):
            return
        is_item = (_value(own, "w:numPr", "w:numId") or "01"[is_item]) != "0"
        if name == "title" and not draft.title:
            draft.title = text
        if level := _level(own) or level:
            draft.heading(level, text)
        else:
            if not (is_item and self._in_list):
                draft.gap()
            depth = min(_number(_value(own, "w:numPr", "w:ilvl")), _BODY_LEVEL)
            draft.add(("  " * depth + "- ") * is_item + text.strip())
        self._in_list = is_item and not level

    def _end_code(self) -> None:
        self._draft.code((line, 0) for line in self._code)
        self._code = []

    def _table(self, table: Any) -> None:
        self._end_code()
        self._draft.gap()
        self._in_list = False
        rows = ([self._text(cell) for cell in _inside(row, _CELL)] for row in _inside(table, _ROW))
        for number, cells in enumerate(row for row in rows if any(map(str.strip, row))):
            self._draft.add(table_row(cells) + f"\n{table_rule(len(cells))}" * (not number))

    def _text(self, element: Any) -> str:
        """A note stands where it is referred to."""
        pieces = []
        for child in element:
            if child.tag in _TEXTS:
                pieces.append("^" * _is_exponent(child) + (child.text or ""))
            elif child.tag in _NOTES:
                note = self._notes.pop((_NOTES[child.tag], child.get(_ID)), ())
                pieces.append(f" [Note: {self._text(note).strip()}]")
            elif child.tag not in _UNSEEN:
                text = _SIGNS.get(child.tag) or self._text(child)
                pieces.append(f"\n{text}\n" if child.tag == _P else text)
        return "".join(pieces)

    def _read_style(self, id: str) -> tuple[str, int, bool]:
        """Its name, its level if it is a heading's, and whether it is a list's. It inherits the last two."""
        name, level, is_item = _value(self._styles.get(id), "w:name").lower(), 0, False
        for _ in range(_MOST_BASES):
            if (style := self._styles.get(id)) is None:
                break
            named = _HEADING_STYLE.fullmatch(_value(style, "w:name").lower())
            level = level or (int(named[1]) if named else _level(style.find(qn("w:pPr"))))
            is_item = is_item or _value(style, "w:pPr", "w:numPr", "w:numId") not in ("", "0")
            id = _value(style, "w:basedOn")
        return name, level, is_item


def _is_exponent(text: Any) -> bool:
    """Run together, 10 to the 6th would read as 106."""
    is_number = (text.text or "").strip("-\u2212").isdecimal()
    return is_number and _value(text.getparent(), "w:rPr", "w:vertAlign") == "superscript"


def _inside(element: Any, *tags: str) -> Iterator[Any]:
    """The outermost with these tags, through content controls and tracked insertions."""
    for child in element:
        if child.tag in tags:
            yield child
        elif child.tag not in _UNSEEN:
            yield from _inside(child, *tags)


def _value(element: Any, *path: str) -> str:
    for name in path:
        element = None if element is None else element.find(qn(name))
    return "" if element is None else str(element.get(_VALUE, ""))


def _level(properties: Any) -> int:
    written = _value(properties, "w:outlineLvl")
    return _number(written) + 1 if written and _number(written) < _BODY_LEVEL else 0


def _number(text: str) -> int:
    return int(text[:3]) if text.isdecimal() else 0
