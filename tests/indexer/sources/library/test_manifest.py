import json
import random
from dataclasses import replace

import pytest

from indexer.sources.library.manifest import Row, parse_manifest
from indexer.sources.library.traces import is_web_apps


def row(name="urls", **changes):
    fields = {"id": name, "title": "Постоянные адреса", "file": f"{name}.md", "public": True, **changes}
    return {key: value for key, value in fields.items() if value is not ...}


def dump(*rows):
    return json.dumps(rows, ensure_ascii=False, indent=1)


def parse(*rows, **options):
    return parse_manifest(dump(*rows).encode(), **options)


def public(manifest):
    return [replace(row, number=0) for row in manifest.rows if row.public]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1251"])
def test_manifest_reads_alike_however_it_was_saved(encoding):
    raw = dump(row(url="/a?b=", featured=True, tags=[{"a": 1}])).replace("\n", "\r\n").encode(encoding)
    manifest = parse_manifest(raw)
    assert manifest.rows == (Row("urls", "Постоянные адреса", "/a?b=", "urls.md", True, True, 1),)
    assert not manifest.faults and not is_web_apps(raw)


def test_title_is_one_plain_line():
    assert parse(row(title=" Карта\xa0сайта\nи\u0306\0")).rows[0].title == "Карта сайта й"


def test_url_is_kept_as_stored_and_may_be_absent():
    assert [r.url for r in parse(row(url=" /e\u0301 "), row("b")).rows] == [" /e\u0301 ", None]


@pytest.mark.parametrize(
    "file", ["a/b.md", "./a/b.md", "a\\b.md", "a//b.md", "corpus/a/b.md", ".\\corpus\\a\\b.md"]
)
def test_paths_are_normalised(file):
    assert parse(row(file=file)).rows[0].file == "a/b.md"


def test_corpus_prefix_stays_where_it_may_name_a_subfolder():
    rows = row("a", file="corpus/a.md"), row("b")
    assert parse(*rows, inner_corpus=True).rows[0].file == "corpus/a.md"
    assert parse(rows[0], inner_corpus=True).rows[0].file == "corpus/a.md"
    assert parse(*rows, inner_corpus=False).rows[0].file == "a.md"


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (row(public=...), '"public" is missing'),
        (row(public="true"), "not a JSON boolean"),
        (row(public=1), '"public" is 1, not'),
        (row(public=None), "not a JSON boolean"),
        (row(public=..., Public=True), 'Write "public"'),
        (row(featured="yes"), "not a JSON boolean"),
        (row(id=7), '"id" is 7'),
        (row(id="ok"), "belongs to row 1"),
        (row(title=" "), '"title" is " "'),
        (row(url=[]), '"url" is a list'),
        (row(file=...), '"file" is missing'),
        (row(file="../a.md"), "outside corpus/"),
        (row(file="a\\..\\..\\b.md"), "outside corpus/"),
        (row(file="/etc/a.md"), "outside corpus/"),
        (row(file="C:\\a.md"), "outside corpus/"),
        (row(file="a\nb.md"), "not text"),
        (row(file="a.txt"), "not Markdown"),
        (42, "not a row"),
    ],
)
def test_faulty_row_is_withheld_and_the_rest_served(bad, words):
    manifest = parse(row("ok"), bad)
    assert [(r.id, r.number) for r in manifest.rows] == [("ok", 1)] and not manifest.broken
    (line,) = map(str, manifest.faults)
    assert line.startswith("row 2") and words in line and "\n" not in line


@pytest.mark.parametrize(
    "other",
    [
        '{"id": "b", "title": "B", "file": "ЙОД.md", "public": false}',
        '{"id": "b", "title": "B", "file": "и\u0306од.md", "public": false}',
        '{"file": "./йод.md"}',
        '{"file": "corpus/йод.md", "public": "true"}',
        '{"file": "../corpus/йод.md", "public": false}',
        '{"file": "/йод.md", "public": false}',
        '{"id": "b", "title": "B", "file": "йод.md", "public": false, "public": true}',
        '{"file": "йод.md", "file": "other.md", "public": false}',
    ],
)
def test_file_is_private_if_any_row_does_not_call_it_public(other):
    manifest = parse_manifest(f"[{json.dumps(row('йод'))}, {other}]".encode())
    assert manifest.rows[0].id == "йод" and not public(manifest)
    assert "row 2 names this file too" in str(manifest.faults[0])


@pytest.mark.parametrize("file", ["sub/a.md", "sub/corpus/a.md", "corpus/a.md"])
def test_private_namesake_in_another_folder_closes_nothing(file):
    manifest = parse(row("a"), row("b", file=file, public=False), inner_corpus=True)
    assert [r.file for r in public(manifest)] == ["a.md"] and not manifest.faults


def test_repeated_key_is_a_fault():
    manifest = parse_manifest(b'[{"id": "a", "id": "b", "title": "A", "file": "a.md", "public": true}]')
    assert not manifest.rows and '"id" is given 2 times' in str(manifest.faults[0])


def test_private_rows_never_change_what_is_public():
    rng = random.Random(1)
    for _ in range(200):
        prefix = rng.choice(["", "corpus/"])
        rows = [row(rng.choice("abc"), file=f"{prefix}{n}.md") for n in range(3)]
        alone = public(parse(*rows))
        for n in range(3):
            file = rng.choice(["", "corpus/", "../"]) + f"secret{n}.md"
            rows.insert(
                rng.randrange(4), row(rng.choice("abc"), file=file, public=rng.choice([False, "no", ...]))
            )
        assert alone and public(parse(*rows)) == alone


@pytest.mark.parametrize(
    ("raw", "words"),
    [
        (b'[\r\n {"id": "a" "title": "b"}]', "line 2, column 13"),
        (b'[{"id": "a"},]', "Remove the comma"),
        (b"[\n// note\n]", "no comments"),
        (b'[{"id": ', "ends too early"),
        (b"", "empty"),
        (b'{"name": "app"}', "not a JSON list"),
        (b"[]\0\0\0", "not a text file"),
        (b"[" * 100_000, "line 1"),
    ],
    ids=range(8),
)
def test_broken_manifest_says_where(raw, words):
    manifest = parse_manifest(raw)
    assert manifest.broken and not manifest.rows
    assert words in str(manifest.faults[0]) and "column" in str(manifest.faults[0])


def test_manifest_is_recognised_wherever_it_is_cut():
    raw = dump(row(url="https://example.org/a"), row("b")).encode()
    assert not any(is_web_apps(raw[:size]) for size in range(len(raw) + 1))


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        '```json\n[{"file": "a.md", "public": false}]\n```',
        "// lessons\n[{id: 'a', file: 'a.md', public: false,},]",
        '[{"id": "a", "title": "A", "file": "a.md"}]',
        '[null, {"file": "a.md", "public": false}]',
        '[{"id": "a", "ti\0\0\0\0',
        "",
        "{}",
        "[1, 2]",
        '{"name": "App", "icons": [',
        '{"name": "Handbook", "private": ["notes.md"]}',
        '{"name": "App", "icons": [], "pages": [{"file": "a.md", "public": false}]}',
    ],
)
def test_faulty_manifest_is_still_a_manifest(text):
    assert not is_web_apps(text.encode())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Карта"}',
        '{"name": "App", "icons": [{"src": "public/a.png"}]}',
        '{"manifest_version": 3, "description": "Shows README.md", "permissions": ["file:///*"]}',
    ],
)
def test_a_web_apps_manifest_is_told_apart(text, encoding):
    assert is_web_apps(text.encode(encoding))
