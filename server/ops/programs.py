"""Which program a command's name means, and the environment that it gets."""

import os
from collections.abc import Iterable
from pathlib import Path

from indexer.api import KartotekaError
from kartoteka.system import PYTHON_NAMES, SCRIPTS_FOLDER, WINDOWS, program_in
from server.console import console
from server.ops.allowlist import CommandRule, Words

_VENV_NAMES = (".venv", "venv")
# A secret can have any name, so variables are let in by name and not kept out by name.
_INHERITED = (
    *("HOME", "USER", "LOGNAME", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "LD_LIBRARY_PATH", "DEVELOPER_DIR"),
    *("SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "TEMP", "TMP", "USERNAME", "USERPROFILE"),
    *("HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES"),
)
# Plain UTF-8, written at once so that a command that is ended has shown how far it came.
_FIXED = {"NO_COLOR": "1", "TERM": "dumb", "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"}

# `python -m` looks in the current folder first, and the switch against that needs Python 3.11.
# Tests expect the root on the path, so pytest gets it back once pytest itself is imported.
_RUN_INSTALLED_MODULE = """\
import sys
sys.path[:] = filter(None, sys.path)
import importlib.util, os, runpy
name = sys.argv.pop(1)
if not importlib.util.find_spec(name):
    sys.exit(sys.executable + ": No module named " + name)
if name == "pytest":
    import pytest
    sys.path.insert(0, os.getcwd())
runpy.run_module(name, run_name="__main__", alter_sys=True)
"""


def plain_environment(inherit: Iterable[str] = ()) -> dict[str, str]:
    given = console().environment
    names = [*_INHERITED, *(map(str.upper, inherit) if WINDOWS else inherit)]  # as Python lists them there
    kept = {name: given[name] for name in names if name in given}
    # A relative entry would mean a folder of the project.
    return kept | _FIXED | {"PATH": os.pathsep.join(filter(os.path.isabs, os.get_exec_path(given)))}


def project_environment(root: Path, rule: CommandRule) -> dict[str, str]:
    """With the project's virtual environment active, if it has one."""
    environment = plain_environment(rule.inherit)
    if venv := next((root / name for name in _VENV_NAMES if (root / name / "pyvenv.cfg").is_file()), None):
        folders = filter(None, (str(venv / SCRIPTS_FOLDER), environment["PATH"]))
        environment |= {"VIRTUAL_ENV": str(venv), "PATH": os.pathsep.join(folders)}
    return environment | rule.environment


def program_line(root: Path, words: Words, environment: dict[str, str]) -> list[str]:
    """A listed command's words as they are started."""
    program, *rest = words
    if program == "python3" and rest[:1] == ["-m"] and rest[1:]:
        rest[:1] = "-c", _RUN_INSTALLED_MODULE
    return [locate(root, program, environment), *rest]


def locate(root: Path, name: str, environment: dict[str, str]) -> str:
    is_path = bool(os.path.dirname(name))
    for folder in [str(root)] if is_path else filter(os.path.isabs, os.get_exec_path(environment)):
        for spelling in PYTHON_NAMES if name == "python3" else (name,):
            if found := program_in(folder, spelling):
                return found
    place = "Check its path" if is_path else "Install it on the server's PATH or in the project's .venv"
    raise KartotekaError("unavailable", f"The program {name} was not found. {place}.")
