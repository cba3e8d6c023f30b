"""Where a page includes another file, in each tool's syntax. Ranges of lines are indexes: [start, end)."""

import re
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from indexer.analysis.documents.lines import indented_end
from indexer.analysis.documents.markdown_lines import fence_end

Tool = Literal["mkdocs", "sphinx", "obsidian"]

_SIGNS = ("8<-", "{!", "{*", "include::", "include}", "![[")
_LEAD = r"(?P<lead>[ \t>]*+)"
_SNIPPET = re.compile(rf"""{_LEAD}-+8<-+(?:[ \t]+(?P<quote>["'])(?P<target>[^;].*)(?P=quote))?\s*$""")
_SNIPPET_TARGET = re.compile(r"(.+?)(?::([-\d:,]+)|:([\w-]+))?")
_BRACED = re.compile(
    rf"{_LEAD}\{{!>?[-+]?\s*(?P<target>[^!\[|]+?)\s*(?:\[ln:(?P<ln>[\d,\s-]+)\]\s*)?(?:\|[\w\s-]*)?"
    r"!(?:\s*lines=(?P<lines>[\d\s-]+))?\s*\}\s*$"
)
_STARRED = re.compile(rf"{_LEAD}\{{\*\s*(?P<target>\S+)(?P<rest>[^*]*)\*\}}\s*$")
_STARRED_LINES = re.compile(r"\bln\[([\d:,\s]+)\]")
_SPHINX = re.compile(r"(?P<lead>[ \t]*+)\.\. (?P<name>(?:literal)?include)::[ \t]+(?P<target>\S.*?)\s*$")
_MYST = re.compile(
    r"(?P<lead>[ \t]*+)(?P<fence>`{3,}|:{3,}|~{3,})\{(?P<name>(?:literal)?include)\}"
    r"[ \t]+(?P<target>\S.*?)\s*$"
)
_OPTION = re.compile(r"\s*:?([a-z-]+):(?:\s+(.*?))?\s*$")
_OPENS_LITERAL = re.compile(r"\s*(?:\.\. (?:code-block|code|sourcecode)::.*|(?!\.\. ).*::)\s*$")
_EMBED = re.compile(
    r"(`+).*?\1|(?<!\\)!\[\[(?P<target>[^\[\]|#]*)(?:#(?P<anchor>[^\[\]|]*?))?(?:\\?\|[^\[\]]*)?\]\]"
)
_LONGEST_LINE = 2000
_MOST_OPTIONS = 30


class Include(NamedTuple):
    tool: Tool
    target: str
    options: Mapping[str, str]  # Sphinx's own, and `snippet`, `heading` and `block`
    is_code: bool = False


class Directive(NamedTuple):
    start: int
    end: int
    lead: str  # its indentation and quote marks
    includes: list[Include]
    in_fence: bool = False
    is_inline: bool = False  # its line has more than it


def may_include(text: str) -> bool:
    return any(sign in text for sign in _SIGNS)


def directives_in(lines: list[str], *, rst: bool) -> Iterator[Directive]:
    """MkDocs includes before it parses, so also inside a fence. The others do not."""
    index = code_end = 0
    while index < len(lines):
        found, line = None, lines[index]
        if len(line) <= _LONGEST_LINE and may_include(line):
            found = None if rst else _mkdocs(lines, index)
            if found:
                found = found._replace(in_fence=index < code_end)
            elif index >= code_end:
                found = _sphinx(lines, index) or (
                    None if rst else _myst(lines, index) or _embeds(line, index)
                )
        if found:
            yield found
        elif index >= code_end and "{eval-rst}" not in line:
            code_end = (_literal_end if rst else fence_end)(lines, index) or code_end
        index = found.end if found else index + 1


def _literal_end(lines: list[str], start: int) -> int | None:
    if "::" not in lines[start] or not _OPENS_LITERAL.match(lines[start][:_LONGEST_LINE]):
        return None
    return indented_end(lines, start)


def _mkdocs(lines: list[str], start: int) -> Directive | None:
    if match := _SNIPPET.match(lines[start]):
        if match["target"]:
            return Directive(start, start + 1, match["lead"], [_snippet(match["target"])])
        closers = (
            n for n in range(start + 1, len(lines))[:_MOST_OPTIONS] if lines[n].strip() == match[0].strip()
        )
        end = next(closers, start)
        listed = (line.removeprefix(match["lead"]).strip() for line in lines[start + 1 : end])
        includes = [_snippet(each) for each in listed if each and not each.startswith(";")]
        return Directive(start, end + 1, match["lead"], includes) if includes else None
    if match := _BRACED.match(lines[start]):
        chosen = match["ln"] or ",".join((match["lines"] or "").split())
        return Directive(
            start, start + 1, match["lead"], [Include("mkdocs", match["target"], {"lines": chosen})]
        )
    if match := _STARRED.match(lines[start]):
        chosen = "".join(_STARRED_LINES.findall(match["rest"])[:1]).replace(":", "-")
        include = Include("mkdocs", match["target"], {"lines": chosen}, is_code=True)
        return Directive(start, start + 1, match["lead"], [include])
    return None


def _snippet(written: str) -> Include:
    """`file:4:6`, `file::3`, `file:1:3,5:6` or `file:name`. One number means from that line on."""
    parts = _SNIPPET_TARGET.fullmatch(written)
    assert parts
    ranges = (each.partition(":") for each in parts[2].split(",")) if parts[2] else ()
    chosen = ",".join(f"{first}..{last}" for first, _, last in ranges)
    return Include("mkdocs", parts[1], {"lines": chosen, "snippet": parts[3] or ""})


def _sphinx(lines: list[str], start: int) -> Directive | None:
    if not (match := _SPHINX.match(lines[start])):
        return None
    end = indented_end(lines, start, over_blanks=False)
    return Directive(start, end, match["lead"], [_with_options(match, _options(lines[start + 1 : end]))])


def _myst(lines: list[str], start: int) -> Directive | None:
    if not (match := _MYST.match(lines[start])):
        return None
    closers = (n for n in range(start + 1, len(lines))[:_MOST_OPTIONS] if lines[n].strip() == match["fence"])
    if (end := next(closers, None)) is None:
        return None
    options = {name: _unquoted(value) for name, value in _options(lines[start + 1 : end]).items()}
    return Directive(start, end + 1, match["lead"], [_with_options(match, options)])


def _options(lines: list[str]) -> dict[str, str]:
    return {option[1]: option[2] or "" for line in lines if (option := _OPTION.match(line[:_LONGEST_LINE]))}


def _unquoted(value: str) -> str:
    return value[1:-1] if len(value) > 1 and value[0] == value[-1] and value[0] in "\"'" else value


def _with_options(match: re.Match[str], options: dict[str, str]) -> Include:
    """`include` cuts at the very text of a marker, and `literalinclude` at the line that holds it."""
    if match["name"] == "include":
        options = {
            {"start-after": "after-text", "end-before": "before-text"}.get(k, k): v
            for k, v in options.items()
        }
    is_code = match["name"] != "include" or "literal" in options or "code" in options
    return Include("sphinx", match["target"], options, is_code)


def _embeds(line: str, index: int) -> Directive | None:
    embeds = [each for each in _EMBED.finditer(line) if each["target"] is not None]
    includes = [Include("obsidian", each["target"].strip(), _anchor(each["anchor"] or "")) for each in embeds]
    lead = line[: len(line) - len(line.lstrip(" \t>"))]
    is_inline = not embeds or line[len(lead) :].rstrip() != embeds[0][0]
    return Directive(index, index + 1, lead, includes, is_inline=is_inline) if embeds else None


def _anchor(anchor: str) -> dict[str, str]:
    return {"block": anchor[1:]} if anchor.startswith("^") else {"heading": anchor}
