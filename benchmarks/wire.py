"""A bare MCP client on stdio. Every server is timed through it, so no client library's cost is counted."""

import contextlib
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from kartoteka.front.register import Register, home_prefix


def engines(root):
    """The processes of the resident engines that serve a root."""
    with Register() as register:
        return [
            psutil.Process(each.pid) for each in register.entries(home_prefix()) if str(root) in each.roots
        ]


class Wire:
    def __init__(self, command, cwd=None, env=None):
        self.spawned = time.perf_counter()
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            list(map(str, command)), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, cwd=cwd, env=env
        )
        self._id = 0
        client = {"name": "benchmark", "version": "1"}
        self.request(
            "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
        )
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, params):
        self._id += 1
        self._send({"id": self._id, "method": method, "params": params})
        while (reply := json.loads(self.process.stdout.readline())).get("id") != self._id:
            pass
        return reply["result"]

    def call(self, name, **arguments):
        return self.request("tools/call", {"name": name, "arguments": arguments})

    def family(self):
        process = psutil.Process(self.process.pid)
        return [process, *process.children(recursive=True)]

    def close(self):
        self.process.stdin.close()
        self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()


class Kartoteka(Wire):
    """Keeps its index, log and data in `scratch`. `program` is the command of another installation."""

    def __init__(self, root: Path, scratch: Path, program: Path | None = None, *flags, answers="full"):
        self.root, self.index = Path(root).resolve(), scratch / "index"
        launcher = [program] if program else [sys.executable, "-m", "kartoteka"]
        # An engine ends with its last client, so that each start is a cold one.
        self.environment = os.environ | {
            "XDG_DATA_HOME": str(scratch),
            "KARTOTEKA_INDEX_DIR": str(self.index),
            "KARTOTEKA_LOG_FILE": str(scratch / "log"),
            "KARTOTEKA_ANSWERS": answers,
            "KARTOTEKA_IDLE_TIMEOUT": "0",
        }
        others = engines(self.root)
        super().__init__([*launcher, "serve", "--root", root, *flags], env=self.environment)
        self.engines = [each for each in engines(self.root) if each not in others]

    def family(self):
        """The process that holds the index comes first."""
        resident = [each for engine in self.engines for each in (engine, *engine.children(recursive=True))]
        return resident + super().family()

    def close(self):
        super().close()
        for engine in self.engines:
            with contextlib.suppress(psutil.NoSuchProcess):
                while engine.status() != psutil.STATUS_ZOMBIE:
                    time.sleep(0.02)

    def data(self, name, **arguments):
        envelope = self.call(name, **arguments)["structuredContent"]
        if envelope["error"]:
            raise RuntimeError(f"{name} {arguments}: {envelope['error']}")
        return envelope["data"]

    def first_answer(self):
        """Seconds from spawn to a complete exact answer."""
        while "incomplete" in self.data("search_project_files", query="no such text anywhere"):
            pass
        return time.perf_counter() - self.spawned

    def wait_ready(self):
        """Seconds from spawn until symbols are indexed too."""
        while self.data("index_status")["state"] == "building":
            time.sleep(0.5)
        return time.perf_counter() - self.spawned

    def wait_saved(self):
        """Returns once the background work is done and the index folder has stopped changing."""
        self.wait_ready()
        before = None
        while before != (now := (self.index_bytes(), round(sum(self.family()[0].cpu_times()[:2]), 1))):
            before = now
            time.sleep(1.5)

    def index_bytes(self):
        total = 0
        for path in self.index.rglob("*"):
            with contextlib.suppress(OSError):
                total += path.stat().st_size
        return total

    def all_paths(self):
        paths, cursor = [], None
        while not paths or cursor:
            data = self.data("list_project_files", max_results=1000, cursor=cursor)
            paths, cursor = paths + data["files"], data["next_cursor"]
        return paths

    def all_lines(self, **arguments):
        lines, cursor = [], None
        while True:
            data = self.data("search_in_files", **arguments, max_results=1000, cursor=cursor)
            lines += [(match["file"], match["line"]) for match in data["matches"]]
            if not (cursor := data["next_cursor"]):
                return lines


def timed(function, *args, **kwargs):
    began = time.perf_counter()
    result = function(*args, **kwargs)
    return time.perf_counter() - began, result


def show(what, figure):
    print(f"| {what} | {figure} |", flush=True)
