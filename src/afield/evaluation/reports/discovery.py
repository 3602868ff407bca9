"""The page of `afield evaluate --discovery`."""

from typing import TYPE_CHECKING

import polars as pl

from afield.evaluation.reports import plots
from afield.evaluation.reports.page import Page
from afield.evaluation.reports.stars import described

if TYPE_CHECKING:
    from afield.evaluation.discovery import Discovery

_MEASURES = {
    "recall": "Liked places found",
    "new_recall": "Liked places of a new kind found",
    "new_share": "Listed places that are a new kind",
    "letdown_share": "Let-downs among the listed places that were tried",
    "variety": "Pairs within a list with no kind in common",
    "coverage": "Places on offer that are in somebody's list",
}


def page(found: "Discovery") -> Page:
    made, summary = Page("What the lists foresaw"), found.summary
    within = f", within {', '.join(found.request['category'])}" * bool(found.request["category"])
    made.text(f"{described(found.folds)} Lists of {found.request['n']}{within}.")
    made.text(
        "A model learned from the training reviews of each split, and its lists are judged by the "
        "held-out ones. Recall is the share of the places that a person went on to like which "
        "their list held, and NDCG also rewards a high rank. New recall and new NDCG count only "
        "the places that were a new kind to the person."
    )
    made.heading("The trade-off along the dial")
    made.text("Each point is tagged with its adventure. Up and to the right is better.")
    for name, x, y, title in (
        ("trade-off", "recall", "new_recall", "Any liked place, against liked new kinds"),
        ("price-of-novelty", "new_share", "recall", "What a list of new kinds gives up"),
    ):
        made.plot(name, plots.lines(summary, x, y, by="ranker", tags="adventure", title=title))
    made.table(summary)
    for measure, title in _MEASURES.items():
        made.plot(measure, plots.lines(summary, "adventure", measure, by="ranker", title=title))

    made.heading("Beside popularity and the report's blend")
    made.text("Ours less theirs at the same adventure, with a 95% interval that pairs by person.")
    pairs = found.differences.with_columns(pair=pl.format("{} less {}", "ranker", "against"))
    for measure in "recall", "new_recall":
        rows, title = pairs.filter(measure=measure), f"{_MEASURES[measure]}: the difference"
        plot = plots.lines(rows, "adventure", "difference", by="pair", title=title)
        made.plot(f"{measure}-difference", plot)
    made.table(found.differences)

    made.heading("By length of history")
    for measure, setting in ("recall", summary["adventure"][0]), ("new_recall", found.boldest):
        rows = found.by_history.filter(adventure=setting)
        title = f"{_MEASURES[measure]}, at adventure {setting}"
        plot = plots.bars(rows, "history", measure, by="ranker", title=title)
        made.plot(f"{measure}-by-history", plot)
    made.table(found.by_history)

    made.heading("By split")
    made.table(found.by_split)
    made.text(
        "Beside this page, splits.csv says which part of each split every rating was in, and "
        "lists.parquet has each person's list and scores."
    )
    made.attach("summary.csv", summary)
    made.attach("splits.csv", found.folds.table())
    made.attach("lists.parquet", found.scores)
    return made
