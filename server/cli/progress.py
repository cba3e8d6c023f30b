"""A progress bar with an estimate, for waits long enough to notice."""

import time
from typing import TYPE_CHECKING, Any

from server.console import console

if TYPE_CHECKING:
    from rich.progress import Progress

_UNNOTICED_SECONDS = 0.5


class _Stderr:
    """As much of a file as rich needs."""

    def write(self, text: str) -> None:
        console().write(text, err=True)

    def flush(self) -> None:
        pass

    def isatty(self) -> bool:
        return True


class ProgressBar:
    """A `Call`'s progress callback. It draws on stderr, only on a terminal, and leaves no trace."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _UNNOTICED_SECONDS
        self._bar: Progress | None = None

    def __call__(self, what: str, share: float) -> None:
        if time.monotonic() < self._due or not console().is_terminal(err=True):
            return
        from rich.console import Console
        from rich.progress import Progress

        if self._bar is None or self._bar.tasks[0].description != what:
            self.clear()
            stderr: Any = _Stderr()
            width, environment = console().columns or None, console().environment
            self._bar = Progress(
                console=Console(file=stderr, width=width, legacy_windows=False, _environ=environment),
                transient=True,
                auto_refresh=False,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._bar.add_task(what, total=1)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=share, refresh=True)

    def clear(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None
