"""Tidy tables in, Dataset out: ids become codes, and each repeated pair keeps its latest review."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.catalog import Catalog, complete
from afield.data.dataset import Dataset, Reading, ReviewText, TextSource, days_of
from afield.data.history import Histories
from afield.data.scale import Scale
from afield.data.texts import Ids


def assemble(
    reviews: pl.DataFrame,
    places: pl.DataFrame | None = None,
    *,
    text: TextSource | None = None,
    reading: Reading | None = None,
    umbrellas: Sequence[str] = (),
) -> Dataset:
    """Build a data set from clean tables.

    `reviews` has user_id, item_id and rating with no nulls, and may have date, and source_row (its
    row in `text`, if that is not its row here). `places` follows `catalog.PLACES`.
    """
    reading = reading or Reading()
    listed = complete(reviews.select("item_id").clear() if places is None else places)
    listed = listed.unique("item_id", keep="last")
    every = pl.concat([listed["item_id"], reviews["item_id"].unique()]).unique().sort().to_frame()
    catalog = Catalog.of(every.join(listed, "item_id", "left", maintain_order="left"), umbrellas)
    users = Ids.of(reviews["user_id"].unique().sort())
    histories, rows = latest_reviews(reviews, users, catalog.ids)
    if repeats := reviews.height - len(rows):
        skipped = {**reading.skipped, "earlier reviews of a repeated pair": repeats}
        reading = replace(reading, skipped=skipped)
    if "source_row" in reviews.columns:
        rows = reviews["source_row"].to_numpy()[rows]
    words = ReviewText(text, rows.astype(np.int64)) if text else None
    return Dataset(users, catalog, histories, Scale.of(histories.ratings), words, reading)


def latest_reviews(reviews: pl.DataFrame, users: Ids, items: Ids) -> tuple[Histories, np.ndarray]:
    """Each user's history, and the rows that it came from.

    Of a repeated pair the latest date wins, and then the last row.
    """
    dates = reviews.get_column("date", default=pl.repeat(None, reviews.height, eager=True))
    coded = pl.DataFrame(
        {
            "user": users.codes(reviews["user_id"]),
            "item": items.codes(reviews["item_id"]),
            "date": dates.cast(pl.Datetime),
        }
    )
    latest = coded.with_row_index("row").sort("user", "item", "date", "row")
    latest = latest.unique(["user", "item"], keep="last", maintain_order=True)
    rows = latest["row"].to_numpy()
    histories = Histories(
        runs.starts_of(np.bincount(latest["user"], minlength=len(users))),
        latest["item"].to_numpy(writable=True),
        reviews["rating"].to_numpy()[rows].astype(np.float32),
        days_of(latest["date"]),
    )
    return histories, rows
