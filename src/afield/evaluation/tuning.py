"""The search for a star model's best settings."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, stdev
from time import perf_counter
from typing import Any

import polars as pl

from afield.data import splits as splitting
from afield.data.dataset import Dataset
from afield.data.splits import Cuts, Folds
from afield.errors import AfieldError
from afield.evaluation import star_metrics
from afield.evaluation.journal import Figures, Journal, journal_at
from afield.evaluation.spaces import Cell, Space
from afield.evaluation.stars import Model, Trial, as_model, seeded
from afield.evaluation.tuned import write_tuned
from afield.ratings.contract import Diverged
from afield.ratings.star_model import StarModel
from afield.runtime import progress
from afield.runtime.workers import Workers, workers

USUAL_FOLDS = 3
FIGURES = ("test_rmse", "spread", "test_mae", "seconds")


@dataclass(frozen=True, eq=False, repr=False)
class Tuning:
    """`star_model(found.model, **found.settings)` is the model with the least median RMSE."""

    model: str
    settings: dict[str, Any]
    rmse: float
    # Each set of settings in the order tried, with its medians over the splits. They are null
    # where training diverged.
    cells: pl.DataFrame
    space: Space
    folds: Folds

    def __repr__(self) -> str:
        return f"<Tuning {self.model}: {self.settings}, RMSE {self.rmse:.4f}>"

    @property
    def ranked(self) -> pl.DataFrame:
        """The cells for reading: best first, with each setting as it would be typed."""
        return self._spelt.sort("test_rmse", nulls_last=True, maintain_order=True)

    @property
    def _spelt(self) -> pl.DataFrame:
        return self.cells.with_columns(
            pl.Series(
                name, [f"{x:.15g}" if isinstance(x, float) else str(x) for x in self.cells[name]]
            )
            for name in self.space.names
        )

    def matrix(self) -> pl.DataFrame | None:
        """The RMSEs of a two-way grid, its first setting down the side. Otherwise None."""
        varied = [name for name, values in self.space.choices.items() if len(values) > 1]
        if self.space.trials or len(varied) != 2:
            return None
        down, across = varied
        named = self._spelt.select(down, across, "test_rmse")
        return named.pivot(across, index=down).rename({down: f"{down} \\ {across}"})

    def save(self, path: str | Path) -> None:
        """Write the file that `afield fit --settings` takes."""
        write_tuned(path, self.model, self.settings)

    def report(self, folder: str | Path) -> Path:
        """Write a page with plots, the cells and settings.json. Returns the page's path."""
        from afield.evaluation.reports.tuning import page

        written = page(self).write(folder)
        self.save(written.with_name("settings.json"))
        return written


def tune(
    data: Dataset,
    model: Model,
    grid: Mapping[str, Iterable[Any]] | None = None,
    *,
    ranges: Mapping[str, Sequence[Any]] | None = None,
    trials: int | None = None,
    folds: int | None = None,
    cut: Cuts | None = None,
    min_reviews: int = 1,
    seed: int = 0,
    scheduler: str | None = None,
    journal: str | Path | None = None,
) -> Tuning:
    """Find the settings with the least median RMSE over `folds` (3 unless given) or after a `cut`.

    Every cell of `grid` is tried. With `ranges` of (low, high), or with `trials`, Optuna chooses
    what to try; with nothing, it searches around the defaults. Settings given to `model` stay
    fixed. `journal` is a file or a folder from which an interrupted search resumes.
    """
    model = as_model(model)
    space = Space.of(model, grid or {}, ranges or {}, trials)
    fixed = seeded(model, seed)
    data = splitting.with_min_reviews(data, min_reviews)
    parted = splitting.chosen(data, folds, cut, seed, USUAL_FOLDS)
    with (
        workers(scheduler) as pool,
        journal_at(journal, parted, repr((model.name, fixed, space))) as record,
        progress.stage("Trying settings", len(space) * len(parted)) as advance,
    ):
        search = _Search(model.name, fixed, parted, pool, record, advance)
        space.explore(search.score, seed)
    finished = [(cell, found) for cell, found in search.tried if found["test_rmse"] is not None]
    if not finished:
        raise AfieldError("Training diverged with every setting tried. Try lower learning rates.")
    if failed := len(search.tried) - len(finished):
        progress.note(f"Training diverged in {failed} of {len(search.tried)} cells.")
    best, figures = min(finished, key=lambda pair: pair[1]["test_rmse"])
    rows = [cell | found for cell, found in search.tried]
    kinds = dict.fromkeys(FIGURES, pl.Float64)
    cells = pl.DataFrame(rows, schema_overrides=kinds, infer_schema_length=None, strict=False)
    settings = model.settings.model_dump(mode="json", exclude_unset=True) | best
    return Tuning(model.name, settings, figures["test_rmse"], cells, space, parted)


@dataclass
class _Search:
    model: str
    fixed: dict[str, Any]
    folds: Folds
    pool: Workers
    journal: Journal
    advance: Callable[..., None]
    tried: list[tuple[Cell, dict[str, Any]]] = field(default_factory=list)

    def score(self, cells: list[Cell]) -> list[float | None]:
        trials = [self._trials(cell) for cell in cells]
        due = {x: y for some in trials for x, y in some.items() if x not in self.journal.done}
        self.advance(len(cells) * len(self.folds) - len(due))
        outcomes = self.pool.stream(_outcome, self.folds, due.values()) if due else ()
        for key, figures in zip(due, outcomes, strict=True):
            self.journal.add(key, figures)
            self.advance()
        found = [_over_splits([self.journal.done[key] for key in some]) for some in trials]
        self.tried += zip(cells, found, strict=True)
        return [figures["test_rmse"] for figures in found]

    def _trials(self, cell: Cell) -> dict[str, Trial]:
        """Each under a key that spells out every setting, so that a changed default is noticed."""
        settings = self.fixed | cell
        whole = StarModel(self.model, **settings).settings.model_dump(mode="json")
        return {
            json.dumps([self.model, whole, split]): Trial(self.model, settings, split)
            for split in range(len(self.folds))
        }


def _outcome(folds: Folds, trial: Trial) -> Figures:
    """Nothing, where training diverged."""
    started, unseen = perf_counter(), folds.test(trial.split).histories
    try:
        stars = trial.fitted(folds).predict_reviews(unseen)
    except Diverged:
        return {}
    rmse, mae = star_metrics.errors(stars, unseen.ratings)
    return {"rmse": rmse, "mae": mae, "seconds": perf_counter() - started}


def _over_splits(outcomes: list[Figures]) -> dict[str, Any]:
    if not all(outcomes):
        return dict.fromkeys(FIGURES)
    rmse, mae, seconds = ([one[name] for one in outcomes] for name in ("rmse", "mae", "seconds"))
    spread = stdev(rmse) if len(rmse) > 1 else None
    return dict(zip(FIGURES, (median(rmse), spread, median(mae), median(seconds)), strict=True))
