import json
import random

import pytest

from indexer.deadline import Deadline
from indexer.errors import KartotekaError
from indexer.search.ranking.docs.where.matching import matching_pages
from indexer.store.where import Where
from tests.support import write

PAGES = {
    "docs/install.md": "---\ntags: [Setup, how-to, os/linux]\n---\n# Installing\n\n## Proxy\n\n"
    "Set the max-age header.\n\n## Upgrades\n\nRunning getHTTPResponse needs version 3.11 of C++.\n",
    "docs/api/billing.md": "+++\ntags = ['c++', 'Счета']\n+++\n# Billing\n\nPay by credit card. "
    "The configuration of a proxy is happy.\n",
    "docs/api/cards.mdx": "---\ntags: setup, c\n---\n# Cards\n\nA card gives no credit for installation.\n",
    "docs/отчёты.md": "# Отчёты\n\n## Приём платежей\n\nВсе настройки хранятся в надёжном месте.\n",
    "docs/my notes/[id].md": "# 笔记\n\n如何配置代理服务器\n",
}
NAMES = dict(zip(PAGES, ["install", "billing", "cards", "отчёты", "notes"], strict=True))
MATCHES = {
    "proxy": "billing install",
    "proxy upgrade": "install",  # in different sections
    "proxies AND NOT billing": "install",
    "proxy ANDNOT upgrade": "billing",
    "NOT(proxy OR card)": "notes отчёты",
    "(pay)OR(header)": "billing install",
    "proxy pay OR header": "billing install",
    "proxy ANDMAYBE pay": "billing install",
    "card" + " ANDNOT pay" * 60: "cards",
    "path:[id].md": "notes",
    "card^2": "billing cards",
    "title:install": "install",
    "Title:(cards OR billing)": "billing cards",
    "heading:proxy": "install",
    "title:proxy": "",
    '"credit cards"': "billing",
    '"card credit"': "",
    "“credit card”": "billing",
    "«card credit»": "",
    '"pay by «credit» card"': "billing",
    '"card credit"~3': "cards",
    '"configuration of a proxy"': "billing",
    'heading:"прием платежа"': "отчёты",
    "max-age": "install",
    "age-max": "",
    "3.11": "install",
    "get_http_response": "install",
    "instal*": "cards install",
    "installa*": "cards",
    "configurati*": "billing",
    "runni*": "install",
    "happy*": "billing",
    "max-a*": "install",
    "*figur*": "billing",
    "c?rd": "billing cards",
    "title:bil*": "billing",
    "настройка надежный": "отчёты",
    "отче\u0308т": "отчёты",
    "надёжно*": "отчёты",
    "configuratoin~": "billing",
    "porxy~": "billing install",
    "porxy~1/2": "",
    "hiadar~": "",
    "hiadar~2": "install",
    "нстройками~": "отчёты",
    "配置代理": "notes",
    "代理配置": "",
    "器": "notes",
    "tag:setup": "cards install",
    'tag:"How to"': "install",
    "tag:os": "install",
    "tag:c": "cards",
    "tag:c++": "billing",
    "tag:счёт": "billing",
    "tag:setpu~": "cards install",
    "NOT tag:*": "notes отчёты",
    "path:api": "billing cards",
    "path:docs/api/ NOT path:*.mdx": "billing",
    "path:docs\\api\\cards.mdx": "cards",
    "path:docs/**/*.mdx": "cards",
    "path:ap": "",
    'path:"my notes/[id].md"': "notes",
    "path:отчеты": "отчёты",
    "lang:ru": "отчёты",
    "lang:zh OR lang:RU": "notes отчёты",
    "version:current public:true card": "billing cards",
    "public:false": "",
    "*": "billing cards install notes отчёты",
}
FAULTS = {
    "author:ann": "there is no field 'author'; the fields are text, title",
    "title:": "needs a value",
    "title: install": "needs a value",
    "(a OR b": "brackets",
    "a) (b": "brackets",
    "()": "missing",
    '"open': "quote",
    "a AND": "AND needs a condition after",
    "OR a": "OR needs a condition before",
    "a AND OR b": "AND needs",
    "(a AND)": "AND needs",
    "NOT": "NOT needs",
    "NOT NOT a": "NOT needs",
    "a && b": "write AND, OR or NOT",
    "a -b": "write AND, OR or NOT",
    "version:[1 TO 3]": "ranges",
    "word~5": "at most 2",
    "max-age~": "one word",
    '""': "no letter",
    "public:maybe": "true or false",
    "(" * 30 + "a" + ")" * 30: "deep",
    "a " * 101: "more than 100",
    "a ANDNOT " * 400 + "b": "more than 100",
}


@pytest.fixture
def docs(root, local):
    write(root, PAGES)
    return local(root)


def listed(tools, where):
    return [row["file"] for row in tools.data("search_docs", where=where, max_results=200)["results"]]


def test_each_form_matches_its_pages(docs):
    found = {where: " ".join(sorted(map(NAMES.get, listed(docs, where)))) for where in MATCHES}
    assert found == MATCHES


def test_bad_syntax_is_refused_with_an_example_that_works(docs):
    for where, cause in FAULTS.items():
        error = docs.error("get_doc_context", topic="proxy", where=where)
        assert error["code"] == "invalid_argument" and cause in error["message"], (where, error)
    docs.data("search_docs", where=error["message"].partition("Example: ")[2])
    assert docs.error("search_docs", where=" ")["code"] == "invalid_argument"


def test_any_text_is_matched_or_refused(docs):
    pieces = [*"()\"'*?~^:[]{}/\\- \n\0é\ud800", *["AND", "OR", "NOT", "ANDNOT", "REQUIRE", " "] * 2]
    pieces += ["card", "title:", "path:", "tag:", "public:", "version:", "2", "TO", "器", "_"]
    rng = random.Random(1)
    for _ in range(300):
        where = "".join(rng.choices(pieces, k=rng.randint(1, 7)))
        error = docs.call("search_docs", where=where)["error"]
        assert not error or error["code"] == "invalid_argument", where


def test_it_narrows_a_question_and_explains_an_empty_answer(docs):
    assert (
        docs.data("get_doc_context", topic="proxy", where="tag:c++")["matched_file"] == "docs/api/billing.md"
    )
    assert not docs.data("get_doc_context", topic="docs/install.md", where="tag:c++")["found"]
    assert "do not match where" in docs.data("search_docs", query="proxy", where="lang:ru")["hint"]
    assert "languages are en, ru, zh" in docs.data("get_doc_context", topic="proxy", where="lang:de")["hint"]
    assert "in capitals" in docs.data("search_docs", where="pay or header")["hint"]
    assert "outside file_glob" in docs.data("search_docs", where="pay", path="docs/install.md")["hint"]


def test_a_list_shows_each_page_at_the_words_and_counts_the_rest(docs):
    (row,) = docs.data("search_docs", where="header tag:setup")["results"]
    assert (row["heading"], row["excerpt"]) == ("Proxy", "Set the max-age header.")
    assert "5 documents match" in docs.data("search_docs", where="*", max_results=2)["hint"]


def test_a_note_without_a_title_goes_by_its_name(root, local):
    write(
        root,
        {
            "Синхронизация заметок.md": "Текст.\n\n## Шаги\n\nЕщё.\n\n## Итог\n",
            "заметки.md": "# Другое\n\nТекст.\n",
        },
    )
    assert listed(local(root), "title:синхронизации OR title:замет*") == ["Синхронизация заметок.md"]


def test_operators_agree_with_sets(root, local):
    rng, words = random.Random(2), ["red", "green", "blue", "black"]
    pages = {f"{n}.md": set(rng.sample(words, rng.randint(0, 4))) for n in range(24)}
    write(root, {name: f"# Page\n\n{' '.join(own)}\n" for name, own in pages.items()})
    tools = local(root)

    def condition(depth):
        if not depth or rng.random() < 0.2:
            word = rng.choice([*words, "absent"])
            return word, {name for name, own in pages.items() if word in own}
        (a, one), (b, other) = condition(depth - 1), condition(depth - 1)
        forms = {"AND": one & other, "OR": one | other, "ANDNOT": one - other, "NOT": one - other}
        forms |= {"OR NOT": one | (pages.keys() - other), "REQUIRE": one & other}
        operator = rng.choice(list(forms))
        return f"({a} {operator} {b})", forms[operator]

    for _ in range(100):
        where, expected = condition(3)
        assert set(listed(tools, where)) == expected, where


@pytest.mark.parametrize("where", ["*x*", '"credit card"', "prxy~2", "path:*a*", "NOT tag:c"])
def test_matching_obeys_the_deadline(docs, where):
    snapshot = docs.new_call().snapshot("docs")
    with Deadline(0).applied(), pytest.raises(KartotekaError, match="took more than"):
        matching_pages(snapshot, Where(where))


def test_public_tells_an_editor_the_private_pages(root, local):
    rows = [
        {"id": n, "title": f"Chapter {n}", "file": f"{n}.md", "public": n == "open"} for n in ("open", "hush")
    ]
    write(root / "corpus", {"open.md": "Text.\n", "hush.md": "Text.\n", "manifest.json": json.dumps(rows)})
    editor = local(root, role="editor")
    assert listed(editor, "public:false") == ["corpus/hush.md"]
    assert listed(editor, 'title:"chapter open"') == listed(editor, "public:true") == ["corpus/open.md"]
    assert listed(local(root), "public:false OR NOT public:true") == []
