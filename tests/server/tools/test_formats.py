"""The tools on documents of every format."""

import json

import pytest

from tests.documents import docx, in_every_format, notebook, paragraph, pdf
from tests.support import Local, write

OTTERS = "Otters sleep on rafts of kelp."
MANUAL = pdf(
    [["# Pumps", "A pump lifts water to the roof."], ["# Valves", "The relief valve opens at nine bars."]]
)
CODE = '%matplotlib inline\nunit = "mm"\ndef to_inches(length):\n'
CODE += '    """Дюймы."""\n    return length / \\\n 25.4'
CELLS = "# Длина\n\nConvert lengths so:", CODE, "to_inches(3)"
ROUTES = {"/a/b": {"get": {"summary": "Bees"}}, "/a": {"get": {"summary": "Ants", "operationId": "listAnts"}}}
FILES = {
    **in_every_format("docs/otters", OTTERS),
    **{f"lab{indent}.ipynb": notebook(*CELLS, indent=indent) for indent in (1, None)},
    "manual.pdf": MANUAL,
    "api.json": json.dumps({"openapi": "3.1.0", "paths": ROUTES}, indent=1),
    "a.md": "---\ntags: [billing]\naliases:\n- Chargeback\nkeywords: refund, dispute\n---\n# A\n",
    "b.md": '+++\ndescription = "Про отпуска"\n+++\n',
    "c.mdx": "---\nDescription: >\n  Rotating\n  certificates\nlayout: wide\n---\nText.\n",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats").resolve()
    write(folder / "project", FILES)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(folder / "home"))
        tools = Local(folder / "project", index_dir=folder / "index")
    yield tools
    tools.close()


def test_every_format_answers_a_question_and_can_be_read(project):
    files = in_every_format("docs/otters", OTTERS)
    for path in files:
        context = project.data("get_doc_context", topic="where do otters sleep", path=path)
        assert OTTERS in context["content"], path
        assert "Habits" in context["content"].partition("\n")[0], path
        assert OTTERS in project.data("read_document", id=path, section="Habits")["content"], path
        heading = next(
            row for row in project.data("get_file_outline", path=path)["symbols"] if "Habits" in row["name"]
        )
        assert OTTERS in project.data("read_file_snippet", path=path, symbol=heading["name"])["content"], path
        source = context["sources"][0]
        lines = project.data(
            "read_file_snippet", path=path, start_line=source["line"], end_line=source["end_line"]
        )
        assert OTTERS in lines["content"], path
    assert {path for path, _ in project.grep("Otters")} == {
        p for p in files if not p.endswith((".pdf", ".docx"))
    }


def test_a_pdf_is_cited_and_read_by_page(project):
    assert project.data("search_docs", query="relief valve")["results"][0]["page"] == 2
    page = project.data("read_document", id="manual.pdf", section="page 2")["content"]
    assert page == "[Page 2]\n# Valves\n\nThe relief valve opens at nine bars.\n"
    assert project.data("read_file_snippet", path="manual.pdf")["pages"] == "1-2"
    assert "3 binary documents" in project.data("search_project_files", query="relief")["hint"]


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_found_by_name_and_by_question_with_its_cell(project, indent):
    path = f"lab{indent}.ipynb"
    found = project.data("find_symbol_usages", symbol="to_inches", path=path)
    (definition,), (usage,) = found["definitions"], found["usages"]
    assert (definition["content"], usage["kind"]) == ("def to_inches(length):  # cell 2", "call")
    assert (path, definition["line"]) in project.grep("def to_inches")
    assert (path, definition["end_line"]) in project.grep(r"25\.4")
    assert (
        project.data("find_symbol_usages", symbol="unit", path=path)["definitions"][0]["content"]
        == 'unit = "mm"  # cell 2'
    )
    if indent:
        assert (
            "to_inches is in cell 2"
            in project.data("search_code", query="length to inches", path=path)["hint"]
        )
    context = project.data("get_doc_context", topic="convert lengths", path=path)
    assert [source["cell"] for source in context["sources"][:2]] == [1, 2]
    assert 'unit = "mm"' in context["content"]
    assert '" is \\"' in project.data("search_project_files", query='unit = "mm"')["hint"]


def test_an_operation_is_read_by_its_route_or_id_and_a_key_as_before(project):
    for name in ("GET /a", "listAnts"):
        assert project.data("read_document", id="api.json", section=name)["content"].startswith(
            "## GET /a — Ants"
        )
    assert project.data("read_file_snippet", path="api.json", symbol="openapi")["start_line"] == 2


def test_front_matter_is_searched(project):
    asked = {
        "billing": "a.md",
        "chargeback": "a.md",
        "disputes": "a.md",
        "отпуск": "b.md",
        "certificate": "c.mdx",
    }
    assert {word: project.data("get_doc_context", topic=word)["matched_file"] for word in asked} == asked
    assert not project.data("get_doc_context", topic="layout")["found"]


def test_a_file_that_cannot_be_read_is_listed_with_its_reason(root, local):
    write(root, {"locked.pdf": pdf([["a"]], encrypted=True), "scan.pdf": pdf([b""]), "cut.docx": b"PK\0\0\0"})
    project = local(root)
    project.wait_ready()
    status = project.data("index_status")
    assert (status["state"], status["skipped"]) == ("ready", {"damaged": 1, "encrypted": 1, "scanned": 1})
    assert "OCR" in status["unread"]["scan.pdf"]
    for tool, name in (("read_document", "id"), ("read_file_snippet", "path"), ("get_file_outline", "path")):
        assert "encrypted" in project.error(tool, **{name: "locked.pdf"})["message"]
    assert "damaged" in project.data("index_status", path="cut.docx")["path"]["reason"]
    write(root, {"cut.docx": docx(paragraph(OTTERS))})
    assert project.data("index_status", path="cut.docx")["path"]["indexed"]


def answers(project, paths):
    project.wait_ready()
    calls = [("find_symbol_usages", "symbol", "habit"), ("search_project_files", "query", 'no "such" text')]
    for words in ("otters sleep", "badgers"):
        calls += [("search_docs", "query", words), ("get_doc_context", "topic", words)]
    for path in paths:
        calls += [("read_document", "id", path), ("get_file_outline", "path", path)]
    calls += [("index_status", "path", path) for path in [*paths, None]]
    return [project.call(tool, **{name: value}) for tool, name, value in calls]


def test_a_reader_cannot_tell_whether_private_files_of_any_format_exist(root, local):
    write(
        root,
        {"kartoteka.json": '{"version": 1, "private": ["staff/**"]}', "open.md": f"# Open\n\n{OTTERS}\n"},
    )
    private = in_every_format("staff/badgers", "Badgers sleep in setts, unlike otters.")
    private["staff/locked.pdf"] = pdf([["a"]], encrypted=True)
    reader = local(root)
    before = answers(reader, private)
    write(root, private)
    assert answers(reader, private) == before
    assert before[2]["data"]["results"]
    assert (
        len(local(root, role="editor").data("search_docs", query="badgers", max_results=20)["results"]) >= 9
    )


def test_an_index_that_followed_edits_of_every_format_answers_as_a_new_one(root, local, tmp_path):
    write(root, files := in_every_format("docs/a", OTTERS))
    project = local(root)
    before = answers(project, files)
    write(root, in_every_format("docs/a", "Badgers sleep on beds of moss."))
    (root / "docs/a.pdf").rename(root / "docs/b.pdf")
    after = answers(project, files)
    assert before != after == answers(local(root, index_dir=tmp_path / "new"), files)
    assert "Otters" not in json.dumps(after)
