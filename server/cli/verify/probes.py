"""What is asked of each tool. Later questions come from earlier answers, so they suit any project."""

import re
import secrets
from collections.abc import Callable
from typing import Any

from server.cli.verify.trace import Trace

_FEW = {"max_results": 3}
_WORD = re.compile(r"\w{1,40}")
_ABSENT = ("not_found", "not_indexed")


def probe_all(trace: Trace) -> None:
    status = trace.call("index_status", {}, lambda data: data["state"])
    for problem in status.get("problems", ()) if status else ():
        trace.note(problem)
    for probe in (_code, _docs, _memory, _ops):
        probe(trace)


def _first(data: Any, field: str) -> Any:
    return data[field][0] if data and data[field] else None


def _first_match(data: Any) -> dict[str, Any] | None:
    """In either shape of answer, as are the other checks."""
    if not (data and isinstance(data["matches"], dict) and data["matches"]):
        return _first(data, "matches") or None
    file, lines = next(iter(data["matches"].items()))
    number, _, content = lines[0].partition(": ")
    return {"file": file, "line": int(number), "content": content.partition("  [in ")[0]}


def _first_id(data: Any) -> str | None:
    document = next(iter(data["documents"]), None) if data else None
    return document["id"] if isinstance(document, dict) else document


def _has(field: str) -> Callable[[Any], bool]:
    return lambda data: field in data


def _code(trace: Trace) -> None:
    file = _first(trace.call("list_project_files", _FEW, _has("files")), "files")
    match = _first_match(trace.call("search_in_files", {"query": r"\w{4}", **_FEW}, _has("matches")))
    word = max(_WORD.findall(match["content"]), key=len, default=match["content"]) if match else "kartoteka"
    trace.call("search_project_files", {"query": word, **_FEW}, lambda data: data["matches"] or not match)
    if match:
        lines = {"path": match["file"], "start_line": match["line"], "end_line": match["line"]}
        trace.call("read_file_snippet", lines, lambda data: data.get("content") or data["lines"])
    else:
        trace.call("read_file_snippet", {"path": file or "README.md"}, refusals=() if file else _ABSENT)
    trace.call(
        "read_file_snippet", {"path": "../outside"}, lambda _: False, refusals=["path_outside_project"]
    )
    trace.call("get_file_outline", {"path": file or "README.md"}, refusals=() if file else _ABSENT)
    name = word if word.isidentifier() else "main"
    trace.call("find_symbol_usages", {"symbol": name, **_FEW}, _has("usages"))
    trace.call("search_code", {"query": word, **_FEW}, _has("results"))
    one_root = {"path": file} if file else {}  # all of many repositories would take long
    trace.call("get_changes", {"base": "HEAD", **one_root}, refusals=["unavailable", "not_found"])


def _docs(trace: Trace) -> None:
    id = _first_id(trace.call("list_documents", _FEW, _has("documents")))
    page = trace.call("read_document", {"id": id or "none"}, refusals=() if id else _ABSENT)
    topic = page["title"] if page else "installation"
    trace.call("search_docs", {"query": topic, **_FEW}, _has("results"))
    trace.call("get_doc_context", {"topic": topic}, lambda data: data["found"] == bool(data.get("content")))
    trace.call("find_links", {"kind": "broken"}, _has("links"))


def _memory(trace: Trace) -> None:
    """All in a namespace that no one else has, which is emptied again."""
    namespace = f"verify_{secrets.token_hex(4)}"
    keys, value = [f"{namespace}:one", f"{namespace}:two"], {"word": "проверка", "number": 1}
    try:
        trace.call("save", {"key": keys[0], "value": value}, bool)
        second = {"key": "two", "value": 2, "namespace": namespace}
        trace.call("save_with_namespace", second, bool)
        trace.call("get", {"key": keys[0]}, lambda data: data["value"] == value)
        trace.call("list_keys", {"pattern": f"{namespace}:*"}, lambda data: data == keys)
        trace.call("get_by_namespace", {"namespace": namespace}, lambda data: len(data) == 2)
        words = {"query": "проверка", "namespace": namespace}
        trace.call("search_memory", words, lambda data: data == {keys[0]: value} or data[0]["value"] == value)
    finally:
        for key in keys:
            trace.call("delete", {"key": key})
    trace.call("list_keys", {"pattern": f"{namespace}:*"}, lambda data: data == [])


def _ops(trace: Trace) -> None:
    """A machine may lack git or a service manager, and saying so is a right answer."""
    harmless = {"command": "git", "args": ["status", "--short"]}
    trace.call("run_safe_command", harmless, _has("exit_code"), refusals=["unavailable"])
    unlisted = {"command": "kartoteka-verify-unlisted"}
    trace.call("run_safe_command", unlisted, lambda _: False, refusals=["command_not_allowed"])
    trace.call("check_service_status", {"service": "kartoteka"}, _has("status"), refusals=["unavailable"])
