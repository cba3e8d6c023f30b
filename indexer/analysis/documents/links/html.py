"""The links and ids of HTML tags, in a page of their own or amid Markdown and JSX."""

import re
from html import unescape
from urllib.parse import urljoin

from indexer.analysis.documents.links.model import LineNumbers, Link, Markup

TAG = r"""<(?P<tag>[A-Za-z][\w.:-]*+)(?=\s)(?:[^<>"']++|"[^"]{0,9999}+"|'[^']{0,9999}+')*+>"""

_TAG_OR_HIDDEN = re.compile(
    rf"<!--.*?(?:-->|\Z)|<(?:script|style|textarea)>.*?(?:</(?:script|style|textarea)|\Z)|{TAG}", re.S | re.I
)
_RAW_TEXT_ENDS = {name: re.compile(rf"</{name}|\Z", re.I) for name in ("script", "style", "textarea")}
_ATTRIBUTE = re.compile(r"""\s([^\s=]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>{][^\s>]*+))""")
_ENTITY = re.compile(r"&#?\w+;")
_CANDIDATE = re.compile(r"(?:^|,)\s*([^\s,]\S*?)(?=,?\s|,?$)")
# Their `href` names a server or a state of the site, and no file.
_NO_FILE = re.compile(r"""\brel=["']?(?:preconnect|dns-prefetch)""", re.I)


def read(text: str) -> Markup:
    found, lines, at, base = Markup(), LineNumbers(text), 0, ""
    while match := _TAG_OR_HIDDEN.search(text, at):
        at, tag = match.end(), (match["tag"] or "").lower()
        if tag == "base":
            base = dict(_attributes(match[0])).get("href", (0, ""))[1]
        elif tag:
            add_tag(found, match["tag"], match[0], match.start(), lines)
        if tag in _RAW_TEXT_ENDS and (end := _RAW_TEXT_ENDS[tag].search(text, at)):
            at = end.end()
    if base.startswith(("/", "http://", "https://")):
        found.links = [link._replace(target=_from_base(base, link.target)) for link in found.links]
    return found


def add_tag(found: Markup, tag: str, source: str, offset: int, lines: LineNumbers) -> None:
    if _NO_FILE.search(source):
        return
    for name, (start, value) in _attributes(source):
        if name == "id" or (name == "name" and tag.lower() == "a"):
            found.ids.add(value)
        elif name in ("href", "src", "poster", "srcset") or (name, tag) == ("to", "Link"):
            targets = _CANDIDATE.findall(value) if name == "srcset" else [value]
            found.links += (Link(lines.at(offset + start), target, "href") for target in targets)


def unescaped(text: str) -> str:
    """Only whole entities: `?a=1&copy=2` has none."""
    return _ENTITY.sub(lambda match: unescape(match[0]), text) if "&" in text else text


def _attributes(source: str) -> list[tuple[str, tuple[int, str]]]:
    return [
        (match[1].lower(), (match.start(1), unescaped(match[2] or match[3] or match[4] or "").strip()))
        for match in _ATTRIBUTE.finditer(source)
    ]


def _from_base(base: str, target: str) -> str:
    try:
        return urljoin(base, target)
    except ValueError:
        return target
