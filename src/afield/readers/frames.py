"""Tables that are already in memory: data frames, lists of records, and grids of cells."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from afield.errors import AfieldError
from afield.readers import limits, lines
from afield.readers.headers import ROWS_SEEN, find_heading
from afield.readers.literals import writable
from afield.readers.roles import Purpose
from afield.readers.tables import HeldTable


def of_object(given: Any, purpose: Purpose) -> HeldTable:
    name = f"The table of {purpose.title}"
    library = type(given).__module__.partition(".")[0]
    if isinstance(given, pl.LazyFrame):
        given = given.collect()
    if isinstance(given, pl.DataFrame):
        return HeldTable.of(name, given)
    if library == "pandas" and hasattr(given, "columns"):
        return _of_pandas(name, given, purpose)
    if isinstance(given, Mapping) and given and all(map(_is_listed, given.values())):
        return of_columns(name, given)
    if isinstance(given, Mapping):
        return of_records(name, list(given.items()), purpose)
    if hasattr(given, "__iter__") and not isinstance(given, bytes) and not hasattr(given, "read"):
        return of_records(name, list(given), purpose)
    raise AfieldError(
        f"Cannot read {purpose.title} from a {type(given).__name__}. "
        "Give a path, a pandas or polars frame, or a list of rows."
    )


def of_columns(name: str, columns: Mapping[Any, Any]) -> HeldTable:
    if len({len(values) for values in columns.values()}) > 1:
        raise AfieldError(f"{name} has columns of different lengths.")
    return HeldTable.of(name, pl.DataFrame([_column(str(k), v) for k, v in columns.items()]))


def of_records(name: str, records: Sequence[Any], purpose: Purpose) -> HeldTable:
    """From mappings, or from tuples or single values in the usual order of the columns."""
    keyed = len(records) > 0 and isinstance(records[0], Mapping)
    rows = records if keyed else [list(r) if _is_listed(r) else [r] for r in records]
    for at, record in enumerate(records):
        if isinstance(record, Mapping) != keyed or not (keyed or len(rows[at]) == len(rows[0])):
            raise lines.fault(name, f"record {at + 1}", "its shape differs from the first one's.")
    if keyed:
        keys = dict.fromkeys(key for record in records for key in record)
        limits.check_columns(name, len(keys))
        columns = [_column(str(key), [record.get(key) for record in records]) for key in keys]
        return HeldTable.of(name, pl.DataFrame(columns), "record")
    width = len(rows[0]) if rows else len(purpose.unheaded)
    order = purpose.roles if purpose.needed and width < len(purpose.unheaded) else purpose.unheaded
    names = [*order, *map(str, range(len(order) + 1, width + 1))][:width]
    columns = [_column(column, [row[at] for row in rows]) for at, column in enumerate(names)]
    return HeldTable(name, tuple(names), True, pl.DataFrame(columns), "record")


def of_grid(name: str, grid: pl.DataFrame, purpose: Purpose) -> HeldTable:
    """From cells of text, among which a header may stand."""
    heading = find_heading(grid.head(ROWS_SEEN).fill_null("").rows(), purpose)
    frame = grid[heading.first_row :]
    frame.columns = list(heading.columns)
    return HeldTable(name, heading.columns, heading.headed, frame, first=heading.first_row + 1)


def _of_pandas(name: str, frame: Any, purpose: Purpose) -> HeldTable:
    """Column by column, because polars' own conversion needs pyarrow."""
    if any(level and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    if list(frame.columns) == list(range(frame.shape[1])):
        return of_records(name, frame.astype(object).where(frame.notna(), None).values, purpose)
    columns: dict[str, pl.Series] = {}
    for at, (label, values) in enumerate(frame.items()):
        key = str(label) + " " * at * (str(label) in columns)
        array = values.to_numpy()
        if array.dtype.kind in "biufM" and array.dtype == values.dtype:
            columns[key] = pl.Series(
                key, array.astype("M8[us]") if array.dtype.kind == "M" else array
            )
        else:
            columns[key] = _column(key, values.astype(object).where(values.notna(), None).tolist())
    return HeldTable.of(name, pl.DataFrame(columns))


def _column(name: str, values: Any) -> pl.Series:
    return pl.Series(
        name, [v if type(v) is str and v.isascii() else as_text(v) for v in values], pl.String
    )


def as_text(value: Any) -> str | None:
    """A value as a file would hold it."""
    if hasattr(value, "tolist") and not hasattr(value, "isoformat"):
        value = str(value) if getattr(value, "dtype", None) == "M8[ns]" else value.tolist()
    if value is None or value != value:
        return None
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, Mapping) or _is_listed(value):
        return json.dumps(value if isinstance(value, Mapping) else list(value), default=str)
    return writable(str(value))


def _is_listed(value: Any) -> bool:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes | Mapping)
