"""A progress bar with an estimate, for waits long enough to notice."""

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_UNNOTICED_SECONDS = 0.5


class ProgressBar:
    """A `Call`'s progress callback. It draws on stderr, only on a terminal, and leaves no trace."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _UNNOTICED_SECONDS
        self._bar: Progress | None = None

    def __call__(self, what: str, share: float) -> None:
        if time.monotonic() < self._due or not sys.stderr.isatty():
            return
        if self._bar and self._bar.tasks[0].description != what:
            self.clear()
        if self._bar is None:
            self._bar = _new_bar(what)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=share, refresh=True)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _new_bar(what: str) -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task(what, total=1)
    return bar
