"""Read-your-writes through two windows, a large checkout, and wear after many edits.

    python -m benchmarks.freshness TREE

It works on a copy of the tree, which must hold Python files. Memory figures need Linux.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks import workload
from benchmarks.heap import MB, memory
from benchmarks.wire import Kartoteka, show, timed


def holders(server, word):
    seconds, data = timed(server.data, "search_project_files", query=word, output="files")
    return seconds, data["files"]


def change(root, rng, paths, number):
    """Makes one change, and returns a word and the files that must hold it now."""
    word, path = f"changed_{number:06}", rng.choice(paths)
    file, line = root / path, f"\n# {word}\n".encode()
    match number % 8:
        case 0:
            file.write_bytes(file.read_bytes() + line)
        case 1:
            (root / "saving.tmp").write_bytes(file.read_bytes() + line)
            (root / "saving.tmp").replace(file)
        case 2:  # keeps the size and the time
            file.write_bytes(text := file.read_bytes() + b" " * len(line))
            before = file.stat()
            file.write_bytes(text[: -len(line)] + line)
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
        case 3:
            path = f"new_{number}/a/b/c.py"
            (root / path).parent.mkdir(parents=True)
            (root / path).write_bytes(line)
        case 4:
            (root / f"new_{number - 1}").rename(root / f"renamed_{number}")
            return f"changed_{number - 1:06}", [f"renamed_{number}/a/b/c.py"]
        case 5:
            (root / f"renamed_{number - 1}").rename(root.parent / "outside")
            return f"changed_{number - 2:06}", []
        case 6:
            (root.parent / "outside").rename(root / f"back_{number}")
            return f"changed_{number - 3:06}", [f"back_{number}/a/b/c.py"]
        case 7:
            shutil.rmtree(root / f"back_{number - 1}")
            return f"changed_{number - 4:06}", []
    return word, [path]


def query_time(server, words):
    return statistics.median(timed(server.data, "search_project_files", query=word)[0] for word in words)


def mixed_changes(root, servers, paths, words):
    rng, stale, times = random.Random(1), 0, []
    ordinary = query_time(servers[0], words)
    for number in range(1000):
        word, expected = change(root, rng, paths, number)
        answers = [holders(server, word) for server in rng.sample(servers, len(servers))]
        stale += sum(files != expected for _, files in answers)
        times.append(answers[0][0])
    median = statistics.median(times)
    show("Stale answers to 1,000 mixed changes, through two windows", stale)
    show("Save to answer, median", f"{median * 1000:.1f} ms, {median / ordinary:.1f}x an ordinary query")
    return stale


def checkout(root, server, paths, cold):
    def git(*args):
        subprocess.run(
            ["git", "-c", "user.name=b", "-c", "user.email=b@example.com", *args],
            cwd=root,
            check=True,
            capture_output=True,
        )

    git("commit", "-qam", "before", "--allow-empty")
    for path in random.Random(2).sample(paths, 600):
        (root / path).write_bytes((root / path).read_bytes() + b"\n# on_the_branch\n")
    git("commit", "-qam", "branch")
    git("checkout", "-q", "HEAD~1")
    server.wait_saved()
    git("checkout", "-q", "-")
    seconds, data = timed(server.data, "search_project_files", query="on_the_branch", output="count")
    show(
        "Checkout of 600 files",
        f"{data['total_files']} found in {seconds:.2f} s, {seconds / cold:.2f} of a cold start",
    )
    return data["total_files"] != 600


def wear(root, server, paths, words, scratch):
    rng = random.Random(3)
    for number in range(1, 10_001):
        file = root / rng.choice(paths)
        file.write_bytes(file.read_bytes() + f"# edit_{number}_\n".encode())
        holders(server, f"edit_{number}_")
        if number in (1000, 5000, 10_000):
            server.wait_saved()  # what is not saved yet is held in memory, and is no growth
            process = server.family()[0]
            show(
                f"After {number:,} edits",
                f"heap {memory([process], 'RssAnon') / MB:.0f} MB, {process.num_fds()} open files",
            )
    with Kartoteka(root, scratch) as fresh:
        fresh.wait_saved()
        query_time(fresh, words[:50])
        ratio = query_time(server, words[50:]) / query_time(fresh, words[50:])
    show("Query time against a fresh index", f"{ratio:.2f}x")
    show("Disk use against a fresh index", f"{server.index_bytes() / fresh.index_bytes():.2f}x")
    before = sum(server.family()[0].cpu_times()[:2])
    time.sleep(10)
    show("CPU time in 10 idle seconds", f"{sum(server.family()[0].cpu_times()[:2]) - before:.2f} s")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tree", type=Path)
    tree = parser.parse_args().tree
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        root = shutil.copytree(tree, scratch / "tree", symlinks=True)
        subprocess.run("git init -q && git add -A", shell=True, cwd=root, check=True)
        paths = sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py"))
        words = list(islice(workload.names(root, paths, 1), 300))
        print(f"| {tree.name} | |\n|---|---|")
        with Kartoteka(root, scratch / "shared") as first:
            cold = first.first_answer()
            first.wait_saved()
            with Kartoteka(root, scratch / "shared") as second:
                second.first_answer()
                wrong = mixed_changes(root, [first, second], paths, words[:100])
            wrong += checkout(root, first, paths, cold)
            wear(root, first, paths, words[100:], scratch / "fresh")
    raise SystemExit(bool(wrong))


if __name__ == "__main__":
    main()
