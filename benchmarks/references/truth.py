"""What a language's own tools say of a project's calls, for a seeded sample of shared method names.

An oracle prints rows of tab-separated fields, in any order and perhaps more than once:

    file       PATH                                          it has read this file
    method     TYPE  TYPE'S NAME  NAME  SIGNATURE            the name is empty for an anonymous type
    supertype  TYPE  TYPE
    call       PATH  LINE  NAME  SIGNATURE  OWNERS  RECEIVERS

A TYPE is any text that tells it from the others. Methods of one name override each other only if their
SIGNATUREs are equal. OWNERS are the types that declare what the call is bound to, joined by `|`: empty if the
oracle cannot bind it, `-` for what is no member of a type. RECEIVERS are the static types that the call is
dispatched on: empty if it is not dispatched, as with `super`.
"""

import hashlib
import os
import subprocess
import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

ORACLES = Path(__file__).parent / "oracles"
SUFFIXES = {
    "Python": (".py",),
    "TypeScript": (".ts", ".tsx", ".mts", ".cts"),
    "JavaScript": (".js", ".jsx", ".mjs", ".cjs"),
    "Java": (".java",),
    "Go": (".go",),
    "C#": (".cs",),
    "Kotlin": (".kt",),
    "Rust": (".rs",),
}
COMMANDS = {
    "TypeScript": ["node", ORACLES / "oracle.cjs"],
    "JavaScript": ["node", ORACLES / "oracle.cjs"],
    "Java": ["java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", ORACLES / "Oracle.java"],
    "Go": ["go", "run", ORACLES / "oracle.go"],
    "C#": [sys.executable, ORACLES / "dotnet.py"],
    "Kotlin": [sys.executable, ORACLES / "kotlin.py"],
    "Rust": [sys.executable, ORACLES / "rust.py"],
}

Row = tuple[str, ...]


def sources(root: Path) -> tuple[str, list[str]]:
    """The project's main language, and its files in it."""
    paths = sorted(
        path.relative_to(root).as_posix()
        for path in root.rglob("*")
        if not any(part.startswith(".") or part == "node_modules" for part in path.relative_to(root).parts)
        and path.is_file()
    )
    files = {name: [path for path in paths if path.endswith(ends)] for name, ends in SUFFIXES.items()}
    language = max(files, key=lambda name: len(files[name]))
    if not files[language]:
        raise SystemExit(f"{root} has no source file in {', '.join(SUFFIXES)}.")
    return language, files[language]


def shuffled(texts, seed: int) -> list[str]:
    """The same order with every version of Python; a further text leaves the others in theirs."""
    return sorted(texts, key=lambda text: hashlib.sha256(f"{seed} {text}".encode()).digest())


def shared_names(methods: list[Row], called: set[str], count: int, seed: int) -> set[str]:
    owners = defaultdict(set)
    for _, _, owner, name, _ in methods:
        if owner and name in called:
            owners[name].add(owner)
    return set(shuffled((name for name in owners if len(owners[name]) > 1), seed)[:count])


def ask_oracle(root: Path, language: str, files: list[str], count: int, seed: int) -> list[Row]:
    choose = partial(shared_names, count=count, seed=seed)
    if language == "Python":
        from benchmarks.references.oracles import python  # cached truth needs no jedi

        return sorted(set(python.rows(root, files, choose)))
    output = subprocess.run(
        COMMANDS[language],
        input="\n".join(files),
        stdout=subprocess.PIPE,
        cwd=root,
        env=os.environ | {"CGO_ENABLED": "0", "GOTOOLCHAIN": "local", "GOFLAGS": "-mod=readonly"},
        encoding="utf-8",
        check=True,
    ).stdout
    rows = sorted({tuple(line.split("\t")) for line in output.splitlines()})
    names = choose([row for row in rows if row[0] == "method"], {row[3] for row in rows if row[0] == "call"})
    return [row for row in rows if row[0] != "call" or row[3] in names]


def load(root: Path, cache: Path, count: int, seed: int) -> tuple[str, list[Row]]:
    """The project's language and rows. They are kept under a digest of the source, so edits are noticed."""
    language, files = sources(root)
    digest = hashlib.sha256(f"{count} {seed} {files}".encode())
    for file in files:
        digest.update((root / file).read_bytes())
    path = cache / f"{root.name}-{digest.hexdigest()[:12]}.tsv"
    if not path.exists():
        rows = ask_oracle(root, language, files, count, seed)
        cache.mkdir(parents=True, exist_ok=True)
        path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return language, [tuple(line.split("\t")) for line in path.read_text(encoding="utf-8").splitlines()]
