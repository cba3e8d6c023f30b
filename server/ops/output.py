"""A command's output in bounded memory: its head and its tail."""

from collections.abc import Iterable

from indexer.api.sizes import CUT, json_chars

# Enough for the largest answer, even at four bytes a letter.
_KEPT_BYTES = 2**17


class Output:
    def __init__(self) -> None:
        self._head = bytearray()
        self._tail = bytearray()
        self._total = 0

    def take(self, chunks: Iterable[bytes]) -> None:
        for chunk in chunks:
            self._total += len(chunk)
            if len(self._head) < _KEPT_BYTES:
                self._head += chunk
            else:
                self._tail += chunk
                if len(self._tail) > 2 * _KEPT_BYTES:
                    del self._tail[:-_KEPT_BYTES]

    def whole(self) -> bytes | None:
        """All of it, unless some was dropped."""
        kept = bytes(self._head + self._tail)
        return kept if len(kept) == self._total else None

    def text(self, chars: int) -> str:
        """At most `chars` characters as JSON. A cut falls between lines where it can, and is marked."""
        kept = (self._head + self._tail).decode(errors="replace").replace("\r\n", "\n")
        if self.whole() is not None and json_chars(kept) <= chars:
            return kept
        mark = f"[{CUT} the middle of {self._total:,} bytes is cut {CUT}]\n"
        half = max(0, chars - json_chars(mark)) // 2
        head, tail = _fitting(kept, half), _fitting(kept[::-1], half)[::-1]
        return f"{head}\n{mark}{tail}"


def _fitting(text: str, chars: int) -> str:
    text = text[:chars]
    # An escape takes up to six characters.
    while text and (excess := json_chars(text) - chars) > 0:
        text = text[: -(excess // 6 + 1)]
    line_end = text.rfind("\n", len(text) // 2)
    return text[:line_end] if line_end > 0 else text
