"""What files that never rest, very large files and very many files cost the calls around them.

    python -m benchmarks.stalls

It makes its own small project. Each time stands beside that of the same call before. Needs Linux.
"""

import statistics
import tempfile
import threading
import time
from pathlib import Path

from benchmarks.heap import MB, PeakHeap
from benchmarks.wire import Kartoteka, show, timed

CALLS = {
    "A search in *.py": ("search_project_files", {"query": "handler_7", "file_glob": "*.py"}),
    "search_code": ("search_code", {"query": "handler 7"}),
    "A search in everything": ("search_project_files", {"query": "handler_7"}),
}
FUNCTION = "static int step_{0}(int state) {{\n  switch (state) {{ case {0}: return next({0}); }}\n}}\n"
SECTION = "## Part {0}\n\nThe value {0} is kept until the cache of section {0} expires.\n\n"


def median_time(server, tool, arguments):
    times = []
    for _ in range(9):
        time.sleep(0.25)
        times.append(timed(server.data, tool, **arguments)[0])
    return statistics.median(times)


def cpu_seconds(server):
    return sum(sum(process.cpu_times()[:4]) for process in server.family())


def growing_logs(root, server):
    logs, done = [root / "a.log", root / "b.log"], threading.Event()
    for log in logs:
        log.write_text(
            "".join(f"2026-01-01 INFO request {n} served in {n % 97} ms\n" for n in range(480_000))
        )
    server.first_answer()
    server.wait_saved()
    before = {what: median_time(server, *call) for what, call in CALLS.items()}

    def grow():
        while not done.wait(0.2):
            for log in logs:
                with log.open("a") as file:
                    print("one more line", file=file)

    threading.Thread(target=grow).start()
    time.sleep(5)
    began = cpu_seconds(server)
    time.sleep(20)
    show(
        "Two 22 MB logs gain 5 lines a second: processor use unasked",
        f"{(cpu_seconds(server) - began) / 20:.1%}",
    )
    for what, call in CALLS.items():
        seconds = median_time(server, *call)
        show(what, f"{seconds * 1000:.1f} ms, {seconds / before[what]:.1f}x its time while they rest")
    done.set()
    time.sleep(0.5)
    for log in logs:
        log.unlink()


def after_saving(what, files, server, tool):
    with PeakHeap(server.root) as peak:
        for path, text in files.items():
            path.parent.mkdir(exist_ok=True)
            path.write_text(text)
        seconds, data = timed(server.data, tool, query="handler 7")
        server.wait_saved()
    state = "incomplete" if "incomplete" in data else "complete"
    show(
        f"{tool} after saving {what}",
        f"{seconds:.1f} s, {state}; all processes' heap {peak.bytes / MB:.0f} MB",
    )
    for path in files:
        path.unlink()
    server.wait_saved()


def main():
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "tree").resolve()
        root.mkdir()
        for n in range(200):
            (root / f"m{n}.py").write_text(f"def handler_{n}(request):\n    return request\n")
        with Kartoteka(root, Path(folder)) as server:
            growing_logs(root, server)
            source = "".join(map(FUNCTION.format, range(310_000)))
            after_saving("30 MB of C", {root / "parser.c": source}, server, "search_code")
            page = "".join(map(SECTION.format, range(350_000)))
            after_saving("30 MB of Markdown", {root / "all.md": page}, server, "search_docs")
            many = {root / f"d{n % 100}/f{n}.py": f"value_{n} = {n}\n" for n in range(50_000)}
            after_saving("50,000 one-line files", many, server, "search_code")


if __name__ == "__main__":
    main()
