"""Each file in `cases/` holds one language's awkward forms, and the outline that they must give.

A definition is written `start_line:line:end_line kind name | signature`.
"""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from indexer.analysis.code.languages import LANGUAGES, Language, language_of
from indexer.analysis.code.outline import outline

each_language = pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)


def read_case(language: Language) -> tuple[str, bytes, list[list[str]]]:
    case = (Path(__file__).parent / "cases" / f"{language.name}.txt").read_text("utf-8")
    header, source, *expected = re.split(r"(?m)^--- \w+\n", case)
    return header.removeprefix("path:").strip(), source.encode(), [part.splitlines() for part in expected]


@each_language
def test_awkward_forms_are_outlined(language: Language) -> None:
    path, text, (definitions, [calls], spans) = read_case(language)
    found = outline(path, text)

    assert language_of(path) == language
    assert [
        f"{d.start_line}:{d.line}:{d.end_line} {d.kind} {d.name} | "
        + " ".join(text[d.signature_start : d.signature_end].decode().split())
        for d in found.definitions
    ] == definitions
    assert [re.split(rb"\W", text[offset:])[0].decode() for offset in found.calls] == calls.split()
    assert [f"{kind} {text[start:end].decode()!r}" for start, end, kind in found.spans] == spans


@each_language
def test_a_file_cut_off_anywhere_gives_a_consistent_outline(language: Language) -> None:
    path, whole, _ = read_case(language)
    source = whole.decode()
    for cut in range(0, len(source), 7):
        for text in (source[:cut].encode(), source[cut:].encode()):
            found = outline(path, text)
            for d in found.definitions:
                assert text.startswith(d.name.rpartition(".")[2].encode(), d.name_offset)
                assert d.start_line <= d.line == text.count(b"\n", 0, d.name_offset) + 1 <= d.end_line
                assert d.signature_start <= d.name_offset < d.signature_end <= len(text)
            assert found.calls == sorted(set(found.calls))
            assert all(span.start < span.end <= len(text) for span in found.spans)
            assert all(one.end <= other.start for one, other in pairwise(found.spans))
