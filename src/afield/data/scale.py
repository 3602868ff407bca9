"""The rating scale that a data set uses, and what counts as liking on it."""

from dataclasses import dataclass

import numpy as np
import polars as pl

_USUAL = ((0, 1), (1, 5), (0.5, 5), (0, 5), (1, 10), (0, 10), (0, 100))
_MOST_LEVELS = 21
_BINS = 8
# With fewer ratings than this, the top of the scale may simply not have come up.
_FEW_RATINGS = 50


@dataclass(frozen=True, eq=False)
class Scale:
    """`levels` are the values that ratings take. A finer scale is cut into eighths."""

    low: float
    high: float
    levels: np.ndarray
    floors: np.ndarray  # the least rating that belongs to each level

    @classmethod
    def of(cls, ratings: np.ndarray) -> "Scale":
        seen = pl.Series(ratings).unique().sort().to_numpy().astype(np.float64)
        low, high = float(seen[0]), float(seen[-1])
        unsure = len(ratings) < _FEW_RATINGS or low == high
        for bottom, top in _USUAL:
            if bottom <= low and (high == top or (unsure and high < top)):
                low, high = float(bottom), float(top)
                break
        high = high if high > low else low + max(1.0, abs(low))
        if len(seen) <= _MOST_LEVELS:
            return cls(low, high, seen, seen)
        floors = np.linspace(low, high, _BINS, endpoint=False)
        bins = np.searchsorted(floors, ratings, side="right") - 1
        sizes = np.bincount(bins, minlength=_BINS)
        means = np.bincount(bins, ratings, _BINS)[sizes > 0] / sizes[sizes > 0]
        return cls(low, high, means, floors[sizes > 0])

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def liked(self) -> float:
        """The least rating that counts as liking: the top quarter, so 4 of 5 stars."""
        return self.low + 0.75 * self.width

    @property
    def middle(self) -> float:
        """A rating under this is a let-down: 1 or 2 of 5 stars."""
        return self.low + 0.5 * self.width

    def level_of(self, ratings: np.ndarray) -> np.ndarray:
        """The position in `levels` of each rating."""
        return np.maximum(np.searchsorted(self.floors, ratings, side="right") - 1, 0)
