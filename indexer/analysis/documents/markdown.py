"""The headings of Markdown and MDX, as markdown-it-py finds them."""

import re
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.utils import EnvType

from indexer.analysis.documents.front_matter import read_front_matter
from indexer.analysis.documents.headings import LONGEST_HEADING, Heading, Structure, one_line
from indexer.analysis.documents.lines import next_filled, scan
from indexer.analysis.documents.markdown_lines import block_end, fence_end
from indexer.analysis.documents.markdown_parser import parse_blocks

# markdown-it takes seconds a megabyte, and longer on odd input. Past these sizes a line scan first picks
# the lines that are headings, missing only those inside lists and quotes.
_MOST_CHARACTERS = 1_000_000
_MOST_LINES = 20_000
_MOST_QUOTE_STEPS = 500_000

_HEADING_LINE = re.compile(r" {0,3}(?:#{1,6}(?:[ \t]|$)|(?:=+|-+)[ \t]*$)")
_MDX_STATEMENT = re.compile(
    r"import\s+[\w{*'\"]|export\s+(?:const|let|var|default|function|class|async|[{*])"
)
_MDX_COMMENTS = {"{/*": "*/}", "<!--": "-->"}
_ATTRIBUTES = re.compile(r"\\?\{(?::? ?[#.][^\W\d][^{}]*|#[\w-]+|/\*.*\*/)\}$")
# Generated pages end every heading with one, and without it most need no inline parsing.
_LAST_ANCHOR = re.compile(r'<a name="[^"<>]*"></a>$')
_INLINE_MARKUP = re.compile(r"[\\`*_\[<&~]")
_BARE_TAG = re.compile(r"<(\w+)>")
_BREAK = re.compile(r"<br\b", re.IGNORECASE)


def read(lines: list[str], *, mdx: bool) -> Structure:
    start, title = read_front_matter(lines)
    # Whatever is hidden from the parser becomes a blank line, so that line numbers stay true.
    # Where "#" is typed with Option or AltGr, the space after it often comes out as a no-break one.
    source = [""] * start + [line.replace("#\xa0", "# ") for line in lines[start:]]
    if mdx:
        blank_mdx_code(source)
        source = [line.lstrip(" \t") for line in source]  # indentation means nothing in MDX
        start = next_filled(source, 0)
    find = _headings_of_huge if _is_too_costly(source) else _headings
    return Structure(find(source, mdx), start, title)


@cache
def _inline_parser() -> MarkdownIt:
    # The time spent on unclosed brackets grows with the nesting allowed, and headings need little.
    return MarkdownIt("commonmark", {"maxNesting": 5}).enable("strikethrough")


def _is_too_costly(source: list[str]) -> bool:
    if len(source) > _MOST_LINES or sum(map(len, source)) > _MOST_CHARACTERS:
        return True
    # Each quote that a plain line cuts short is first scanned to the next blank line, which is quadratic.
    steps = open_quotes = 0
    was_quote = False
    for line in source:
        is_quote = ">" in line and line.lstrip(" \t*+-.)0123456789").startswith(">")
        open_quotes = open_quotes + (was_quote and not is_quote) if line else 0
        steps += open_quotes
        was_quote = is_quote
    return steps > _MOST_QUOTE_STEPS


def _headings(source: list[str], mdx: bool) -> list[Heading]:
    references: EnvType = {}
    tokens = parse_blocks(source, references, mdx=mdx)
    return [
        Heading(int(token.tag[1]), _plain_text(tokens[index + 1].content, references), *token.map)
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    ]


def _headings_of_huge(source: list[str], mdx: bool) -> list[Heading]:
    headings = []
    for start, end in scan(source, block_end):
        if end - start <= 2 and _HEADING_LINE.match(source[end - 1]):
            found = _headings([line[: 2 * LONGEST_HEADING] for line in source[start:end]], mdx)
            headings += [heading._replace(start=start + heading.start, end=end) for heading in found]
    return headings


def blank_mdx_code(source: list[str]) -> None:
    """Blank imports, exports and comments, in which a `#` is no heading."""
    index = 0
    while index < len(source):
        if end := _mdx_code_end(source, index):
            source[index:end] = [""] * (end - index)
        index = end or fence_end(source, index) or index + 1


def _mdx_code_end(source: list[str], start: int) -> int | None:
    line = source[start].strip()
    for opener, closer in _MDX_COMMENTS.items():
        if line.startswith(opener):
            return next((i + 1 for i in range(start, len(source)) if closer in source[i]), len(source))
    if not _MDX_STATEMENT.match(source[start]) or (start and source[start - 1].strip()):
        return None
    backticks = 0
    for index in range(start, len(source)):
        backticks += source[index].count("`")
        if backticks % 2 == 0 and (not source[index].strip() or source[index].startswith("# ")):
            return index
    return len(source)


def _plain_text(content: str, references: EnvType) -> str:
    content = _LAST_ANCHOR.sub("", content[: 2 * LONGEST_HEADING])[:LONGEST_HEADING]
    content = _ATTRIBUTES.sub("", content)
    if not _INLINE_MARKUP.search(content):
        return one_line(content)
    tokens = _inline_parser().parseInline(content, references)[0].children or []
    text = one_line("".join(_token_text(token, content) for token in tokens))
    # Beside words an image is a badge; alone, it is a logo that stands for the name.
    return text or one_line(" ".join(token.content for token in tokens if token.type == "image"))


def _token_text(token: Token, heading: str) -> str:
    if token.type in ("text", "code_inline"):
        return token.content
    if token.type in ("softbreak", "hardbreak") or _BREAK.match(token.content):
        return " "
    # A tag that is never closed is the author's `List<T>` or `git add <path>`.
    bare = _BARE_TAG.fullmatch(token.content) if token.type == "html_inline" else None
    return token.content if bare and f"</{bare[1]}>" not in heading else ""
