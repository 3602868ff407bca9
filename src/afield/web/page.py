"""The page's files. They are read once, at the start, so that no request ever opens a file."""

from importlib.resources import files

from fastapi import FastAPI, HTTPException, Response

_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}


def add_page(app: FastAPI) -> None:
    contents = {
        file.name: (file.read_bytes(), _TYPES[ending])
        for file in (files(__package__) / "static").iterdir()
        if (ending := file.name.rpartition(".")[2]) in _TYPES
    }

    async def static(name: str) -> Response:
        if name not in contents:
            raise HTTPException(404)
        content, kind = contents[name]
        return Response(content, media_type=kind)

    async def index() -> Response:
        return await static("index.html")

    async def docs() -> Response:
        return await static("docs.html")

    for path, route in ("/", index), ("/docs", docs), ("/static/{name}", static):
        app.add_api_route(path, route, methods=["GET", "HEAD"], include_in_schema=False)
