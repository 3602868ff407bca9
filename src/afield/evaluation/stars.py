"""How well star models predict reviews that they have not seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import polars as pl

from afield.data import splits as splitting
from afield.data.dataset import Dataset
from afield.data.splits import Cuts, Folds
from afield.errors import AfieldError
from afield.evaluation import star_metrics
from afield.ratings.registry import DEFAULT
from afield.ratings.star_model import StarModel
from afield.runtime import progress
from afield.runtime.workers import workers

USUAL_FOLDS = 5

Model = str | StarModel
Models = Model | Sequence[Model] | Mapping[str, Model]


@dataclass(frozen=True, eq=False)
class Trial:
    """One model to fit and test on one split."""

    model: str
    settings: dict[str, Any]
    split: int

    def fitted(self, folds: Folds) -> StarModel:
        return StarModel(self.model, **self.settings).fit(folds.train(self.split))


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation:
    """The figures of `evaluate`. A `difference` is a model's RMSE less that of `against`."""

    folds: Folds
    against: str
    by_split: pl.DataFrame
    # Each tested review: who, where, its rating, how many reviews the person and the place had
    # in training, and a column for each model.
    predictions: pl.DataFrame

    def __repr__(self) -> str:
        return repr(self.summary)

    @property
    def models(self) -> list[str]:
        return self.by_split["model"].unique(maintain_order=True).to_list()

    @cached_property
    def summary(self) -> pl.DataFrame:
        """Medians over the splits, and the difference over all tested reviews together."""
        paired = star_metrics.compared(self.predictions, self.models, self.against)
        differences = paired.select("model", pl.col("^difference.*$"))
        medians = star_metrics.over_splits(self.by_split)
        return medians.join(differences, "model", maintain_order="left")

    @cached_property
    def by_history(self) -> pl.DataFrame:
        """By how many reviews the person had in training. 0 is a cold user."""
        return self._within(star_metrics.history_band(self.predictions["user_reviews"]))

    @cached_property
    def by_item_reviews(self) -> pl.DataFrame:
        """By how many reviews the place had in training. 0 is a cold place."""
        bands = star_metrics.history_band(self.predictions["item_reviews"])
        return self._within(bands.alias("item_reviews"))

    def tables(self) -> dict[str, pl.DataFrame]:
        names = "summary", "by_history", "by_item_reviews", "by_split"
        return {name: getattr(self, name) for name in names}

    def report(self, folder: str | Path) -> Path:
        """Write a page with plots, the splits and the predictions. Returns the page's path."""
        from afield.evaluation.reports.stars import page

        return page(self).write(folder)

    def _within(self, groups: pl.Series) -> pl.DataFrame:
        return star_metrics.compared_within(self.predictions, groups, self.models, self.against)


def evaluate(
    data: Dataset,
    models: Models = DEFAULT,
    *,
    folds: int | None = None,
    cut: Cuts | None = None,
    min_reviews: int = 1,
    against: str = "baseline",
    seed: int = 0,
    scheduler: str | None = None,
) -> Evaluation:
    """Test star models by `folds` (5 unless given) or on the reviews from a `cut` onwards.

    `models` are names or unfitted `star_model`s; in a mapping, the keys label them. `against` is
    the label of the one that the others are paired with, and is added by name if it is missing.
    Every held-out review counts, whether or not its user and its place were seen in training.
    """
    labelled = labelled_models(models)
    if against not in labelled:
        labelled[against] = StarModel(against)
    data = splitting.with_min_reviews(data, min_reviews)
    parted = splitting.chosen(data, folds, cut, seed, USUAL_FOLDS)
    predictions = _tested_reviews(parted)
    if taken := set(labelled) & set(predictions.columns):
        raise AfieldError(f"{taken.pop()!r} names a column of the results. Use another label.")
    trials = [
        Trial(model.name, seeded(model, seed), split)
        for model in labelled.values()
        for split in range(len(parted))
    ]
    rows = []
    with workers(scheduler) as pool, progress.stage("Evaluating", len(trials)) as advance:
        outcomes = pool.stream(_outcome, parted, trials)
        for label in labelled:
            predicted = []
            for split in parted.splits:
                stars, figures = next(outcomes)
                predicted.append(stars)
                rows.append({"model": label, "split": split.name, **figures})
                advance()
            predictions = predictions.with_columns(pl.Series(label, np.concatenate(predicted)))
    return Evaluation(parted, against, pl.DataFrame(rows), predictions)


def seeded(model: StarModel, seed: int) -> dict[str, Any]:
    """The settings that were given to a model, with `seed` unless it has its own."""
    given = {"seed": seed, **model.settings.model_dump(mode="json", exclude_unset=True)}
    StarModel(model.name, **given)  # A bad seed is refused here, before any work.
    return given


def labelled_models(models: Models) -> dict[str, StarModel]:
    """Each model under its key, or else its name and the settings that differ from the usual."""
    if isinstance(models, Mapping):
        return {label: as_model(model) for label, model in models.items()}
    listed = [models] if isinstance(models, str | StarModel) else models
    return {_label(model): model for model in map(as_model, listed)}


def as_model(model: Model) -> StarModel:
    return model if isinstance(model, StarModel) else StarModel(model)


def _label(model: StarModel) -> str:
    changed = model.settings.model_dump(mode="json", exclude_defaults=True)
    shown = (f"{x}={y:g}" if isinstance(y, float) else f"{x}={y}" for x, y in changed.items())
    return f"{model.name} ({', '.join(shown)})" if changed else model.name


def _outcome(folds: Folds, trial: Trial) -> tuple[np.ndarray, dict[str, Any]]:
    started = perf_counter()
    model = trial.fitted(folds)
    seconds = perf_counter() - started
    seen, unseen = model.data.histories, folds.test(trial.split).histories
    stars = model.predict_reviews(unseen)
    test_rmse, test_mae = star_metrics.errors(stars, unseen.ratings)
    train_rmse, train_mae = star_metrics.errors(model.predict_reviews(seen), seen.ratings)
    return stars, {
        "test_rmse": test_rmse,
        "test_mae": test_mae,
        "train_rmse": train_rmse,
        "train_mae": train_mae,
        "tested": len(stars),
        "cold_user": int(np.count_nonzero(seen.lengths[unseen.owners] == 0)),
        "cold_item": int(np.count_nonzero(model.data.item_counts[unseen.items] == 0)),
        "fit_seconds": seconds,
    }


def _tested_reviews(folds: Folds) -> pl.DataFrame:
    def part(at: int) -> pl.DataFrame:
        train, test = folds.train(at), folds.test(at)
        return test.table().with_columns(
            split=pl.lit(folds.splits[at].name),
            user_reviews=train.histories.lengths[test.histories.owners].astype(np.int32),
            item_reviews=train.item_counts[test.histories.items].astype(np.int32),
        )

    return pl.concat(map(part, range(len(folds))))
