"""markdown-it's block rules, run on lines that are already split.

Only the stretches that bear on headings are parsed. markdown-it's own set-up is replaced: it visits
every character in Python and counts a lone CR as a line end. The tables filled here are the ones that its
plugins read.
"""

import re
from functools import cache
from itertools import accumulate, pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from markdown_it.utils import EnvType

from indexer.analysis.documents.lines import indent

# A line that may, inside any quotes and lists, be a heading or an underline, open or close a fence, or open
# raw HTML. The filter may keep too much, never too little.
_MAY_MATTER = re.compile(r"[ \t>*+\d.)-]*+(?:[#<]|```|~~~|=++\s*$|\s*$)")
# The ends of raw HTML blocks all have ">"; a link definition may turn a heading's brackets into a link.
_MAY_MATTER_ANYWHERE = (">", "]:")


def parse_blocks(lines: list[str], references: EnvType, *, mdx: bool) -> list[Token]:
    """Return block tokens, all headings among them, and add link definitions to `references`."""
    lines = _without_plain_stretches(lines)
    parser = _parser(mdx)
    state = StateBlock("", parser, references, [])
    state.src = "\n".join(lines) + "\n"
    # Each table ends with an entry for an empty line past the last.
    state.bMarks = list(accumulate((len(line) + 1 for line in lines), initial=0))
    state.eMarks = [start - 1 for start in state.bMarks[1:]] + [len(state.src)]
    state.tShift = [len(line) - len(line.lstrip(" \t")) for line in lines] + [0]
    state.sCount = [*map(indent, lines), 0]
    state.bsCount = [0] * (len(lines) + 1)
    state.lineMax = len(lines)
    parser.block.tokenize(state, 0, state.lineMax)
    return state.tokens


def _without_plain_stretches(lines: list[str]) -> list[str]:
    """Blank the prose, lists and tables that neither hold a heading nor change how later lines are read.

    An unindented line after a blank one closes every paragraph, list item and quote, so the stretches
    between such lines are independent, but for fences and raw HTML.
    """
    starts = [i for i, line in enumerate(lines) if line[:1].strip() and not (i and lines[i - 1].strip(" \t"))]
    kept = lines.copy()
    for start, end in pairwise([*starts, len(lines)]):
        if not any(map(_may_matter, filter(None, lines[start:end]))):
            kept[start:end] = [""] * (end - start)
    return kept


def _may_matter(line: str) -> bool:
    return not line.isspace() and (
        any(mark in line for mark in _MAY_MATTER_ANYWHERE) or bool(_MAY_MATTER.match(line))
    )


@cache
def _parser(mdx: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("table")
    # MDX has no indented code, and Markdown goes on inside its tags.
    return parser.disable(["code", "html_block"]) if mdx else parser
