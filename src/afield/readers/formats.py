"""Opening anything that a caller may give as a table."""

import io
import os
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import polars as pl
from polars.exceptions import PanicException, PolarsError

from afield.errors import AfieldError
from afield.readers import frames, lines
from afield.readers.delimited import open_delimited
from afield.readers.json_records import open_json
from afield.readers.roles import Purpose
from afield.readers.sources import Source
from afield.readers.tables import BATCH_ROWS, Table, is_empty

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET = (".parquet", ".pq")
JSON = (".json", ".jsonl", ".ndjson")
DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt", ".dat", ".data", ".item")
_LEAST_ROW_BYTES = 16


def located(given: Any) -> Any:
    """A path becomes a Source. Anything else is a table in memory."""
    return Source.at(given) if isinstance(given, str | os.PathLike) else given


def open_table(given: Any, purpose: Purpose) -> Table:
    """Open one file, or a table in memory. Only the first lines of a text file are read."""
    if not isinstance(given, Source):
        return frames.of_object(given, purpose)
    if not given.stamp[0]:
        raise is_empty(given.name)
    if given.suffix in WORKBOOKS:
        return _best_sheet(given, purpose)
    if given.suffix in PARQUET:
        with _readable(given, "Parquet"):
            scan = _scan(given)
            given.check_unpacked(scan.select(pl.len()).collect().item() * _LEAST_ROW_BYTES)
            return Parquet(given.name, tuple(scan.collect_schema()), True, given)
    head = lines.head(given)
    if not head.strip():
        raise is_empty(given.name)
    if given.suffix in JSON or head.lstrip("[ \t\r\n").startswith('{"'):
        return open_json(given, head, purpose)
    return open_delimited(given, head, purpose)


@dataclass(frozen=True, eq=False)
class Parquet(Table):
    source: Source

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        with _readable(self.source, "Parquet"):
            chosen = _scan(self.source).select(pl.nth([self.columns.index(c) for c in columns]))
            yield from chosen.collect_batches(chunk_size=BATCH_ROWS)


def _scan(source: Source) -> pl.LazyFrame:
    if not source.is_bare:
        return pl.scan_parquet(source.whole())
    source.check_unchanged()
    return pl.scan_parquet(source.path, glob=False, hive_partitioning=False)


def _best_sheet(source: Source, purpose: Purpose) -> Table:
    """The sheet whose header names most roles."""
    import fastexcel

    content = source.whole()
    with _readable(source, "a workbook", fastexcel.FastExcelError, zipfile.BadZipFile):
        if source.suffix != ".xls":
            parts = zipfile.ZipFile(io.BytesIO(content)).infolist()
            source.check_unpacked(sum(part.file_size for part in parts))
        book = fastexcel.read_excel(content)
        grids = {
            sheet: pl.DataFrame(
                book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="string")
            )
            for sheet in book.sheet_names
        }
    sheets = [
        frames.of_grid(f"{source.name}, sheet {sheet!r}", grid, purpose)
        for sheet, grid in grids.items()
        if grid.height
    ]
    if not sheets:
        raise is_empty(source.name)
    return max(sheets, key=lambda sheet: sheet.headed * len(purpose.match(sheet.columns)))


@contextmanager
def _readable(source: Source, kind: str, *failures: type[Exception]) -> Iterator[None]:
    expected: tuple[type[BaseException], ...] = (PolarsError, PanicException, OSError, *failures)
    try:
        yield
    except expected as error:
        cause = str(error).partition("\n")[0][:200]
        raise AfieldError(
            f"Cannot read {source.name} as {kind}: it is cut off, damaged or misnamed ({cause}). "
            "Save it again."
        ) from None
