"""Making each call, judging its answer, and printing one line on it."""

import json
import time
from collections.abc import Callable, Collection
from typing import Any

from server.cli.terminal import Printer, harmless
from server.cli.verify.connection import Connection, cause_of
from server.tools.wording import counted

_SHOWN_CHARS = 100


class Trace:
    def __init__(self, connection: Connection, printer: Printer) -> None:
        self._connection, self._printer = connection, printer
        self.offered = connection.tools
        self.called: set[str] = set()
        self._calls = self._failures = 0
        printer.print([f"Connected. The server offers {counted(len(self.offered), 'tool')}."])

    def call(
        self,
        tool: str,
        arguments: dict[str, Any],
        holds: Callable[[Any], object] | None = None,
        *,
        refusals: Collection[str] = (),
    ) -> Any:
        """The answer's data, or None. `holds` judges the data; `refusals` are codes that are right too."""
        if tool not in self.offered:
            return None
        self.called.add(tool)
        self._calls += 1
        began = time.monotonic()
        try:
            envelope = self._envelope(tool, arguments)
            data, shown = envelope["data"], _judged(envelope, holds, refusals)
            verdict = self._printer.paint("number", "ok  ")
        except Exception as error:  # whatever a broken server causes, the other tools are still tried
            self._failures += 1
            data, verdict, shown = None, self._printer.paint("fault", "FAIL"), cause_of(error)
        request = harmless(f"{tool} {_short(arguments)} ({(time.monotonic() - began) * 1000:.0f} ms)")
        self._printer.print([f"{verdict} {request}", f"     {self._printer.paint('faint', shown)}"])
        return data

    def _envelope(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        result = self._connection.call(tool, arguments)
        envelope = result.structured_content
        text = "".join(getattr(part, "text", "") for part in result.content)
        if not isinstance(envelope, dict) or envelope.keys() != {"status", "data", "error"}:
            raise ValueError(f"not an envelope: {_short(text)}")
        if json.loads(text) != envelope or result.is_error != (envelope["status"] == "error"):
            raise ValueError("the text, the structured content and isError do not agree")
        return envelope

    def note(self, text: str) -> None:
        self._printer.print([harmless(f"note {text}")])

    def conclude(self) -> bool:
        """Prints the verdict. True if all is well."""
        if untried := [tool for tool in self.offered if tool not in self.called]:
            self.note(f"Unknown to this version, so not called: {', '.join(untried)}")
        if not self._calls:
            verdict = "Failed: the server offers none of Kartoteka's tools."
        elif self._failures:
            verdict = f"Failed: {self._failures} of {counted(self._calls, 'call')}."
        else:
            verdict = f"Passed: {counted(self._calls, 'call')} to {counted(len(self.called), 'tool')}."
        self._printer.print([verdict])
        return bool(self._calls) and not self._failures


def _judged(
    envelope: dict[str, Any], holds: Callable[[Any], object] | None, refusals: Collection[str]
) -> str:
    """What to show of a right answer. A wrong one raises."""
    if error := envelope["error"]:
        if error["code"] not in refusals:
            raise ValueError(f"{error['code']}: {error['message']}")
        return f"refused, rightly: {error['code']}"
    if holds and not holds(envelope["data"]):
        raise ValueError(f"a wrong answer: {_short(envelope['data'])}")
    return _short(envelope["data"])


def _short(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _SHOWN_CHARS else text[:_SHOWN_CHARS] + "…"
