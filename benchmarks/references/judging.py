"""Which lines call a method, by an oracle's rows, and how an answer compares with them."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from benchmarks.references.truth import Row, shuffled

METHODS_A_NAME = 3  # so that a name which fifty types declare does not fill the sample

Line = tuple[str, int]


class Verdict(IntEnum):
    """A usage is a line, so a line with several calls of the name gets the highest of theirs."""

    OTHER = 0
    UNBOUND = 1
    INDIRECT = 2  # bound to an override of the method, or to a base's method that may dispatch to it
    DIRECT = 3


class Call(NamedTuple):
    line: Line
    signature: str
    owners: set[str]
    receivers: set[str]


class Miss(NamedTuple):
    what: str
    line: Line


class Truth:
    def __init__(self, rows: list[Row]):
        self.files, self.calls, self.subtypes = set(), defaultdict(list), defaultdict(set)
        # By name, then by the type's name: as `Type.method` does, that joins overloads and types of one name.
        self.methods = defaultdict(lambda: defaultdict(set))
        for row in rows:
            match row:
                case "file", path:
                    self.files.add(path)
                case "method", owner, owner_name, name, signature if owner_name:
                    self.methods[name][owner_name].add((owner, signature))
                case "supertype", child, parent:
                    self.subtypes[parent].add(child)
                case "call", path, line, name, signature, *types:
                    owners, receivers = (set(filter(None, each.split("|"))) for each in types)
                    self.calls[name].append(Call((path, int(line)), signature, owners, receivers))

    def sample(self, seed: int) -> Iterator[str]:
        """Methods that have a true call, direct or not."""
        for name in sorted(self.calls):
            symbols = shuffled((f"{owner}.{name}" for owner in self.methods[name]), seed)
            called = [each for each in symbols if max(self.verdicts(each).values()) >= Verdict.INDIRECT]
            yield from called[:METHODS_A_NAME]

    def verdicts(self, symbol: str) -> dict[Line, Verdict]:
        owner_name, name = symbol.split(".")
        lines = {}
        for owner, signature in self.methods[name][owner_name]:
            family = self._below({owner})
            for call in self.calls[name]:
                verdict = self._verdict(call, owner, signature, family)
                lines[call.line] = max(verdict, lines.get(call.line, verdict))
        return lines

    def bound_to(self, symbol: str, line: Line) -> str:
        calls = [call for call in self.calls[symbol.split(".")[1]] if call.line == line]
        owners = sorted({owner or "?" for call in calls for owner in call.owners or [""]})
        return ", ".join(owners) or "no call"

    def _verdict(self, call: Call, owner: str, signature: str, family: set[str]) -> Verdict:
        if not call.owners:
            return Verdict.UNBOUND
        if owner in call.owners:
            return Verdict.DIRECT
        if signature == call.signature and family & (call.owners | self._below(call.receivers)):
            return Verdict.INDIRECT
        return Verdict.OTHER

    def _below(self, types: set[str]) -> set[str]:
        found, last = set(types), types
        while last := {child for parent in last for child in self.subtypes.get(parent, ())} - found:
            found |= last
        return found


def judge(truth: Truth, symbol: str, answer: dict[Line, bool]) -> tuple[Counter, list[Miss]]:
    """`answer` says of each listed line whether it is resolved."""
    verdicts, counts, misses = truth.verdicts(symbol), Counter(methods=1), []
    for line in sorted(verdicts.keys() | answer.keys()):
        verdict = verdicts.get(line, Verdict.OTHER if line[0] in truth.files else Verdict.UNBOUND)
        kind, resolved = verdict.name.lower(), answer.get(line, False)
        counts.update({kind: 1, f"{kind} listed": int(line in answer), f"{kind} resolved": int(resolved)})
        if verdict == Verdict.OTHER and resolved:
            misses.append(Miss("wrong", line))
        elif verdict == Verdict.DIRECT and not resolved:
            misses.append(Miss("possible" if line in answer else "missing", line))
        elif verdict == Verdict.INDIRECT and line not in answer:
            misses.append(Miss("indirect", line))
        elif verdict == Verdict.UNBOUND and resolved:
            misses.append(Miss("unjudged", line))
    return counts, misses
