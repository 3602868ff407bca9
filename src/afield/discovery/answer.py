"""Finished lists as a table: the same columns at every door."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from pydantic_core import to_json

from afield.data import runs
from afield.discovery.lists import Lists
from afield.discovery.phrases import SEPARATOR, Label

COLUMNS = pl.Schema(
    {
        "user_id": pl.String(),
        "rank": pl.Int32(),
        "item_id": pl.String(),
        "name": pl.String(),
        "prediction": pl.Float64(),
        "chance_liked": pl.Float64(),
        "familiarity": pl.Float64(),
        "score": pl.Float64(),
        "new": pl.Boolean(),
        "fill_in": pl.Boolean(),
        "kinds": pl.List(pl.String),
        "distance_km": pl.Float64(),
        "reasons": pl.List(pl.String),
        "user_known": pl.Boolean(),
    }
)
_JOINED = ("kinds", "reasons")
# Polars parses this many rows of JSON sooner than it makes the columns one by one.
_FEW = 100


@dataclass(frozen=True, eq=False)
class Answer:
    """`recommendations` has a row for each place, and `notes` say what gave way, if anything."""

    places: np.ndarray  # each row's code in the catalogue
    notes: list[str]
    _columns: dict[str, Any]

    @classmethod
    def of(
        cls,
        users: Sequence[str | None],
        known: np.ndarray,
        lists: Lists,
        familiarity: np.ndarray,
        labels: list[Label],
        reasons: list[str],
        notes: list[str],
    ) -> "Answer":
        entries = lists.entries
        who = runs.owners(entries.starts)
        columns = {
            "user_id": [users[person] for person in who.tolist()],
            "rank": (np.arange(1, len(who) + 1) - entries.starts[who]).astype(np.int32),
            "item_id": [label.item_id for label in labels],
            "name": [label.name for label in labels],
            "prediction": entries.stars.astype(np.float64).round(6),
            "chance_liked": entries.chance_liked.astype(np.float64).round(6),
            "familiarity": familiarity.astype(np.float64).round(6),
            "score": entries.scores.round(10),
            "new": entries.new,
            "fill_in": lists.fill_in,
            "kinds": [label.kinds for label in labels],
            "distance_km": lists.km.astype(np.float64).round(2),
            "reasons": reasons,
            "user_known": known[who],
        }
        return cls(entries.places, notes, columns)

    @cached_property
    def recommendations(self) -> pl.DataFrame:
        if len(self.places) <= _FEW:
            return pl.read_json(to_json(self.rows()), schema=COLUMNS)
        columns = []
        for name, values in self._columns.items():
            if name in _JOINED:
                column = pl.Series(name, values, pl.String).str.split(SEPARATOR)
                columns.append(column.fill_null([]) if column.has_nulls() else column)
            else:
                columns.append(pl.Series(name, values, COLUMNS[name], nan_to_null=True))
        return pl.DataFrame(columns)

    def rows(self) -> list[dict[str, Any]]:
        """`recommendations` as plain values, without the cost of a frame."""
        plain = {
            name: x if isinstance(x, list) else x.tolist() for name, x in self._columns.items()
        }
        for name in _JOINED:
            plain[name] = [text.split(SEPARATOR) if text else [] for text in plain[name]]
        plain["distance_km"] = [km if km >= 0 else None for km in plain["distance_km"]]
        return [dict(zip(plain, row, strict=True)) for row in zip(*plain.values(), strict=True)]
