"""Progress and notes, on stderr."""

import logging
import re
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from afield.runtime import progress

# Control characters, and those that reverse the direction of the text after them.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COMPILING = "Compiling (only on the first run)"
# Work that ends sooner than this shows nothing.
_PATIENCE_SECONDS = 1.0


def printable(text: str) -> str:
    """Text that a terminal will show and never obey."""
    return _UNPRINTABLE.sub("\ufffd", text.replace("\t", " ").replace("\r\n", "\n"))


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


class _Stages(progress.Display):
    """Live bars on a terminal; elsewhere, one line for each stage that takes a while."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._bars: Any = None
        self._timers: dict[int, threading.Timer] = {}
        self._said: set[str] = set()
        self._last = 0
        self._compiles = 0
        self._compile_task = 0

    def begin(self, title: str, total: float | None) -> int:
        with self._lock:
            if sys.stderr.isatty():
                self._bars = self._bars or _live_bars()
                self._bars.start()
                return self._bars.add_task(printable(title), total=total)
            self._last += 1
            timer = threading.Timer(_PATIENCE_SECONDS, self._mention, [title])
            timer.daemon = True
            if title not in self._said:
                timer.start()
            self._timers[self._last] = timer
            return self._last

    def advance(self, task: int, amount: float) -> None:
        if self._bars:
            self._bars.advance(task, amount)

    def end(self, task: int) -> None:
        with self._lock:
            if not self._bars:
                self._timers.pop(task).cancel()
                return
            self._bars.remove_task(task)
            if not self._bars.tasks:
                self._bars.stop()

    def compiling(self, change: int) -> None:
        with self._lock:
            self._compiles += change
            if change > 0 and self._compiles == 1:
                self._compile_task = self.begin(_COMPILING, None)
            elif self._compiles == 0:
                self.end(self._compile_task)

    def _mention(self, title: str) -> None:
        if title not in self._said:
            self._said.add(title)
            say(f"{title}...")


def _live_bars() -> Any:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    return Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)


@contextmanager
def reporting() -> Iterator[None]:
    """Show the library's progress and notes while a command runs."""
    logger, handler = logging.getLogger("afield"), _Notes()
    logger.addHandler(handler)
    try:
        with progress.shown_on(_Stages()):
            yield
    finally:
        logger.removeHandler(handler)
