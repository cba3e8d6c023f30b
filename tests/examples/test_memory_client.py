import subprocess
import sys

from tests.support import CHECKOUT


def test_example_saves_lists_and_reads_back():
    line = [sys.executable, "examples/memory_client.py"]
    done = subprocess.run(line, cwd=CHECKOUT, capture_output=True, encoding="utf-8", timeout=120)
    assert done.stdout == 'agent_1:plan = {"steps": ["test", "ship"]}\ndefault:user_name = "Ann"\n', (
        done.stderr
    )
