"""The service's routes. Each checks who is asking, and hands the work to a queue."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import polars as pl
from fastapi import FastAPI, HTTPException, Path, Query, Response
from pydantic_core import to_json
from starlette.requests import Request as Call

from afield.discovery.request import LONGEST_TEXT, Question, Request
from afield.errors import AfieldError
from afield.web import bodies, shapes
from afield.web.access import Access
from afield.web.bodies import MOST_ENTRIES, F
from afield.web.editions import Edition, Shelf
from afield.web.queues import MOST_LARGE_WAITING, MOST_WAITING, Lists, Queue

MOST_FOUND = 50
_SMALL_BODY = 16_384
_EXAMPLE_USERS = 3
_EXAMPLE_HISTORY = 12

Typed = Annotated[str, Query(max_length=LONGEST_TEXT)]


class Routes:
    def __init__(self, shelf: Shelf, access: Access) -> None:
        self._shelf, self._access = shelf, access
        # Large requests wait only for each other.
        self._small, self._large = Queue(2, MOST_WAITING), Queue(1, MOST_LARGE_WAITING)
        self._lists = Lists(lambda: shelf.edition.model.guide, self._small, self._large)

    def add_to(self, app: FastAPI) -> None:
        app.get("/ping")(self.ping)
        app.post(
            "/recommend",
            openapi_extra=shapes.taking(Request, {"history": {}, "adventure": 0.7, "n": 3}),
            responses={200: shapes.giving("Answer", "The list, and notes on what gave way.")},
        )(self.recommend)
        for path, route, kind, example in (
            ("/predict", self.predict, shapes.Pairs, {"pairs": [["USER", "ITEM"]]}),
            ("/explain", self.explain, Question, {"item": "ITEM", "history": {}}),
            ("/places", self.places, shapes.Wanted, {"items": ["ITEM"]}),
        ):
            app.post(path, openapi_extra=shapes.taking(kind, example))(route)
        app.get("/places/{item:path}")(self.place)
        for name in "health", "about", "search", "categories", "regions", "map", "users", "history":
            app.get(f"/{name}")(getattr(self, name))

    async def ping(self) -> Response:
        """Does nothing: the cost of HTTP alone."""
        return _reply(b"{}")

    async def health(self) -> Response:
        """Answers once the model is warm. `model` changes when a new file is taken in."""
        return _reply(to_json({"status": "ok", "model": self._shelf.edition.checksum}))

    async def recommend(self, call: Call) -> Response:
        """One list, for a history, a stored user or a group."""
        request, _ = await self._read(call, Request)
        who = "group" if request.group else "user"
        if any(member.user for member in request.members):
            self._access.check(call.headers, who)
        if bodies.places_in(request) > MOST_ENTRIES:
            raise AfieldError(
                f"history: send at most {MOST_ENTRIES:,} places, counting `group` and `exclude`."
            )
        try:
            return _reply(await self._lists.answer(request))
        except AfieldError as error:
            raise bodies.reworded(error, request) from None

    async def predict(self, call: Call) -> Response:
        """Expected stars for stored users, in order. Unknown ids are flagged."""
        self._access.check(call.headers, "pairs")
        asked, queue = await self._read(call, shapes.Pairs)

        def work(edition: Edition) -> bytes:
            table = edition.model.predict(asked.table(), chances=asked.chances)
            return _framed("predictions", table)

        return _reply(await queue.run(work, self._shelf.edition))

    async def explain(self, call: Call) -> Response:
        """One prediction, as parts that sum to it."""
        question, queue = await self._read(call, Question)
        if question.user:
            self._access.check(call.headers, "user")

        def work(edition: Edition) -> bytes:
            return _framed("parts", edition.model.explain(**dict(question)))

        try:
            return _reply(await queue.run(work, self._shelf.edition))
        except AfieldError as error:
            raise bodies.reworded(error, question) from None

    async def search(
        self, q: Typed, n: Annotated[int, Query(ge=1, le=MOST_FOUND)] = 10
    ) -> Response:
        """Places whose names fit some half-typed text."""

        def work(edition: Edition) -> Any:
            found = edition.model.guide.names.search(q, n).tolist()
            return {"places": list(map(edition.atlas.details, found))}

        return await self._from(work)

    async def place(self, item: Annotated[str, Path(max_length=LONGEST_TEXT)]) -> Response:
        """One place, by id or name."""

        def work(edition: Edition) -> Any:
            try:
                return edition.atlas.details(int(edition.model.guide.names.find([item])[0][0]))
            except AfieldError as error:
                raise HTTPException(404, f"item: {error}") from None

        return await self._from(work)

    async def places(self, call: Call) -> Response:
        """Several places in order, null where unknown. `chain` says that a name means a chain."""
        wanted, queue = await self._read(call, shapes.Wanted)

        def work(edition: Edition) -> Any:
            places, chainwide = edition.model.guide.names.find(wanted.items, or_missing=True)
            found = [
                None if place < 0 else {**edition.atlas.details(place), "chain": chain}
                for place, chain in zip(places.tolist(), chainwide.tolist(), strict=True)
            ]
            return {"places": found}

        return await self._from(work, queue)

    async def about(self, call: Call) -> Response:
        """The rating scale, what the data holds, and whether you may name stored users."""
        locked = "token" if self._access.token else "closed"
        users = "open" if self._access.allows(call.headers) else locked
        return await self._from(lambda edition: {**edition.atlas.about, "stored_users": users})

    async def categories(
        self,
        region: int | None = None,
        domain: Annotated[str | None, Query(max_length=LONGEST_TEXT)] = None,
    ) -> Response:
        """Categories and how many open places have each. `kind` is false for an umbrella."""
        return await self._from(lambda now: {"categories": now.atlas.categories(region, domain)})

    async def regions(self) -> Response:
        """The clusters of places, the largest first."""
        return await self._from(lambda edition: {"regions": edition.atlas.regions})

    async def map(self, region: int = 0) -> Response:
        """A region's places as [latitude, longitude], and its cities."""
        return await self._from(lambda edition: edition.atlas.map(region))

    async def users(self, call: Call) -> Response:
        """The ids of a few stored users, to try."""
        self._access.check(call.headers, "users")

        def work(edition: Edition) -> Any:
            data = edition.model.data
            apt = np.argsort(np.abs(data.histories.lengths - _EXAMPLE_HISTORY), kind="stable")
            return {"users": [data.users[code] for code in apt[:_EXAMPLE_USERS].tolist()]}

        return await self._from(work)

    async def history(self, call: Call, user: Typed) -> Response:
        """A stored user's places, each with its rating and date."""
        self._access.check(call.headers, "user")

        def work(edition: Edition) -> Any:
            if (history := edition.atlas.history(user)) is None:
                raise HTTPException(404, f"user: {user!r} is not in this model. Check the id.")
            return {"history": history}

        return await self._from(work)

    async def _read(self, call: Call, kind: type[F]) -> tuple[F, Queue]:
        """A request's fields, and the queue that suits its size."""
        if len(body := await bodies.received(call)) <= _SMALL_BODY:
            return bodies.parsed(kind, body), self._small
        return await self._large.run(bodies.parsed, kind, body), self._large

    async def _from(self, work: Callable[[Edition], Any], queue: Queue | None = None) -> Response:
        edition = self._shelf.edition
        return _reply(await (queue or self._small).run(lambda: to_json(work(edition))))


def _reply(body: bytes) -> Response:
    return Response(body, media_type="application/json")


def _framed(name: str, table: pl.DataFrame) -> bytes:
    return f'{{"{name}":{table.write_json()}}}'.encode()
