"""Files that are written into a page as `data:` addresses."""

import re

_LEAST = 100  # characters; a shorter one is an example that the page explains
_START = r"data:[\w.+-]{0,40}/?[\w.+-]{0,80}(?:;[\w.=+-]{1,40}){0,4},"
# Base64 may be wrapped. An SVG is often written out, with quotes of one kind inside the other.
_PAYLOAD = re.compile(
    rf"""{_START}(?:(?<=base64,)
    (?:[\w+/=%-]{{60,}}+\n[ \t]*+(?=[\w+/=]++(?:\n[ \t]*+[\w+/=]{{4}}|[)"'>])))*+[\w+/=%-]++
    |(?<!base64,)(?:<svg\b(?:[^\n<]++|<(?!/?svg\b))*+</svg>|[^\s"<>()]++))""",
    re.VERBOSE | re.ASCII,
)


def has_payload(text: bytes) -> bool:
    return b"data:" in text and any(len(each[0]) > _LEAST for each in _PAYLOAD.finditer(text.decode()))


def without_payloads(text: str) -> str:
    """It keeps its number of lines."""
    return _PAYLOAD.sub(_short, text) if "data:" in text else text


def _short(match: re.Match[str]) -> str:
    return match[0] if len(match[0]) <= _LEAST else "data:…" + "\n" * match[0].count("\n")
