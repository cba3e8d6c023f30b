"""What a link can name in a Markdown page: headings, ids and blocks."""

import re

from indexer.analysis.documents.headings import LONGEST_HEADING
from indexer.analysis.documents.links.html import unescaped
from indexer.analysis.documents.links.model import Markup, name_key

_HEADING = re.compile(
    r"^[ \t>]*+(?:(?:[-*+]|\d+[.)]) +)?#{1,6}[ \t\xa0]++(.*+)"
    r"|^ {0,3}+([^\s>|].*+)\n {0,3}+(?:=++|-++)[ \t]*$",
    re.MULTILINE,
)
_CLOSING = re.compile(r"[ \t]#+$")
_ID = r"\{(?:/\*|:)? ?(?:\.[\w-]++ )*+#([^\s{}*]++)[^{}\n]{0,200}+\}"
_OWN_ID = re.compile(rf"\\?{_ID}$")
_CLASSES = re.compile(r"\{:? ?\.[^{}]*\}$")
_ANY_ID = re.compile(_ID)
_BLOCK_ID = re.compile(r"\^(?<![^\s\]]\^)[\w-]++(?=[ \t]*$)", re.MULTILINE)
_HTML_HEADING = re.compile(r"<h[1-6]\b[^<>]*+>(.{1,500}?)</h[1-6]>", re.DOTALL)
_MYST_LABEL = re.compile(r"\n\(([^()\n]++)\)=")
_API_REFERENCE = re.compile(r"\n::: ++(\w++)\.")
_TEMPLATE = re.compile(r"\{%-? *include|\{\{[<%] *include|\{\{#include|\{!.{1,200}\.md|<!-- *@include")
_INLINE = re.compile(
    r"(?P<ticks>`++)(?P<code>.+?)(?P=ticks)|\\(?P<escaped>[!-/:-@\[-`{-~])|</?[A-Za-z][^<>]*>|<!--.*?-->"
    r"|\[\[(?:[^\[\]|]*\|)?(?P<wiki>[^\[\]]*)\]\]|!\[[^\]]*\]\([^)]*\)"
    r"|\[(?P<text>(?:[^\[\]]|\[[^\]]*\])*+)\](?:\([^)]*\)|\[[^\]]*\])"
    r"|(?<!\w)(?P<marks>__?)(?P<stressed>[^\s_].*?)(?P=marks)(?!\w)"
)


def add_anchors(found: Markup, text: str, prose: str) -> None:
    """`prose` is the text with its code spans and comments hidden."""
    for match in _HEADING.finditer(prose):
        start, end = match.span(1 if match[1] is not None else 2)
        heading = _CLOSING.sub("", text[start:end].strip()[: 2 * LONGEST_HEADING]).strip()
        if own := _OWN_ID.search(heading):
            found.ids.add(own[1].removesuffix("\\"))
        heading = heading[: own.start()] if own else _CLASSES.sub("", heading)
        found.headings.append((_plain(heading.strip()), bool(own)))
    found.headings += ((_plain(match[1]).strip(), False) for match in _HTML_HEADING.finditer(prose))
    found.ids.update(_ANY_ID.findall(prose), map(str.lower, _BLOCK_ID.findall(prose)))
    found.ids.update(labels := _MYST_LABEL.findall(f"\n{prose}"))
    found.labels.update(map(name_key, labels))
    found.generated.update(f"{package}." for package in _API_REFERENCE.findall(f"\n{prose}"))
    if _TEMPLATE.search(text):
        found.generated.add("")


def _plain(heading: str) -> str:
    return unescaped(_INLINE.sub(_shown, heading))


def _shown(match: re.Match[str]) -> str:
    if inner := match["text"] or match["stressed"]:
        return _INLINE.sub(_shown, inner)
    return (match["code"] or "").strip() or match["escaped"] or match["wiki"] or ""
