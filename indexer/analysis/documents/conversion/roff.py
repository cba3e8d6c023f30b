"""The part of roff that both kinds of manual page use: requests, their arguments, and escapes."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

_NAME = r"(?:\((?P<{0}2>..)|\[(?P<{0}n>[^\]]*)\]|(?P<{0}1>.))"
_ESCAPE = re.compile(
    rf"""\\(?:\*{_NAME.format("string")}|\((?P<short>..)|\[(?P<long>[^\]]*)\]|C'(?P<quoted>[^']*)'|N'(?P<code>\d{{1,3}})'
    |[fFgkmMnVY][+-]?(?:\(..|\[[^\]]*\]|.)|s[+-]?(?:\(\d\d|\[[^\]]*\]|'[^']*'|[1-3]\d(?!\d)|\d)
    |[bDhHlLoRSvwxXZ]'[^']*'|(?P<plain>.)|$)""",
    re.VERBOSE,
)
_COMMENT = re.compile(r"""((?:[^\\]|\\[^"#])*+)\\["#]""")
_ARGUMENT = re.compile(r""""((?:[^"]|"")*+)"?|((?:[^\s\\]|\\.?)++)""")
_REQUEST = re.compile(r"[.']\s*([^\s\\]*)\s*(.*)")
_PLAIN = dict.fromkeys("&|^%:)/,cdupraz{}!", "") | dict.fromkeys("~0 t", " ") | {"e": "\\", "E": "\\"}
_SIGNS = (
    "em — en – hy - mi - pl + eq = aq ' dq \" lq “ rq ” Lq “ Rq ” oq ‘ cq ’ ga ` aa ´ ti ~ ha ^ rs \\ "
    "sl / ba | "
    "bv | or | br | ul _ ru _ bu • co © rg ® R ® tm ™ Tm ™ de ° mu × di ÷ +- ± <= ≤ >= ≥ != ≠ -> → <- ← la < "
    "ra > Fo « Fc » sc § dg † lB [ rB ] lC { rC } at @ sh # Do $ ss ß mc µ ** * Lt < Gt > Am & Ba | q \" Aq '"
)
_CHARACTERS = dict(zip(_SIGNS.split()[::2], _SIGNS.split()[1::2], strict=True))
_ACCENTS = {"'": "\u0301", "`": "\u0300", "^": "\u0302", ":": "\u0308", "~": "\u0303", ",": "\u0327"}
_LONGEST_STRING = 200


class Request(NamedTuple):
    name: str  # empty for a line of text
    text: str  # as written
    line: int


class Roff:
    def __init__(self) -> None:
        # Pod defines these under conditions, which are not evaluated.
        self._strings = {'L"': '"', 'R"': '"', "C`": '"', "C'": '"', "--": "—", "C+": "C++"}

    def requests(self, source: str) -> Iterator[Request]:
        """Without comments, definitions and conditions."""
        closer, depth = "", 0
        for text, number in _joined(source):
            request = _REQUEST.match(text)
            name, rest = request.groups() if request else ("", text)
            if closer:
                closer = "" if name == closer else closer
            elif depth or name in ("if", "ie", "el", "while"):
                depth = max(0, depth + text.count("\\{") - text.count("\\}"))
                if name == "ie" and rest.startswith("n .") and (own := _REQUEST.match(rest, 2)):
                    yield Request(own[1], own[2], number)  # what a terminal shows
            elif name in ("de", "de1", "am", "ig"):
                closer = "".join(rest.split()[name != "ig" :][:1]) or "."
            elif name == "ds":
                key, _, value = rest.partition(" ")
                self._strings.setdefault(key, self.plain(value.lstrip(' "'))[:_LONGEST_STRING])
            elif name or not request:
                yield Request(name, rest, number)

    def plain(self, text: str) -> str:
        return _ESCAPE.sub(self._escaped, text) if "\\" in text else text

    def _escaped(self, escape: re.Match[str]) -> str:
        if name := escape["string1"] or escape["string2"] or escape["stringn"]:
            return self._strings.get(name) or _CHARACTERS.get(name, "")
        if name := escape["short"] or escape["long"] or escape["quoted"]:
            return _character(name)
        return (
            chr(int(escape["code"])) if escape["code"] else _PLAIN.get(escape["plain"], escape["plain"] or "")
        )


def arguments(text: str) -> list[str]:
    return [bare or quoted.replace('""', '"') for quoted, bare in _ARGUMENT.findall(text)]


def _character(name: str) -> str:
    if name in _CHARACTERS:
        return _CHARACTERS[name]
    if re.fullmatch(r"u(?:1?[0-9A-F]{4}_?)+", name):
        return "".join(chr(int(code[:5], 16)) for code in name[1:].split("_") if code)
    if name[0] in _ACCENTS and len(name) == 2:
        return unicodedata.normalize("NFC", name[1] + _ACCENTS[name[0]])
    return ""


def _joined(source: str) -> Iterator[tuple[str, int]]:
    """A backslash at a line's end joins it with the next."""
    pieces: list[str] = []
    for number, line in enumerate(source.split("\n"), 1):
        if "\\" in line and (commented := _COMMENT.match(line)):
            line = commented[1] or "."
        if (len(line) - len(line.rstrip("\\"))) % 2:
            pieces.append(line[:-1])
        else:
            yield "".join([*pieces, line]), number
            pieces = []
