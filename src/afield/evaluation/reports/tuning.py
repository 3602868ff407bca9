"""The page of `afield tune`."""

import json
from typing import TYPE_CHECKING

import polars as pl

from afield.evaluation.reports import plots
from afield.evaluation.reports.page import Page
from afield.evaluation.reports.stars import described
from afield.evaluation.spaces import is_wide

if TYPE_CHECKING:
    from afield.evaluation.tuning import Tuning

_MOST_ROWS = 200


def page(found: "Tuning") -> Page:
    made, cells, space = Page(f"Settings for {found.model}"), found.cells, found.space
    made.text(described(found.folds))
    made.text(
        f"The best of {len(cells):,} tried is {json.dumps(found.settings)}, with a median RMSE of "
        f"{found.rmse:.4f}. It was chosen on these splits, so that figure is a little too good. "
        "`afield fit --settings` takes settings.json, beside this page."
    )
    varied = [name for name in space.names if cells[name].n_unique() > 1]
    if found.matrix() is not None:
        title = "Median RMSE" + " (a blank cell diverged)" * cells["test_rmse"].has_nulls()
        made.plot("heat-map", plots.heat_map(cells, varied[0], varied[1], "test_rmse", title=title))
    if space.trials:
        so_far = cells.with_row_index("trial", 1).with_columns(
            best_rmse=pl.col("test_rmse").cum_min().forward_fill()
        )
        made.plot("progress", plots.lines(so_far, "trial", "best_rmse", title="The best so far"))
    for name in varied:
        best = cells.group_by(name, maintain_order=True).agg(pl.col("test_rmse").min())
        numeric = best[name].dtype.is_numeric() and not best[name].has_nulls()
        best = best.sort(name) if numeric else best
        log = "x" if numeric and is_wide(best[name][0], best[name][-1]) else ""
        title, joined = f"The best RMSE, by {name}", numeric and not space.trials
        plot = plots.lines(best, name, "test_rmse", title=title, log=log, joined=joined)
        made.plot(f"by-{name}", plot)
    made.heading("The best cells")
    made.table(found.ranked.head(_MOST_ROWS))
    made.attach("cells.csv", cells)
    return made
