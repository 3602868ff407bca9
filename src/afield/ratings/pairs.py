"""Pairs to predict, from ids to codes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from afield.data.dataset import Dataset, days_of
from afield.data.lookup import Lookup
from afield.ratings.contract import Queries

_IDS = {"user_id": pl.String, "item_id": pl.String}
_TIDY = {**_IDS, "date": pl.Date}


@dataclass(frozen=True, eq=False)
class Pairs:
    table: pl.DataFrame  # user_id, item_id and perhaps date
    users: np.ndarray  # -1 where unknown
    items: np.ndarray

    @classmethod
    def of(cls, source: Any, users: Lookup, items: Lookup) -> "Pairs":
        """From a frame, a file or a list."""
        from afield.readers import read_pairs

        def coded(table: pl.DataFrame) -> "Pairs":
            return cls(table, users.codes(table["user_id"]), items.codes(table["item_id"]))

        # Reading costs more than predicting, so a frame that it would not change is spared it.
        if isinstance(source, pl.DataFrame) and dict(source.schema) in (_IDS, _TIDY):
            pairs = coded(source)
            if pairs._tidy("user_id", pairs.users) and pairs._tidy("item_id", pairs.items):
                return pairs
        return coded(read_pairs(source))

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

    def _tidy(self, name: str, codes: np.ndarray) -> bool:
        """Known ids are tidy already, so only the others are looked at."""
        unknown = np.flatnonzero(codes < 0)
        if not len(unknown):
            return True
        ids = self.table[name].gather(unknown)
        return not ids.has_nulls() and ids.str.strip_chars().equals(ids)
