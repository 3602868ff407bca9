"""Tables of who rated what: the reviews themselves, pairs to predict, users, and one history."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from afield.errors import AfieldError
from afield.readers import published, roles, values
from afield.readers.dates import check_order, moments
from afield.readers.findings import Findings
from afield.readers.folders import only_table
from afield.readers.tables import Table
from afield.readers.totals import without_total


@dataclass(frozen=True, eq=False)
class TextColumn:
    """Review text that stays in its table."""

    table: Table
    column: str

    def batches(self) -> Iterator[pl.Series]:
        for batch in self.table.batches([self.column]):
            text = batch.to_series()
            yield text if text.dtype == pl.String else values.texts(text)


@dataclass(frozen=True, eq=False)
class Reviews:
    frame: pl.DataFrame  # as `assemble` takes it
    text: TextColumn | None
    lists_places: bool  # the same table says what the places are


def tidy_reviews(
    table: Table, purpose: roles.Purpose, order: str | None, found: Findings
) -> Reviews:
    cells, columns = _cells(table, purpose, found)
    lists_places = "categories" in roles.PLACES.match(table.columns)
    if "type" in cells.columns:
        kind = cells["type"].cast(pl.String)
        lists_places |= published.PLACE_TYPE in kind and published.REVIEW_TYPE in kind
        if published.REVIEW_TYPE in kind:
            cells = cells.filter(
                ~kind.is_in([published.PLACE_TYPE, published.USER_TYPE]).fill_null(False)
            )
    cells = _with_ids(cells, columns, ["user", "item"], found)
    rating = values.ratings(cells["rating"], table, cells["row"])
    cells = found.without(
        cells.with_columns(rating=rating), rating.is_null(), "rows with no rating"
    )
    if not cells.height:
        skipped = "".join(f" Skipped {reason}: {n:,}." for reason, n in found.skipped.items())
        raise AfieldError(
            f"{table.name} has no ratings in it.{skipped} Check that it is the file you mean."
        )
    frame = _dated(cells, table, order).rename(
        {"user": "user_id", "item": "item_id", "row": "source_row"}
    )
    text = (
        TextColumn(table.keeping(columns["text"]), columns["text"]) if "text" in columns else None
    )
    return Reviews(frame.drop("type", strict=False), text, lists_places)


def read_pairs(
    source: Any, *, columns: Mapping[str, str] | None = None, dates: str | None = None
) -> pl.DataFrame:
    """user_id, item_id and perhaps date, with one row for each pair in the source, in order.

    An id that is empty or lost stays as it is, and is then simply unknown.
    """
    check_order(dates)
    purpose, found = roles.PAIRS.naming(roles.named_roles(columns)), Findings()
    table = only_table(source, purpose)
    cells, named = _cells(table, purpose, found)
    found.check_item_column(purpose, [table])
    cells = _with_ids(cells, named, ["user", "item"], found, keep_empty=True)
    found.tell()
    pairs = _dated(cells, table, dates).with_columns(pl.col("user", "item").fill_null(""))
    return pairs.drop("row").rename({"user": "user_id", "item": "item_id"})


def read_users(source: Any, *, columns: Mapping[str, str] | None = None) -> pl.Series:
    """The ids in a file or a list, in order."""
    if isinstance(source, pl.Series):  # As a table it is not walked value by value.
        source = source.to_frame("user_id")
    purpose, found = roles.USERS.naming(roles.named_roles(columns)), Findings()
    cells, named = _cells(only_table(source, purpose), purpose, found)
    users = _with_ids(cells, named, ["user"], found)["user"]
    found.tell()
    return users.alias("user_id")


def read_history(
    source: Any, *, columns: Mapping[str, str] | None = None, dates: str | None = None
) -> pl.DataFrame:
    """One person's visits, in order: item (an id, or else a name), rating and date, or nulls."""
    check_order(dates)
    purpose, found = roles.HISTORY.naming(roles.named_roles(columns)), Findings()
    table = only_table(source, purpose)
    cells, named = _cells(table, purpose, found)
    if not (given := [values.texts(cells[role]) for role in ("item", "name") if role in named]):
        raise table.lacks("item", table.columns)
    if "rating" not in named and len(table.columns) > len(named):
        found.notes.append(f"{table.name} has no rating column, so its places count as visits.")
    item = pl.coalesce(*(pl.lit(ids).replace(values.LOST_ID, None) for ids in given), given[0])
    cells = cells.with_columns(item=item, **{r: None for r in ("rating", "date") if r not in named})
    cells = without_total(_with_ids(cells, named, ["item"], found), found)
    cells = cells.with_columns(rating=values.ratings(cells["rating"], table, cells["row"]))
    found.tell()
    return _dated(cells, table, dates).select("item", "rating", "date")


def _cells(
    table: Table, purpose: roles.Purpose, found: Findings
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The raw cells under the names of their roles, with the number of each row."""
    frame, columns = table.take(purpose)
    found.took("reviews", table, columns)
    taken = {role: frame[name] for role, name in columns.items() if role != "text"}
    return pl.DataFrame(taken).with_row_index("row"), columns


def _with_ids(
    cells: pl.DataFrame,
    columns: dict[str, str],
    ids: list[str],
    found: Findings,
    keep_empty: bool = False,
) -> pl.DataFrame:
    """With ids trimmed, and without the rows that lack one or that repeat the header."""
    cells = cells.with_columns(values.texts(cells[role]) for role in ids)
    texts = [role for role in cells.columns if role in columns and cells[role].dtype == pl.String]
    if len(texts) > 1:
        again = pl.all_horizontal(pl.col(role) == columns[role] for role in texts)
        cells = found.without(cells, again, "repeats of the header")
    if any(cells[role].has_nulls() for role in ids):
        blank = (values.texts(cells[role]).is_null() for role in cells.columns if role != "row")
        cells = cells.filter(~pl.all_horizontal(blank))
    if any(cells[role].head(1000).str.contains(values.ROUNDED_ID).any() for role in ids):
        found.notes.append(
            "Some ids look like 1.5E+20. A spreadsheet rounded them, so distinct ones may have "
            "merged. Export the file again, with its ids as text."
        )
    if keep_empty:
        return cells
    cells = found.without(cells, pl.any_horizontal(pl.col(ids).is_null()), "rows with an empty id")
    lost = pl.any_horizontal(pl.col(ids) == values.LOST_ID)
    return found.without(cells, lost, f"rows whose id a spreadsheet turned into {values.LOST_ID}")


def _dated(cells: pl.DataFrame, table: Table, order: str | None) -> pl.DataFrame:
    if "date" not in cells.columns:
        return cells
    return cells.with_columns(date=moments(cells["date"], order, table, cells["row"]))
