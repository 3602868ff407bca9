"""Streams of frames written as CSV, JSON or Parquet, one frame in memory at a time."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any, BinaryIO

import polars as pl
import polars.selectors as cs

Frames = Iterator[pl.DataFrame]

# Ids come back exactly as given, so that they still join.
_IDS = ("user_id", "item_id")
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def write_csv(frames: Frames, file: BinaryIO) -> None:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    text = cs.string() - cs.by_name(_IDS, require_all=False)
    for at, frame in enumerate(frames):
        flat = frame.with_columns(cs.by_dtype(pl.List(pl.String)).list.join("; "))
        safe = flat.with_columns(text.str.replace(_FORMULA, "'$1"))
        file.write(safe.write_csv(include_header=at == 0).encode())


def write_json(frames: Frames, file: BinaryIO) -> None:
    """One array of objects, an object to a line."""
    separator = b"\n"
    file.write(b"[")
    for frame in frames:
        if frame.height:
            file.write(separator + frame.write_ndjson().encode()[:-1].replace(b"\n", b",\n"))
            separator = b",\n"
    file.write(b"\n]\n")


def write_parquet(frames: Frames, file: BinaryIO) -> None:
    from polars.io.plugins import register_io_source

    first = next(frames)
    failures: list[BaseException] = []

    def source(*_: Any) -> Frames:
        try:
            yield from chain([first], frames)
        except Exception as error:  # Polars would turn it into an error of its own.
            failures.append(error)

    try:
        register_io_source(source, schema=first.schema).sink_parquet(file)
    except pl.exceptions.ComputeError as error:  # How Polars reports a full disk.
        raise OSError(str(error).rpartition("IO error: ")[2]) from error
    if failures:
        raise failures[0]


def flattened(record: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A nested record as rows of a name and a value."""
    for name, value in record.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}: ")
        else:
            yield f"{prefix}{name}", value


WRITERS: dict[str, Callable[[Frames, BinaryIO], None]] = {
    "csv": write_csv,
    "json": write_json,
    "parquet": write_parquet,
}
