"""Load on `afield serve` over loopback: latency, requests a second, errors and memory.

    python -m benchmarks.load FOLDER

Fits the default model to the folder's reviews, serves it, and asks for lists from 64 connections.
Half are for stored users and half for strangers with five ratings, at three settings of the dial.
Half-way through, the model's file is replaced with an updated one. Memory is read from /proc.
"""

import asyncio
import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import polars as pl
import uvloop

import afield
from afield.data import model_file
from benchmarks import timing

PING = b"GET /ping HTTP/1.1\r\nHost: localhost\r\n\r\n"
HEALTH = PING.replace(b"ping", b"health")
DISTINCT = 20_000
_LENGTH = re.compile(rb"content-length: (\d+)")


@dataclass
class Load:
    """`count` requests, taken in turn from `requests` by whichever connection is free."""

    requests: list[bytes]
    count: int
    half_way: Callable[[], object] = lambda: None
    sent: int = 0
    seconds: float = 0.0
    latencies: list[float] = field(default_factory=list)  # of those answered with 200
    last: bytes = b""

    def run(self, port: int, connections: int) -> "Load":
        async def drive() -> None:
            connect = asyncio.get_running_loop().create_connection
            pairs = [
                await connect(lambda: Caller(self), "127.0.0.1", port) for _ in range(connections)
            ]
            started = time.perf_counter()
            for _, caller in pairs:
                caller.ask()
            await asyncio.gather(*(caller.done for _, caller in pairs))
            self.seconds = time.perf_counter() - started

        uvloop.run(drive())
        return self

    @property
    def rate(self) -> float:
        return len(self.latencies) / self.seconds

    def figures(self) -> dict[str, object]:
        median, worst = 1000 * np.percentile(self.latencies, [50, 99])
        return {
            "requests": self.count,
            "a second": self.rate,
            "median, ms": median,
            "99th percentile, ms": worst,
            "errors": self.count - len(self.latencies),
        }


class Caller(asyncio.Protocol):
    """As little of an HTTP client as will do, since it shares its cores with the server."""

    def __init__(self, load: Load) -> None:
        self.load, self.done = load, asyncio.get_running_loop().create_future()

    def connection_made(self, transport) -> None:
        self.transport = transport

    def connection_lost(self, _) -> None:
        self.done.set_result(None)

    def ask(self) -> None:
        load = self.load
        if load.sent == load.count:
            self.transport.close()
            return
        if load.sent == load.count // 2:
            load.half_way()
        self.reply, self.asked = b"", time.perf_counter()
        self.transport.write(load.requests[load.sent % len(load.requests)])
        load.sent += 1

    def data_received(self, data: bytes) -> None:
        self.reply += data
        head, ended, body = self.reply.partition(b"\r\n\r\n")
        if ended and len(body) == int(_LENGTH.search(head)[1]):
            if head.startswith(b"HTTP/1.1 200"):
                self.load.latencies.append(time.perf_counter() - self.asked)
            self.load.last = body
            self.ask()


def requests_for(model: afield.Recommender) -> list[bytes]:
    data, rng, made = model.data, np.random.default_rng(0), []
    regulars = np.flatnonzero(data.histories.lengths >= 5)
    for at in range(DISTINCT):
        if at % 2:
            fields = {"user": data.users[int(rng.integers(len(data.users)))]}
        else:
            past = data.histories.take(rng.choice(regulars, 1))
            visits = zip(past.items[:5].tolist(), past.ratings[:5].tolist(), strict=True)
            fields = {"history": [[data.catalog.ids[item], rating] for item, rating in visits]}
        body = json.dumps({**fields, "adventure": rng.choice([0.3, 0.7, 1.0])}).encode()
        head = b"POST /recommend HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        made.append(head % len(body) + body)
    return made


def prepare(folder: Path, served: Path, updated: Path) -> list[bytes]:
    model = afield.Recommender().fit(afield.read(folder))
    model.save(served)
    requests = requests_for(model)
    newcomer = model.data.table().head(5).with_columns(user_id=pl.lit("newcomer"))
    model.update(newcomer).save(updated)
    return requests


def memory_mb(pid: int) -> float:
    """Of a process and its children. A page that several of them share counts once."""
    own = re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return int(own[1]) / 1024 + sum(memory_mb(int(child)) for child in children)


@contextmanager
def serving(model: Path, workers: int = 1) -> Iterator[tuple[subprocess.Popen, int]]:
    """A warm server on loopback, and its port."""
    command = [sys.executable, "-m", "afield", "serve", model, "--port=0", f"--workers={workers}"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            found = (re.search(r"http://[\d.]+:(\d+)", line) for line in server.stderr)
            yield server, int(next(filter(None, found))[1])
        finally:
            server.terminate()


def measure(
    served: Path, updated: Path, requests: list[bytes], count: int, connections: int, workers: int
) -> None:
    expected = model_file.checksum(updated)
    with serving(served, workers) as (server, port):
        # The first lists fill the server's caches, which are of bounded size.
        Load(requests, count // 10).run(port, connections)
        loads = {
            ("empty route", 1): Load([PING], count // 50).run(port, 1),
            ("list", 1): Load(requests, count // 50).run(port, 1),
            ("empty route", connections): Load([PING], count).run(port, connections),
        }
        memory = {"before": memory_mb(server.pid)}

        def swap() -> None:
            memory["at the swap"] = memory_mb(server.pid)
            updated.replace(served)

        loads["list, with a swap", connections] = Load(requests, count, swap).run(port, connections)
        memory["after"] = memory_mb(server.pid)
        switched = expected.encode() in Load([HEALTH], 1).run(port, 1).last
    rows = [{"route": x, "connections": n, **load.figures()} for (x, n), load in loads.items()]
    timing.table(rows, f"Workers: {workers}")
    *_, empty, lists = loads.values()
    print(
        f"\nLists run at {lists.rate / empty.rate:.0%} of the empty route's rate. "
        f"The new model was {'in' if switched else 'NOT in'} service at the end. Memory: "
        + ", ".join(f"{mb:,.0f} MB {when}" for when, mb in memory.items())
        + "."
    )


def main() -> None:
    parser = timing.parser(__doc__)
    parser.add_argument("--requests", type=int, default=100_000)
    parser.add_argument("--connections", type=int, default=64)
    parser.add_argument("--workers", type=int, nargs="+", default=[1])
    given = parser.parse_args()
    print(timing.machine())
    for folder in given.folders or [timing.town(20_000)]:
        print(f"\n{folder.name}")
        with tempfile.TemporaryDirectory() as scratch:
            first, second, served, updated = (Path(scratch) / name for name in "1234")
            requests = prepare(folder, first, second)
            for workers in given.workers:
                shutil.copyfile(first, served)
                shutil.copyfile(second, updated)
                measure(served, updated, requests, given.requests, given.connections, workers)


if __name__ == "__main__":
    main()
