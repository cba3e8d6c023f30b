"""No file, no parser and no other process holds a call up, and a call that stops waiting harms no other."""

import contextlib
import json
import mmap
import os
import shutil
import sys
import threading
import weakref
from types import SimpleNamespace

import pytest
from filelock import FileLock

from indexer.deadline import Deadline
from indexer.live import analysing, backlog, reconciler, scheduler
from indexer.live.workers import WorkerError, Workers
from indexer.sources.worktree import reading
from indexer.sources.worktree.found import Found
from kartoteka.system import open_to_read
from server.envelope import invoke
from server.settings import TOOLSETS
from server.tools.registry import tools_of
from tests.support import run, wait_until, write

LOG = "a line of the log\n" * 20_000


def hurried(tools, name, seconds=60, **arguments):
    """A call that hardly waits for the index."""
    call = tools.new_call()
    call.patience, call.deadline = 0.3, Deadline(seconds)
    return invoke(tools_of(TOOLSETS)[name], call, arguments)


def before_parsing(monkeypatch, act):
    """Calls `act` with the paths of each batch that goes to a parser."""
    real = Workers.run

    def watched(self, function, *args, **options):
        if getattr(function, "func", None) is analysing._build and args[1]:
            act([path for _, path, _ in args[0]])
        return real(self, function, *args, **options)

    monkeypatch.setattr(Workers, "run", watched)


@pytest.fixture
def slow_parser(monkeypatch):
    """Files named slow.* are not parsed until it is set."""
    go = threading.Event()
    before_parsing(monkeypatch, lambda paths: any("slow." in path for path in paths) and go.wait(60))
    yield go
    go.set()


def test_call_that_stops_waiting_for_documents_leaves_later_calls_whole(root, local, slow_parser):
    write(root, {"slow.md": "# Refunds\n\nA refund takes five days.\n"})
    tools = local(root)
    assert tools.grep("five") == [("slow.md", 3)]
    early = hurried(tools, "get_doc_context", topic="refund")["data"]
    assert (early["found"], "not covered yet" in early["incomplete"]) == (False, True)
    slow_parser.set()
    assert tools.data("get_doc_context", topic="refund")["matched_file"] == "slow.md"


def test_large_file_that_is_being_parsed_costs_no_other_file_its_answers(root, local, slow_parser):
    tools = local(root)
    assert tools.grep("tally") == []
    write(root, {"slow.c": f"int tally; /*{' ' * 1000}*/\n" * 2500, "small.py": "def tally(): pass\n"})
    slow = hurried(tools, "get_file_outline", seconds=0.5, path="slow.c")
    assert (slow["data"] or {}).get("incomplete") or slow["error"]["code"] in ("timeout", "not_indexed")

    def found():
        answer = hurried(tools, "search_code", query="tally")["data"]
        assert "not covered yet" in answer["incomplete"]
        return [result["file"] for result in answer["results"]]

    assert wait_until(found) == ["small.py"]
    assert tools.grep("def tally") == [("small.py", 1)]


def test_source_that_changes_during_every_parse_starves_no_call(root, local, monkeypatch):
    write(root, {"busy.py": "def tally(): pass\n"})
    tools = local(root)
    assert tools.grep("tally")

    def change(_):
        with (root / "busy.py").open("a") as file:
            print("tally()", file=file)

    before_parsing(monkeypatch, change)
    change(None)
    answer = tools.data("search_code", query="tally")
    assert (answer["results"][0]["file"], "incomplete" in answer) == ("busy.py", False)


def test_growing_log_is_read_only_for_calls_that_need_it(root, local, monkeypatch):
    monkeypatch.setattr(backlog, "_LEAST_COOLING_SECONDS", 600)
    write(root, {"app.log": LOG, "a.py": "def entry(): pass\n", "README.md": "# Guide\n\nentry\n"})
    tools = local(root)
    opened = []

    def append(number):
        with (root / "app.log").open("a") as log:
            print(f"entry {number}", file=log)

    for number in range(3):
        append(number)
        assert tools.grep(f"entry {number}") == [("app.log", 20_001 + number)]
    tools.project.save()
    monkeypatch.setattr(
        reading, "open_to_read", lambda path, follow: opened.append(path) or open_to_read(path, follow)
    )
    for number in range(3, 6):
        append(number)
        assert tools.grep("entry", file_glob="*.py") == [("a.py", 1)]
        assert tools.data("search_code", query="entry")["results"][0]["file"] == "a.py"
        assert tools.data("get_doc_context", topic="entry")["found"]
        assert tools.data("read_file_snippet", path="a.py")["total_lines"] == 1
        assert "app.log" in tools.data("list_project_files")["files"]
        assert tools.data("index_status")["state"] == "ready"
    assert not [path for path in opened if path.endswith("app.log")]
    assert tools.grep("entry 5") == [("app.log", 20_006)]
    append(6)
    assert tools.data("read_file_snippet", path="app.log", start_line=20_007)["content"] == "entry 6"
    append(7)
    (root / "app.log").unlink()
    assert tools.grep("entry 7") == []


def test_log_that_has_stopped_growing_is_indexed_and_saved(root, local, private_home):
    write(root, {"app.log": LOG})
    tools = local(root)
    for number in range(3):
        write(root, {"app.log": LOG + "more\n" * number + f"entry {number}\n"})
        tools.data("list_project_files")

    def saved():
        with contextlib.suppress(OSError):
            return any(b"entry 2" in path.read_bytes() for path in private_home.rglob("files_*.arr"))

    wait_until(saved)
    assert tools.grep("entry") == [("app.log", 20_003)]


def test_file_that_failed_its_worker_is_listed_to_those_who_may_see_it_and_tried_again(
    root, local, monkeypatch
):
    def crash(paths):
        if failing and any("big." in path for path in paths):
            raise WorkerError("MemoryError")

    failing = True
    monkeypatch.setattr(scheduler, "_FIRST_REPARSE_SECONDS", 0.5)
    before_parsing(monkeypatch, crash)
    write(root, {"big.c": "int tally(void) { return 0; }\n", "corpus/big.py": "def hidden(): pass\n"})
    write(root, {"corpus/manifest.json": "[]"})
    tools = local(root)
    [problem] = wait_until(lambda: tools.data("index_status")["problems"])
    assert problem.startswith("big.c could not be parsed")
    failing = False
    wait_until(lambda: tools.data("find_symbol_usages", symbol="tally")["definitions"])
    wait_until(lambda: tools.data("index_status")["state"] == "ready")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on the heap")
def test_file_parsed_under_a_memory_cap_gets_its_symbols_without_one(root):
    import resource

    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (250 * 2**20,) * 2)

    table = "int table[] = {" + "1,2,3,4,5,6,7,8,9,0,\n" * 100_000 + "};\n"
    write(root, {"big.c": table + "int tally(void) { return 0; }\n"})
    assert run("index", "--root", root, preexec_fn=capped).returncode == 0
    assert "[function tally]" in run("symbol", "tally", "--root", root).stdout


def test_no_call_waits_for_a_lock_that_another_process_holds(root, local, private_home):
    write(root, {"a.txt": ""})
    assert run("index", "--root", root).returncode == 0
    [folder] = {path.parent for path in private_home.rglob("files_*.arr")}
    write(root, {f"m{n}.py": f"def name_{n}(): pass\n" + "# padding\n" * 100 for n in range(2100)})
    with FileLock(folder / "write.lock"):
        tools = local(root)
        answer = tools.data("search_code", query="name_7")
        assert (answer["results"][0]["file"], "incomplete" in answer) == ("m7.py", False)
        assert tools.data("index_status")["problems"] == []
    wait_until(lambda: len(list(folder.glob("files_*.arr"))) > 1)


def test_problem_in_a_hidden_folder_is_the_editors_alone(root, local):
    write(root, {"corpus/manifest.json": "[]", "corpus/merger/.git/HEAD": "ref: refs/heads/main\n"})
    write(root, {"corpus/merger/.git/index": "damaged", "corpus/merger/.gitignore": "*.tmp\n"})
    write(root, {"corpus/merger/plan.tmp": ""})
    for name in ("objects", "refs"):
        (root / "corpus/merger/.git" / name).mkdir()
    reader, editor = local(root), local(root, role="editor")
    for tools in (reader, editor):
        tools.wait_ready()
    assert "corpus/merger" in "".join(editor.data("index_status")["problems"])
    assert (reader.data("index_status")["state"], reader.data("index_status")["problems"]) == ("ready", [])


def test_closing_leaves_no_file_mapped(root, local, private_home, monkeypatch):
    maps, real = weakref.WeakSet(), mmap.mmap

    class Noted(real):
        def __init__(self, *_, **__):
            maps.add(self)

    write(root, {"a.py": "def tally(): pass\n", "a.md": "# Tally\n"})
    assert run("index", "--root", root).returncode == 0
    monkeypatch.setattr(mmap, "mmap", Noted)
    tools = local(root)
    for name in ("search_code", "search_docs", "search_in_files"):
        tools.data(name, query="tally")
    assert len(maps) == 3
    tools.close()
    wait_until(lambda: not maps, 5)


def test_file_past_a_limit_of_analysis_is_named(root, local):
    write(root, {"huge.md": "\n" * 500_001 + "# Refunds\n", "small.md": "# Guide\n"})
    tools = local(root)
    tools.data("search_docs", query="guide")
    assert "parts of 1 file: huge.md." in tools.data("index_status")["hint"]
    assert "huge.md" in tools.data("index_status", path="huge.md")["hint"]
    assert "hint" not in tools.data("index_status", path="small.md")
    assert "too large to parse" in tools.data("get_file_outline", path="huge.md")["hint"]


def test_page_that_is_redacted_and_published_while_hot_never_shows_its_old_text(root, local):
    def publish(public):
        row = {"id": "p", "title": "P", "file": "p.md", "public": public}
        write(root, {"corpus/manifest.json": json.dumps([row])})

    publish(False)
    write(root, {"a.py": "", "corpus/p.md": LOG})
    reader = local(root)
    reader.wait_ready()
    for text in (LOG + "salary 91234\n", LOG + "redacted\n"):
        write(root, {"corpus/p.md": text})
        assert reader.grep("salary", file_glob="*.py") == []
    publish(True)
    assert "hint" not in reader.data("search_in_files", query="salary 91", file_glob="*.py")
    assert reader.grep("redacted") == [("corpus/p.md", 20_001)]


def test_failure_of_work_that_is_no_longer_needed_is_forgotten(root, local, monkeypatch):
    def fail(*_):
        raise MemoryError

    tools = local(root)
    tools.wait_ready()
    monkeypatch.setattr(scheduler, "RETRY_SECONDS", 0.2)
    monkeypatch.setattr(scheduler, "read_segments", fail)
    monkeypatch.setattr(reconciler, "_INLINE_FILES", 0)
    write(root, {"a.txt": "needle"})
    assert "incomplete" in tools.data("search_in_files", query="needle")
    assert "MemoryError" in tools.data("index_status")["problems"][0]
    (root / "a.txt").unlink()
    wait_until(lambda: tools.data("index_status")["state"] == "ready")


def test_files_that_are_slow_to_read_go_to_the_workers_and_their_other_names_follow(root, local, monkeypatch):
    write(root, {"a.txt": "old"})
    os.link(root / "a.txt", root / "b.txt")
    tools = local(root)
    assert len(tools.grep("old")) == 2
    monkeypatch.setattr(reconciler, "_INLINE_SECONDS", 0)
    write(root, {"a.txt": "renewed"})
    assert tools.grep("renewed") == [("a.txt", 1), ("b.txt", 1)]


def test_log_that_grows_slowly_stays_hot(monkeypatch):
    changes, hot = backlog.Backlog(), []
    for second in range(0, 600, 30):
        monkeypatch.setattr(backlog, "time", SimpleNamespace(monotonic=lambda now=second: now))
        changes.cool()
        changes.add({"app.log": Found(1 + second, 2**20, "")}, lambda _: True)
        hot.append("app.log" in changes.hot)
    assert hot == [False] + [True] * 19


@pytest.mark.skipif(sys.platform == "win32", reason="a mapped file cannot be removed there")
def test_index_that_was_deleted_is_saved_again(root, local, private_home):
    write(root, {"a.txt": "needle"})
    tools = local(root)
    [path] = wait_until(lambda: list(private_home.rglob("code_*.arr")))
    tools.project.save()
    shutil.rmtree(path.parent, ignore_errors=True)
    wait_until(lambda: list(private_home.rglob("files_*.arr")))
