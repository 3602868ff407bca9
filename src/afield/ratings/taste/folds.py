"""Which reviews teach the head. Each is described by effects that were learned without it."""

from dataclasses import dataclass

import numpy as np

from afield.data.dataset import Dataset

_FOLDS = 5
_LATEST_SHARE = 0.3
# More lessons than this no longer improve the head, so large data needs fewer folds.
_ENOUGH = 250_000


@dataclass(frozen=True, eq=False)
class Fold:
    known: np.ndarray  # marks the reviews from which effects are learned
    asked: np.ndarray  # marks others, which they then describe


def folds_of(data: Dataset, seed: int) -> list[Fold]:
    """Random shares of the reviews. One more fold hides the latest, to teach forecasting."""
    turn = np.random.default_rng(seed).permutation(len(data)).astype(np.int32)
    size = min(-(-len(data) // _FOLDS), _ENOUGH)
    firsts = range(0, min(len(data), _ENOUGH), size)
    hidden = [(first <= turn) & (turn < first + size) for first in firsts]
    folds = [Fold(~marks, marks) for marks in hidden]
    if np.isnan(data.last_day):
        return folds
    days = data.histories.days
    late = days > np.nanquantile(days, 1 - _LATEST_SHARE)
    sampled = late & (turn < 2 * _ENOUGH)
    if len(folds) == 1:  # Each fit is costly, so one does for both.
        return [Fold(~(late | hidden[0]), sampled | hidden[0])]
    return [*folds, Fold(~late, sampled)] if late.any() else folds
