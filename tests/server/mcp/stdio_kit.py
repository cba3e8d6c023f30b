"""A real server on stdio, and a client that sends and reads only what a test tells it to."""

import contextlib
import json
import subprocess
import sys

from tests.server.mcp.http_kit import HELLO, environment
from tests.support import CHECKOUT, stop_engines

ERAS = {
    "initialize": {},
    "discover": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": HELLO["clientInfo"],
        "io.modelcontextprotocol/clientCapabilities": {},
    },
}
# This pattern runs on this text until its deadline.
SLOW, SLOW_TEXT = "(?<!b)(a|aa|a)+(?![a!])", "a" * 40 + "!\n"
# A field that the shortcut does not know sends a call through the SDK.
WAYS = {"shortcut": {}, "sdk": {"other": 1}}
REQUESTS = "".join(
    json.dumps({"jsonrpc": "2.0", **message}) + "\n"
    for message in [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "search_in_files", "arguments": {"query": "e"}}},
    ]
)


class StdioServer:
    """`prelude` is Python code that its process runs first, and then that process is the engine too."""

    def __init__(self, root, home, *args, era="initialize", prelude="", stderr=subprocess.DEVNULL):
        self.meta, self._home, self._log = ERAS[era], home, home / "log"
        script = f"{prelude}\nfrom kartoteka.__main__ import main\nmain()"
        serve = [
            "serve",
            f"--root={root}",
            f"--log-file={self._log}",
            *args,
            *["--no-daemon"] * bool(prelude),
        ]
        self.environment = environment(home)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": stderr}
        self.process = subprocess.Popen(
            [sys.executable, "-c", script, *serve], cwd=CHECKOUT, env=self.environment, **pipes
        )
        if self.meta:
            self.greeting = self.ask("server/discover")["result"]
        else:
            self.greeting = self.ask("initialize", **HELLO)["result"]
            self.send(method="notifications/initialized")

    @property
    def log(self):
        return self._log.read_text("utf-8")

    def write(self, line):
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def send(self, **message):
        self.write(json.dumps({"jsonrpc": "2.0", **message}).encode())

    def read(self):
        line = self.process.stdout.readline()
        assert line.endswith(b"}\n"), line
        return json.loads(line)

    def ask(self, method, /, **params):
        self.send(id="asked", method=method, params=params | {"_meta": self.meta})
        return self.read()

    def start(self, number, name, arguments, **extra):
        params = {"name": name, "arguments": arguments, "_meta": self.meta} | extra
        self.send(id=number, method="tools/call", params=params)

    def call(self, *args, **extra):
        self.start(*args, **extra)
        return self.read()

    def envelopes(self, count):
        return [self.read()["result"]["structuredContent"] for _ in range(count)]

    def hang_up(self):
        """The exit status."""
        self.process.stdin.close()
        return self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        with contextlib.suppress(OSError), self.process:
            pass
        stop_engines(self._home)
