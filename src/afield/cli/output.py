"""Results, as a table for people or as CSV, JSON or Parquet for programs."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from afield.cli.options import Format
from afield.cli.terminal import printable
from afield.errors import AfieldError
from afield.runtime.files import check_writable, replacing

if TYPE_CHECKING:
    import polars as pl

_SUFFIXES = {".csv": "csv", ".json": "json", ".parquet": "parquet"}


class Destination:
    """Where a command's results go. Made before the work, so that a bad path is refused early."""

    def __init__(
        self, shown: Format | None, path: Path | None = None, inputs: Iterable[Path | None] = ()
    ) -> None:
        self.path = path
        self.format = str(shown or Format.table)
        if path is None:
            return
        check_output(path, inputs)
        if path.suffix.lower() not in _SUFFIXES and shown is None:
            raise AfieldError(f"End {path} in .csv, .json or .parquet, or give --format.")
        self.format = _SUFFIXES.get(path.suffix.lower(), self.format)

    @property
    def for_people(self) -> bool:
        return self.format == Format.table

    def write(self, frames: "pl.DataFrame | Iterable[pl.DataFrame]") -> None:
        """Write one frame, or a stream of at least one, without holding it all."""
        import polars as pl

        from afield.data.exports import WRITERS

        rest = iter([frames] if isinstance(frames, pl.DataFrame) else frames)
        # A mistake in the request shows at the first frame, and must find nothing written.
        stream = chain([next(rest)], rest)
        with self._opened() as file:
            if self.for_people:
                for frame in stream:
                    file.write(_drawn(frame).encode(errors="replace"))
            else:
                WRITERS[self.format](stream, file)

    def write_record(self, record: Mapping[str, Any]) -> None:
        """Write one object: as it is in JSON, and otherwise as rows of a name and a value."""
        import polars as pl

        from afield.data.exports import flattened

        if self.format == Format.json:
            self.write_text(json.dumps(record, indent=2, default=str) + "\n")
        else:
            rows = [(name, _cell(value)) for name, value in flattened(record)]
            self.write(pl.DataFrame(rows, {"figure": pl.String, "value": pl.String}, orient="row"))

    def write_tables(self, tables: "Mapping[str, pl.DataFrame]") -> None:
        """Write named tables: all of them for people or as one JSON object, else the first."""
        if self.for_people:
            titled = ((name.replace("_", " "), _drawn(table)) for name, table in tables.items())
            self.write_text("\n".join(f"{x[:1].upper()}{x[1:]}\n\n{y}" for x, y in titled))
        elif self.format == Format.json:
            self.write_record({name: table.to_dicts() for name, table in tables.items()})
        else:
            self.write(next(iter(tables.values())))

    def write_text(self, text: str | Iterable[str]) -> None:
        with self._opened() as file:
            for piece in [text] if isinstance(text, str) else text:
                file.write(printable(piece).encode(errors="replace"))

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        if self.path:
            with replacing(self.path) as file:
                yield file
        else:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()


def check_output(path: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse a path that cannot be written, or that would destroy one of the command's inputs."""
    check_writable(path)
    if path.is_file() and any(
        given and given.exists() and path.samefile(given) for given in inputs
    ):
        raise AfieldError(f"{path} is an input of this command. Write to another file.")


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return "; ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".") if abs(value) >= 1e-3 else f"{value:.2g}"
    return "" if value is None else str(value)


def _drawn(frame: "pl.DataFrame") -> str:
    """Aligned columns, with numbers to the right."""
    from rich.cells import cell_len

    columns = []
    for column in frame.iter_columns():
        decimals = column.dtype.is_float()
        cells = [f"{x:.4f}" if decimals and x is not None else _cell(x) for x in column.to_list()]
        cells = [printable(cell).replace("\n", " ") for cell in [column.name, *cells]]
        width = max(map(cell_len, cells))
        padded = [(cell, " " * (width - cell_len(cell))) for cell in cells]
        right = column.dtype.is_numeric()
        aligned = [pad + cell if right else cell + pad for cell, pad in padded]
        columns.append([aligned[0], "-" * width, *aligned[1:]])
    return "".join("  ".join(row).rstrip() + "\n" for row in zip(*columns, strict=True))
