"""How long work says where it is. Silent until a front door installs a display.

Notes for the user, such as how many rows were skipped, go to the `afield` logger.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Display:
    """Shows stages of work. This one shows nothing."""

    def begin(self, title: str, total: float | None) -> int:
        return 0

    def advance(self, task: int, amount: float) -> None:
        pass

    def end(self, task: int) -> None:
        pass

    def compiling(self, change: int) -> None:
        pass


_display = Display()
_noting = ContextVar("noting", default=True)


@contextmanager
def shown_on(display: Display) -> Iterator[None]:
    global _display
    earlier, _display = _display, display
    try:
        yield
    finally:
        _display = earlier


@contextmanager
def stage(title: str, total: float | None = None) -> Iterator[Callable[..., None]]:
    """Announce a piece of work. Call what it yields, from any thread, as each step is done."""
    display = _display
    task = display.begin(title, total)
    try:
        yield lambda amount=1: display.advance(task, amount)
    finally:
        display.end(task)


def compiling(change: int) -> None:
    """A kernel began (+1) or finished (-1) compiling."""
    _display.compiling(change)


def note(message: str) -> None:
    """Tell the user something that they should know about a result."""
    if _noting.get():
        logging.getLogger("afield").warning(message)


@contextmanager
def unnoted() -> Iterator[None]:
    """Drop this thread's notes, for work whose results the user does not get."""
    token = _noting.set(False)
    try:
        yield
    finally:
        _noting.reset(token)
