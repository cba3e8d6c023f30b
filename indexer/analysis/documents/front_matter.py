"""The title in a page's front matter."""

import json
import re
import tomllib
from itertools import takewhile

from indexer.analysis.documents.headings import LONGEST_HEADING, one_line
from indexer.analysis.documents.lines import next_filled
from indexer.text.front_matter import end_of

_YAML_TITLE = re.compile(r"""["']?title["']?[ \t]*:(.*)""", re.IGNORECASE)
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_BLOCK_SCALAR = re.compile(r"[>|][+\d-]{0,2}(?: |$)")


def read_front_matter(lines: list[str]) -> tuple[int, str]:
    """Return the index of the first line after the front matter (0 if there is none), and the title."""
    if not (end := end_of(lines)):
        return 0, ""
    opener, *body = lines[next_filled(lines, 0) : end - 1]
    title = _toml_title(body) if opener.startswith("+") else _yaml_title(body)
    return end, one_line(title)[:LONGEST_HEADING]


def _toml_title(body: list[str]) -> str:
    try:
        title = tomllib.loads("\n".join(body)).get("title")
    except (ValueError, RecursionError):
        return ""
    return title if isinstance(title, str) else ""


def _yaml_title(body: list[str]) -> str:
    """Read the one key by hand: front matter is often a template, or otherwise not valid YAML."""
    for index, line in enumerate(body):
        if match := _YAML_TITLE.match(line):
            continued = takewhile(lambda line: not line[:1].strip(), body[index + 1 :])
            return _scalar(one_line(" ".join([match[1], *continued]))[:LONGEST_HEADING])
    return ""


def _scalar(value: str) -> str:
    if match := _SINGLE_QUOTED.match(value):
        return match[1].replace("''", "'")
    if match := _DOUBLE_QUOTED.match(value):
        try:
            return str(json.loads(match[0])).encode("utf-8", "replace").decode()
        except ValueError:
            return match[0][1:-1]
    if match := _BLOCK_SCALAR.match(value):
        return value[match.end() :]
    return f" {value}".partition(" #")[0]
