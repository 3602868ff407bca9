"""Files and frames in, Dataset out."""

from pathlib import Path
from typing import Any

import polars as pl

from afield.data.assembly import assemble
from afield.data.dataset import Dataset

_NAMES = {"business_id": "item_id", "stars": "rating"}


def _table(source: Any) -> pl.DataFrame:
    table = source if isinstance(source, pl.DataFrame) else pl.read_csv(source, infer_schema=False)
    table = table.rename(_NAMES, strict=False)
    if table.schema.get("date") == pl.String:
        table = table.with_columns(pl.col("date").str.to_datetime())
    return table


def read(data: Any, items: Any = None, **options: Any) -> Dataset:
    """Read reviews, and the places that they are about."""
    if not isinstance(data, pl.DataFrame) and Path(data).is_dir():
        data, items = Path(data) / "reviews.csv", Path(data) / "businesses.csv"
    places = None if items is None else _table(items)
    if places is not None and places.schema.get("categories") == pl.String:
        places = places.with_columns(pl.col("categories").str.split(";"))
    if places is not None and "open" in places.columns:
        places = places.with_columns(closed=pl.col("open") == "False")
    return assemble(_table(data).with_columns(pl.col("rating").cast(pl.Float64)), places)


def read_pairs(source: Any, **options: Any) -> pl.DataFrame:
    """user_id, item_id and perhaps date, in the source's order."""
    return _table(source)
