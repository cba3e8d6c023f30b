"""Command lines that print ripgrep's lines and end with its status."""

import shlex
import subprocess

import pytest

from server.cli.ripgrep.file_types import types_after
from tests.support import needs_ripgrep, ripgrep_version, write

pytestmark = needs_ripgrep

FILES = {
    "a.py": "one\n  Needle(1)\nthree\n\nfive -x\n\tsix needle, needle\nneedle\nneedles\nend\n",
    "Makefile": "all: needle\n",
    "docs/b.md": "needle\nlast",
    "docs/deep/C.MD": "a.c needle abc\n",
    "docs-old/c.md": "иголка needle Иголка\n",
    "next.js/app.ts": "const needle = 1\n",
    "next.js/app.js": "NEEDLE\n",
    "tests/test_a.py": "def test_needle():\n    pass\n",
    "with space.txt": "hay\n",
    ".hidden/h.py": "needle\n",
    "empty.py": "",
    "img/logo.png": b"\x89PNG\0\0\0\x01\x02",
    "patterns.txt": "thre+\nhay\n",
}
# What `search` does unasked. Both get the order, which differs otherwise.
DEFAULTS, ORDER = ["--no-config", "-n", "-H", "--hidden", "--no-heading"], ["--sort", "path"]
TABLE = r"""
    needle | absent | '' | ^$ | 'load(' | -- -x | needle -i | -n -H --hidden --no-heading needle
    -e needle | -e one -e end a.py | -e -x | --regexp=-x | -Fe 'Needle(' -e a.c | -ie NEEDLES -e ONE
    -f patterns.txt | -f patterns.txt -e one -w | -f empty.py | -vf empty.py a.py | -f absent.txt
    -S needle | -S Needle | -S 'needle\S' | -S иголка -o | -S Иголка -o | -S '[A-Z]eedle' | -S '\p{Lu}{2}'
    -is needle | -si needle | -iS Needle | -Se needle -e ONE | -SF 'needle(' | --smart-case '(?P<N>needle)'
    -x needle | -xi needle | -x 'one|end' | -xF a.c | -xw needle | -wx needle | -x '' | -we needle -e on
    -v needle | -vc needle | -vl needle | -vm2 needle | -v -C1 e a.py | -vx needle docs | -v '' | -vo e a.py
    -v --count-matches needle | -v --files-without-match needle | -vo -A1 --column needle a.py
    -o 'n\w+' | -oi needle | -ow needle | -oN e+ a.py
    -oIN '\w+' docs | -o -C1 three | -o ^ a.py | -oc needle
    -o 'e*' a.py | -oP '(?<=test_)\w+' | -om1 needle | -o --column needle | -ol needle
    -r X needle | -or '$1' 'n(e+)' | -r '${x}y$$$9' '(?P<x>ne)' | -r '<$0>' -w needle | -r '' --column needle
    -q needle | -q absent | -qv needle | -ql needle | -q needle absent a.py | -q absent absent | -q --files
    -l needle | -c needle | -lc needle | -cl needle | -cI needle | -c --include-zero needle | -cm1 needle
    --count-matches needle | --count-matches -m1 needle | --count-matches ^$ | -c --include-zero absent
    --files | --files docs | --files img | --files -g '*.md' | --files -g absent | --files -tpy | --files -0
    --files-without-match needle | --files-without-match '' docs | --files-without-match -q needle
    -tpy needle | -t py -t md needle | --type=make needle
    -Tjs -i needle | -T py -T md needle | -t all needle
    -tjs -Tjs -i needle | -tpy -g '!tests' needle
    -tpy -g '*.md' needle | -t absent needle | -tmd needle a.py
    --type-add 'web:*.{ts,js}' -tweb -i needle | --type-add 'x:include:py,md' -tx needle | --type-add x needle
    --iglob '*.md' needle | --iglob '!*.md' needle | --iglob 'DOCS/**/[b-c].md' needle | -g='*.md' needle
    --glob-case-insensitive -g '*.PY' needle | -g '*.md' needle a.py docs | --no-hidden needle | -. needle
    -d1 needle | --max-depth 1 needle docs | -d0 needle a.py docs | --maxdepth=2 --files
    --column needle | --column -N needle
    --column -C1 three | --vimgrep needle | --vimgrep --no-column needle
    --vimgrep -o needle | --vimgrep --heading -A1 needle | --vimgrep -v needle a.py | --vimgrep -r XY needle
    -0 needle | -l0 needle | -c --null needle | -0 -A1 needle | -0 --heading needle
    --heading needle | --heading -C1 needle | --heading -I needle | --heading -c needle | --heading -N needle
    -N needle | -Nn needle | -I needle | -IH needle | -INA1 needle | -p --color never needle
    -A=1 needle | -C2 -A0 needle | -m0 needle
    -m1 -A2 needle | --passthru needle docs | --passthru absent docs
    --passthru -A1 three | -A1 --passthru three a.py | -A1 --context-separator == needle
    -A1 --no-context-separator needle | --field-match-separator '\t' --field-context-separator + -B1 three
    -M10 needle | -M10 -C1 three | -M10 --column needle | -M8 --max-columns-preview needle | -M3 -o needle
    -M8 --max-columns-preview --column needle | --trim -i needle | --trim --column -i needle
    -U 'three\n\nfi' | -Uo 'e\n+\w' a.py | -U --vimgrep 'e\n+\w' | -U --count-matches 'e\n\w' | -Ul 'one\n'
    -U --multiline-dotall 'one.*three' | -Uv 'three\n\nfi' a.py
    -U -r X 'three\n\nfi' | -Uo -C1 'three\n\nfi'
    -U -A1 -r X 'three\n\nfi' | -o -A1 needle | -B1 --column needle | -tpy -g '!*.py' needle docs
    needle absent a.py | absent absent a.py | needle absent | --no-messages needle absent docs | needle img
    needle docs a.py | --sortr path needle | --sort-files -l needle | --path-separator _ -l needle
    -j2 --no-config --mmap --crlf --engine auto --line-buffered needle | --no-unicode -o '\w+' docs-old
    -i | -A | -A x needle | --absent needle | --color sometimes needle | --sort size needle
"""
COMMAND_LINES = [line for row in TABLE.strip().splitlines() for line in row.strip().split(" | ")]
# Ripgrep 13, which Debian 12 has, reads these otherwise.
CHANGED = ("-vf empty", "-cl ", "-d0", "-d1", "-p ", "-C2 -A0", "-U -r", "-U -A1 -r")


def ripgrep(*args):
    return subprocess.run(["rg", *args], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")


@pytest.fixture(autouse=True)
def project(root):
    write(root, FILES)


@pytest.mark.parametrize("start", range(0, len(COMMAND_LINES), 25))
def test_lines_and_status_are_ripgreps(kartoteka, start):
    ours, theirs = {}, {}
    for line in COMMAND_LINES[start : start + 25]:
        if ripgrep_version() < 14 and line.startswith(CHANGED):
            continue
        args = [*ORDER, *shlex.split(line)]
        result, judge = kartoteka("search", *args), ripgrep(*DEFAULTS, "--path-separator=/", *args)
        ours[line], theirs[line] = (result.exit_code, result.stdout), (judge.returncode, judge.stdout)
    assert ours == theirs


def test_statistics_are_ripgreps_first_four(kartoteka):
    args = ["--stats", "-q", "needle", "a.py", "docs", "empty.py"]
    assert kartoteka("search", *args).stdout.splitlines() == ripgrep(*args).stdout.splitlines()[:5]


def test_the_common_types_take_the_files_that_ripgreps_do(kartoteka):
    theirs = dict(row.split(": ") for row in ripgrep("--type-list").stdout.splitlines())
    for name in ("py", "go", "rust", "java", "js", "ts", "c", "cpp", "md", "html", "json", "yaml"):
        assert set(theirs[name].split(", ")) <= set(types_after([])[name])
    assert "py: *.py, *.pyi" in kartoteka("search", "--type-list").stdout.splitlines()
