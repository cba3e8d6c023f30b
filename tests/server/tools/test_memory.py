import json
import re

import pytest

from server.memory.values import DEEPEST_VALUE, LONGEST_VALUE
from tests.support import write


def nested(depth):
    return json.loads("[" * depth + "]" * depth)


VALUES = [
    *("123", 123, 1.0, -0.0, 0.1, 1e308, 5e-324, 2**53 + 1, -(10**100), True, False, None, "", "null"),
    *('{"a": 1}', "Алексей 🙂 数据", "a\r\nb\0\u2028", [], {}, {"z": None, "a": [None, {"value": 1}]}),
    nested(DEEPEST_VALUE),
    "я" * (LONGEST_VALUE - 2),
]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "memory.json"


@pytest.fixture
def memory(local, root, file):
    return local(root, watch=False, toolsets="memory", memory_file=file)


def keys_of(facts):
    return [fact["key"] for fact in facts]


def test_values_come_back_unchanged_through_a_client_and_stay_out_of_the_log(serve, root, file, memory):
    log = file.with_name("log")
    client = serve(root, "--toolsets", "memory", "--memory-file", file, "--log-file", log)
    for value in VALUES:
        assert client.data("save", key="k", value=value) is True
        assert repr(client.data("get", key="k")["value"]) == repr(value)
        assert repr(memory.data("get", key="k")["value"]) == repr(value)
    client.data("save_with_namespace", key="k", value=["swordfish"], namespace="n")
    client.error("save", key="", value="swordfish")
    client.error("save", key="k", valu="swordfish")
    assert keys_of(client.data("search_memory", query="swordfish")) == ["n:k"]
    assert client.data("get", key="none") is None
    logged = log.read_text(encoding="utf-8")
    assert 'name=save params={"key": "k", "value": "***"}' in logged
    assert "swordfish" not in logged and "Алексей" not in logged


@pytest.mark.parametrize(
    ("value", "code", "cause"),
    [
        ([float("nan")], "invalid_argument", "NaN"),
        ({"a": float("-inf")}, "invalid_argument", "Infinity"),
        ({"\ud800": 1}, "invalid_argument", "surrogate"),
        ([10**1000], "invalid_argument", "digits"),
        (nested(DEEPEST_VALUE + 1), "invalid_argument", "levels"),
        (["x" * LONGEST_VALUE], "too_large", "32,000"),
    ],
)
def test_value_that_cannot_come_back_is_refused(memory, file, value, code, cause):
    error = memory.error("save", key="k", value=value)
    assert (error["code"], cause in error["message"]) == (code, True)
    assert not file.exists()


def test_key_is_the_same_with_and_without_the_default_namespace(memory):
    memory.data("save", key="имя пользователя", value=1)
    memory.data("save", key="default:имя пользователя", value=2)
    assert memory.data("list_keys") == ["default:имя пользователя"]
    fact = memory.data("get", key="имя пользователя")
    assert (fact["key"], fact["value"]) == ("имя пользователя", 2)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d", fact["timestamp"])
    assert [memory.data("delete", key="default:имя пользователя") for _ in "12"] == [True, False]
    assert memory.data("get", key="имя пользователя") is None


def test_bad_keys_and_namespaces_are_refused(memory):
    for key in ["", "  ", "a\nb", "a\0", "a/../b", "..\\b", "x" * 257, ":a", "a:", "\ud800"]:
        for name, more in [("save", {"value": 1}), ("get", {}), ("delete", {})]:
            assert memory.error(name, key=key, **more)["code"] == "invalid_argument"
    for namespace in ["a:b", " ", "a\tb", "../a", "x" * 129]:
        error = memory.error("save_with_namespace", key="k", value=1, namespace=namespace)
        assert "The namespace" in error["message"]
        assert memory.error("get_by_namespace", namespace=namespace)["code"] == "invalid_argument"
    assert memory.data("list_keys") == []


def test_namespace_does_not_see_one_with_a_longer_name(memory):
    for namespace, key in [("agent_1", "b:c"), ("agent_10", "a"), ("agent_1", "a")]:
        memory.data("save_with_namespace", key=key, value="shared word", namespace=namespace)
    assert keys_of(memory.data("get_by_namespace", namespace="agent_1")) == ["a", "b:c"]
    assert memory.data("list_keys", pattern="agent_1:*") == ["agent_1:a", "agent_1:b:c"]
    found = memory.data("search_memory", query="word", namespace="agent_1")
    assert keys_of(found) == ["agent_1:a", "agent_1:b:c"]
    assert memory.data("get_by_namespace") == []


@pytest.mark.parametrize(
    ("pattern", "keys"),
    [
        ("user_*", ["default:user_a"]),
        ("*:user_?", ["default:user_a", "n:user_b"]),
        ("a[1]", ["default:a[1]"]),
        ("n*", ["n:user_b"]),
        ("*a" * 200 + "!", []),
    ],
    ids=range(5),
)
def test_patterns_know_only_star_and_question_mark(memory, file, pattern, keys):
    file.write_text(json.dumps(dict.fromkeys(["user_a", "n:user_b", "a[1]", "a1", "a" * 250], 1)))
    assert memory.data("list_keys", pattern=pattern) == keys


def test_long_list_is_refused_with_a_page_that_fits(memory, file):
    file.write_text(json.dumps({f"key {n:04}": "v" * 100 for n in range(3000)}))
    for name in ("list_keys", "get_by_namespace"):
        error = memory.error(name, offset=7)
        limit = int(re.search(r"offset=7 and limit=(\d+)", error["message"])[1])
        page = memory.data(name, offset=7, limit=limit)
        assert (error["code"], len(page), "key 0007" in str(page[0])) == ("too_large", limit, True)
    assert "max_results=" in memory.error("search_memory", query="key", max_results=1000)["message"]


def test_search_knows_stems_identifiers_and_prefers_keys(memory):
    facts = {
        "note": "We deployed on Friday",
        "deploy": "Use the blue button",
        "база": {"описание": ["Настройки подключения", 5432]},
        "api": "call getHTTPResponse",
        "zh": "请先配置数据库连接",
    }
    for key, value in facts.items():
        memory.data("save", key=key, value=value)
    expected = {
        "deploying": ["deploy", "note"],
        "настройка": ["база"],
        "5432": ["база"],
        "http response": ["api"],
        "数据库": ["zh"],
        "default": [],
        "?!": [],
    }
    for query, keys in expected.items():
        assert keys_of(memory.data("search_memory", query=query)) == [f"default:{key}" for key in keys]
    memory.data("save", key="note", value="nothing")
    assert memory.data("search_memory", query="friday") == []


def test_odd_entries_of_a_foreign_file_can_be_read_or_removed(memory, file):
    file.write_text('{"": 1, "a/../b": 2, "ratio": {"value": NaN}}')
    assert memory.data("get", key="a/../b") == {"key": "a/../b", "value": 2, "timestamp": None}
    assert "'ratio' holds NaN" in memory.error("get", key="ratio")["message"]
    assert [memory.data("delete", key=key) for key in memory.data("list_keys")] == [True] * 3


def test_searches_never_show_the_memory_inside_the_project(local, root):
    write(root, {"a.txt": "swordfish", "notes/facts.json.abcd1234.tmp": "swordfish"})
    project = local(root, role="editor", toolsets="all", memory_file=root / "notes" / "facts.json")
    assert project.grep("swordfish") == [("a.txt", 1)]
    project.data("save", key="k", value="swordfish")
    assert project.grep("swordfish") == [("a.txt", 1)]
    assert (root / "notes" / "facts.json.bak").exists()
    assert project.data("list_project_files")["files"] == ["a.txt"]
    for path in (root / "notes").iterdir():
        assert project.call("read_file_snippet", path=str(path))["status"] == "error"
