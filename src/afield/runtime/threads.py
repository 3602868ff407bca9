"""One pool of threads, on which serial kernels run side by side.

Results never depend on the number of threads: callers cut work by the data alone, and parts come
back in order.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_limit: int | None = None
_local = threading.local()
_blas_lock, _blas_limits, _blas_holders = threading.Lock(), ExitStack(), 0


def set_threads(count: int | None) -> None:
    """Use this many threads from now on; None means one for each core."""
    global _limit
    _limit = count


def count() -> int:
    if _limit:
        return _limit
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(size: int, process: int) -> ThreadPoolExecutor:
    """Keyed by process too, since a forked child inherits the pool but not its threads."""
    return ThreadPoolExecutor(size, "afield", initializer=setattr, initargs=(_local, "busy", True))


def stream(work: Callable[[T], R], parts: Iterable[T]) -> Iterator[R]:
    """`work` of each part, in order, with only a few results held at a time.

    Called from inside other work it runs on the calling thread, so nesting cannot deadlock.
    """
    size = count()
    if size == 1 or getattr(_local, "busy", False):
        yield from map(work, parts)
        return
    started = (_pool(size, os.getpid()).submit(work, part) for part in parts)
    yield from collected(started, Future.result, size, abandon=Future.cancel)


def collected(
    started: Iterable[T],
    result: Callable[[T], R],
    threads: int,
    abandon: Callable[[T], object] = lambda _: None,
) -> Iterator[R]:
    """Each task's result in order, starting only enough ahead to keep so many threads busy."""
    pending: deque[T] = deque()
    try:
        for task in started:
            pending.append(task)
            if len(pending) > 2 * threads:
                yield result(pending.popleft())
        while pending:
            yield result(pending.popleft())
    finally:
        while pending:
            abandon(pending.popleft())


def each(work: Callable[[T], R], parts: Iterable[T]) -> list[R]:
    """`work` of each part, in order."""
    parts = list(parts)
    return [work(parts[0])] if len(parts) == 1 else list(stream(work, parts))


def spans(total: int, step: int) -> list[tuple[int, int]]:
    """Consecutive (start, stop) ranges of at most `step` that cover range(total)."""
    return [(start, min(start + step, total)) for start in range(0, total, step)]


def over(work: Callable[[int, int], R], total: int, step: int) -> list[R]:
    """`work(start, stop)` for each of `spans(total, step)`."""
    return each(lambda span: work(*span), spans(total, step))


@contextmanager
def serial_blas() -> Iterator[None]:
    """Hold BLAS and OpenMP to one thread, so that their sums do not vary with the machine's.

    BLAS has one limit for the whole process, so it is lifted only when the last holder is done.
    """
    global _blas_holders
    from threadpoolctl import threadpool_limits

    with _blas_lock:
        # Each holder sets it anew, since a library may have been loaded in the meantime.
        _blas_limits.enter_context(threadpool_limits(1))
        _blas_holders += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_holders -= 1
            if not _blas_holders:
                _blas_limits.close()
