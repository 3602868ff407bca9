"""Where work waits. None runs on the event loop, so health answers whatever else is going on.

Everyday lists have a thread of their own, which takes all that are waiting at once: most of a
list's cost is per pass through the steps and not per person. Everything else shares a few threads.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from operator import attrgetter
from typing import Any, TypeVar

from fastapi import HTTPException
from pydantic_core import to_json

from afield.discovery.guide import Guide
from afield.discovery.request import Person, Request
from afield.errors import AfieldError
from afield.web.bodies import places_in

MOST_WAITING = 1_000
MOST_LARGE_WAITING = 16

T = TypeVar("T")

_EVERYDAY_PLACES = 300
_EVERYDAY_LIST = 50
_AT_ONCE = 64
_options = attrgetter(*(name for name in Request.model_fields if name not in Person.model_fields))


class Queue:
    """Threads with a waiting room of a fixed size."""

    def __init__(self, threads: int, room: int) -> None:
        self._threads = ThreadPoolExecutor(threads, "afield-web")
        self._room, self._waiting = room, 0

    async def run(self, work: Callable[..., T], *arguments: Any) -> T:
        if self._waiting >= self._room:
            raise _busy()
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)
        except asyncio.CancelledError:  # Only the server's stopping cancels a request.
            raise HTTPException(503, "The server is stopping.") from None
        finally:
            self._waiting -= 1


class Lists:
    """Answers requests for lists, as JSON."""

    def __init__(self, guide: Callable[[], Guide], small: Queue, large: Queue) -> None:
        self._guide, self._small, self._large = guide, small, large
        self._own = Queue(1, 1)
        self._waiting: list[tuple[Request, asyncio.Future[bytes | None]]] = []
        self._draining: asyncio.Task[None] | None = None

    async def answer(self, request: Request) -> bytes:
        if _is_large(request):
            return await self._large.run(self._alone, request)
        if request.group or request.ranking != "visits":
            return await self._small.run(self._alone, request)
        if len(self._waiting) >= MOST_WAITING:
            raise _busy()
        self._waiting.append((request, reply := asyncio.get_running_loop().create_future()))
        self._draining = self._draining or asyncio.create_task(self._drain())
        return await reply or await self._small.run(self._alone, request)

    async def _drain(self) -> None:
        while taken := self._waiting[:_AT_ONCE]:
            del self._waiting[:_AT_ONCE]
            bodies: list[bytes | None] = [None] * len(taken)
            # What is left is then tried alone, so that only the request at fault fails.
            with suppress(Exception):
                await self._own.run(self._together, [request for request, _ in taken], bodies)
            for (_, reply), body in zip(taken, bodies, strict=True):
                if not reply.done():
                    reply.set_result(body)
        self._draining = None

    def _together(self, requests: list[Request], bodies: list[bytes | None]) -> None:
        """Fill in `bodies`, but for those that need a note or a refusal of their own."""
        guide, alike = self._guide(), defaultdict(list)
        for at, request in enumerate(requests):
            # Finding the names closest to a misspelt one is slow, and must not hold up the rest.
            named = [*(review.item for review in request.history), *request.exclude]
            if not named or guide.names.find(named, or_missing=True)[0].min() >= 0:
                alike[_options(request)].append(at)
        for members in alike.values():
            if len(members) == 1:
                with suppress(AfieldError):
                    bodies[members[0]] = self._alone(requests[members[0]])
                continue
            lists = guide.rows_together([requests[at] for at in members])
            for at, rows in zip(members, lists, strict=True):
                bodies[at] = None if rows is None else _written(rows, [])

    def _alone(self, request: Request) -> bytes:
        answer = self._guide().answer(request)
        return _written(answer.rows(), answer.notes)


def _is_large(request: Request) -> bool:
    # Any ranking but "visits" predicts stars for every place in reach, and for each member.
    exhaustive = request.group and request.ranking != "visits"
    return bool(exhaustive or places_in(request) > _EVERYDAY_PLACES or request.n > _EVERYDAY_LIST)


def _written(rows: list[dict[str, Any]], notes: list[str]) -> bytes:
    return to_json({"recommendations": rows, "notes": notes}, inf_nan_mode="null")


def _busy() -> HTTPException:
    return HTTPException(429, "The server is busy. Try again in a moment.", {"Retry-After": "1"})
