"""`afield serve`."""

from typing import Annotated

from typer import Option

from afield.cli import options
from afield.errors import optional_module


def serve(
    model: options.ModelFile,
    host: Annotated[
        str, Option(metavar="H", help="The address. 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(min=0, max=65535, metavar="P", help="0 takes any that is free.")
    ] = 8000,
    workers: Annotated[
        int, Option(min=1, max=256, metavar="N", help="Processes, which share one model.")
    ] = 1,
    token: Annotated[
        str | None,
        Option(envvar="AFIELD_TOKEN", metavar="SECRET", help="Needed to name a stored user."),
    ] = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
) -> None:
    """Serve a web page and a JSON service. A replaced model file is taken in as it runs."""
    for library in "fastapi", "uvicorn":
        optional_module(library, "web")
    from afield.web.server import run

    run(model, host, port, workers, (token or "").strip() or None)
