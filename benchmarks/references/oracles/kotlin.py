"""Prints the calls in kotlinc's bytecode as the rows of ../truth.py. The files must compile by themselves."""

import re
import subprocess
import sys
import tempfile
from bisect import bisect_right
from collections import defaultdict
from pathlib import Path

from compiled import print_rows, read_files

_HEADER = re.compile(r'"(.*)"\n.*?(?:class|interface) ([\w.$]+)(.*)\{')
_METHOD = re.compile(r"(?m)^  \S.*?([\w$]+)\(.*\n    descriptor: (\(.*\))")
_INVOCATION = re.compile(r"(\d+): invoke(\w+) .*Method (?:([\w/$]+)\.)?([\w$]+):(\(.*\))")
_PARAMETER = re.compile(r"L[^;]*;|[BCDFIJSZ]")


def disassembled(files: list[str]) -> list[str]:
    """A text for each class."""
    common = ",".join(path for path in files if "commonMain" in path)
    options = ["-Xmulti-platform", f"-Xcommon-sources={common}"] if common else []
    with tempfile.TemporaryDirectory() as out:
        compiler = [
            "kotlinc",
            "-nowarn",
            "-opt-in=kotlin.contracts.ExperimentalContracts",
            "-jvm-default=no-compatibility",
            *options,
            "-d",
            out,
        ]
        subprocess.run([*compiler, *files], stdout=sys.stderr, check=True)
        classes = sorted(Path(out).rglob("*.class"))
        text = subprocess.check_output(["javap", "-c", "-l", "-p", "-s", *classes], encoding="utf-8")
    return text.split("Compiled from ")[1:]


def plain(name: str) -> str:
    """Without what the compiler adds for default arguments, accessors and `internal`."""
    return name.removeprefix("access$").partition("$")[0]


def is_called(name: str, line: str) -> bool:
    """The compiler also makes calls for properties, references, default arguments and bridges."""
    return bool(re.search(rf"(?<![:$])\b{name}(\(|<\w| \{{)", re.sub(rf"\bfun [^(]*\b{name}\(", "", line)))


class Program:
    def __init__(self, files: dict[str, list[str]]):
        self.files, self.rows, self.bodies = files, set(), []
        self.parents, self.methods = {}, defaultdict(set)
        for text in disassembled(list(files)):
            self._read_class(text)
        for each in self.bodies:
            self._read_calls(*each)

    def _read_class(self, text: str) -> None:
        file, type_, bases = _HEADER.match(text).groups()
        package = f"package {type_.rpartition('.')[0]}"
        paths = [path for path, lines in self.files.items() if Path(path).name == file and package in lines]
        path = min(paths, key=lambda each: "commonMain" in each, default=None)
        while "<" in bases:
            bases = re.sub(r"<[^<>]*>", "", bases)
        self.parents[type_] = re.findall(r"\w+\.[\w.$]+", bases)
        self.rows.update(("supertype", type_, each) for each in self.parents[type_])
        name = re.split(r"[.$]", type_.removesuffix("$Companion"))[-1]
        name = "" if name.isdecimal() or name.endswith("Kt") else name
        source = "\n".join(self.files.get(path, ()))
        for method, body in zip(_METHOD.finditer(text), _METHOD.split(text)[3::3], strict=True):
            own, count = plain(method[1]), len(_PARAMETER.findall(method[2]))
            if (
                not method[1].endswith("$default")
                and "access$" not in method[1]
                and "lambda" not in method[1]
            ):
                self.methods[type_].add((own, method[2]))
                if own and re.search(rf"\bfun .*\b{own}\(", source):
                    self.rows.add(("method", type_, name, own, count))
            self.bodies += [(path, type_, body)] * bool(path)

    def _declaring(self, type_: str, name: str, descriptor: str) -> str | None:
        if (name, descriptor) in self.methods[type_]:
            return type_
        return next(
            filter(None, (self._declaring(each, name, descriptor) for each in self.parents.get(type_, ()))),
            None,
        )

    def _read_calls(self, path: str, type_: str, body: str) -> None:
        table = sorted((int(start), int(line)) for line, start in re.findall(r"line (\d+): (\d+)", body))
        for place, kind, written, method, descriptor in _INVOCATION.findall(body) if table else ():
            line, name = table[bisect_right(table, (int(place), sys.maxsize)) - 1][1], plain(method)
            if line > len(self.files[path]) or not is_called(name, self.files[path][line - 1]):
                continue
            receiver, count = written.replace("/", ".") or type_, len(_PARAMETER.findall(descriptor))
            if has_defaults := method.endswith("$default"):
                owner, count = receiver, count - 3  # the receiver, a mask and a marker
            else:
                owner = (
                    receiver if "access$" in method else self._declaring(receiver, name, descriptor) or "-"
                )
            is_dispatched = has_defaults or kind in ("virtual", "interface")
            self.rows.add(("call", path, line, name, count, owner, receiver * is_dispatched))


if __name__ == "__main__":
    sources = read_files()
    print_rows(sources, Program(sources).rows)
