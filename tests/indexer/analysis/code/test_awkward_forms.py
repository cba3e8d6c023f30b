"""Each file in `cases/` holds one language's awkward forms, and the outline that they must give.

A definition is written `start_line:line:end_line kind name | signature`.
"""

import re
from itertools import pairwise
from pathlib import Path

import pytest

from indexer.analysis.code.languages import LANGUAGES, SETTINGS, language_of, settings_format_of
from indexer.analysis.code.outline import outline

CASES = sorted((Path(__file__).parent / "cases").iterdir())
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)


def read_case(case: Path) -> tuple[str, bytes, list[list[str]]]:
    header, source, *expected = re.split(r"(?m)^--- \w+\n", case.read_text("utf-8"))
    return header.removeprefix("path:").strip(), source.encode(), [part.splitlines() for part in expected]


def test_every_language_has_a_case() -> None:
    assert {case.stem for case in CASES} >= {language.name for language in LANGUAGES + SETTINGS}


@each_case
def test_awkward_forms_are_outlined(case: Path) -> None:
    path, text, (definitions, [calls], spans) = read_case(case)
    found = outline(path, text)

    assert (language_of(path) or settings_format_of(path)).name == case.stem.partition("-")[0]
    assert found.flaws == []
    assert [
        f"{d.start_line}:{d.line}:{d.end_line} {d.kind} {d.name} | "
        + " ".join(text[d.signature_start : d.signature_end].decode().split())
        for d in found.definitions
    ] == definitions
    assert [re.split(rb"[^\w$]", text[offset:])[0].decode() for offset in found.calls] == calls.split()
    assert [f"{kind} {text[start:end].decode()!r}" for start, end, kind in found.spans] == spans


@each_case
def test_a_file_cut_off_anywhere_gives_a_consistent_outline(case: Path) -> None:
    path, whole, _ = read_case(case)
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
