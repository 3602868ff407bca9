"""Pairs to predict, from ids to codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from afield.data.dataset import Dataset, days_of
from afield.data.lookup import Lookup
from afield.ratings.contract import Queries
from afield.runtime import threads

_IDS: dict[str, pl.DataType] = {"user_id": pl.String(), "item_id": pl.String()}
_TIDY = {**_IDS, "date": pl.Date()}
_WORTH_A_THREAD = 32_768
_WORTH_A_QUERY = 100


@dataclass(frozen=True, eq=False)
class Pairs:
    table: pl.DataFrame  # user_id, item_id and perhaps date
    users: np.ndarray  # -1 where unknown
    items: np.ndarray

    @classmethod
    def of(cls, source: Any, users: Lookup, items: Lookup) -> "Pairs":
        """From a frame, a file or a list."""
        from afield.readers import read_pairs

        # Reading costs more than predicting, so a frame that it would not change is spared it.
        plain = isinstance(source, pl.DataFrame) and dict(source.schema) in (_IDS, _TIDY)
        table = source if plain else read_pairs(source)
        columns = (table["user_id"], users), (table["item_id"], items)
        each = threads.each if table.height > _WORTH_A_THREAD else map
        (people, tidy), (places, also_tidy) = each(lambda column: _coded(*column), columns)
        if plain and not (tidy and also_tidy):
            table = read_pairs(source)
            people, places = users.codes(table["user_id"]), items.codes(table["item_id"])
        return cls(table, people, places)

    def by_person(self, data: Dataset) -> tuple[Queries, np.ndarray]:
        """The pairs as queries, and the query that each pair became."""
        rows = np.arange(len(self.users))
        keys = np.sort(self.users.astype(np.int64) << 32 | rows)
        users, order = (keys >> 32).astype(np.int32), keys & 0xFFFFFFFF
        firsts = np.flatnonzero(np.diff(users, prepend=-2))
        if "date" in self.table.columns:
            days = days_of(self.table["date"])[order]
        else:
            days = np.full(len(rows), np.nan, np.float32)
        people, starts = users[firsts], np.append(firsts, len(rows))
        back = np.empty_like(order)
        back[order] = rows
        return Queries(data.histories.take(people), starts, self.items[order], days, people), back


def _coded(ids: pl.Series, lookup: Lookup) -> tuple[np.ndarray, bool]:
    """The codes, and whether the ids need no tidying. Only unknown ones can."""
    codes = lookup.codes(ids)
    if ids.has_nulls():
        return codes, False
    if len(unknown := np.flatnonzero(codes < 0)) < _WORTH_A_QUERY:
        return codes, all(x == x.strip() for x in map(ids.item, unknown.tolist()))
    strange = ids[unknown]
    return codes, strange.str.strip_chars().equals(strange)
