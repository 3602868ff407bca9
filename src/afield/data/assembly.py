"""Tidy tables in, Dataset out: ids become codes, and each repeated pair keeps its latest review."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.catalog import Catalog, complete
from afield.data.coding import coded, sorted_with_order, starts_run
from afield.data.dataset import Dataset, Reading, ReviewText, TextSource, days_of
from afield.data.history import Histories
from afield.data.scale import Scale
from afield.data.texts import Ids
from afield.runtime import threads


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
    named = pl.concat([listed["item_id"], reviews["item_id"]])

    def code_users() -> tuple[Any, np.ndarray]:
        distinct, codes = coded(reviews["user_id"])
        return Ids.of(distinct), codes

    def code_places() -> tuple[Any, np.ndarray]:
        distinct, codes = coded(named)
        every = distinct.to_frame().join(listed, "item_id", "left", maintain_order="left")
        return Catalog.of(every, umbrellas), codes[listed.height :]

    (users, by), (catalog, of) = threads.each(lambda work: work(), [code_users, code_places])
    histories, rows = _latest(reviews, by, of, len(users), len(catalog))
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
    by, of = users.codes(reviews["user_id"]), items.codes(reviews["item_id"])
    return _latest(reviews, by, of, len(users), len(items))


def _latest(
    reviews: pl.DataFrame, by: np.ndarray, of: np.ndarray, users: int, items: int
) -> tuple[Histories, np.ndarray]:
    dates = reviews.get_column("date", default=pl.repeat(None, reviews.height, eager=True))
    dates = dates.cast(pl.Datetime)
    pairs, rows = sorted_with_order(by.astype(np.int64) * items + of, (users * items).bit_length())
    first = starts_run(pairs)
    last = np.roll(first, -1)
    repeated = np.flatnonzero(~(first & last))
    moments = dates.gather(rows[repeated]).to_physical().fill_null(np.iinfo(np.int64).min)
    rows[repeated] = rows[repeated][np.lexsort((moments.to_numpy(), pairs[repeated]))]
    rows = rows[last]
    histories = Histories(
        runs.starts_of(np.bincount(by[rows], minlength=users)),
        of[rows],
        reviews["rating"].cast(pl.Float32).to_numpy()[rows],
        days_of(dates)[rows],
    )
    return histories, rows
