"""The `afield` command: parse, call, show.

A command's module imports the numerical libraries inside its function, so that `--help` is quick.
"""

import gc
import os
import signal
import sys
from importlib import import_module

import typer

from afield.cli.terminal import reporting, say
from afield.errors import AfieldError

# Each is a function of that name in a module of that name.
COMMANDS = (
    "demo",
    "inspect",
    "fit",
    "update",
    "predict",
    "recommend",
    "explain",
    "serve",
    "evaluate",
    "tune",
)  # fmt: skip

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
for _name in COMMANDS:
    app.command()(getattr(import_module(f"afield.cli.{_name}"), _name))


@app.callback()
def afield() -> None:
    """Find places unlike anything a person has tried, and that they will still love."""


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status."""
    try:
        with reporting():
            app(arguments, prog_name="afield")
    except SystemExit as stop:
        return int(stop.code or 0)
    except AfieldError as error:
        say(f"Error: {error}")
        return 2
    return 0


def main() -> None:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Imports make many objects and no garbage, and looking for it is a fifth of a short command.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        status = 1
    if status:
        # After Ctrl-C or an error, do not wait for work that threads still have in hand.
        os._exit(status)
