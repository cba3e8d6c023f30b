import json

import pytest

from indexer.sources.library.drafts import HEAD_BYTES, draft_reason, may_have_front_matter
from indexer.sources.library.editing import with_folder
from indexer.sources.library.json_text import put, remove
from indexer.sources.library.leftovers import is_leftover
from indexer.sources.library.rules import parse_rules
from indexer.text.decoding import decode


def parsed(**fields):
    return parse_rules(json.dumps({"version": 1} | fields).encode())


@pytest.mark.parametrize(
    ("globs", "private", "public"),
    [
        (["drafts"], ["drafts/a.md", "x/drafts/y/a.md", "Drafts/a.md"], ["drafts.md", "redrafts/a.md"]),
        (["/drafts/"], ["drafts/a.md"], ["x/drafts/a.md"]),
        (["./drafts/*"], ["drafts/a.md", "drafts/deep/a.md"], ["a.md"]),
        (["_*"], ["_a.md", "x/_notes/a.md"], ["a_.md"]),
        (["**", "!guide/", "*.wip.md"], ["a.md", "guide/a.wip.md", "Guide/a.md"], ["guide/x/a.md"]),
        (["[WIP] x/", "{y}.md", "[ab].md"], ["[wip] x/c.md", "{y}.md", "a.md", "[ab].md"], ["c.md"]),
        (["!guide/"], [], ["a.md"]),
        (["Мой/", "cafe\u0301/"], ["мои\u0306/a.md", "café/a.md"], ["мои/a.md"]),
    ],
)
def test_the_last_glob_that_names_a_file_or_its_folder_decides(globs, private, public):
    verdicts = parsed(private=globs).verdicts([*private, *public])
    assert list(map(bool, verdicts)) == [True] * len(private) + [False] * len(public)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("[]", "not a JSON object"),
        ("{}", '"version" is missing'),
        ('{"version": true}', '"version" is true'),
        ('{"version": 2, "acl": []}', "Upgrade"),
        ('{"version": 1, "privat": ["a"]}', '"privat" is not a field'),
        ('{"version": 1, "private": ["a"], "private": []}', "2 times"),
        ('{"version": 1, "private": "drafts"}', "Write a list"),
        ('{"version": 1, "private": ["a",]}', "Remove the comma"),
        ('{"version": 1, "private": ["drafts\\\\*.md"]}', "backslash"),
        ('{"version": 1, "private": ["{a"]}', "not closed"),
        ('{"version": 1, "private": ["../a"]}', "outside"),
        ('{"version": 1, "documents": [{"path": "a.md", "public": false}]}', "row 1 must name"),
        ('{"version": 1, "documents": [{"file": "a/*", "public": false}]}', "names a glob"),
        ('{"version": 1, "private": ["Черновики и заметки/"]}'.encode("cp1251"), "UTF-8"),
    ],
)
def test_a_fault_that_belongs_to_no_one_file_closes_the_library(text, cause):
    rules = parse_rules(text if isinstance(text, bytes) else text.encode())
    assert rules.broken and cause in str(rules.faults[0])


@pytest.mark.parametrize("fields", [{"public": "true"}, {"private": True}, {"id": 7}, {"id": "b.md"}])
def test_a_faulty_row_withholds_its_file_alone(fields):
    rules = parsed(documents=[{"file": "a.md"} | fields])
    assert (rules.verdicts(["a.md", "b.md"]), len(rules.faults)) == (["row 1", None], 1)


def is_draft(raw, path="a.md"):
    text = decode(raw)
    return may_have_front_matter(path, text[:HEAD_BYTES]) and draft_reason(path, text) is not None


DRAFTS = [
    *(
        f"---\n{entries}\n---\nText"
        for entries in [
            *["draft: true", "publish: false", "private: true", "published: false", "public: no"],
            *['draft: "true"', "'Draft' : Yes # for now", "draft:\n  true", "draft: maybe", "publish: 0"],
            *["draft:true", "a: [\ndraft: true", "a: b\n  draft: true", "a: b\ndraft true", "{draft: true}"],
            *["publish: not before 2027-01-01", "publish: maybe in 2027", "private:\n- team"],
            *["draft: true\ndraft: false", "a: &x true\ndraft: *x", "a: &x {draft: true}\n<<: *x"],
            *["  a: b\n  draft: true", "draft:\n\n  # soon\n  true", "a: b\n" * 30_000 + "draft: true"],
        ]
    ),
    "+++\n[extra]\ndraft=true\n+++",
    '{\n  "title": "A",\n  "draft": true\n}\nText',
    "\n<!-- Licence -->\n--- \ndraft: true\n---",
    "---\ndraft: true\n\n# Never closed",
    "<<<<<<< HEAD\n---\na: b\n---\n=======\n---\ndraft: true\n---\n>>>>>>> other\n",
]
PAGES = [
    "draft: true",
    "# Title\n\n---\ndraft: true\n---",
    *(
        f"---\n{entries}\n---\ndraft: true"
        for entries in [
            *["draft: false", 'publish: "true"', "published: 2024-05-01", "published:\ntags: [a]", "a: b: c"],
            *["title: 'Set draft: true'", "repo:\n  private: true", "about: |\n  draft: true", "no-draft: 1"],
            *["published: May 1, 2024", "published: 1 мая 2024", "published: Wed, 01 May 2024 10:00"],
            *["draft_of: x", "# draft: true\na: b", "title: {{ x }}: y\ndraft: false"],
        ]
    ),
]


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_front_matter_makes_a_page_private_however_it_is_saved(encoding, newline):
    for text in [*DRAFTS, *PAGES]:
        assert is_draft(text.replace("\n", newline).encode(encoding)) == (text in DRAFTS), text[:80]


@pytest.mark.parametrize("source", [str, lambda text: text.splitlines(keepends=True)])
def test_a_notebook_has_its_front_matter_in_its_first_cell(source):
    def notebook(*texts):
        cells = [{"metadata": {"note": "a" * HEAD_BYTES}, "source": source(text)} for text in texts]
        return json.dumps({"cells": cells}, indent=1).encode()

    draft = notebook("---\ntitle: Ж\ndraft: true\n---", "Text")
    assert is_draft(draft, "a.ipynb") and is_draft(draft[: draft.index(b"true") + 6], "a.ipynb")
    assert not is_draft(notebook("---\ndraft: false\n---", "---\ndraft: true\n---"), "a.ipynb")


def test_publishing_a_folder_leaves_other_globs_in_force():
    rules = {"version": 1, "private": ["*.wip.md", "a/b/", "a/", "c/"]}
    text = with_folder(with_folder(json.dumps(rules), "a", public=True), "c", public=True)
    verdicts = parse_rules(text.encode()).verdicts(
        ["a/x.md", "c/x.md", "a/x.wip.md", "c/x.wip.md", "a/b/x.md"]
    )
    assert list(map(bool, verdicts)) == [False, False, True, True, True]


def test_copies_that_programs_leave_are_told_from_pages():
    copies = ["a.md~", "x/.a.md.swp", "#a.md#", "a.md.tmp.47", "a_BACKUP_12.md", ".trash/a.md", "a.rst.txt"]
    others = ["a.md", "old/a.png", "backup.md", "About a.md files.md", ".github/a.md", "a.old.md"]
    assert list(filter(is_leftover, [*copies, *others])) == copies


def test_an_edit_of_json_keeps_every_other_character():
    text = '{\r\n\t"a" :[ 1,2 ],\r\n\t"b": [],\r\n\t"c": {"]": "\\u0436,"}\r\n}'
    assert put(text, ("a",), 1, "ж") == text.replace("1,2", '1,"ж", 2')
    assert put(text, ("b",), 0, 3) == text.replace("[]", "[\r\n\t\t3\r\n\t]")
    assert remove(put(text, ("b",), 0, 3), ("b",), 0) == text
    assert remove(put(text, ("c",), "k", True), ("c",), "k") == text
    assert remove(text, ("a",), 0) == text.replace("1,", "")
