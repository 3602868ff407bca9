"""The mean and the spread of each person's or place's ratings."""

import numpy as np

from afield.data.scale import Scale

# Each group is counted with this many more, typical, ratings, so that one rating has a spread.
_PRIOR_RATINGS = 3.0
_TYPICAL_SPREAD = 0.28  # as a share of the scale: 1.1 stars


def moments(
    groups: np.ndarray, ratings: np.ndarray, count: int, mean: float, scale: Scale
) -> np.ndarray:
    """Groups by (mean, spread, log size), in widths of the scale from everyone's `mean`."""
    centred = (ratings.astype(np.float64) - mean) / scale.width
    sizes = np.bincount(groups, minlength=count)
    means = np.bincount(groups, centred, count) / (sizes + _PRIOR_RATINGS)
    squares = np.bincount(groups, centred**2, count) + _PRIOR_RATINGS * _TYPICAL_SPREAD**2
    spreads = np.sqrt(squares / (sizes + _PRIOR_RATINGS) - means**2)
    return np.column_stack([means, spreads, np.log1p(sizes)]).astype(np.float32)
