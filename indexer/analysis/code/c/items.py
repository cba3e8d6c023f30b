"""The plainest items at the top of a C file, which a pattern reads as the grammar would.

They are nine tenths of all, and most files have no other.
"""

import re
from bisect import bisect_right

from indexer.analysis.code.findings import Candidate, Findings, Range


def _nested(depth: int) -> str:
    """What is between two brackets or braces."""
    return rf"(?:[^(){{}}]++|[({{]{_nested(depth - 1)}[)}}])*+" if depth else r"[^(){}]*+"


_INSIDE = _nested(8)
_PRIMITIVE = r"(?:unsigned|signed|short|long|int|char|double)\b"
_QUALIFIER = r"(?:static|inline|const|volatile|__inline__|__inline)\b"
_NAME = rf"(?!(?:typedef|extern|struct|union|enum|return|else|asm)\b|{_PRIMITIVE}|{_QUALIFIER})[A-Za-z_]\w*+"
_TYPE = rf"""(?:{_QUALIFIER}\s++)*+ (?: (?:struct|union|enum)\s++\w++ | (?:{_PRIMITIVE}\s*+)++ | {_NAME} )
             (?:[\s*]++|{_QUALIFIER})*+"""
_BRACKETS = r"\((?:[^(){};]++|\((?:[^(){};]++|\([^(){};]*+\))*+\))*+\)"
_VALUE = rf"(?:[^(){{}},;]++|{_BRACKETS})"
_WORD, _ASSIGNED = r"[A-Za-z_]\w*+", rf"(?:\s*+={_VALUE}++)?"
_BODY = r"\{\s?\}"  # what is left of one that the parser is spared
_ITEM = re.compile(
    rf"""\s*+(?P<item>
      (?P<external>extern\s++)?+ {_TYPE} (?P<name>{_NAME})\s*+
        (?: {_BRACKETS}\s*+ (?: (?P<function>{_BODY}) | ; )
          | (?:\[[^\[\]{{}};]*+\]\s*+)*+ (?:=\s*+(?:{_BODY}\s*+|{_VALUE}++))? ;(?P<variable>) )
    | (?:struct|union)\s++(?P<record>\w++)\s*+(?P<struct>{_BODY})?\s*+;
    | enum\b\s*+(?P<enumeration>\w*+)\s*+
        (?P<enum>\{{(?:\s*+{_WORD}{_ASSIGNED}\s*+(?:,|(?=\}})))*+\s*+\}})\s*+;
    | (?P<call>{_NAME}){_BRACKETS};
    | (?P<other> (?:[^;(){{}}]++|[({{]{_INSIDE}[)}}])+? (?:;|(?<=\))\s*+\{{{_INSIDE}\}}) | ; | .++ )
    )""".encode(),
    re.VERBOSE | re.DOTALL,
)
_ENUMERATORS = re.compile(f"({_WORD}){_ASSIGNED}".encode())
_OLD_STYLE = re.compile(rb";\s*+\{")  # parameters that are declared between the brackets and the body


def read_items(code: bytes, found: Findings) -> tuple[bytes, list[Range], list[Range]]:
    """The code without the items that it has read, where in those calls may be, and the runs of others."""
    if _OLD_STYLE.search(code):
        return code, [], []
    rest, calling, others = bytearray(b" " * len(code)), [], list[Range]()
    follows_other = False
    for item in _ITEM.finditer(code.rstrip()):
        start, end = span = item.span("item")
        if follows_other and not item["other"]:
            rest[start] = ord(";")  # or recovery from an error would join items that are far apart
        if item["other"]:
            others.append((others.pop()[0] if follows_other else start, end))
        follows_other = bool(item["other"])
        if item["function"]:
            _define(item, "function", "name", end, item.start("function"), found)
        elif item["other"]:
            rest[start:end] = item["item"]
        elif item["struct"]:
            _define(item, "struct", "record", item.end("struct"), item.start("struct"), found)
        elif item["enum"]:
            _read_enum(item, found)
            calling.append(span)
        elif item["call"]:
            calling.append(span)
        elif item["variable"] is not None:
            calling.append(span)
            if not item["external"]:
                _define(item, "variable", "name", end, None, found)
    return bytes(rest), calling, others


def confine(found: Findings, others: list[Range]) -> None:
    """Cuts each definition to its run. One that recovery has stretched would own the items in between."""
    starts = [start for start, _ in others]
    for offset, each in found.candidates.items():
        first, last = others[n] if (n := bisect_right(starts, offset) - 1) >= 0 else (0, 0)
        if offset < last and (each.start < first or each.end > last):
            body = each.body_start if each.body_start is not None and each.body_start < last else None
            start, end = max(each.start, first), min(each.end, last)
            found.candidates[offset] = each._replace(start=start, end=end, body_start=body)


def _define(item: re.Match[bytes], kind: str, name: str, end: int, body: int | None, found: Findings) -> None:
    offset = item.start(name)
    found.candidates[offset] = Candidate(item.start("item"), end, kind, item[name].decode(), offset, body)


def _read_enum(item: re.Match[bytes], found: Findings) -> None:
    start, end = item.span("enum")
    if item["enumeration"]:
        _define(item, "enum", "enumeration", end, start, found)
    for each in _ENUMERATORS.finditer(item.string, start, end):
        first = each.start()
        last = first + len(each[0].rstrip())
        found.candidates[first] = Candidate(first, last, "constant", each[1].decode(), first, None)
