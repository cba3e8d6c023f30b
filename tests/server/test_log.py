import subprocess
import sys

from server.log import params_for_log
from tests.support import CHECKOUT

# Writes 12 MB once it is told to begin.
WRITER = """
import sys
from pathlib import Path
from server.log import log, start_log
start_log(Path(sys.argv[1]))
log.info("start")
print(flush=True)
sys.stdin.read()
for n in range(3000):
    log.info("x" * 4000)
"""


def test_log_that_two_servers_hold_stays_within_its_size(tmp_path):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    command = [sys.executable, "-c", WRITER, str(tmp_path / "log")]
    writers = [subprocess.Popen(command, cwd=CHECKOUT, **pipes) for _ in range(2)]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.communicate(timeout=60)
    files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    assert files.keys() | {"log"} == {"log", "log.1", "log.2"}
    assert all(len(content) < 6 * 2**20 and b"\r" not in content for content in files.values())


def test_secret_in_a_list_is_masked_in_its_json_text_too():
    for args in (["--token", "hunter2"], '["--token", "hunter2"]'):
        assert "hunter2" not in params_for_log({"args": args}, frozenset({"args"}))
