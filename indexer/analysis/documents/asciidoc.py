"""The headings of AsciiDoc: `== Title`, and the older form with a line under it."""

import re

from indexer.analysis.documents.headings import LONGEST_HEADING, Heading, Structure, one_line

_TITLE = re.compile(r"(={1,6}|#{1,6})[ \t]+(\S.*)")
_UNDERLINE_LEVELS = {"=": 1, "-": 2, "~": 3, "^": 4, "+": 5}
_DELIMITER = re.compile(r"(([-.=*_+/])\2{3,}+|[|,:!]={3,}+|--)\s*$|(```)[^`]*$")
_BLOCK_ATTRIBUTES = re.compile(r"\[.*\]\s*$")
_ATTRIBUTE = re.compile(r":([\w-]+):[ \t]+(.*)")
_REFERENCE = re.compile(r"\{([\w-]+)\}")
_INLINE = re.compile(
    r"\[\[[^\]]*\]\]"
    r"|\bimage:[^\s\[]+\[[^\]]*\]"
    r"|\b(?:link|xref|https?):[^\s\[]+\[(?P<link>[^\]]*)\]"
    r"|<<(?:[^,>]*,)?(?P<reference>[^>]+)>>"
    r"|(?<!\w)(?P<mark>`\+?|\*\*?|__?)(?P<marked>\S.*?)\+?(?:(?P=mark)|`)(?!\w)"
)


def read(lines: list[str]) -> Structure:
    headings: list[Heading] = []
    attributes: dict[str, str] = {}
    index = floor = 0
    while index < len(lines):
        if heading := _heading_at(lines, index, floor):
            start = _with_attributes(lines, index, floor)
            headings.append(heading._replace(text=_plain_text(heading.text, attributes), start=start))
            index = floor = heading.end
        elif end := delimited_end(lines, index):
            index = floor = end
        else:
            if attribute := _ATTRIBUTE.match(lines[index]):
                attributes[attribute[1]] = attribute[2][:LONGEST_HEADING]
            index += 1
    return Structure(headings)


def delimited_end(lines: list[str], start: int) -> int | None:
    """If a listing, table or other delimited block opens on this line, return the line after its close."""
    opened = _DELIMITER.match(lines[start])
    if not opened:
        return None
    closer = opened[1] or opened[3]
    return next((i + 1 for i in range(start + 1, len(lines)) if lines[i].rstrip() == closer), len(lines))


def is_underlined(lines: list[str], index: int) -> bool:
    """The older heading. Only the matching length tells its underline from the opening of a block."""
    title = lines[index].rstrip()
    rule = lines[index + 1].rstrip() if index + 1 < len(lines) else ""
    is_rule = len(rule) > 1 and rule[0] in _UNDERLINE_LEVELS and not rule.strip(rule[0])
    return is_rule and abs(len(rule) - len(title)) <= 1 and title[:1].isalnum()


def _heading_at(lines: list[str], index: int, floor: int) -> Heading | None:
    above = lines[index - 1].strip() if index > floor else ""
    if above and not above.startswith(("[", ":", "//", "ifdef::", "ifndef::", "endif::", "include::")):
        return None
    if match := _TITLE.match(lines[index]):
        return Heading(len(match[1]), match[2].rstrip().removesuffix(" " + match[1]), index, index + 1)
    if is_underlined(lines, index):
        return Heading(_UNDERLINE_LEVELS[lines[index + 1][0]], lines[index], index, index + 2)
    return None


def _with_attributes(lines: list[str], start: int, floor: int) -> int:
    while start > floor and _BLOCK_ATTRIBUTES.match(lines[start - 1]):
        start -= 1
    return start


def _plain_text(title: str, attributes: dict[str, str]) -> str:
    title = _REFERENCE.sub(lambda match: attributes.get(match[1], match[0]), title[:LONGEST_HEADING])
    return one_line(_INLINE.sub(_shown, title[:LONGEST_HEADING]))


def _shown(match: re.Match[str]) -> str:
    return match["link"] or match["reference"] or match["marked"] or ""
