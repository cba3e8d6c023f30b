"""What Kartoteka is measured against: ripgrep, two indexed search servers, and stock Whoosh."""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

from benchmarks.wire import Wire, timed


def ripgrep(root, pattern, *flags):
    """One scan: its seconds and its output lines. Hidden files count and secrets do not, as for us."""
    command = [
        "rg",
        "--no-config",
        "--hidden",
        "--no-require-git",
        "-g",
        "!{.git,.env,*.pem,*.key}",
        "-n",
        "--null",
        *flags,
    ]
    seconds, done = timed(
        subprocess.run, [*command, "-e", pattern], cwd=root, stdin=subprocess.DEVNULL, capture_output=True
    )
    if done.returncode > 1:
        raise RuntimeError(done.stderr.decode())
    return seconds, done.stdout.split(b"\n")[:-1]


def places(output):
    """The (file, line) pairs of ripgrep's output."""
    pairs = (line.split(b"\0", 1) for line in output)
    return {(os.fsdecode(pair[0]), int(pair[1].split(b":", 1)[0])) for pair in pairs if len(pair) == 2}


class Xgrep(Wire):
    name, program = "xgrep-search", "xg"

    def __init__(self, root, scratch):
        super().__init__(["xg", "serve", "--root", root], root, os.environ | {"XDG_CACHE_HOME": str(scratch)})

    def search(self, pattern):
        literal = re.fullmatch(r"\w+", pattern) is not None
        return self.call("search", pattern=pattern, regex=not literal, case_insensitive=False, max_results=50)

    def indexed(self):
        return '"fresh"' in self.call("index_status")["content"][0]["text"]


class Ripgrepx(Wire):
    name, program = "ripgrepx", "rgx"

    def __init__(self, root, scratch):
        self._where = {"cwd": root, "env": os.environ | {"RGX_CACHE_DIR": str(scratch / "rgx")}}
        super().__init__(["rgx", "--agent", "mcp"], **self._where)

    def search(self, pattern):
        return self.call("content_search", pattern=pattern)

    def indexed(self):
        return re.search(r"state\s+ready", self.call("status")["content"][0]["text"]) is not None

    def close(self):
        super().close()
        subprocess.run(["rgx", "--server", "stop"], **self._where, capture_output=True)


def installed_servers():
    return [peer for peer in (Xgrep, Ripgrepx) if shutil.which(peer.program)]


def wait_indexed(peer, seconds=600):
    """Seconds from spawn until the peer says that its index is ready."""
    peer.search("nosuchtextanywhere")
    while not peer.indexed():
        if time.perf_counter() - peer.spawned > seconds:
            raise TimeoutError(f"{peer.name} built no index")
        time.sleep(0.1)
    return time.perf_counter() - peer.spawned


def build_stock_whoosh(root: Path, paths, folder: Path):
    """Whoosh as it comes, with one TEXT field."""
    from whoosh import fields, index

    import indexer.store  # noqa: F401  (silences Whoosh's warnings)

    folder.mkdir()
    writer = index.create_in(str(folder), fields.Schema(path=fields.STORED, text=fields.TEXT)).writer()
    for path in paths:
        writer.add_document(path=path, text=(root / path).read_text("utf-8", "replace"))
    writer.commit()
