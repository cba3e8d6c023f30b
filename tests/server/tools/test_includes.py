"""Includes and embeds in answers."""

import json

from tests.support import write

APP = """import os
# --8<-- [start:run]
def run():
    return 1
# --8<-- [end:run]

class Shop:
    def open(self):
        return 2
"""
NOTE = "---\ntags: [a]\n---\nOpening.\n\n## Tides\n\nTwice a day. ^twice\n\n"
NOTE += "### Neap\n\nWeak.\n\n## Winds\n\n- a\n- b\n\n^list\n"
RUN = "def run():\n    return 1"
MARKDOWN = {
    '```py\n--8<-- "src/app.py:run"\n```': f"```py\n{RUN}\n```",
    '    ```\n    --8<-- "src/app.py:3:4"\n    ```': "    ```\n    def run():\n        return 1\n    ```",
    "```\n--8<--\nsrc/app.py::1\n; skipped\nsrc/app.py:-1\n--8<--\n```": (
        "```\nimport os\n        return 2\n```"
    ),
    '--8<-- "legal.txt"': "[Included from parts/legal.txt:1-1]\n\nNo warranty.",
    "```\n{!../src/app.py!lines=1 3-4}\n```": f"```\nimport os\n{RUN}\n```",
    "```\n{!> src/app.py [ln:1] !}\n```": "```\nimport os\n```",
    "{* ../src/app.py ln[3:4] hl[3] *}": f"[Included from src/app.py:3-4]\n```py\n{RUN}\n```",
    "```{include} sea/Море.md\n:start-after: 'Twice '\n:end-before: ' ^'\n```": (
        "[Included from docs/sea/Море.md:8-8]\n\na day."
    ),
    "> ![[море#Tides#Neap|weak]]": "> [Included from docs/sea/Море.md:10-12]\n>\n> ### Neap\n>\n> Weak.",
    "See ![[sea/Море#^twice]].": (
        "See ![[sea/Море#^twice]].\n[Included from docs/sea/Море.md:8-8]\n\nTwice a day."
    ),
    "![[Море#^list]]": "[Included from docs/sea/Море.md:16-17]\n\n- a\n- b",
}
RST = {
    ".. literalinclude:: ../src/app.py\n   :lines: 1,3-4\n   :language: python": (
        f"[Included from src/app.py:1-4]\n```python\nimport os\n{RUN}\n```"
    ),
    ".. literalinclude:: /../src/app.py\n   :start-after: start:run\n   :end-before: end:run": (
        f"[Included from src/app.py:3-4]\n```py\n{RUN}\n```"
    ),
    ".. literalinclude:: ../src/app.py\n   :pyobject: Shop.open\n   :dedent:": (
        "[Included from src/app.py:8-9]\n```py\ndef open(self):\n    return 2\n```"
    ),
    ".. literalinclude:: ../src/app.py\n   :start-at: def run\n   :end-at: return": (
        f"[Included from src/app.py:3-4]\n```py\n{RUN}\n```"
    ),
    ".. include:: ../parts/legal.txt\n   :start-line: 0\n   :end-line: 1": (
        "[Included from parts/legal.txt:1-1]\n\nNo warranty."
    ),
}
AS_WRITTEN = [
    ';--8<-- "src/app.py"',
    '--8<-- "src/app.py:unknown"',
    '--8<-- "../../outside.txt"',
    '--8<-- ".env"',
    "`![[Море]]`",
    "```\n![[Море]]\n```",
    "![[Море#Tide]]",
    "![[picture.png]]",
]
FILES = {
    "src/app.py": APP,
    "docs/sea/Море.md": NOTE,
    "parts/legal.txt": "No warranty.\n",
    "mkdocs.yml": "markdown_extensions:\n  - pymdownx.snippets:\n      base_path: [., parts]\n",
    ".env": "TOKEN=1\n",
    "../outside.txt": "Outside.\n",
}


def read(project, path):
    return project.data("read_document", id=path)["content"]


def test_each_syntax_shows_the_lines_that_it_chooses(root, local):
    literal = "So::\n\n   .. include:: ../parts/legal.txt"
    cases = {
        f"docs/{n}.md": case
        for n, case in enumerate([*MARKDOWN.items(), *zip(AS_WRITTEN, AS_WRITTEN, strict=True)])
    }
    cases |= {f"docs/{n}.rst": case for n, case in enumerate([*RST.items(), (literal, literal)])}
    write(root, FILES | {path: written for path, (written, _) in cases.items()})
    project = local(root)
    assert {written: read(project, path) for path, (written, _) in cases.items()} == dict(cases.values())


def test_answers_show_the_included_file_as_it_is_now(root, local):
    write(root, {"docs/a.md": "# Start\n\nLaunch it so:\n\n{* src/app.py *}\n\nThat is all.\n"})
    project = local(root)
    for text in ("first()", "second()"):
        write(root, {"src/app.py": text})
        context = project.data("get_doc_context", topic="launch")
        assert f"```py\n{text}\n```\n\nThat is all." in context["content"]
        assert (context["sources"][0]["line"], context["sources"][0]["end_line"]) == (1, 7)
        assert text in project.data("search_docs", query="launch")["results"][0]["excerpt"]
    (root / "src/app.py").unlink()
    assert "{* src/app.py *}" in project.data("get_doc_context", topic="launch")["content"]


def test_cycles_and_doublings_end_and_an_answer_keeps_its_size(root, local):
    doubling = {f"n{n}.md": f"Word {n}.\n\n" + f"![[n{n + 1}]]\n\n" * 9 for n in range(12)}
    long = {
        "long.md": "# Long\n\nLaunch it.\n\n{* big.py *}\n\n![[prose]]\n\nLast.\n",
        "big.py": 'a = "1"\n' * 999,
    }
    write(
        root,
        doubling | long | {"a.md": "A\n\n![[b]]", "b.md": "B\n\n![[a]]", "prose.md": "Some words.\n\n" * 999},
    )
    project = local(root)
    assert read(project, "a.md") == "A\n\n[Included from b.md:1-3]\n\nB\n\n![[a]]"
    assert "Word 8." in (text := read(project, "n0.md")) and "Word 9." not in text
    content = project.data("get_doc_context", topic="launch", max_chars=1500)["content"]
    assert len(content) <= 1500
    assert "[Included, but does not fit: big.py:1-999]" in content
    assert "Some words." in content and content.endswith("Last.")


def test_a_private_target_looks_like_a_missing_one(root, local):
    ways = [
        '--8<-- "staff/pay.md"',
        "{! staff/pay.md !}",
        "{* staff/pay.py *}",
        "![[pay#Pay]]",
        "![[draft]]",
        "![[middle]]",
    ]
    public = {
        "a.md": "# Launch\n\n" + "\n\n".join(ways),
        "middle.md": "![[pay]]",
        "b.rst": "Launch.\n\n.. include:: staff/pay.md\n",
    }
    write(root, public | {"kartoteka.json": '{"version": 1, "private": ["staff/**"]}'})
    reader = local(root)

    def answers(project):
        calls = [("get_doc_context", "topic", "launch"), ("search_docs", "query", "launch")]
        calls += [("read_document", "id", path) for path in public]
        return json.dumps([project.data(tool, **{name: value}) for tool, name, value in calls])

    before = answers(reader)
    write(
        root,
        {
            "staff/pay.md": "# Pay\n\nSalary.\n",
            "staff/pay.py": "Salary",
            "draft.md": "---\ndraft: true\n---\nSalary.",
        },
    )
    assert answers(reader) == before
    assert read(local(root, role="editor"), "a.md").count("Salary") == len(ways)
    write(root, {"draft.md": "Salary."})
    assert read(reader, "a.md").count("Salary") == 1


def test_a_caller_without_the_code_toolset_is_shown_only_included_documents(root, local):
    page = "# Launch\n\n{* app.py *}\n\n![[note]]\n"
    write(root, {"docs/a.md": page, "note.md": "Opening.\n\n{* app.py *}\n", "app.py": "hidden()"})
    project = local(root, toolsets="docs")
    for answer in (
        read(project, "docs/a.md"),
        project.data("get_doc_context", topic="launch", path="docs")["content"],
        project.data("search_docs", query="launch")["results"][0]["excerpt"],
    ):
        assert "Opening." in answer and "hidden" not in answer
