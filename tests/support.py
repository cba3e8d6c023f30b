"""Ways to reach the product from a test, all with the same `call`, `data` and `error`."""

import contextlib
import copy
import ctypes
import dataclasses
import functools
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest
from anyio.from_thread import start_blocking_portal

from indexer.api.requests import Request
from indexer.engine.inquiry import Inquiry
from kartoteka.front.register import Register, home_prefix
from server.call import Call, Caller, open_project
from server.envelope import invoke
from server.settings import TOOLSETS, load_settings
from server.tools.registry import tools_of

CHECKOUT = Path(__file__).resolve().parents[1]
COMMAND = [sys.executable, "-m", "kartoteka"]
WINE = sys.platform == "win32" and hasattr(ctypes.CDLL("ntdll"), "wine_get_version")

needs_ripgrep = pytest.mark.skipif(not shutil.which("rg"), reason="ripgrep (rg) is the judge here")


@functools.cache
def ripgrep_version():
    """The major one. Debian 12 has 13."""
    return int(subprocess.check_output(["rg", "--version"]).split()[1].split(b".")[0])


def write(root, files):
    """Writes {path: text or bytes} below a folder."""
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def wait_until(condition, seconds=30):
    end = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < end, "the condition never came true"
        time.sleep(0.02)
    return value


def remove_watched_folder(folder):
    if WINE:
        pytest.skip("Wine keeps a deleted folder while it is watched, and does not tell the watcher")
    shutil.rmtree(folder)


def run(*args, **options):
    """Runs the command line."""
    return subprocess.run(
        [*COMMAND, *map(str, args)], capture_output=True, encoding="utf-8", timeout=120, **options
    )


def engines_of(home):
    """The entries of the resident engines that run for a home folder."""
    with mock.patch.dict(os.environ, HOME=str(home), USERPROFILE=str(home)), Register() as register:
        return register.entries(home_prefix())


def stop_engines(home):
    with mock.patch.dict(os.environ, HOME=str(home), USERPROFILE=str(home)), Register() as register:
        for entry in register.entries(home_prefix()):
            register.end(entry)


class Tools:
    def data(self, name, /, **arguments):
        envelope = self.call(name, **arguments)
        assert envelope["status"] == "success", envelope
        return envelope["data"]

    def error(self, name, /, **arguments):
        envelope = self.call(name, **arguments)
        assert envelope["status"] == "error", envelope
        return envelope["error"]

    def pages(self, name, field, /, **arguments):
        items, cursor = [], None
        while True:
            data = self.data(name, **arguments, cursor=cursor)
            items += data[field].items() if isinstance(data[field], dict) else data[field]
            if not (cursor := data.get("next_cursor")):
                return items

    def grep(self, query, **options):
        """Every (file, line) that a regex matches."""
        matches = self.pages("search_in_files", "matches", query=query, **{"max_results": 1000} | options)
        if matches and isinstance(matches[0], tuple):  # compact
            return [(file, int(line.partition(":")[0])) for file, lines in matches for line in lines]
        return [(match["file"], match["line"]) for match in matches]

    def wait_ready(self):
        wait_until(lambda: self.data("index_status")["state"] != "building")


class Peeking(Call):
    def snapshot(self, *kinds):
        """What the engine would answer from, for tests of its insides."""
        request = Request(role=self.caller.role, patience=self.patience)
        inquiry = Inquiry(self.engine, request, self.deadline.cancellation, self.progress)
        snapshot = inquiry.snapshot(*kinds, reads=lambda path: True)
        self.incomplete = inquiry.incomplete
        return snapshot


class Local(Tools):
    """The tools' functions on a project in this process. Keywords are settings by option name."""

    grant = None  # as a token's globs for roots

    def __init__(self, *roots, watch=True, rebuild=False, **flags):
        flags = {name: str(value) if isinstance(value, Path) else value for name, value in flags.items()}
        self.settings = load_settings({"root": list(map(str, roots)), **flags})
        self.project = open_project(self.settings, watch=watch, rebuild=rebuild)

    def new_call(self):
        caller = Caller(self.settings.role, self.settings.toolsets, self.grant and "guest", self.grant)
        return Peeking(self.project, self.settings, caller, patience=60)

    def limited(self, *globs, role="reader"):
        """The same engine, as a token that is limited to roots sees it."""
        other = copy.copy(self)
        other.grant, other.settings = globs, dataclasses.replace(self.settings, role=role)
        return other

    def call(self, name, /, **arguments):
        return invoke(tools_of(TOOLSETS)[name], self.new_call(), arguments)

    def close(self):
        self.project.close()


class Client(Tools):
    """fastmcp's client on a `kartoteka serve` process."""

    def __init__(self, root, *args, cwd=None, command=None, env=None):
        import fastmcp
        from fastmcp.client.transports import StdioTransport

        program, *rest = command or [*COMMAND, "serve", "--root", str(root), *map(str, args)]
        transport = StdioTransport(
            program, rest, env={**os.environ, **(env or {})}, cwd=cwd and str(cwd), keep_alive=False
        )
        self._stack = contextlib.ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self.mcp = self._stack.enter_context(
            self._portal.wrap_async_context_manager(fastmcp.Client(transport))
        )

    def ask(self, method, *args, **kwargs):
        """Any method of the MCP client, such as `ask("list_tools")`."""
        return self._portal.call(lambda: getattr(self.mcp, method)(*args, **kwargs))

    def await_(self, function):
        """Runs an async function where `self.mcp` can be used."""
        return self._portal.call(function)

    def call(self, name, /, **arguments):
        result = self.ask("call_tool_mcp", name, arguments)
        assert json.loads(result.content[0].text) == result.structured_content
        assert result.is_error == (result.structured_content["status"] == "error")
        return result.structured_content

    def close(self):
        self._stack.close()
