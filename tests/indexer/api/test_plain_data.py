"""Another process can stand behind the API: all that crosses it is JSON, and it imports nothing heavy."""

import json
import os
import pkgutil
import subprocess
import sys
from dataclasses import asdict
from typing import is_typeddict

import pytest

from indexer import api
from indexer.api import Cancellation, links, requests, results
from indexer.api.engine import Reply
from indexer.api.maintenance import check_libraries
from tests.support import CHECKOUT, write

ODD = os.fsdecode(b"caf\xe9.py") if sys.platform == "linux" else "café.py"
EXACT = {"query": "total", "literal": True, "globs": ["*.py"]} | dict.fromkeys(
    ("ignore_case", "whole_word", "multiline"), False
)
PAGE = {"limit": 2, "chars": 4000}
REQUESTS = [
    requests.SearchText(**EXACT, output="lines", before=1, after=1, **PAGE),
    requests.StreamLines(**EXACT, before=1, after=1, spans=True, within=[ODD]),
    requests.ListFiles("*", "py,md", **PAGE),
    requests.ReadSnippet(ODD, 1, None, "total", 4000, 4000),
    requests.FindUsages("total", None, None, **PAGE),
    requests.ListSymbols(ODD, **PAGE),
    requests.Survey(4000),
    requests.ListSymbols(ODD, **PAGE, compact=True),
    requests.SearchCode("total", None, 5, 4000, seconds=60.0),
    requests.SearchDocs("refunds", None, 5, 4000),
    requests.GatherContext("refunds take", None, 1000, 4000),
    requests.ListDocuments(None, **PAGE),
    requests.ReadDocument("pay", None, chars=4000, role="editor"),
    requests.ListTitles("P"),
    requests.FetchDocument("pay"),
    requests.ReportStatus(ODD),
    requests.ReportRoots(),
    requests.MeasureIndex(ranked=True),
    requests.RankTexts("total", {"key": ["name", "the total"]}),
    links.FindLinks("corpus/pay.md", None, **PAGE),
]


def through_json(value):
    return json.loads(json.dumps(value, allow_nan=False).encode("ascii"))


def shapes_in(value):
    if isinstance(value, dict):
        yield value.keys()
        value = list(value.values())
    for item in value if isinstance(value, list) else ():
        yield from shapes_in(item)


def replies_to(engine, request):
    if isinstance(request, requests.StreamLines):
        return list(engine.stream(request, Cancellation(), None))
    reply = engine.ask(request, Cancellation(), None)
    if not (isinstance(request, requests.Paged) and (cursor := reply.result["next_cursor"])):
        return [reply]
    return [reply, *replies_to(engine, type(request)(**through_json(asdict(request) | {"cursor": cursor})))]


@pytest.fixture
def tools(root, local):
    rows = [{"id": "pay", "title": "Оплата", "url": "/pay", "file": "pay.md", "public": True}]
    write(root, {ODD: "def total():\n    return 1\n" + "total()\n" * 4})
    write(
        root,
        {
            "corpus/manifest.json": json.dumps(rows),
            "corpus/pay.md": "# Pay\n\nRefunds take a week.\n" + "[a](b)\n" * 3,
        },
    )
    return local(root, toolsets="all")


def test_every_request_and_result_survives_json(tools, tmp_path):
    kinds = {kind for kind in (vars(requests) | vars(links)).values() if isinstance(kind, type)}
    asked = {kind for kind in kinds if issubclass(kind, requests.Request)} - {
        requests.Request,
        requests.Paged,
    }
    assert set(map(type, REQUESTS)) == asked
    got = list(check_libraries(tools.settings.roots, None, [tmp_path / "notes"], 2**20))
    for request in REQUESTS:
        received = type(request)(**through_json(asdict(request)))
        assert vars(received) == vars(request)
        for reply in replies_to(tools.project, received):
            assert Reply(*through_json(reply)) == reply
            got.append(reply.result)
    assert through_json(got) == got
    # JSON that another language reads has no lone surrogates either.
    json.dumps(got, ensure_ascii=False).encode()
    shapes = list(shapes_in(got))
    shaped = set(filter(is_typeddict, (vars(results) | vars(links)).values()))
    for kind in shaped - {results.EmbeddingStatus}:  # which needs a model
        assert any(kind.__required_keys__ <= keys <= kind.__annotations__.keys() for keys in shapes), kind


def test_a_name_that_is_not_utf_8_can_be_asked_for_as_it_was_answered(tools):
    (reply,) = replies_to(tools.project, requests.ListFiles("*.py", None, **PAGE))
    (name,) = through_json(reply.result)["files"]
    (reply,) = replies_to(tools.project, requests.ReadSnippet(name, 2, 2, None, 4000, 4000))
    assert (reply.result["file"], reply.result["content"]) == (name, "    return 1")


def test_the_api_imports_only_the_standard_library():
    modules = ", ".join(module.name for module in pkgutil.iter_modules(api.__path__, "indexer.api."))
    code = f"import sys; before = set(sys.modules); import {modules}; print(*set(sys.modules) - before)"
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=CHECKOUT, capture_output=True, text=True, check=True
    )
    packages = {name.partition(".")[0] for name in done.stdout.split()}
    assert packages - sys.stdlib_module_names == {"indexer", "kartoteka"}
