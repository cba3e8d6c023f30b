"""Runs pytest under coverage, and writes the test files that execute each line to the file named first.

It runs in the measured project's environment, so it imports nothing of ours.
"""

import json
import os
import sys
from pathlib import Path

import coverage
import pytest

measured = coverage.Coverage(data_file=None, config_file=False, include=[f"{os.getcwd()}/*"])


class Contexts:
    def pytest_runtest_logstart(self, nodeid):
        measured.switch_context(nodeid.partition("::")[0])

    def pytest_runtest_logfinish(self):
        measured.switch_context("")


if __name__ == "__main__":
    sys.path[0:1] = [os.path.abspath("src"), os.getcwd()]
    measured.start()
    pytest.main(["-q", "-p", "no:cacheprovider", "--continue-on-collection-errors"], plugins=[Contexts()])
    measured.stop()
    data = measured.get_data()
    files = {Path(os.path.relpath(path)).as_posix(): path for path in data.measured_files()}
    lines = {name: data.contexts_by_lineno(path) for name, path in files.items()}
    Path(sys.argv[1]).write_text(json.dumps(lines))
