"""Errors of predicted stars. These take tables, so they score any program's predictions.

A table of predictions has `user_id`, `rating`, and a column of predictions for each model.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl

from afield.evaluation.intervals import Estimate

# Lengths of history, each band named for the lengths from its start up to the next.
HISTORY_BANDS = {"0": 0, "1-2": 1, "3-9": 3, "10-49": 10, "50+": 50}


def errors(predicted: np.ndarray, actual: np.ndarray) -> tuple[float, float]:
    """The root mean square error and the mean absolute error."""
    misses = np.abs(predicted.astype(np.float64) - actual)
    return float(np.sqrt(np.square(misses).mean())), float(misses.mean())


def history_band(lengths: pl.Series) -> pl.Series:
    names = pl.Series("history", list(HISTORY_BANDS), pl.Enum(list(HISTORY_BANDS)))
    return names.gather(np.searchsorted(list(HISTORY_BANDS.values()), lengths, side="right") - 1)


def person_codes(user_ids: pl.Series) -> np.ndarray:
    return user_ids.rank("dense").to_numpy().astype(np.int64) - 1


def compared(predictions: pl.DataFrame, models: Sequence[str], against: str) -> pl.DataFrame:
    """Each model's errors over all rows, and its RMSE less `against`'s with a paired interval."""
    person, actual = person_codes(predictions["user_id"]), predictions["rating"].to_numpy()

    def rmse(model: str) -> Estimate:
        squares = np.square(predictions[model].to_numpy().astype(np.float64) - actual)
        return Estimate.ratio(squares, np.ones(len(squares)), person).root()

    reference, rows = rmse(against), []
    for model in models:
        pooled, mae = errors(predictions[model].to_numpy(), actual)
        figures = {"model": model, "ratings": len(actual), "rmse": pooled, "mae": mae}
        rows.append(figures | (rmse(model) - reference).columns("difference"))
    return pl.DataFrame(rows).fill_nan(None)


def compared_within(
    predictions: pl.DataFrame, groups: pl.Series, models: Sequence[str], against: str
) -> pl.DataFrame:
    """`compared`, for the rows of each group."""
    return pl.concat(
        compared(predictions.filter(groups == group), models, against).select(
            pl.lit(group).alias(groups.name), pl.all()
        )
        for group in groups.unique().sort()
    )


def over_splits(by_split: pl.DataFrame) -> pl.DataFrame:
    """Each model's median errors, the spread of its test RMSE, and its best training RMSE."""
    return by_split.group_by("model", maintain_order=True).agg(
        pl.col("test_rmse").median(),
        pl.col("test_rmse").std().alias("spread"),
        pl.col("test_mae", "train_rmse", "train_mae").median(),
        pl.col("train_rmse").min().alias("best_train_rmse"),
    )
