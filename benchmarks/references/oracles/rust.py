"""Prints the calls in rustc's MIR as the rows of ../truth.py, for a library without dependencies.

Its unit tests and those in `tests/` are compiled too. A type is known by its last name.
"""

import os
import re
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from pathlib import Path

from compiled import print_rows, read_files

_DEFINITION = re.compile(r"(?m)^fn .*?<impl at (\S+):(\d+):\d+: (\d+):\d+>::(\w+)\(")
_CALLEE = re.compile(
    r"\+ span: (\S+):\d+:\d+: (\d+):\d+\n(?:.*user_ty.*\n)?.*const_: Const \{ ty: .*? \{(.*)\}, val"
)
_IMPL = re.compile(r"impl\s+(?:([\w:]+)\s+for\s+)?(?:&(?:'\w+ )?(?:mut )?)?([\w:]*)")
_QUALIFIED = re.compile(r"<(?:dyn )?(.*) as ([^<>]*)(?:<.*>)?>::\w+")
_LIBRARY = ("alloc::", "core::", "std::")


def mir() -> Iterator[str]:
    manifest = tomllib.loads(Path("Cargo.toml").read_text("utf-8"))
    package, features = manifest["package"], manifest.get("features", {})
    name, chosen = package["name"].replace("-", "_"), ["default"]
    for feature in chosen:
        chosen += [each for each in features.get(feature, ()) if each in features and each not in chosen]
    with tempfile.TemporaryDirectory() as out:
        rustc = ["rustc", f"--edition={package['edition']}", "--cap-lints=allow", "--out-dir", out, "-L", out]
        rustc += [f'--cfg=feature="{each}"' for each in chosen]
        subprocess.run([*rustc, "--crate-type=lib", f"--crate-name={name}", "src/lib.rs"], check=True)
        rustc += ["--test", "--emit=mir=-", "-Zmir-include-spans", "-Ztrim-diagnostic-paths=no"]
        for root in ["src/lib.rs", *sorted(map(Path.as_posix, Path("tests").glob("*.rs")))]:
            yield subprocess.run(
                [*rustc, "--extern", name, root],
                stdout=subprocess.PIPE,
                env=os.environ | {"RUSTC_BOOTSTRAP": "1"},
                encoding="utf-8",
                check=root == "src/lib.rs",
            ).stdout


def without_arguments(text: str) -> str:
    text = text.replace("->", "")
    while (shorter := re.sub(r"(?<=\w)(?:::)?<(?!impl )[^<>]*>", "", text)) != text:
        text = shorter
    return text


def last(path: str) -> str:
    return path.rpartition("::")[2]


def rows(files: dict[str, list[str]]) -> set[tuple]:
    text, source = "".join(mir()), "\n".join(line for lines in files.values() for line in lines)
    types = set(re.findall(r"(?m)^\s*(?:pub\S* )?(?:struct|enum|union) (\w+)", source))
    found, implemented = set(), set()
    for path, first, end, name in _DEFINITION.findall(text):
        header = without_arguments(" ".join(files.get(path, ())[int(first) - 1 : int(end)]))
        if (impl := _IMPL.search(header)) and (type_ := last(impl[2])) in types:
            trait = last(impl[1] or "")
            found |= {("method", type_, type_, name, trait or type_), ("supertype", type_, trait or "-")}
            implemented.add((type_, trait, name))
    for path, line, callee in _CALLEE.findall(text):
        name = last(callee := without_arguments(callee))
        if path not in files or not re.search(rf"\b{re.escape(name)}\s*(\(|::<)", files[path][int(line) - 1]):
            continue
        if qualified := _QUALIFIED.fullmatch(callee):
            type_, trait = last(qualified[1].lstrip("&").removeprefix("mut ")), last(qualified[2])
            is_own = type_ in types and not qualified[1].startswith(_LIBRARY)
            owner = type_ if is_own and (type_, trait, name) in implemented else trait
            found.add(("call", path, line, name, trait, owner, type_ if is_own else trait))
            found |= set() if qualified[2].startswith(_LIBRARY) else {("method", trait, trait, name, trait)}
        else:
            owner = last(callee.rpartition("::")[0].rstrip(">"))
            owner = owner if owner in types and not callee.startswith(_LIBRARY) else "-"
            found.add(("call", path, line, name, owner, owner, ""))
    return {(*row[:2], int(row[2]), *row[3:]) if row[0] == "call" else row for row in found}


if __name__ == "__main__":
    sources = read_files()
    print_rows(sources, rows(sources))
