"""The service and the page as one ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import Request as Call

from afield.discovery.request import LONGEST_LIST
from afield.errors import AfieldError
from afield.web import bodies, shapes
from afield.web.access import Access
from afield.web.editions import Shelf
from afield.web.page import add_page
from afield.web.routes import Routes

_DESCRIPTION = (
    "Places unlike a person's history that they will still love. Nothing that you send is kept. "
    f"A body may hold {bodies.LARGEST_BODY:,} bytes, {bodies.DEEPEST} levels of nesting and "
    f"{bodies.MOST_ENTRIES:,} places or pairs, and a list {LONGEST_LIST:,} places. Naming a stored "
    "user needs `Authorization: Bearer TOKEN`, except on loopback where no token is set."
)


def make_app(shelf: Shelf, access: Access) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        with shelf.watched():
            yield

    app = FastAPI(
        title="afield",
        version=version("afield"),
        description=_DESCRIPTION,
        lifespan=lifespan,
        # FastAPI's own pages load their scripts from other sites.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        responses={"4XX": shapes.giving("Refusal", "Refused. `detail` names the field.")},
        exception_handlers={AfieldError: _refused, RequestValidationError: _bad_parameter},
        generate_unique_id_function=lambda route: route.name,
    )
    Routes(shelf, access).add_to(app)
    add_page(app)
    described = app.openapi()
    described["security"] = [{}, {"token": []}]
    described["components"] = {
        "schemas": shapes.schemas(),
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }
    return app


async def _refused(_: Call, error: AfieldError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 422)


async def _bad_parameter(call: Call, error: RequestValidationError) -> JSONResponse:
    faults = (f"{fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    return await _refused(call, AfieldError(" ".join(faults)))
