"""YAML and TOML front matter: where it ends, and its title."""

import json
import re
import tomllib
from itertools import takewhile

from indexer.analysis.documents.headings import LONGEST_HEADING, one_line

_CLOSERS = {"---": ("---", "..."), "+++": ("+++",)}
_FIRST_ENTRY = re.compile(r"""["']?[\w$][\w .$-]{0,80}["']?[ \t]*(?::(?:\s|$)|=)|\[[\w.\[\]-]+\]\s*$""")
_YAML_TITLE = re.compile(r"""["']?title["']?[ \t]*:(.*)""", re.IGNORECASE)
_DOUBLE_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_SINGLE_QUOTED = re.compile(r"'((?:[^']|'')*)'")
_BLOCK_SCALAR = re.compile(r"[>|][+\d-]{0,2}(?: |$)")


def read_front_matter(lines: list[str]) -> tuple[int, str]:
    """Return the index of the first line after the front matter (0 if there is none), and the title."""
    start = next((index for index, line in enumerate(lines) if line.strip()), 0)
    opener = lines[start].rstrip()
    if opener not in _CLOSERS:
        return 0, ""
    end = next((i for i in range(start + 1, len(lines)) if lines[i].rstrip() in _CLOSERS[opener]), start)
    body = lines[start + 1 : end]
    # Without a key, the dashes are a rule and the underline of a heading.
    first = next((line.strip() for line in body if line.strip() and not line.startswith("#")), "")
    if not _FIRST_ENTRY.match(first):
        return 0, ""
    title = _toml_title(body) if opener == "+++" else _yaml_title(body)
    return end + 1, one_line(title)[:LONGEST_HEADING]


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
