"""The ids that each kind of site gives to headings."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

import regex

from indexer.analysis.documents.links.model import SlugRule

_NOT_FOR_GITHUB = regex.compile(r"[^\p{L}\p{M}\p{Nd}\p{Nl}\p{Pc} -]+")
_NOT_FOR_MKDOCS = re.compile(r"[^\w\s-]+")
_GAPS = re.compile(r"[-\s]+")
_NOT_FOR_SPHINX = re.compile(r"[^a-z0-9]+")
_NOT_A_WORD = re.compile(r"[\W_]+")


def slugs_of(headings: list[tuple[str, bool]]) -> dict[SlugRule, frozenset[str]]:
    """Docusaurus and Starlight use GitHub's rule. An id of its own replaces a heading's slug."""
    plain = [text for text, has_id in headings if not has_id]
    return {
        "github": _numbered(map(_github, plain), "-"),
        "mkdocs": _numbered(map(_mkdocs, plain), "_"),
        "sphinx": frozenset(map(sphinx_id, plain)),
        "obsidian": frozenset(words_of(text) for text, _ in headings),
    }


def sphinx_id(text: str) -> str:
    return _NOT_FOR_SPHINX.sub("-", _ascii(text).lower()).lstrip("-0123456789").rstrip("-")


def words_of(text: str) -> str:
    """Obsidian compares headings without their case and punctuation."""
    return _NOT_A_WORD.sub(" ", text.lower()).strip()


def _github(text: str) -> str:
    return _NOT_FOR_GITHUB.sub("", text.lower()).replace(" ", "-")


def _mkdocs(text: str) -> str:
    return _GAPS.sub("-", _NOT_FOR_MKDOCS.sub("", _ascii(text)).strip().lower())


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _numbered(slugs: Iterable[str], separator: str) -> frozenset[str]:
    taken, repeats = {""}, Counter[str]()
    for slug in slugs:
        unique = slug
        while unique in taken:
            repeats[slug] += 1
            unique = f"{slug}{separator}{repeats[slug]}"
        taken.add(unique)
    return frozenset(taken - {""})
