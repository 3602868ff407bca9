"""Ways to hide some reviews from a model, so that they can test it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import polars as pl

from afield.data.dataset import Dataset, check, dates_of, days_of
from afield.errors import AfieldError
from afield.runtime import progress

MOST_FOLDS = 100
# Three stretches, each with 15% of the reviews, that end the data.
_USUAL_CUTS = (0.55, 0.7, 0.85)

Cuts = date | str | Sequence[date | str]


@dataclass(frozen=True, eq=False)
class Split:
    """Marks over a data set's reviews. A review is in one part at most."""

    name: str
    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Folds:
    """A data set with its splits: all that a worker needs, so that a task names only a number."""

    data: Dataset
    splits: list[Split]

    def __len__(self) -> int:
        return len(self.splits)

    def train(self, at: int) -> Dataset:
        return self.data.where(self.splits[at].train)

    def test(self, at: int) -> Dataset:
        return self.data.where(self.splits[at].test)

    def table(self) -> pl.DataFrame:
        """The reviews, with a column for each split that says "train", "test" or nothing."""
        parts = pl.Series([None, "train", "test"], dtype=pl.Enum(["train", "test"]))
        return self.data.table().with_columns(
            parts.gather(split.train + 2 * split.test).alias(split.name) for split in self.splits
        )


def check_seed(seed: int) -> None:
    if seed < 0:
        raise AfieldError(f"A seed is a whole number from 0 up, not {seed}.")


def k_fold(data: Dataset, folds: int, seed: int = 0) -> list[Split]:
    """Each review is tested once, by a model that learned from all the other folds."""
    if not 2 <= folds <= MOST_FOLDS:
        raise AfieldError(f"Use from 2 to {MOST_FOLDS} folds, not {folds}.")
    check_seed(seed)
    if folds > len(data):
        raise AfieldError(f"{folds} folds need {folds} ratings or more, and there are {len(data)}.")
    fold = np.random.default_rng(seed).permutation(len(data)) % folds
    return [Split(f"fold {at + 1}", fold != at, fold == at) for at in range(folds)]


def by_date(data: Dataset, cuts: Cuts) -> list[Split]:
    """Learn from before each cut, and test from that day up to the next cut or the end.

    An undated review is in neither part, since it may be from either side.
    """
    days = data.histories.days
    if np.isnan(data.last_day):
        raise AfieldError("These reviews have no dates to cut at. Use folds instead.")
    if undated := np.count_nonzero(np.isnan(days)):
        progress.note(f"Reviews with no date are left out of a split by date: {undated:,}.")
    dates = sorted({_date(cut) for cut in ([cuts] if isinstance(cuts, date | str) else cuts)})
    starts = days_of(pl.Series(dates, dtype=pl.Date))
    splits = []
    for cut, start, stop in zip(dates, starts, [*starts[1:], np.inf], strict=True):
        split = Split(cut.isoformat(), days < start, (days >= start) & (days < stop))
        if not (split.train.any() and split.test.any()):
            first, last = dates_of(np.array([np.nanmin(days), data.last_day]))
            use = "test" if split.train.any() else "learn from"
            raise AfieldError(
                f"A cut at {cut} leaves no reviews to {use}. They run from {first} to {last}."
            )
        splits.append(split)
    return splits


def usual_cuts(data: Dataset) -> list[date]:
    """Up to three cuts late in the data. There are none where the dates cannot part it."""
    days = data.histories.days
    dated = days[~np.isnan(days)]
    if 2 * len(dated) <= len(days):
        return []
    cuts = np.unique(np.quantile(dated, _USUAL_CUTS, method="lower"))
    return dates_of(cuts[cuts > dated.min()]).to_list()


def chosen(
    data: Dataset, folds: int | None, cut: Cuts | None, seed: int, usual_folds: int
) -> Folds:
    """The splits that a caller's `folds` or `cut` asks for."""
    if cut and folds is not None:
        raise AfieldError("Give either folds or a cut, not both.")
    if cut:
        return Folds(data, by_date(data, cut))
    return Folds(data, k_fold(data, usual_folds if folds is None else folds, seed))


def with_min_reviews(data: Dataset, least: int) -> Dataset:
    """The largest part in which every user and every place has `least` reviews or more."""
    check(data)
    kept = data
    while True:
        reviews = kept.histories
        enough = np.minimum(reviews.lengths[reviews.owners], kept.item_counts[reviews.items])
        if (enough >= least).all():
            break
        kept = kept.where(enough >= least)
    if not len(kept):
        raise AfieldError(
            f"No group of users and places has {least} reviews each among themselves. "
            "Ask for fewer."
        )
    if len(kept) < len(data):
        progress.note(
            f"Keeping users and places with {least} reviews or more: "
            f"{len(kept):,} of {len(data):,} ratings."
        )
    return kept


def _date(cut: date | str) -> date:
    if isinstance(cut, date):
        return cut.date() if isinstance(cut, datetime) else cut
    try:
        return date.fromisoformat(cut)
    except (TypeError, ValueError):
        raise AfieldError(f"Write a cut as a date such as 2012-01-31, not {cut!r}.") from None
