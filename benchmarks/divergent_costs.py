"""The time and memory that each of the divergent-recommendations report's models takes to fit.

Each fit has a process of its own: python -m benchmarks.divergent_costs MODEL COPIES FOLDER [ITEMS]
"""

import json
import sys
from pathlib import Path

import numpy as np
import polars as pl

import afield
from afield.data.assembly import assemble
from afield.data.dataset import Dataset
from benchmarks import timing
from benchmarks.divergent_stars import LEARNERS

MODELS = ["user-mean", "user-knn", *LEARNERS, "content"]
_WARM_UP = 2000


def costs(folder: Path, items: Path | None) -> list[dict]:
    rows = []
    for name in MODELS:
        row = {"model": name}
        for copies, label in (1, ""), (10, ", 10 copies"):
            command = [sys.executable, "-m", __name__, name, copies, folder, *filter(None, [items])]
            done = timing.run(command)
            seconds, cpu = json.loads(done.output)
            row |= {f"seconds{label}": seconds, f"CPU{label}": cpu, f"peak MB{label}": done.peak_mb}
        rows.append(row)
    return rows


def copied(data: Dataset, copies: int) -> Dataset:
    """Copies of the data side by side, with no user, place or chain in common."""

    def repeated(table: pl.DataFrame, *columns: str) -> pl.DataFrame:
        return pl.concat(table.with_columns(pl.col(columns) + f" {n}") for n in range(copies))

    reviews = repeated(data.table(), "user_id", "item_id")
    return assemble(reviews, repeated(data.catalog.table(), "item_id", "name"))


def _fit(name: str, copies: str, *sources: str) -> None:
    """The time is that of learning stars and calibrating them, which is what `afield fit` does."""
    data = copied(afield.read(*sources), int(copies))
    afield.star_model(name).fit(data.where(np.arange(len(data)) < _WARM_UP)).calibrate()
    spent = timing.timed(lambda: afield.star_model(name).fit(data).calibrate(), 1)
    print(json.dumps([spent.best, spent.cpu]))


if __name__ == "__main__":
    _fit(*sys.argv[1:])
