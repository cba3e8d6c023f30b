import json
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from server.envelope import invoke
from server.tools.registry import tools_of
from tests.server.ops.ops_kit import ask, commit, stdout
from tests.support import CHECKOUT, wait_until, write

JOB = '["python3 job.py"]\n'
# A child and a grandchild that leaves the process group, where that can still be followed.
FAMILY = """
import os, subprocess, sys, time
child = subprocess.Popen(
    [sys.executable, "-c", "import time; time.sleep(100)"], start_new_session=sys.platform == "linux"
)
print("started")
with open("pids.tmp", "w") as file:
    file.write(f"{os.getpid()} {child.pid}")
os.rename("pids.tmp", "pids")
"""
HANGING = FAMILY + "time.sleep(100)"
SERVER = """
import sys
from tests.support import Local
tools = Local(sys.argv[1], watch=False, role="editor", toolsets="ops", commands=sys.argv[2])
tools.call("run_safe_command", command="python3", args=["job.py"])
"""


def family(root):
    wait_until((root / "pids").exists)
    return list(map(int, (root / "pids").read_text().split()))


def gone(pids):
    return not any(map(psutil.pid_exists, pids))


def test_real_tools_run_through_a_client(ops, serve, root):
    tests = "import mine\ndef test_b():\n    assert input is not None\ndef test_c():\n    assert 1 == 2\n"
    shadows = {
        f"{name}.py": "raise SystemExit('shadowed')\n" for name in ("ruff", "black", "pytest", "runpy")
    }
    commit(root, "first", {"tests/a.py": tests, "mine.py": "import os\nx=1\n", **shadows})
    client = serve(root, "--role", "editor", "--toolsets", "ops")
    assert ask(client, "git log --format=%s -5")["data"] == {
        "command": "git log --format=%s -5",
        "status": "success",
        "exit_code": 0,
        "stdout": "first\n",
        "stderr": "",
    }
    assert "F401" in stdout(client, "python3 -m ruff check --select F mine.py", exit_code=1)
    stdout(client, "ruff check --fix --select F mine.py")
    stdout(client, "python3 -m black mine.py")
    assert (root / "mine.py").read_text() == "x = 1\n"
    assert stdout(client, "black --version").startswith("black")
    assert "1 passed" in stdout(client, "python3 -m pytest -q -k test_b tests/a.py::test_b")
    write(root, {"tests/d.py": "def test_d():\n    input()\n"})
    failed = ask(client, "pytest -qs tests/d.py")["data"]
    assert (failed["status"], "EOFError" in failed["stdout"]) == ("failed", True)
    offered = {tool.name: tool for tool in client.ask("list_tools")}["run_safe_command"]
    assert "pytest runs the project's code" in offered.description
    assert offered.annotations.destructive_hint and not offered.annotations.read_only_hint


def test_command_gets_the_root_the_projects_python_and_no_secrets(ops, root, monkeypatch):
    venv.create(root / ".venv", symlinks=sys.platform != "win32")
    write(
        root, {"job.py": "import os, sys, json; print(json.dumps([os.getcwd(), sys.prefix, {**os.environ}]))"}
    )
    for name in ("DB", "KARTOTEKA_X", "PYTHONPATH", "WANTED"):
        monkeypatch.setenv(name, "swordfish")
    tools = ops(JOB + 'inherit = ["WANTED"]\n[missing-program]')
    folder, prefix, environment = json.loads(stdout(tools, "python3 job.py"))
    assert (folder, prefix) == (str(root), str(root / ".venv"))
    assert [name for name, value in environment.items() if value == "swordfish"] == ["WANTED"]
    assert "No module named black" in ask(tools, "python3 -m black --version")["data"]["stderr"]
    assert ask(tools, "missing-program")["error"]["code"] == "unavailable"


@pytest.mark.parametrize("filler", [r'"line я\n" * 10**6', r'"\x01" * 10**6'])
def test_long_output_keeps_its_head_and_tail(ops, root, filler):
    job = f"import sys\nfor file in sys.stdout, sys.stderr:\n    print('first', {filler}, 'last', file=file)"
    write(root, {"job.py": job})
    tools = ops(JOB)
    for chars in (8000, 40_000):
        envelope = ask(tools, "python3 job.py", max_chars=chars)
        assert chars * 0.8 < len(json.dumps(envelope, ensure_ascii=False)) < chars
        for text in (envelope["data"]["stdout"], envelope["data"]["stderr"]):
            assert text.startswith("first") and "bytes is cut" in text and text.endswith("last\n")


def test_time_limit_ends_the_command_with_its_children(ops, root):
    write(root, {"job.py": HANGING})
    error = ask(ops(JOB + "seconds = 3"), "python3 job.py")["error"]
    assert error["code"] == "timeout" and error["message"].endswith("started\n")
    wait_until(lambda: gone(family(root)))


def test_finished_command_leaves_no_child(ops, root):
    write(root, {"job.py": FAMILY})
    assert stdout(ops(JOB), "python3 job.py") == "started\n"
    wait_until(lambda: gone(family(root)))


def test_searches_go_on_and_cancelling_ends_the_command(ops, root):
    write(root, {"job.py": HANGING})
    tools = ops(JOB)
    call, tool = tools.new_call(), tools_of(["ops"])["run_safe_command"]
    with ThreadPoolExecutor() as pool:
        running = pool.submit(invoke, tool, call, {"command": "python3", "args": ["job.py"]})
        pids = family(root)
        assert tools.grep("os.rename") == [("job.py", 9)]
        call.deadline.cancel()
        assert "cancelled" in running.result()["error"]["message"]
    wait_until(lambda: gone(pids))


def test_killed_server_leaves_no_child(ops, root, tmp_path):
    write(tmp_path, {"project/job.py": HANGING, "commands.toml": JOB})
    line = [sys.executable, "-c", SERVER, root, tmp_path / "commands.toml"]
    with subprocess.Popen(line, cwd=CHECKOUT) as server:
        pids = family(root)
        server.kill()
    wait_until(lambda: gone(pids))
