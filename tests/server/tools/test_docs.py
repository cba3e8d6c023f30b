"""`get_doc_context` and `search_docs`. The tests that only ask share one project."""

import json
import shutil

import pytest

from tests.support import CHECKOUT, Local, write

CODE = "```sh\n" + "".join(f"deploy --step {n}\n\n" for n in range(30)) + "```"
TABLE = "| Region | Zebras |\n|---|---|\n" + "\n".join(f"| r{n} | {n} |" for n in range(200))
FILLER = "\n\n".join(f"Paragraph {n} is about nothing much at all. " * 4 for n in range(60))
SHARED = "Rotate the signing keys every quarter."
DOCS = {
    "README.md": "# Shop\n\nA shop.\n\n## Install\n\nRun the installer with `make`.\n",
    "CHANGELOG.md": "# Changelog\n\n## 2.1\n\nAdded webhook retries. Webhook retries are new.\n",
    "docs/mcp_architecture.md": "# Inside the server\n\nThree layers.\n\n## Store\n\nSegments on disk.\n",
    "docs/essay.md": "# Essay\n\nArchitecture, architecture and more architecture.\n",
    "docs/webhooks.md": "# Hooks\n\n## Failures\n\nA webhook retries five times, then stops.\n",
    "docs/database.md": "# Storage\n\n## Pool\n\nSet `max_pool_size` for the database connection.\n"
    "\n## Quotas\n\nEach tenant has 50 buckets.\n\n## Authentication\n\nBy a migration token.\n",
    "docs/near.md": "# N\n\nCats sleep all day. Purple lamps glow.\n",
    "docs/far.md": "# F\n\nPurple cats sleep. All day lamps glow.\n",
    "docs/deploy.md": f"# Shipping\n\n## Rollout\n\nThe rollout has steps.\n\n{CODE}\n\nThen rest.\n",
    "docs/zoo.md": f"# Animals\n\n## Counts\n\nCounted yearly.\n\n{TABLE}\n",
    "docs/long.md": f"# Saga\n\n{FILLER}\n\nThe walrus hides here.\n\n{FILLER}\n",
    "docs/v1/keys.md": f"# Old\n\n{SHARED}\n",
    "docs/v2/keys.md": f"# New\n\n{SHARED}\n",
    "docs/quotes.md": "# Escapes\n\n" + "\n\n".join(['"\\"\t' * 50 + " backslash"] * 60),
    "docs/howto/commands.txt": "Commands\n========\n\nTesting\n-------\n\nUse call_command in a sandbox.\n",
    "docs/zh.md": "# 指南\n\n## 连接\n\n请先配置数据库连接，然后启动服务。\n",
    "docs/ru.md": "# Праздник\n\n## Украшения\n\nЁлку наряжают стеклянными игрушками.\n",
    "docs/nested.md": "# Tools\n\n## Telescope\n\n### Focus\n\nTurn the wheel.\n",
    "tests/fixtures/hooks.md": "# Hooks\n\n## Failures\n\nA webhook retries five times, then stops!\n",
    "src/app.py": "# The ostrich lives in code only.\n",
}


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs").resolve()
    write(folder / "project", DOCS)
    with pytest.MonkeyPatch.context() as patch:
        for name in ("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(folder / "home"))
        tools = Local(folder / "project", index_dir=folder / "index", role="reader", toolsets="docs")
    yield tools
    tools.close()


def ranked(tools, query, **options):
    return [result["file"] for result in tools.data("search_docs", query=query, **options)["results"]]


def test_a_section_comes_under_its_heading_path_and_source(docs):
    assert docs.data("get_doc_context", topic="how do I run the installer?") == {
        "topic": "how do I run the installer?",
        "found": True,
        "matched_file": "README.md",
        "content": "## Shop > Install\nSource: README.md:5-7\n\nRun the installer with `make`.",
        "sources": [{"file": "README.md", "heading": "Install", "line": 5, "end_line": 7}],
    }


@pytest.mark.parametrize(
    ("topic", "file", "heading"),
    [
        ("maxPoolSize", "docs/database.md", "Pool"),
        ("pool sizes", "docs/database.md", "Pool"),
        ("maximum buckets of a tenant", "docs/database.md", "Quotas"),
        ("testing with call_command", "docs/howto/commands.txt", "Testing"),
        ("数据库", "docs/zh.md", "连接"),
        ("如何配置数据库？", "docs/zh.md", "连接"),
        ("чем наряжать елки", "docs/ru.md", "Украшения"),
        ("стеклянная игрушка", "docs/ru.md", "Украшения"),
        ("purple lamps", "docs/near.md", "N"),
    ],
)
def test_the_section_that_answers_comes_first(docs, topic, file, heading):
    first = docs.data("get_doc_context", topic=topic)["sources"][0]
    assert (first["file"], first["heading"]) == (file, heading)


@pytest.mark.parametrize(
    "topic",
    [
        "architecture",
        "mcp_architecture",
        "mcp_architecture.md",
        "docs/mcp_architecture.md",
        "Inside the server",
    ],
)
def test_a_topic_that_names_a_document_returns_all_of_it(docs, topic):
    data = docs.data("get_doc_context", topic=topic)
    assert data["matched_file"] == "docs/mcp_architecture.md" and "hint" not in data
    assert [source["heading"] for source in data["sources"]] == ["Inside the server", "Store"]


def test_a_named_document_that_is_too_long_says_where_it_goes_on(docs):
    data = docs.data("get_doc_context", topic="saga")
    assert data["sources"][0]["line"] == 1
    assert f"goes on from line {data['sources'][-1]['end_line'] + 1}" in data["hint"]


def test_changelogs_and_fixtures_rank_below_guides_unless_a_release_is_asked_for(docs):
    assert ranked(docs, "when do webhook retries happen")[0] == "docs/webhooks.md"
    assert ranked(docs, "which release has webhook retries")[0] == "CHANGELOG.md"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("databse", "database"),
        ("migraton", "migration"),
        ("archetcture", "architecture"),
        ("игрушкмаи", "игрушками"),
    ],
)
def test_a_misspelt_word_falls_back_and_the_hint_says_so(docs, typed, meant):
    data = docs.data("get_doc_context", topic=typed)
    assert data["found"] and data["hint"] == f'Searched for "{meant}" instead of "{typed}".'


def test_an_uncovered_question_has_no_source_and_names_the_nearest_titles(docs):
    data = docs.data("get_doc_context", topic="what does an ostrich pay for a database licence")
    assert (data["found"], data["matched_file"], data["content"], data["sources"]) == (False, None, "", [])
    assert '"ostrich"' in data["hint"] and 'Nearest: "Storage" (docs/database.md)' in data["hint"]


@pytest.mark.parametrize(
    "topic", [" ", "?!", "the", "_", "x" * 4000, "a/b.md", "\0", "can't", "什么", "a " * 2000]
)
def test_an_odd_topic_is_answered(docs, topic):
    assert len(json.dumps(docs.data("get_doc_context", topic=topic), ensure_ascii=False)) < 8000
    assert isinstance(docs.data("search_docs", query=topic)["results"], list)


@pytest.mark.parametrize("max_chars", [100, 150, 300, 600, 700, 2000, 5000])
@pytest.mark.parametrize(("topic", "block"), [("rollout steps", CODE), ("zebras by region", TABLE)])
def test_code_and_tables_are_whole_or_absent(docs, topic, block, max_chars):
    data = docs.data("get_doc_context", topic=topic, max_chars=max_chars)
    assert 0 < len(data["content"]) <= max_chars and data["sources"]
    assert block in data["content"] or not set(block.split("\n")) & set(data["content"].split("\n")) - {""}
    assert block in data["content"] or max_chars < len(block) + 100


def test_the_matching_row_of_a_table_that_does_not_fit_is_in_the_hint(docs):
    data = docs.data("get_doc_context", topic="zebras in r120", max_chars=500)
    assert "[Lines 7-208 do not fit" in data["content"]
    assert data["hint"].endswith("The match is on line 129: | r120 | 120 |")


def test_a_long_section_gives_the_blocks_around_the_match_with_their_lines(docs):
    data = docs.data("get_doc_context", topic="where does the walrus hide", max_chars=1000)
    (source,) = data["sources"]
    lines = DOCS["docs/long.md"].split("\n")[source["line"] - 1 : source["end_line"]]
    assert "The walrus hides here." in lines and data["content"].endswith("\n".join(lines).rstrip())
    assert "shortened" in data["hint"]


def test_the_same_text_is_not_repeated(docs):
    assert docs.data("get_doc_context", topic="rotate signing keys")["content"].count(SHARED) == 1


def test_a_bare_heading_brings_its_first_subsection(docs):
    assert "Turn the wheel." in docs.data("get_doc_context", topic="telescope")["content"]


@pytest.mark.parametrize(("max_chars", "limit"), [(5000, 8000), (40_000, 40_000)])
@pytest.mark.parametrize("topic", ["backslash", "escapes", "paragraph about nothing"])
def test_the_answer_fits_a_client_however_its_text_is_escaped(docs, topic, max_chars, limit):
    envelope = docs.call("get_doc_context", topic=topic, max_chars=max_chars)
    assert 3000 < len(json.dumps(envelope, ensure_ascii=False, separators=(",", ":"))) < limit


def test_max_chars_out_of_bounds_is_refused_with_the_bound(docs):
    assert "100" in docs.error("get_doc_context", topic="pool", max_chars=5)["message"]


def test_a_result_has_its_source_an_excerpt_and_a_score(docs):
    (result,) = docs.data("search_docs", query="walrus")["results"]
    assert (result["file"], result["heading"], result["line"]) == ("docs/long.md", "Saga", 1)
    assert result["excerpt"].startswith("…The walrus hides here.") and result["score"] > 0


def test_a_glob_narrows_and_equal_scores_go_by_path(docs):
    assert ranked(docs, "quarter", where="version:*") == ["docs/v1/keys.md", "docs/v2/keys.md"]
    assert ranked(docs, "quarter", file_glob="docs/v2/**") == ["docs/v2/keys.md"]
    assert "outside file_glob" in docs.data("search_docs", query="quarter", file_glob="*.rst")["hint"]


def test_a_project_without_documents_says_so(root, local):
    write(root, {"a.py": "x = 1\n"})
    assert "There are no documents" in local(root).data("get_doc_context", topic="anything")["hint"]


def test_the_bundled_library_finds_its_lesson_and_has_no_source_on_prices(root, local):
    shutil.copytree(CHECKOUT / "corpus", root / "corpus")
    tools = local(root)
    source = tools.data("get_doc_context", topic="найдите урок о постоянных адресах")["sources"][0]
    assert (source["id"], source["url"]) == ("urls", "/articles/urls.php")
    code_name = "Шурша" + "волк"  # whole, it must stand in the private note alone
    for topic in ("Сколько стоит хостинг?", "цены на хостинг для сайта", "hosting prices", code_name):
        assert not tools.data("get_doc_context", topic=topic)["found"], topic


def test_an_index_updated_step_by_step_answers_as_a_rebuilt_one(root, local, tmp_path):
    write(root, {"docs/gone.md": "# Gone\n\nA quarter of a databsa.\n", "docs/webhooks.md": "# Draft\n"})
    stepped = local(root)
    twins = {f"docs/twin{n:03}.md": "# Twin\n\nEvery quarter.\n" for n in range(120)}
    files = sorted((DOCS | twins).items(), reverse=True)
    for step in range(3):
        stepped.data("search_docs", query="quarter")
        write(root, dict(files[step::3]))
    (root / "docs/gone.md").unlink()
    fresh = local(root, index_dir=tmp_path / "fresh")
    for text in ("quarter", "twin", "databse", "webhook retries", "ostrich", "keys.md"):
        assert stepped.call("get_doc_context", topic=text) == fresh.call("get_doc_context", topic=text)
        assert stepped.call("search_docs", query=text) == fresh.call("search_docs", query=text)
