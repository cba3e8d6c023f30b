"""The tools against real ripgrep, on generated trees and patterns."""

import os
import random
import re
import subprocess

import pytest

from tests.support import needs_ripgrep, ripgrep_version, write

pytestmark = needs_ripgrep

SEEDS = int(os.environ.get("KARTOTEKA_TEST_SEEDS", "2"))
LATIN = "foo Foo FOO bar foobar foo_bar a ab x1 42 kiss if y(); -> ( ) { . ,"
OTHERS = "привет МИР мир ёж café ΣΟΦΟΣ σοφος straße \u212aiss İf 数据 𝒳 😀 © ٤٢"
ASCII, BEYOND = [*LATIN.split(), "\t", "  "], [*OTHERS.split(), "\u00a0"]
SETS = (
    r". \w \w \W \d \s \S [a-f] [^a-z] [fF] [а-я] [h-k] [^\W\d] [\s,.] [^)] \p{Greek} \PL [[:alpha:]] \x{a9}"
)
ANCHORS = ["^", "$", r"\b", r"\b", r"\B"]
EDGES = [r"\b{start}", r"\b{end}", r"\b{start-half}", r"\b{end-half}"]
REPEATS = ["", "", "+", "*", "?", "{2}", "{1,3}", "+?", "*?", "*?", "??", "{1,3}?"]


def ripgrep(root, *arguments):
    done = subprocess.run(
        ["rg", "--no-config", "--hidden", "--no-require-git", "--path-separator=/", *arguments],
        cwd=root,
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )
    assert done.returncode < 2 or b"No files were searched" in done.stderr, done.stderr
    return done.stdout.decode().split("\n")[:-1]


def make_text(rng):
    words = ASCII if rng.random() < 0.4 else ASCII + BEYOND
    # Lines of 200 words are long enough for another engine.
    lengths = rng.choices([0, 1, 2, 4, 8, 200], [4, 4, 4, 4, 4, 1], k=rng.choice([0, 1, 5, 30]))
    lines = ("".join(rng.choice(words) + rng.choice(["", " ", " "]) for _ in range(n)) for n in lengths)
    return "\n".join(lines) + rng.choice(["", "\n"])


def make_pattern(rng, anchors, multiline, depth=0):
    def item():
        roll = rng.random()
        if roll < 0.35:
            return "".join("\\" * (char in "(){.") + char for char in rng.choice(ASCII + BEYOND))
        if roll < 0.7:
            return rng.choice(SETS.split()) + rng.choice(REPEATS)
        if roll < 0.8:
            return rng.choice(anchors)
        if roll < 0.9 or depth > 1:
            return rng.choice(
                [r"\n", r"\n\s*", "(?s:.*?)", "(?s:.{0,30})"] if multiline else [" ", " ?", ".*"]
            )
        opening = rng.choice(["(", "(?:", "(?i:", "(?s:", "(?U:"])
        repeat = rng.choice(["", "?", "{2}", "??"])
        return f"{opening}{make_pattern(rng, anchors, multiline, depth + 1)}){repeat}"

    options = rng.choice([1, 1, 1, 2])
    return "|".join("".join(item() for _ in range(rng.randint(1, 4))) for _ in range(options))


@pytest.mark.parametrize("seed", range(SEEDS))
def test_lines_are_ripgreps(seed, root, local):
    rng = random.Random(seed)
    write(root, {f"f{n}.txt": make_text(rng) for n in range(12)})
    tools, matched = local(root), 0
    for _ in range(100):
        options = {"ignore_case": rng.random() < 0.25, "multiline": rng.random() < 0.45}
        options["whole_word"] = rng.random() < 0.25
        # Before 14, -w takes in a match's neighbours, and there is no \b{start}.
        if ripgrep_version() >= 14 and rng.random() < 0.15:
            query = make_pattern(rng, EDGES, options["multiline"], depth=2)
        else:
            query = make_pattern(rng, ANCHORS, options["multiline"])
        if options["multiline"] and (options["whole_word"] or re.search(r"(?<!\[)\^|\\[bB]", query)):
            # ripgrep goes on after a match as if the file began there. After these ends, that is harmless.
            query = rf"(?:{query}).*\n" if re.search(r"(?<!\[)\^", query) else rf"(?:{query})\W"
        flags = [flag for flag, on in zip(("-i", "-U", "-w"), options.values(), strict=True) if on]
        found = (line.split(":", 2) for line in ripgrep(root, "-n", *flags, "-e", query))
        expected = sorted((path, int(number)) for path, number, _ in found)
        assert sorted(tools.grep(query, **options)) == expected, (query, options)
        totals = tools.data("search_in_files", query=query, **options, output="count")
        assert totals["total_lines"] == len(expected), (query, options)
        matched += bool(expected)
    assert matched > 20


FOLDERS = ["", "", "src/", "src/app/", "src/app/[id]/", "build/", "docs/", "docs/build/", ".hid/"]
NAMES = ["a.py", "b.py", "a.txt", "B.TXT", "a.min.js", "Makefile", "я.md", "x y.md", ".rc"]
RULES = "*.py a.* *.txt /a.py build build/ /build src/app src/*.py **/app/** docs/** ?.md [ab].py .* * */"
GLOBS = "*.py a.* *.{txt,md} src/** src/*.py **/build/** docs/*/*.py [ab].py ?.py src/**/a.* Makefile *.TXT"


@pytest.mark.parametrize("seed", range(SEEDS * 4))
def test_files_are_ripgreps(seed, root, local):
    rng = random.Random(seed)
    tree = {rng.choice(FOLDERS) + rng.choice(NAMES): "word\n" for _ in range(40)}
    for _ in range(5):
        rules = (rng.choice(["", "", "!"]) + rule for rule in rng.sample(RULES.split(), rng.randint(1, 3)))
        tree[rng.choice(FOLDERS) + rng.choice([".gitignore", ".ignore", ".rgignore"])] = "\n".join(rules)
    write(root, tree)
    tools = local(root)
    searched = set(ripgrep(root, "-l", "word"))
    assert set(tools.pages("search_in_files", "files", query="word", output="files")) == searched
    for _ in range(8):
        globs = [rng.choice(["", "", "!"]) + glob for glob in rng.sample(GLOBS.split(), rng.randint(1, 3))]
        # A glob of ripgrep's brings ignored files back; ours chooses among the indexed ones.
        expected = searched.intersection(ripgrep(root, "-l", "word", *(f"--glob={glob}" for glob in globs)))
        found = tools.pages("search_in_files", "files", query="word", output="files", file_glob=globs)
        assert set(found) == expected, globs
    for path in rng.sample(sorted(searched), min(4, len(searched))):
        # ripgrep needs a path's brackets escaped; we take it as an answer gave it.
        for sign in ("", "!"):
            escaped = sign + path.replace("[id]", "[[]id[]]")
            expected = searched.intersection(ripgrep(root, "-l", "word", f"--glob={escaped}"))
            found = tools.pages(
                "search_in_files", "files", query="word", output="files", file_glob=sign + path
            )
            assert set(found) == expected, sign + path
