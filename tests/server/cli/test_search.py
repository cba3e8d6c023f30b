import json
import subprocess

import pytest

from tests.support import write

FILES = {
    "a.py": "one\n  Needle(1)\nthree\nfour\nfive\nsix\nneedle two\nneedles\nend\n",
    "docs/b.md": "needle\nlast",
    "docs-old/c.md": "иголка needle\n",
}


@pytest.fixture(autouse=True)
def project(root):
    write(root, FILES)


@pytest.mark.parametrize(
    ("args", "printed"),
    [
        (["Needle"], ["a.py:2:  Needle(1)"]),
        (["-F", "Needle("], ["a.py:2:  Needle(1)"]),
        (["-iw", "needle", "a.py"], ["a.py:2:  Needle(1)", "a.py:7:needle two"]),
        (["-n", "игол"], ["docs-old/c.md:1:иголка needle"]),
        (["needle", "docs"], ["docs/b.md:1:needle"]),
        (["-l", "needle", "./docs/", "a.py"], ["a.py", "docs/b.md"]),
        (["-l", "needle", "-g", "*.md", "-g", "!docs/**"], ["docs-old/c.md"]),
        (["-c", "needle"], ["a.py:2", "docs-old/c.md:1", "docs/b.md:1"]),
        (["-icm2", "needle", "a.py", "docs"], ["a.py:2", "docs/b.md:1"]),
        (["-m1", "^needle"], ["a.py:7:needle two", "docs/b.md:1:needle"]),
        (["-m1", "-A1", "needle", "a.py"], ["a.py:7:needle two", "a.py:8:needles"]),
        (["-U", r"four\nfive"], ["a.py:4:four", "a.py:5:five"]),
        (
            ["-B1", "-A0", "-C5", "three|five"],
            ["a.py-2-  Needle(1)", "a.py:3:three", "a.py-4-four", "a.py:5:five"],
        ),
        (["-A9", "^(end|needle)$"], ["a.py:9:end", "--", "docs/b.md:1:needle", "docs/b.md-2-last"]),
        (["-C1", "one|end"], ["a.py:1:one", "a.py-2-  Needle(1)", "--", "a.py-8-needles", "a.py:9:end"]),
    ],
)
def test_flags_and_layout_are_ripgreps(kartoteka, args, printed):
    result = kartoteka("search", *args)
    assert (result.exit_code, result.stdout.splitlines(), result.stderr) == (0, printed, "")


def test_all_matches_come_unpaged_and_uncut(kartoteka, root):
    long = "x" * 900 + "many"
    write(root, {"many.txt": "many\n" * 1500 + long})
    lines = kartoteka("search", "many").stdout.splitlines()
    assert (len(lines), lines[-1]) == (1501, f"many.txt:1501:{long}")


def test_no_match_exits_1_with_a_hint_in_flags(kartoteka):
    result = kartoteka("search", "THREE")
    assert (result.exit_code, result.stdout) == (1, "")
    assert result.stderr == "kartoteka: 1 match ignoring case (-i).\n"


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["load("], "literal text with -F"),
        (["x", "missing"], "There is no file 'missing'"),
        (["x", "../elsewhere"], "outside the project"),
        (["x", "--root", "missing"], "does not exist"),
        (["x", "-m", "-1"], "-m"),
        (["x", "--cursor", "abc"], "needs --json"),
        (["x", "--json", "-v"], "has no -v"),
        (["x", "--no-ignore"], "add !NAME to a file named .ignore"),
        (["-iuu", "x"], "ignored files are not in the index"),
        (["x", "-"], "Standard input cannot be searched"),
        (["-f", "-"], "Give each pattern with -e"),
        (["--follow", "needle", "docs"], "follows no links"),
        (["-E", "a|b"], "needs no -E"),
        (["x", "--exclude-dir=docs"], "-g '!NAME/'"),
        (["x", "--sort", "modified"], "keeps no times"),
        (["x", "-t", "tsx"], "Write -t ts, or -g '*.tsx'"),
        (["x", "-t", "go"], "No file here is of the types"),
        (["->x"], "put -e before it"),
        (["-oP", r"a\Kb"], "lookbehind"),
    ],
)
def test_an_error_exits_2_and_names_its_cause(kartoteka, args, cause):
    result = kartoteka("search", *args)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr


def test_each_bad_path_is_named_and_the_others_are_searched(kartoteka, root):
    write(root, {".env": "needle"})
    result = kartoteka("search", "-l", "needle", "missing", "../out", ".env", "docs")
    assert (result.exit_code, result.stdout) == (2, "docs/b.md\n")
    assert [name in result.stderr for name in ("'missing'", "outside the project", "secret")] == [True] * 3


def test_filters_start_at_the_current_folder(kartoteka, root, monkeypatch):
    write(root, {"docs/deep/D.MD": "needle"})
    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.chdir(root / "docs")
    assert kartoteka("search", "--files", "-d1").stdout == "b.md\n"
    assert kartoteka("search", "-l", "needle", "--iglob", "DEEP/*.md").stdout == "deep/D.MD\n"
    assert kartoteka("search", "-l", "needle", "-tpy", "..").stdout == "../a.py\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_of_patterns_may_come_from_windows(kartoteka, root, encoding):
    (root.parent / "wanted").write_bytes("иголка\r\nfour\r\n".encode(encoding))
    assert kartoteka("search", "-lf", "../wanted").stdout == "a.py\ndocs-old/c.md\n"


def test_json_takes_several_patterns_and_types(kartoteka):
    printed = kartoteka("search", "--json", "-x", "-e", "needle", "-e", "last", "-e", "one", "-tmd").stdout
    assert [match["content"] for match in json.loads(printed)["data"]["matches"]] == ["needle", "last"]


def test_json_is_the_tools_envelope_page_by_page(kartoteka):
    asked = ["search", "needle", "a.py", "--json", "-m1"]
    first = json.loads(kartoteka(*asked).stdout)["data"]
    second = json.loads(kartoteka(*asked, "--cursor", first["next_cursor"]).stdout)["data"]
    assert first["matches"] == [{"file": "a.py", "line": 7, "content": "needle two"}]
    assert ([match["line"] for match in second["matches"]], second["next_cursor"]) == ([8], None)


def test_json_errors_are_envelopes_too(kartoteka):
    result = kartoteka("search", "load(", "--json")
    assert (result.exit_code, json.loads(result.stdout)["error"]["code"]) == (2, "invalid_regex")


def test_every_match_on_a_line_is_highlighted(kartoteka):
    result = kartoteka("search", "--color", "always", "e+", "docs")
    assert result.stdout == (
        "\x1b[35mdocs/b.md\x1b[0m:\x1b[32m1\x1b[0m:n\x1b[1;31mee\x1b[0mdl\x1b[1;31me\x1b[0m\n"
    )


def test_control_characters_are_spelt_out(kartoteka, root):
    write(root, {"log.txt": "a line of the log\n" * 9 + "alarm\t\x1b]0;title\x07 \u009b2J\n"})
    assert kartoteka("search", "alarm").stdout == "log.txt:10:alarm\t\\x1b]0;title\\x07 \\x9b2J\n"
    printed = kartoteka("search", "alarm", "--json").stdout
    assert printed.strip().isprintable()
    assert json.loads(printed)["data"]["matches"][0]["content"].endswith("\u009b2J")


def test_a_private_note_is_as_absent_as_a_missing_file(kartoteka, root):
    rows = [{"id": "n", "title": "N", "url": "/n", "file": "n.md", "public": False}]
    write(root, {"corpus/manifest.json": json.dumps(rows), "corpus/n.md": "hush\n"})
    assert "There is no file" in kartoteka("search", "hush", "corpus/n.md").stderr
    assert kartoteka("search", "hush").exit_code == 1
    assert kartoteka("search", "hush", "corpus", "--role", "editor").stdout == "corpus/n.md:1:hush\n"


@pytest.mark.parametrize(
    "line",
    [
        "--files",
        "--files corpus/drafts",
        "--files corpus/drafts/plan.png",
        "--files-without-match zzz",
        "-v zzz",
        "-c --include-zero --stats hush",
        "--passthru --sort path hush",
        "-t rst hush",
        "-q hush corpus/drafts",
    ],
)
def test_no_flag_tells_a_reader_of_private_files_or_secrets(kartoteka, root, line):
    rows = [{"id": "p", "title": "P", "url": "/p", "file": "p.md", "public": True}]
    write(root, {"corpus/manifest.json": json.dumps(rows), "corpus/p.md": "open\n"})
    before = kartoteka("search", *line.split())
    write(root, {"corpus/drafts/n.rst": "hush\n", "corpus/drafts/plan.png": b"\0\1\2", ".env": "hush"})
    after = kartoteka("search", *line.split())
    assert (after.exit_code, after.output) == (before.exit_code, before.output)
