"""What each markup's reader reports, before it is made into sections. Lines are indexes, from 0."""

from typing import NamedTuple

# Inline markup is parsed only this far: it bounds the time on a paragraph that happens to be underlined.
LONGEST_HEADING = 500


class Heading(NamedTuple):
    level: int
    text: str
    start: int  # its first line, or that of the labels above it
    end: int  # the line after its last


class Structure(NamedTuple):
    headings: list[Heading]
    start: int = 0  # the first line after front matter and the like, which is in no section
    title: str = ""  # if the document states one apart from its headings


def one_line(text: str) -> str:
    return " ".join(text.split())
