"""What was taken and what was skipped, gathered while reading and then told to the user."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from afield.data.dataset import Reading
from afield.readers.roles import Purpose, plain
from afield.readers.tables import Table
from afield.runtime import progress


@dataclass
class Findings:
    files: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    _item_columns: set[str] = field(default_factory=set)

    def took(self, kind: str, table: Table, columns: dict[str, str]) -> None:
        self.files[kind] = table.name
        self._item_columns.add(plain(columns.get("item", "")))
        if not table.headed:
            columns = {r: f"column {table.columns.index(name) + 1}" for r, name in columns.items()}
            if len(table.columns) > 1:
                taken = ", ".join(f"{column} as the {role}" for role, column in columns.items())
                self.notes.append(f"{table.name} has no header. Took {taken}.")
        for role, column in columns.items():
            if role != "type":
                shared = role in self.columns
                self.columns[f"{role} in {kind}" if shared else role] = column

    def check_item_column(self, purpose: Purpose, tables: Sequence[Table]) -> None:
        """A name given for the item must be in one of the tables."""
        name = purpose.named.get("item")
        if name and tables and plain(name) not in self._item_columns:
            raise tables[0].no_column(name, "item")

    def count(self, reason: str, rows: int) -> None:
        if rows:
            self.skipped[reason] += rows

    def without(
        self, frame: pl.DataFrame, unwanted: pl.Series | pl.Expr, reason: str
    ) -> pl.DataFrame:
        marks = frame.select(unwanted).to_series().fill_null(False)
        self.count(reason, int(marks.sum()))
        return frame.filter(~marks) if marks.any() else frame

    def reading(self) -> Reading:
        return Reading(self.files, self.columns, dict(self.skipped), self.notes)

    def tell(self) -> None:
        tell(self.reading())


def tell(reading: Reading) -> None:
    for reason, rows in reading.skipped.items():
        progress.note(f"Skipped {reason}: {rows:,}.")
    for note in reading.notes:
        progress.note(note)
