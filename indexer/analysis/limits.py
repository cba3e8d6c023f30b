"""What keeps the memory for analysing one file at a few hundred megabytes, whatever the file holds.

Each limit depends on the text alone, so a file that is past one is so for good.
"""

import re
from collections.abc import Iterable
from itertools import chain

from indexer.analysis.model import Chunk
from indexer.analysis.prose import Prose

PARSED_BYTES = 24 * 2**20  # the largest generated header of Linux is just below
SETTINGS_BYTES = 512 * 1024  # more JSON, YAML or TOML than this is data
PARSED_LINES = 500_000  # of a document
LONGEST_LINE = 8 * 2**20  # of a document, where a line is never split
MOST_PAGES = 10_000  # of a PDF
PDF_MEMORY = 300 * 2**20  # that reading one may take; 2,000 full pages need a quarter of it
UNPACKED_BYTES = 64 * 2**20  # of the XML in a Word file
MOST_TAGS = 1_000_000  # elements of an HTML page or a Word file
MOST_DEFINITIONS = 500_000
MOST_MENTIONS = 1_500_000  # calls, comments, strings and imports
MOST_TERMS = 12_000_000
MOST_DISTINCT_TERMS = 1_000_000
_LOCK_FILE = re.compile(r"[-./](?:lock|shrinkwrap)\.\w+$")
_LEAST_TERM_BYTES = 2  # a text with fewer bytes for each term of a limit is not counted
_TERMS_A_CHUNK = 60  # a chunk with no text takes as much memory as this many terms


class OversizedError(Exception):
    """The file is past a limit."""


def is_data(path: str, settings_format: str, head: bytes, size: int) -> bool:
    """A lock file is, and so is a JSON array, however short."""
    is_list = settings_format == "json" and head.lstrip().startswith(b"[")
    return is_list or size > SETTINGS_BYTES or bool(_LOCK_FILE.search(path))


def is_parsable_document(text: bytes) -> bool:
    is_short = len(text) <= PARSED_BYTES and text.count(b"\n") <= PARSED_LINES
    return is_short and max(map(len, text.split(b"\n"))) <= LONGEST_LINE


def tags_in(markup: bytes) -> int:
    return markup.count(b"<") - markup.count(b"</")


def within_limits(chunks: Iterable[Chunk]) -> tuple[list[Chunk], bool]:
    """As many of a file's chunks as the limits on terms allow, and whether any are left out."""
    first, rest, size = list[Chunk](), iter(chunks), 0
    for chunk in rest:
        first.append(chunk)
        size += _TERMS_A_CHUNK + sum(
            [len(each.text if type(each) is Prose else each) for each in chunk.fields]
        )
        if size > _LEAST_TERM_BYTES * min(MOST_TERMS, MOST_DISTINCT_TERMS):
            return _counted(chain(first, rest))
    return first, False


def _counted(chunks: Iterable[Chunk]) -> tuple[list[Chunk], bool]:
    kept: list[Chunk] = []
    total, distinct = 0, set[str]()
    for chunk in chunks:
        fields = tuple(each.terms if type(each) is Prose else each for each in chunk.fields)
        total += _TERMS_A_CHUNK + sum(map(len, fields))
        distinct.update(*fields)
        if total > MOST_TERMS or len(distinct) > MOST_DISTINCT_TERMS:
            return kept, True
        kept.append(chunk._replace(fields=fields))
    return kept, False
