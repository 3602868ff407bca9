"""Arguments that several commands share."""

import os
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from afield.errors import AfieldError
from afield.runtime.threads import set_threads

if TYPE_CHECKING:
    from afield.data.dataset import Dataset


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


def _use_threads(count: int | None) -> int | None:
    set_threads(count)
    if count:
        # Read when each library is first imported, which is after the arguments are parsed.
        for name in "POLARS_MAX_THREADS", "OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS":
            os.environ[name] = str(count)
    return count


Data = Annotated[Path, Argument(metavar="DATA", help="Reviews: a file, a folder or an archive.")]
ModelFile = Annotated[Path, Argument(metavar="MODEL", help="A file written by `afield fit`.")]
Items = Annotated[
    Path | None,
    Option(metavar="FILE", help="The businesses. Found unaided in a folder or archive."),
]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=NAME", help="Name a column that the usual names miss."),
]
Dates = Annotated[
    str | None,
    Option("--dates", metavar="ORDER", help="day-first or month-first, where both would fit."),
]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting of the star model.")
]
Shown = Annotated[Format | None, Option("--format", help="How to write results. [default: table]")]
Output = Annotated[
    Path | None, Option(metavar="FILE", help="Write results to a .csv, .json or .parquet file.")
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster of this scheduler.")
]
Seed = Annotated[int, Option(min=0, metavar="N", help="The same seed gives the same result.")]
Threads = Annotated[
    int | None,
    Option(
        min=1, max=1024, metavar="N", callback=_use_threads, help="[default: one for each core]"
    ),
]


def assignments(option: str, typed: list[str] | None) -> dict[str, str]:
    """Repeated KEY=VALUE options."""
    pairs = {}
    for text in typed or ():
        key, equals, value = text.partition("=")
        if not (equals and key.strip()):
            raise AfieldError(f"{option} takes KEY=VALUE, but got {text!r}.")
        pairs[key.strip()] = value.strip()
    return pairs


def read_data(
    data: Path,
    items: Path | None,
    columns: list[str] | None,
    dates: str | None,
    umbrellas: list[str] | None = None,
) -> "Dataset":
    from afield.readers import read

    named = assignments("--column", columns)
    return read(data, items, columns=named, dates=dates, umbrellas=umbrellas or ())
