"""What is embedded of a passage: its headings and the beginning of its prose.

A model's time grows with every token, and markup and code are many tokens that say little.
"""

import re

from indexer.analysis.documents.chunks import readable

GIST_CHARS = 360  # a paragraph
READ_BYTES = 3000
_HEADING_CHARS = 160
_LEAST_LETTERS = 0.85  # of a line of prose, spaces included

_CODE = re.compile(r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^[ \t]*>>> .*?$")
_MARKUP = re.compile(
    r"(?m)^[ \t]*\.\. (?:[\w:-]+::|_.*)|:[\w:-]{1,30}:(?=`)|(?<=`)~[\w.]+\.|</?[^<>\n]{1,200}>|\w{1,10}://\S+"
    r"|^[ \t]*(?:[-+]|#\.) |[`*#\\\[\]]"
)
_NO_LETTER = re.compile(r"[^\w ,]|[\d_]")


def gist(label: str, text: str) -> str:
    lines = _lines(_CODE.sub("", text := readable(text)))
    prose = [line for line in lines if len(_NO_LETTER.findall(line)) <= (1 - _LEAST_LETTERS) * len(line)]
    body = " ".join(prose or _lines(text))
    if len(body) > GIST_CHARS:
        body = body[: body.rfind(" ", GIST_CHARS // 2, GIST_CHARS) + 1 or GIST_CHARS]
    return f"{' > '.join(_lines(label))[-_HEADING_CHARS:]}\n{body}".strip()


def _lines(text: str) -> list[str]:
    return [
        " ".join(line.split()) for line in _MARKUP.sub("", text).replace("|", " ").split("\n") if line.strip()
    ]
