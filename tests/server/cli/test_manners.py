import os
import signal
import subprocess
import sys

import pytest

from server import __version__
from server.cli import progress
from server.cli.main import cli
from tests.support import COMMAND, run, write

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal or signals")


def endless_search(root, **options):
    """Its output is more than a pipe holds, so it is still running after the first line is read."""
    write(root, {f"{number}.txt": "needle\n" * 5000 for number in range(8)})
    process = subprocess.Popen(
        [*COMMAND, "search", "needle"], cwd=root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options
    )
    assert process.stdout.readline().rstrip() == b"0.txt:1:needle"
    return process


def test_a_closed_pipe_ends_it_quietly(root):
    with endless_search(root) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@posix_only
def test_ctrl_c_ends_it_quietly(root):
    with endless_search(root, start_new_session=True) as process:
        os.killpg(process.pid, signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


@posix_only
@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_no_color_is_set(root, no_color, coloured):
    write(root, {"a.txt": "needle\n"})
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as stdout:
        environment = os.environ | {"NO_COLOR": no_color, "TERM": "xterm"}
        subprocess.run([*COMMAND, "search", "needle"], cwd=root, stdout=stdout, env=environment, check=True)
        assert (b"\x1b[1;31mneedle" in shown.read(1000)) == coloured


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_has_an_estimate_and_is_only_for_a_terminal(capsys, monkeypatch, terminal):
    monkeypatch.setattr(progress, "_UNNOTICED_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    bar = progress.ProgressBar()
    bar("Indexing files", 0.4)
    bar.clear()
    out, err = capsys.readouterr()
    assert out == ""
    assert all(part in err for part in ("Indexing files", "40%", ":--")) if terminal else err == ""


def test_search_is_utf_8_in_any_locale_and_imports_nothing_heavy(root):
    write(root, {"a.txt": "needle иголка\n"})
    environment = os.environ | {"PYTHONIOENCODING": "ascii", "PYTHONPROFILEIMPORTTIME": "1"}

    def imported(*args):
        done = run("search", "needle", *args, cwd=root, env=environment)
        assert done.stdout == "a.txt:1:needle иголка\n"
        return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}

    assert imported("--no-daemon") & {"numpy", "fastmcp", "pydantic", "rich"} == {"numpy"}
    assert "subprocess" in imported()  # it starts the engine
    assert not imported() & {"server", "indexer", "typing", "socket", "json", "signal", "subprocess"}


def test_piped_input_is_not_ignored_in_silence(root):
    write(root, {"a.txt": "needle\n"})
    for args in ([], ["--no-daemon"]):
        done = run("search", "needle", *args, cwd=root, input="needle in a pipe\n")
        assert (done.stdout, "Piped input is not searched" in done.stderr) == ("a.txt:1:needle\n", True)
    assert run("search", "needle", ".", cwd=root, input="").stderr == ""


def test_an_unforeseen_failure_does_not_exit_as_if_nothing_was_found(kartoteka, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr("indexer.engine.open_engine", exhausted)
    result = kartoteka("search", "needle")
    assert (result.exit_code, "MemoryError" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "args",
    [
        ("search", "иголка"),
        ("search", "def", "шитьё.py"),
        ("search", "def", "-g", "шить*"),
        ("symbol", "иголка"),
        ("find", "иголка"),
        ("outline", "шитьё.py"),
    ],
)
def test_arguments_are_utf_8_under_an_ascii_locale(root, args):
    write(root, {"шитьё.py": "def иголка(): pass\n"})
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = run(*args, cwd=root, env=environment)
    assert "def иголка()" in done.stdout, done.stderr


def test_version(kartoteka):
    assert kartoteka("--version").stdout == f"kartoteka {__version__}\n"


@pytest.mark.parametrize("name", cli.commands)
def test_help_has_examples(kartoteka, name):
    _usage, _, rest = kartoteka(name, "-h").stdout.partition("\n")
    assert f"kartoteka {name}" in rest


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sy", "plain,symbol"),
        ("install cu", "plain,cursor"),
        ("search x --role e", "plain,editor"),
        ("index --root s", "dir,s"),
    ],
)
def test_the_shell_completes_commands_and_values(kartoteka, typed, offered):
    words = {"COMP_WORDS": f"kartoteka {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert kartoteka(env=words | {"_KARTOTEKA_COMPLETE": "bash_complete"}).stdout.strip() == offered


def test_the_completion_script_calls_back_into_the_command(kartoteka):
    assert "_KARTOTEKA_COMPLETE=zsh_complete" in kartoteka("completion", "zsh").stdout
