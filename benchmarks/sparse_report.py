"""The tables of "Collaborative Filtering on Very Sparse Graphs" (2012), on any data.

    python -m benchmarks.sparse_report FOLDER [--report DIR] [--scheduler ADDRESS]

Every RMSE is the median of the same three random folds, as in the report.
"""

from pathlib import Path
from time import perf_counter, process_time

import polars as pl

import afield
from benchmarks import timing

SHRINKAGES = [0, 10, 20, 30]
NEIGHBOURS = [1, 2, 5, 10, 20, 50]
FACTORS = [1, 2, 3, 4, *range(5, 101, 5)]
CATEGORY_SHRINKAGES = [1, 2, 5, 10, 20, 50, 100]
HYBRID_GRID = {
    "learning_rate": [0.0002, 0.0004, 0.0008, 0.002, 0.004, 0.008, 0.02, 0.04, 0.08, 0.2],
    "regularisation": [0.002, 0.005, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64],
}

# A title, the model, its fixed settings, the grid, and the RMSE that the report gives.
EXPERIMENTS = [
    (
        "baseline, the report's form",
        "baseline",
        {"form": "report"},
        {"item_shrinkage": SHRINKAGES, "user_shrinkage": SHRINKAGES},
        "1.1087",
    ),
    (
        "item-knn, Pearson neither shrunk nor damped",
        "item-knn",
        {"shrinkage": 0, "damping": 0},
        {"k": NEIGHBOURS},
        "1.1237",
    ),
    ("item-knn", "item-knn", {}, {"similarity": ["pearson", "jaccard"], "k": NEIGHBOURS}, ""),
    ("svd", "svd", {}, {"factors": FACTORS}, "1.1070"),
    ("category", "category", {}, {"category_shrinkage": CATEGORY_SHRINKAGES}, "no gain"),
    ("hybrid, the target left in", "hybrid", {"leave_out": False}, HYBRID_GRID, "1.1082"),
    ("hybrid", "hybrid", {}, HYBRID_GRID, ""),
]


def main() -> None:
    arguments = timing.parser(__doc__, folders=False)
    arguments.add_argument("folder", type=Path, help="a folder of reviews")
    arguments.add_argument("--report", type=Path, help="write pages with plots in this folder")
    arguments.add_argument("--scheduler", help="the address of a Dask scheduler")
    asked = arguments.parse_args()
    data = afield.read(asked.folder)
    print(f"{data!r} on {timing.machine()}")
    graph = afield.inspect(data, report=asked.report and asked.report / "graph")
    timing.table([_statistics(graph)], "The graph")

    best, published, times = {}, {}, []
    for number, (title, name, fixed, grid, reported) in enumerate(EXPERIMENTS, start=1):
        model = afield.star_model(name, **fixed)
        _compile(data, model, grid, asked.scheduler)
        started, used = perf_counter(), process_time()
        found = afield.tune(data, model, grid, scheduler=asked.scheduler)
        spent = {"seconds": perf_counter() - started, "CPU seconds here": process_time() - used}
        times.append({"grid": title, "cells": len(found.cells), "folds": len(found.folds)} | spent)
        timing.table(_rows(found), title)
        best[title], published[title] = afield.star_model(name, **found.settings), reported
        if asked.report:
            found.report(asked.report / f"{number}-{name}")

    found = afield.evaluate(data, best, folds=3, scheduler=asked.scheduler)
    rows = [_outcome(row, best, published) for row in found.summary.rows(named=True)]
    timing.table(rows, "Each grid's best cell, and its difference from the default baseline")
    rounded = found.predictions.select((pl.col("hybrid").round() == pl.col("rating")).mean())
    print(f"\nThe hybrid's predictions that are right when rounded: {rounded.item():.0%}")
    timing.table(times, "Time")
    if asked.report:
        found.report(asked.report / "best")


def _compile(data, model, grid, scheduler) -> None:
    """Run one cell, so that the clock sees no compiling."""
    first = {name: values[:1] for name, values in grid.items()}
    afield.tune(data, model, first, folds=2, scheduler=scheduler)


def _statistics(figures: dict) -> dict:
    return {name: figures[name] for name in ("users", "items", "ratings")} | {
        "sparsity": f"{figures['sparsity']:.2%}",
        "users with under five": f"{figures['ratings_per_user']['share_under_five']:.0%}",
        "diameter": figures["graph"]["diameter_estimate"],
        "regions": figures["regions"]["count"],
    }


def _rows(found) -> list[dict]:
    table = found.matrix()
    if table is None:
        (name,) = found.space.names
        table = found.cells.select(pl.col(name).cast(pl.Int64), RMSE="test_rmse")
    return [{x: _shown(y) for x, y in row.items()} for row in table.rows(named=True)]


def _shown(value: object) -> object:
    return "diverged" if value is None else f"{value:.4f}" if isinstance(value, float) else value


def _outcome(row: dict, best: dict, published: dict) -> dict:
    title = row["model"]
    settings = best[title].settings.model_dump(exclude_unset=True) if title in best else {}
    ends = (f"{row[f'difference_{end}']:+z.4f}" for end in ("low", "high"))
    return {
        "model": title,
        "settings": ", ".join(f"{name}={value}" for name, value in settings.items()),
        "the report": published.get(title),
        "test RMSE": _shown(row["test_rmse"]),
        "training RMSE": _shown(row["train_rmse"]),
        "difference": f"{row['difference']:+z.4f}",
        "95% interval": " to ".join(ends),
    }


if __name__ == "__main__":
    main()
