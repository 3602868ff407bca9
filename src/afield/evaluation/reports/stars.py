"""The page of `afield evaluate`."""

from typing import TYPE_CHECKING

import polars as pl

from afield.data.splits import Folds
from afield.evaluation.reports import plots
from afield.evaluation.reports.page import Page

if TYPE_CHECKING:
    from afield.evaluation.stars import Evaluation


def page(found: "Evaluation") -> Page:
    made, summary, against = Page("How well stars are predicted"), found.summary, found.against
    made.text(described(found.folds))
    made.heading("Summary")
    made.text(
        "Errors are medians over the splits, and the spread is the standard deviation of the test "
        f"RMSE. The difference is a model's RMSE less that of {against}, over all tested ratings, "
        "with a 95% interval that pairs the two and samples people. Below zero is better."
    )
    made.table(summary)
    if len(others := summary.filter(pl.col("model") != against)):
        title = "Difference in RMSE (below zero is better)"
        made.plot("difference", plots.intervals(others, "model", "difference", title=title))
    errors = summary.select("model", test="test_rmse", training="train_rmse").unpivot(
        index="model", variable_name="ratings", value_name="RMSE"
    )
    title = "Test error beside training error"
    made.plot("errors", plots.bars(errors, "model", "RMSE", by="ratings", title=title))

    for table, who in (found.by_history, "person"), (found.by_item_reviews, "place"):
        band = table.columns[0]
        made.heading(f"By how many reviews the {who} had in training")
        made.text(f"0 is a {who} that the model had never seen. These count like any other.")
        title = f"RMSE by the {who}'s reviews"
        made.plot(f"rmse-by-{who}", plots.lines(table, band, "rmse", by="model", title=title))
        if len(others):
            title = f"Difference in RMSE by the {who}'s reviews"
            plot = plots.lines(table, band, "difference", by="model", title=title)
            made.plot(f"difference-by-{who}", plot)
        made.table(table)

    made.heading("By split")
    made.table(found.by_split)
    made.text(
        "Beside this page, splits.csv says which part of each split every rating was in, and "
        "predictions.csv has each model's prediction of every tested rating."
    )
    made.attach("summary.csv", summary)
    made.attach("splits.csv", found.folds.table())
    made.attach("predictions.csv", found.predictions)
    return made


def described(folds: Folds) -> str:
    """A sentence on the data and its splits."""
    data = folds.data
    users, items = (data.histories.lengths > 0).sum(), (data.item_counts > 0).sum()
    names = ", ".join(split.name for split in folds.splits)
    return f"{len(data):,} ratings by {users:,} people of {items:,} places. Splits: {names}."
