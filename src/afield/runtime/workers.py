"""The same work on this machine's threads or on a Dask cluster.

>>> with workers() as pool:
...     list(pool.stream(pow, 2, range(4)))
[1, 2, 4, 8]
"""

from collections.abc import Callable, Iterable, Iterator, Sized
from contextlib import contextmanager
from functools import partial
from typing import Protocol, TypeVar

from afield.errors import optional_module
from afield.runtime import threads

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")


class Workers(Protocol):
    def stream(self, work: Callable[[S, T], R], shared: S, tasks: Iterable[T]) -> Iterator[R]:
        """`work(shared, task)` for each task, in order, with only a few results held at a time.

        On a cluster `work` must be a module's own function, and may run twice for a task whose
        worker died. `shared` reaches each worker once however many streams use it, so it must not
        change while the pool is open.
        """


class _Threads:
    def stream(self, work: Callable[[S, T], R], shared: S, tasks: Iterable[T]) -> Iterator[R]:
        # A lone task stays on the calling thread, from where it can use all the others.
        alone = isinstance(tasks, Sized) and len(tasks) == 1
        bound = partial(work, shared)
        return map(bound, tasks) if alone else threads.stream(bound, tasks)


@contextmanager
def workers(scheduler: str | None = None) -> Iterator[Workers]:
    """This machine's threads, or the workers of the Dask scheduler at an address."""
    if scheduler is None:
        yield _Threads()
        return
    optional_module("distributed", "cluster")
    from afield.runtime.cluster import connected

    with connected(scheduler) as cluster:
        yield cluster
