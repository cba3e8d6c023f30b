"""How right and how fast the outlines of real code are.

    python -m benchmarks.symbols [--sample FILES] [--misses N] FOLDER...

Python is compared with its own `ast`, the other languages with universal-ctags if it is installed.
"""

import argparse
import ast
import json
import random
import shutil
import subprocess
import time
import warnings
from collections import Counter, defaultdict
from pathlib import Path

import tree_sitter

from indexer.analysis.code.languages import Language, language_of
from indexer.analysis.code.outline import outline
from indexer.analysis.code.parsing import load_grammar
from indexer.analysis.limits import OversizedError
from indexer.analysis.model import Outline

SAMPLED_NAMES = 2000
# What ctags reports and an outline leaves out by design: fields, locals, packages and import aliases.
OTHER_TAGS = {"anonMember", "member", "field", "local", "package", "packageName", "alias", "heredoc", "label"}

Texts = dict[Path, bytes]
Outlines = dict[Path, Outline]
Place = tuple[Path, int, str]  # file, line, unqualified name


def source_files(folder: Path) -> dict[Language, list[Path]]:
    files = defaultdict(list)
    for path in sorted(folder.rglob("*")):
        if (language := language_of(path.name)) and language.grammar and path.is_file():
            files[language].append(path)
    return files


def read(path: Path) -> bytes:
    return path.read_text("utf-8-sig", errors="replace").encode()


def measure(language: Language, texts: Texts) -> Outlines:
    parser = tree_sitter.Parser(load_grammar(language))
    outline(next(iter(texts)).name, b"")  # compiles the query
    outlines, ours, bare, size = {}, 0.0, 0.0, 0
    for path, text in texts.items():
        started = time.process_time()
        try:
            outlines[path] = outline(path.name, text)
        except (OversizedError, TimeoutError) as error:
            print(f"  {path}: {error}")
            continue
        outlined = time.process_time()
        parser.parse(text)
        ours, bare = ours + outlined - started, bare + time.process_time() - outlined
        size += len(text)
    if ours and bare:
        megabytes = size / 1e6
        print(f"  {megabytes:.1f} MB: {megabytes / ours:.2f} MB/s; bare parsing {megabytes / bare:.2f} MB/s")
    return outlines


def share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,} ({part / max(whole, 1):.2%})"


def our_definitions(outlines: Outlines) -> dict[Place, str]:
    return {
        (path, definition.line, last_component(definition.name)): definition.kind
        for path, found in outlines.items()
        for definition in found.definitions
    }


def last_component(name: str) -> str:
    for separator in (".", "::", "\\"):
        name = name.rpartition(separator)[2]
    return name.replace(" ", "")


def report(title: str, expected: dict[Place, str], actual: dict[Place, str], misses: int) -> None:
    missed = [place for place in expected if place not in actual]
    print(f"  {title}: {share(len(expected) - len(missed), len(expected))}")
    totals = Counter(expected.values())
    for kind, count in Counter(expected[place] for place in missed).most_common():
        print(f"    {kind}: {count:,} of {totals[kind]:,} are not")
        places = [place for place in missed if expected[place] == kind]
        for path, line, name in random.Random(0).sample(places, min(misses, count)):
            print(f"      {path}:{line} {name}")


def ast_facts(path: Path, text: bytes) -> tuple[dict[Place, str], dict[int, str]]:
    """The classes and functions, and the called names by offset."""
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    line_starts = [0]
    for line in text.split(b"\n"):
        line_starts.append(line_starts[-1] + len(line) + 1)
    definitions, calls = {}, {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            definitions[path, node.lineno, node.name] = type(node).__name__
        elif isinstance(node, ast.Call) and isinstance(called := node.func, ast.Name | ast.Attribute):
            name = called.id if isinstance(called, ast.Name) else called.attr
            end = line_starts[(called.end_lineno or 1) - 1] + (called.end_col_offset or 0)
            calls[end - len(name.encode())] = name
    return definitions, calls


def word_at(text: bytes, offset: int) -> str:
    rest = text[offset : offset + 400].decode(errors="ignore")
    return next((rest[:size] for size in range(len(rest)) if not rest[: size + 1].isidentifier()), rest)


def compare_with_ast(texts: Texts, outlines: Outlines, misses: int) -> None:
    expected: dict[Place, str] = {}
    theirs, ours = defaultdict(set), defaultdict(set)
    for path, found in outlines.items():
        text = texts[path]
        try:
            definitions, calls = ast_facts(path, text)
        except (SyntaxError, ValueError, RecursionError):
            continue
        expected |= definitions
        # Lines, because before Python 3.12 `ast` has wrong columns inside some f-strings.
        for offset, name in calls.items():
            theirs[name].add((path, text.count(b"\n", 0, offset)))
        for offset in found.calls:
            ours[word_at(text, offset)].add((path, text.count(b"\n", 0, offset)))
    report("ast's definitions found on their line", expected, our_definitions(outlines), misses)
    names = sorted(theirs.keys() | ours.keys())
    names = random.Random(0).sample(names, min(SAMPLED_NAMES, len(names)))
    wrong = [name for name in names if theirs[name] != ours[name]]
    print(f"  sampled names called on exactly ast's lines: {share(len(names) - len(wrong), len(names))}")
    for name in wrong[:misses]:
        path, line = min(theirs[name] ^ ours[name])
        print(f"      {path}:{line + 1} {name}")


def ctags_definitions(paths: list[Path]) -> dict[Place, str]:
    command = ["ctags", "--options=NONE", "--output-format=json", "--fields=+n", "--extras=-{anonymous}"]
    listing = "\n".join(map(str, paths)).encode()
    output = subprocess.run([*command, "-f-", "-L-"], input=listing, capture_output=True, check=True).stdout
    tags = [json.loads(line) for line in output.splitlines()]
    return {
        (Path(tag["path"]), tag["line"], last_component(tag["name"])): tag["kind"]
        for tag in tags
        if tag["_type"] == "tag" and tag["kind"] not in OTHER_TAGS and not is_local(tag)
    }


def is_local(tag: dict[str, str]) -> bool:
    in_function = tag.get("scopeKind") in ("function", "method", "func")
    return tag["name"] == "_" or (in_function and tag["kind"] in ("constant", "variable"))


def compare_with_ctags(outlines: Outlines, misses: int) -> None:
    theirs, ours = ctags_definitions(list(outlines)), our_definitions(outlines)
    report("ctags' definitions found on their line", theirs, ours, misses)
    report("ours known to ctags", ours, theirs, misses)


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure outlines against ast and universal-ctags.")
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--sample", type=int, metavar="FILES", help="at most this many files a language")
    parser.add_argument("--language", action="append", help="only this language (repeatable)")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="show N misses of each kind")
    options = parser.parse_args()
    for folder in options.folders:
        for language, paths in source_files(folder).items():
            if options.language and language.name not in options.language:
                continue
            paths = random.Random(0).sample(paths, min(options.sample or len(paths), len(paths)))
            print(f"{folder}: {language.name}, {len(paths):,} files")
            texts = {path: read(path) for path in paths}
            outlines = measure(language, texts)
            if language.name == "python":
                compare_with_ast(texts, outlines, options.misses)
            elif shutil.which("ctags"):
                compare_with_ctags(outlines, options.misses)


if __name__ == "__main__":
    main()
