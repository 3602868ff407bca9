"""The Dask side of `workers`. Imported only when a scheduler is named.

Shared data travels as a worker plugin. Scattered data would be lost with the workers that hold it,
and thinned out by the memory manager; a plugin is kept by the scheduler, which gives it once to
every worker, including one that joins or restarts in the middle of a run.
"""

import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import distributed

from afield.errors import AfieldError
from afield.runtime import progress, threads

S = TypeVar("S")
T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 60
_LOOK_AGAIN_SECONDS = 10


class _Shared(distributed.WorkerPlugin):  # type: ignore[misc, unused-ignore]
    def __init__(self, value: Any) -> None:
        self.value = value

    def setup(self, worker: Any) -> None:
        # Several workers may share a machine, and each has been told its share of the cores.
        threads.set_threads(worker.state.nthreads)


def _run(work: Callable[[Any, T], R], name: str, packed: "_Opaque") -> R:
    holder: Any = distributed.get_worker().plugins[name]
    return work(holder.value, packed.task)


class _Opaque:
    """Keeps Dask from walking through a task's lists and tuples in search of futures."""

    def __init__(self, task: Any) -> None:
        self.task = task


class Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client = client
        self._address = address
        self._sent: dict[str, Any] = {}

    def stream(self, work: Callable[[S, T], R], shared: S, tasks: Iterable[T]) -> Iterator[R]:
        name = self._send(shared)
        started = (self._client.submit(_run, work, name, _Opaque(x), pure=False) for x in tasks)
        # Nothing needs cancelling: the scheduler drops work for which no future is left.
        yield from threads.collected(started, self._result, max(self._threads(), 1))

    def release(self) -> None:
        """Free the workers' memory, unless the scheduler has gone."""
        for name in self._sent if self._client.status == "running" else ():
            with suppress(OSError):
                self._client.unregister_worker_plugin(name)

    def _send(self, shared: Any) -> str:
        for name, value in self._sent.items():
            if value is shared:
                return name
        name = f"afield-{secrets.token_hex(8)}"
        self._sent[name] = shared
        with progress.stage("Sending the data to the workers"):
            try:
                self._client.register_plugin(_Shared(shared), name=name)
            except ImportError as error:
                raise AfieldError(
                    f"A worker of {self._address} cannot import {error.name or error}. "
                    "Install the same afield on the scheduler and on every worker."
                ) from error
        return name

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())

    def _result(self, future: Any) -> Any:
        told = False
        while True:
            try:
                return future.result(timeout=_LOOK_AGAIN_SECONDS)
            except distributed.KilledWorker as error:
                raise AfieldError(
                    "One task ended every worker that tried it, most likely for want of memory. "
                    "Start the workers with a higher --memory-limit."
                ) from error
            except CancelledError as error:
                raise AfieldError(
                    f"The scheduler at {self._address} stopped before the work was done."
                ) from error
            except TimeoutError:
                if future.status == "error":
                    raise
                if not told and not self._threads():
                    told = True
                    progress.note(f"{self._address} has no workers left. Waiting for one to join.")


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    mend = "Start one with `dask scheduler`, and give the address that it prints."
    if not address.strip():
        raise AfieldError(f"The scheduler's address is empty. {mend}")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AfieldError(f"No Dask scheduler answers at {address}. {mend}") from error
    cluster = Cluster(client, address)
    try:
        try:
            with progress.stage("Waiting for a worker"):
                client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError as error:
            raise AfieldError(
                f"The scheduler has no workers. Start some with `dask worker {address}`."
            ) from error
        yield cluster
    finally:
        try:
            cluster.release()
        finally:
            client.close()
