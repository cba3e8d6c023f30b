"""The links of Markdown, MDX and wiki pages."""

import re

from indexer.analysis.documents.links import html
from indexer.analysis.documents.links.markdown_anchors import add_anchors
from indexer.analysis.documents.links.model import LineNumbers, Link, Markup, Syntax, name_key
from indexer.analysis.documents.links.prose import HIDDEN, masked, without_code_blocks

_TITLE = r"""(?:"[^"]{0,999}+"|'[^']{0,999}+'|\([^()]{0,999}+\))"""
_DEFINITION = re.compile(
    r"^[ \t>]*+(?:[-*+] +)?\[(?!\^)([^\[\]]{1,999}+)\]:[ \t]*+\n?[ \t]*+(<[^<>\n]*+>|\S++)"
    rf"(?:\s++{_TITLE})?[ \t]*$",
    re.MULTILINE,
)
# CommonMark allows no space in a bare path, but MkDocs does, and the writer meant a link.
_DESTINATION = re.compile(
    r"\(\s*+(<[^<>\n]*+>|(?:[^ \t\n()]++|\((?:[^ \t\n()]++|\([^ \t\n()]*+\))*+\))*+"
    r"|[^\n()\"'{]{1,300}\.[a-z]\w{1,3}(?:#[^\n()\"']{0,300})?)"
    rf"(?:\s++(?:{_TITLE}|=\d*x\d*))?\s*+\)"
)
_LABEL = re.compile(r"\[([^\[\]]{0,999}+)\]")
_TOKEN = re.compile(
    r"(?=[\[\]<\nh])(?:(?P<wiki>\[\[(?:[^\[\]\n]|\[[^\[\]\n]*+\]){1,999}+\]\](?![(\[]))"
    r"|[\[\]]|\n[ \t>]*+(?=\n)"
    rf"|{html.TAG}|<(?P<auto>[A-Za-z][\w+.-]{{1,31}}:[^\s<>]++)>|(?P<bare>\bhttps?://[^\s<>\[\]\"{HIDDEN}]++))"
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_WIKI_TEXT = re.compile(r"\\?\|")
# Tables of contents, citations, lists of numbers and the shell's tests.
_NO_PAGE = re.compile(r"_?toc_?|\d{1,3}|[-\d.]+,[-\d., ]+| .* |[\"'$\[].*", re.IGNORECASE)
_INCLUDE = re.compile(
    r"""^(?:import [^\n'"]*+['"](?=\.\.?/)|[ \t]*-+8<-+ +['"])([^\n'":]+\.mdx?)['":]""", re.MULTILINE
)
_MYST_ROLE = re.compile(rf"\{{(doc|ref)\}}({HIDDEN}+)")


def read(lines: list[str], *, mdx: bool) -> Markup:
    text = "\n".join(without_code_blocks(lines, mdx=mdx))
    reader = _Reader(text)
    add_anchors(reader.found, text, reader.prose)
    reader.read_definitions()
    reader.read_links()
    reader.read_extensions()
    return reader.found


class _Reader:
    """Patterns run on the prose, and what they find is cut from the text."""

    def __init__(self, text: str) -> None:
        self.text, self.prose, self.found = text, masked(text), Markup()
        self._lines = LineNumbers(text)
        self._definitions: dict[str, str] = {}

    def read_definitions(self) -> None:
        def take(match: re.Match[str]) -> str:
            self._definitions.setdefault(name_key(self._cut(match, 1)), _url(self._cut(match, 2)))
            return re.sub(r"[^\n]", " ", match[0])

        if "]:" in self.prose:
            self.prose = _DEFINITION.sub(take, self.prose)

    def read_links(self) -> None:
        opened: list[int] = []
        at = 0
        while match := _TOKEN.search(self.prose, at):
            start, at = match.span()
            if match[0] == "[":
                opened.append(start)
            elif match[0] == "]":
                at = self._close(opened.pop(), at) if opened else at
            elif match["wiki"]:
                at = at if self._wiki(match) else start + 1
            elif match["tag"]:
                html.add_tag(self.found, match["tag"], self._cut(match), start, self._lines)
            elif match["auto"]:
                self._add(start, self._cut(match, "auto"), "url")
            elif not match["bare"]:
                opened.clear()
            elif not opened:
                self._add(start, _without_punctuation(match[0]), "url")

    def read_extensions(self) -> None:
        for match in _INCLUDE.finditer(self.prose) if "import " in self.text or "8<" in self.text else ():
            self._add(match.start(), match[1], "file", includes=True)
        for match in _MYST_ROLE.finditer(self.prose):
            target = self._cut(match, 2).strip("`").removesuffix(">").rpartition("<")[2]
            self._add(match.start(), target, "doc" if match[1] == "doc" else "ref")

    def _close(self, start: int, end: int) -> int:
        """Adds the link, if these brackets are one, and returns where the prose goes on."""
        if inline := _DESTINATION.match(self.prose, end):
            self._add(start, _url(self._cut(inline, 1)), "url")
            return inline.end()
        if not self._definitions:
            return end
        label = _LABEL.match(self.prose, end)
        name = (label and self._cut(label, 1)) or self.text[start + 1 : min(end - 1, start + 1000)]
        if (target := self._definitions.get(name_key(name))) is None:
            return end
        self._add(start, target, "url")
        return label.end() if label else end

    def _wiki(self, match: re.Match[str]) -> bool:
        inside = self._cut(match)[2:-2]
        is_index = self.prose[match.start() - 1 : match.start()].encode().isalnum()
        if is_index or _NO_PAGE.fullmatch(inside) or name_key(inside) in self._definitions:
            return False
        self._add(match.start(), _WIKI_TEXT.split(inside)[0].strip(), "wiki")
        return True

    def _cut(self, match: re.Match[str], group: int | str = 0) -> str:
        return self.text[match.start(group) : match.end(group)]

    def _add(self, offset: int, target: str, syntax: Syntax, *, includes: bool = False) -> None:
        self.found.links.append(Link(self._lines.at(offset), target, syntax, includes))


def _url(destination: str) -> str:
    bare = destination[1:-1] if destination.startswith("<") and destination.endswith(">") else destination
    return html.unescaped(_ESCAPE.sub(r"\1", bare)).strip()


def _without_punctuation(url: str) -> str:
    url = url.rstrip(".,:;!?*_~'|»")
    return url.rstrip(").,") if url.count(")") > url.count("(") else url
