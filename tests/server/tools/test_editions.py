import json
import random
import shutil
from itertools import cycle

import pytest

from tests.support import write

TEXTS = {
    "en": "# Proxy\n\nTo reach the registry through a proxy, set the variable PROXY_URL and restart it. {}\n",
    "ru": "# Прокси\n\nЧтобы работать через прокси, задайте переменную PROXY_URL и обновите службу. {}\n",
    "de": "# Proxy\n\nSetzen Sie die Variable PROXY_URL, und starten Sie den Dienst neu. {}\n",
    "it": "# Proxy\n\nImposta la variabile PROXY_URL e riavvia il servizio di rete. {}\n",
    "zh": "# 代理\n\n请设置环境变量 PROXY_URL 并重新启动服务。{}\n",
    "ja": "# プロキシ\n\n環境変数 PROXY_URL を設定して、サービスを再起動してください。{}\n",
}
I18N = "i18n/ru/docusaurus-plugin-content-docs"
# The current page, an old one, and the old one's version.
VERSIONED = {
    "docusaurus": ("docs/proxy.md", "versioned_docs/version-1.4/proxy.md", "1.4"),
    "docusaurus beside": ("docs/proxy.md", "website/versioned_docs/version-1.x/proxy.mdx", "1.x"),
    "docusaurus plugin": ("cli/proxy.md", "cli_versioned_docs/version-1.4/proxy.md", "1.4"),
    "numbers": ("site/1.10/proxy.md", "site/1.4/proxy.md", "1.4"),
    "read the docs": ("en/stable/proxy.rst", "en/v1.4/proxy.rst", "v1.4"),
    "below the current": ("docs/proxy.md", "docs/v1/proxy.md", "v1"),
    "archive": ("docs/proxy.md", "docs/archive/1.4/proxy.md", "1.4"),
    "revised api": ("api/v2/proxy.md", "api/v1/proxy.md", "v1"),
}
TRANSLATED = {
    "docusaurus": ("docs/proxy.md", f"{I18N}/current/proxy.md"),
    "starlight": ("src/content/docs/guide/proxy.mdx", "src/content/docs/ru/guide/proxy.md"),
    "hugo": ("content/en/proxy.md", "content/ru/proxy.md"),
    "fastapi": ("docs/en/docs/proxy.md", "docs/ru/docs/proxy.md"),
    "suffix": ("docs/proxy.md", "docs/proxy.ru.md"),
    "both suffixes": ("docs/proxy.en.md", "docs/proxy.ru.md"),
    "readme": ("README.md", "README_RU.md"),
    "bare readme": ("README.md", "README.ru"),
    "container": ("README.md", "translations/ru/README.md"),
    "renamed files": ("en/proxy.md", "ru/прокси.md"),
}


def page(language="en", more=""):
    return TEXTS[language].format(more)


def files(tools, query=None, **arguments):
    rows = tools.data("search_docs", query=query, max_results=50, **arguments)["results"]
    return list(dict.fromkeys(row["file"] for row in rows))


@pytest.fixture
def projects(root, local):
    """Each layout in a folder of one project."""

    def open_(layouts):
        for name, pages in layouts.items():
            write(root / name, pages)
        return local(root)

    return open_


def test_the_current_version_wins_unless_another_is_named(projects):
    tools = projects(
        {name: {new: page(), old: page(more="Proxy.")} for name, (new, old, _) in VERSIONED.items()}
    )
    for name, (new, old, version) in VERSIONED.items():
        assert files(tools, "PROXY_URL", path=name) == [f"{name}/{new}"]
        assert files(tools, "PROXY_URL", path=name, where="version:1 NOT version:current") == [
            f"{name}/{old}"
        ]
        assert len(files(tools, path=name, where="version:*")) == 2
        (source,) = tools.data("get_doc_context", topic="set PROXY_URL in v1.4", path=name)["sources"]
        assert (source["file"], source["version"]) == (f"{name}/{old}", version)


def test_the_language_of_the_question_wins(projects):
    tools = projects({name: {en: page(), ru: page("ru")} for name, (en, ru) in TRANSLATED.items()})
    for name, (en, ru) in TRANSLATED.items():
        assert files(tools, "PROXY_URL", path=name) == [f"{name}/{en}"]
        assert files(tools, "PROXY_URL", path=name, where="lang:ru") == [f"{name}/{ru}"]
        (row,) = tools.data("search_docs", query="где задать PROXY_URL", path=name)["results"]
        assert (row["file"], row["lang"]) == (f"{name}/{ru}", "ru")


def test_folders_that_only_look_like_editions_are_left_alone(projects):
    users = "# Users\n\nGET users gives {}\n"
    layouts = {
        "sdk": {
            "go/proxy.md": page(more="Go " * 9),
            "cs/proxy.md": page(more="Use NuGet for it."),
            "proxy.md": page(),
        },
        "teams": {"it/index.md": "# IT\n\nproxy\n", "hr/index.md": "# HR\n\nproxy\n", "index.md": page()},
        "отделы": {"it/index.md": page("ru", "Отдел " * 9), "index.md": page("ru")},
        "api": {
            "v1/users.md": users.format("a proxy list as XML."),
            "v2/users.md": users.format("one page of proxy rows in JSON."),
        },
        "releases": {
            "1.0/notes.md": page(more="It is the first one."),
            "2.0/notes.md": page(more="Old flags are all gone now."),
        },
        "docs": {
            "1.1/README.md": "# Lesson\n\nA proxy hides you.",
            "1.2/README.md": "# Lesson\n\nCache by proxy.",
        },
        "names": {"user.md": page(), "user-id.md": page(), "user.id.md": page()},
    }
    tools = projects(layouts)
    for name, pages in layouts.items():
        assert sorted(files(tools, "proxy", path=name)) == sorted(f"{name}/{path}" for path in pages)
    assert files(tools, where="NOT version:current OR lang:it OR lang:cs OR lang:id") == []


@pytest.fixture
def site(root, local):
    """One page in five versions and six languages."""
    for version in ("current", "version-4.x", "version-3.x", "version-2.x", "version-1.x"):
        old = (
            "Acme reads the flags turbomode and registry-proxy."
            if version in ("version-1.x", "version-2.x")
            else "Acme."
        )
        folder = "docs" if version == "current" else f"versioned_docs/{version}"
        write(root, {f"{folder}/proxy.md": page(more=old)})
        for code in TEXTS.keys() - {"en"}:
            write(root, {f"{I18N.replace('ru', code, 1)}/{version}/proxy.md": page(code, "Acme.")})
    write(
        root,
        {
            "versions.json": '\ufeff["5.x",\r\n"4.x",]',
            "docs/cache.md": "# Cache\n\nAcme keeps it in CACHE_DIR.\n",
        },
    )
    write(root, {"versioned_docs/version-1.x/ftp.md": "# Mirrors\n\nAcme can use a proxy for gopher.\n"})
    write(root, {f"{I18N}/current/tax.md": "# Налоги\n\nAcme передаёт отчёты в SBIS.\n"})
    return local(root)


def test_one_page_in_five_versions_and_six_languages_comes_once(site):
    for question, wanted in {
        "How do I set PROXY_URL?": "docs/proxy.md",
        "proxy": "docs/proxy.md",
        "proxy.md": "docs/proxy.md",
        "PROXY_URL for 2 workers on Node 3": "docs/proxy.md",
        "PROXY_URL after moving from v3": "docs/proxy.md",
        "PROXY_URL in Acme 3": "versioned_docs/version-3.x/proxy.md",
        "PROXY_URL in version 4.2": "versioned_docs/version-4.x/proxy.md",
        "как задать прокси": f"{I18N}/current/proxy.md",
        "прокси в версии 2": f"{I18N}/version-2.x/proxy.md",
        "Wie starte ich den Dienst neu?": f"{I18N.replace('ru', 'de', 1)}/current/proxy.md",
        "riavvia servizio PROXY_URL": f"{I18N.replace('ru', 'it', 1)}/current/proxy.md",
        "如何设置 PROXY_URL": f"{I18N.replace('ru', 'zh', 1)}/current/proxy.md",
        "PROXY_URL を設定する": f"{I18N.replace('ru', 'ja', 1)}/current/proxy.md",
        "где лежит CACHE_DIR": "docs/cache.md",
    }.items():
        assert files(site, question) == [wanted], question
    assert files(site, where="version:5 title:proxy") == ["docs/proxy.md"]
    assert len(files(site, where="version:* lang:* path:proxy")) == 30
    assert "29 pages in other versions" in site.data("search_docs", where="path:proxy")["hint"]
    assert "versions are 5.x, 4.x, 3.x" in site.data("search_docs", where="version:9")["hint"]


def test_what_only_another_edition_has_is_found_and_marked(site):
    for topic, wanted, version in [
        ("turbomode", "proxy.md", "2.x"),
        ("registry-proxy", "proxy.md", "2.x"),
        ("gopher", "ftp.md", "1.x"),
    ]:
        context = site.data("get_doc_context", topic=topic)
        assert [(each["file"], each["version"]) for each in context["sources"]] == [
            (f"versioned_docs/version-{version}/{wanted}", version)
        ]
        assert "Only another version" in context["hint"]
    assert site.data("get_doc_context", topic="SBIS")["sources"][0]["lang"] == "ru"
    assert files(site, "proxy", path="versioned_docs/version-3.x") == ["versioned_docs/version-3.x/proxy.md"]
    old = "versioned_docs/version-3.x/proxy.md"
    assert site.data("get_doc_context", topic=old)["matched_file"] == old


def test_mike_names_the_current_version(root, local):
    listed = [{"version": v, "aliases": ["latest"] * (v == "2.0")} for v in ("dev", "3.0", "2.0")]
    write(root, {f"{v}/proxy.md": f"# Proxy {v}\n" for v in ("dev", "3.0", "2.0", "latest")})
    write(root, {"versions.json": json.dumps(listed)})
    tools = local(root)
    assert files(tools, "proxy") == ["2.0/proxy.md"]
    write(
        root,
        {
            "versions.json": json.dumps(listed)
            .replace('["latest"]', "[]")
            .replace("[]", '["latest"]', 2)
            .replace('["latest"]', "[]", 1)
        },
    )
    assert files(tools, "proxy") == ["3.0/proxy.md"]


def test_front_matter_names_a_language_and_near_copies_come_once(root, local):
    write(
        root,
        {"a.md": "---\nlang: pt_BR\n---\n# Um\n\nproxy\n", "b.md": "---\nlanguage: go\n---\n# Go\n\nproxy\n"},
    )
    write(root, {"guide/proxy.md": page(), "guide-backup/proxy.md": page(more="Yes.")})
    tools = local(root)
    assert files(tools, where="lang:pt") == files(tools, where="lang:pt-br") == ["a.md"]
    assert sorted(files(tools, "proxy")) == ["a.md", "b.md", "guide/proxy.md"]
    assert files(tools, "proxy", where="path:guide-backup") == ["guide-backup/proxy.md"]


def test_the_readmes_of_sibling_packages_are_no_copies(root, local):
    write(root, {f"{folder}/README.md": page() for folder in ("libs/cart", "libs/shop", "backup/shop")})
    assert sorted(name.split("/")[1] for name in files(local(root), "proxy")) == ["cart", "shop"]


QUESTIONS = [
    "PROXY_URL",
    "proxy v1",
    "Acme 3 proxy",
    "задать прокси",
    "den Dienst starten",
    "zebrafish",
    None,
]
FILTERS = [None, "*", "version:*", "lang:*", "version:3", "lang:de", "NOT zebrafish", "zebra*", "zebrafihs~2"]
FILTERS += ['"proxy url" OR tag:hush', "public:false", "path:*3*", "title:pro* NOT lang:ru"]
PLACES = [
    f"{folder}/proxy{end}" for folder in ("v1", "v2", "v3", "v2/ru", "de", ".") for end in (".md", ".ru.md")
]


def transcript(tools):
    asked = [(query, None) for query in QUESTIONS[:-1]] + [(None, where) for where in FILTERS[1:]]
    asked += zip(cycle(QUESTIONS[:-1]), FILTERS[1:] + FILTERS[:0:-1], strict=False)
    answers = [tools.data("search_docs", query=query, where=where) for query, where in asked]
    return answers + [tools.data("get_doc_context", topic=query) for query in QUESTIONS[:-1]]


def text_for(path, more):
    return page("ru" if "ru" in path else "de" if "de/" in path else "en", f"Acme. {more}")


@pytest.mark.parametrize("seed", [0, 2])
def test_private_editions_change_nothing_for_a_reader(root, local, tmp_path, seed):
    public = random.Random(seed).sample(PLACES, 1 + 2 * seed)
    rows = [
        {"id": f"p{n}", "title": "Proxy", "file": path.removeprefix("./"), "public": True}
        for n, path in enumerate(public)
    ]
    transcripts = []
    for hidden in (PLACES, []):
        shutil.rmtree(root)
        write(
            root / "corpus",
            {path: "---\ntags: hush\nlang: ja\n---\n" + text_for(path, "zebrafish") for path in hidden},
        )
        write(
            root / "corpus",
            {"versions.json": '[{"version": "v1", "aliases": ["latest"]}, "v2"]'} if hidden else {},
        )
        write(
            root / "corpus",
            {"manifest.json": json.dumps(rows)} | {path: text_for(path, "") for path in public},
        )
        tools = local(root, index_dir=tmp_path / f"index{len(hidden)}")
        transcripts.append(json.dumps(transcript(tools)))
        tools.close()
    assert transcripts[0] == transcripts[1] and "corpus/" in transcripts[0]


def test_an_updated_index_answers_as_a_new_one(root, local, tmp_path):
    rng, live = random.Random(3), local(root)
    for step in range(16):
        path = rng.choice(PLACES)
        if step > 5 and (root / path).exists():
            (root / path).unlink()
        else:
            write(
                root,
                {
                    path: rng.choice(["", "---\ntags: [hush]\n---\n"])
                    + text_for(path, "zebrafish" * (step % 2))
                },
            )
        files(live, "proxy", where="tag:hush OR lang:ru")
        if step % 8 == 7:
            assert transcript(live) == transcript(local(root, index_dir=tmp_path / f"index{step}"))
