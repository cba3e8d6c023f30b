"""What belongs to a connection, and never to the engine that it shares."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.server.mcp.http_kit import LIBRARY
from tests.server.mcp.stdio_kit import REQUESTS, SLOW
from tests.support import COMMAND, engines_of, run, wait_until, write


def test_role_toolsets_answers_memory_and_log(root, serve, tmp_path, private_home):
    write(root, LIBRARY)

    def window(name, *args):
        return serve(
            root, f"--memory-file={tmp_path / name}.json", f"--log-file={tmp_path / name}.log", *args
        )

    editor = window("editor", "--role=editor", "--toolsets=all", "--answers=compact")
    reader = window("reader", "--toolsets=code,memory")
    assert "secret one" in editor.data("search_in_files", query="secret one")["matches"]["corpus/plans.md"][0]
    assert reader.grep("quokka") == [("corpus/guide.md", 3)]
    assert run("search", "-l", "quokka", cwd=root).stdout == "corpus/guide.md\n"
    assert "plans" in run("search", "-l", "quokka", "--role=editor", cwd=root).stdout
    assert reader.error("run_safe_command", command="git status")["code"] == "forbidden"
    assert (editor.data("save", key="k", value=1), reader.data("list_keys")) == (True, [])
    logs = {name: (tmp_path / f"{name}.log").read_text() for name in ("editor", "reader")}
    assert [("secret one" in log, "list_keys" in log) for log in logs.values()] == [
        (True, False),
        (False, True),
    ]
    assert len(engines_of(private_home)) == 1


def test_memory_and_log_of_a_later_client_are_hidden_inside_the_root(root, serve, private_home):
    write(root, {"a.txt": "quokka\n", "own/calls.log": "quokka\n"})
    first = serve(root)
    assert len(first.grep("quokka")) == 2
    own = [f"--memory-file={root / 'memory.json'}", f"--log-file={root / 'own/calls.log'}"]
    later = serve(root, "--toolsets=all", *own)
    later.data("save", key="k", value="quokka")
    assert later.grep("quokka") == first.grep("quokka") == [("a.txt", 1)]
    assert len(engines_of(private_home)) == 1


def test_environment_and_allow_list(root, serve, tmp_path, private_home):
    def window(word):
        commands = f'["python3 {word}.py"]\ninherit = ["Greeting"]\n'
        write(tmp_path, {"commands.toml": commands})
        write(root, {f"{word}.py": "import os; print(os.environ['Greeting'])"})
        args = ["--role=editor", "--toolsets=ops", "--commands", tmp_path / "commands.toml"]
        return serve(root, *args, env={"Greeting": word})

    windows = {word: window(word) for word in ("hello", "goodbye")}
    for word, client in windows.items():
        assert (
            client.data("run_safe_command", command="python3", args=[f"{word}.py"])["stdout"].strip() == word
        )
    refusal = windows["goodbye"].error("run_safe_command", command="python3", args=["hello.py"])
    assert refusal["code"] == "command_not_allowed"
    assert len(engines_of(private_home)) == 1


def test_working_folder(root, private_home):
    write(root, {".git/HEAD": "ref: refs/heads/main\n", ".git/objects/x": "", ".git/refs/x": ""})
    write(root, {"a.txt": "needle\n", "sub/b.txt": "needle\n", "sub/patterns": "ne+dle\n"})
    assert run("search", "-l", "needle", cwd=root).stdout == "a.txt\nsub/b.txt\n"
    assert run("search", "-lf", "patterns", cwd=root / "sub").stdout == "b.txt\n"
    assert run("search", "-l", "needle", "--root", "project", cwd=root.parent).stdout == "a.txt\nsub/b.txt\n"
    assert len(engines_of(private_home)) == 1


def test_a_command_sees_each_change_and_can_rebuild(root, private_home):
    for word in ("one", "two", "six"):
        write(root, {"a.py": f"def {word}(): pass\n"})
        assert run("search", "def", cwd=root).stdout == f"a.py:1:def {word}(): pass\n"
        assert word in run("outline", "a.py", cwd=root).stdout
    saved = []
    for args in ([], ["--rebuild"]):
        assert run("index", *args, cwd=root).returncode == 0
        saved.append(set(private_home.rglob("*.arr")))
    assert saved[1] - saved[0]
    assert len(engines_of(private_home)) == 1


def test_a_library_outside_the_root_whose_manifest_came_late_is_served_to_the_next_client(root, tmp_path):
    write(tmp_path / "library", {"corpus/guide.md": LIBRARY["corpus/guide.md"]})
    ask = ["docs", "quokka", "--manifest", tmp_path / "library/corpus/manifest.json"]
    write(tmp_path / "library", {"corpus/manifest.json": "["})
    assert run(*ask, cwd=root).stdout == ""
    write(tmp_path / "library", LIBRARY)
    assert "quokka in public" in run(*ask, cwd=root).stdout


def test_manifest_none_forgets_a_library_each_time(root):
    for _ in range(2):
        write(root, LIBRARY)
        assert run("search", "secret", cwd=root).returncode == 1
        (root / "corpus/manifest.json").unlink()
        assert run("search", "secret", cwd=root).returncode == 1
        run("search", "secret", "--manifest", "none", cwd=root)
        assert run("search", "secret", cwd=root).returncode == 0


@pytest.mark.skipif(sys.platform == "win32", reason="psutil fails under Wine")
def test_a_command_whose_front_is_gone_is_cancelled(root, private_home):
    import psutil

    write(root, {"a.txt": ("a" * 20 + "!\n") * 20_000})
    assert run("search", "-c", "a", cwd=root).returncode == 0
    engine = psutil.Process(engines_of(private_home)[0].pid)
    before = engine.cpu_times().user
    with subprocess.Popen([*COMMAND, "search", SLOW], cwd=root) as front:
        wait_until(lambda: engine.cpu_times().user > before + 2)
        assert front.poll() is None
        front.kill()
    wait_until(lambda: engine.cpu_percent(0.5) < 5, 10)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a terminal")
def test_ctrl_c_on_a_terminal_gives_the_cursor_back_and_says_nothing(root):
    write(root, {f"{n}.py": "def name(value):\n    return value\n" * 5000 for n in range(40)})
    screen, terminal = os.openpty()
    options = {"cwd": root, "stderr": terminal, "env": os.environ | {"TERM": "xterm"}}
    prelude = "from kartoteka.front import command; command._TIDYING_SECONDS = 30"
    script = f"{prelude}\nfrom kartoteka.__main__ import main\nmain()"
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb", buffering=0) as keyboard:
        with subprocess.Popen([sys.executable, "-c", script, "find", "name"], **options) as front:
            while b"%" not in shown.read(10_000):
                pass
            front.send_signal(signal.SIGINT)
        keyboard.write(b"END")
        rest = b""
        while not rest.endswith(b"END"):
            rest += shown.read(10_000)
    assert (front.returncode, b"\x1b[?25h" in rest, b"cancelled" in rest) == (130, True, False)


def test_a_reader_that_stalls_holds_up_no_other_command(root):
    write(root, {f"{number}.txt": "needle\n" * 50_000 for number in range(8)})
    with subprocess.Popen([*COMMAND, "search", "needle"], cwd=root, stdout=subprocess.PIPE) as pager:
        assert pager.stdout.readline()
        write(root, {"new.txt": "fresh\n"})
        assert json.loads(run("search", "--json", "fresh", cwd=root).stdout)["data"]["results_count"] == 1
        assert len(pager.stdout.readlines()) == 8 * 50_000 - 1


def test_a_client_without_git_does_not_decide_which_files_others_see(root, tmp_path):
    write(root, {".gitignore": "*.txt\n", "kept.txt": "needle\n"})
    for command in (["init", "-q"], ["add", "-f", "kept.txt"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    run("search", "needle", cwd=root, env=os.environ | {"PATH": str(tmp_path)})
    assert run("search", "needle", cwd=root).stdout == "kept.txt:1:needle\n"


def test_user_folders_follow_the_clients_environment(root, tmp_path, private_home):
    write(root, {"a.txt": "needle\n"})
    run("search", "needle", cwd=root)
    moved = dict.fromkeys(("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"), str(tmp_path / "moved"))
    assert run("search", "needle", cwd=root, env=os.environ | moved).returncode == 0
    assert list((tmp_path / "moved").rglob("project-*"))
    assert len(engines_of(private_home)) == 2


@pytest.mark.skipif(sys.platform == "win32", reason="psutil fails under Wine")
def test_closed_windows_leave_no_threads_or_descriptors(root, private_home):
    import psutil

    def window():
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([*COMMAND, "serve"], cwd=root, **pipes) as process:
            process.stdin.write(REQUESTS)
            process.stdin.flush()
            assert [json.loads(process.stdout.readline())["id"] for _ in range(2)] == [1, 2]

    def is_back_to(threads, descriptors):
        """Each window that closes frees those before it."""
        run("serve", cwd=root, stdin=subprocess.DEVNULL)
        return engine.num_threads() <= threads and engine.num_fds() <= descriptors

    write(root, {"a.txt": "needle\n"})
    window()
    engine = psutil.Process(engines_of(private_home)[0].pid)
    before = engine.num_threads() + 5, engine.num_fds() + 5
    for _ in range(12):
        window()
    wait_until(lambda: is_back_to(*before) or time.sleep(1))
