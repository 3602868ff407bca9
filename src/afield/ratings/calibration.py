"""The chance of each star value, for models that give only expected stars."""

from dataclasses import dataclass

import numpy as np

from afield.data.scale import Scale
from afield.runtime.kernels import kernel

_KNOTS = 257
_NEWTON_STEPS = 40
_PRIOR_SLOPE = 6.0
_PRIOR_WEIGHT = 0.3


@dataclass(frozen=True, eq=False)
class Calibrator:
    """P(rating >= level) is a logistic curve in the expected stars, one for each level.

    The curves are fitted and kept at evenly spaced expected stars, so neither fitting nor serving
    takes an exponential for each prediction.
    """

    low: float
    high: float
    table: np.ndarray  # knots by levels

    @classmethod
    def learn(cls, predicted: np.ndarray, actual: np.ndarray, scale: Scale) -> "Calibrator":
        """From predictions of reviews that the model had not seen."""
        levels = len(scale.levels)
        knot = np.rint(np.clip((predicted - scale.low) / scale.width, 0, 1) * (_KNOTS - 1))
        cells = knot.astype(np.int64) * levels + scale.level_of(actual)
        counts = np.bincount(cells, minlength=_KNOTS * levels).reshape(_KNOTS, levels)
        at_least = np.zeros((_KNOTS, levels + 1))
        at_least[:, 0] = 1
        for level in range(1, levels):
            between = (scale.levels[level - 1 : level + 1].mean() - scale.middle) / scale.width
            curve = _curve(counts[:, level:].sum(axis=1), counts.sum(axis=1), between)
            at_least[:, level] = np.minimum(curve, at_least[:, level - 1])
        return cls(scale.low, scale.high, (at_least[:, :-1] - at_least[:, 1:]).astype(np.float32))

    def chances(self, stars: np.ndarray) -> np.ndarray:
        """Predictions by levels."""
        return _interpolated(stars, self.low, self.high, self.table)


def _curve(reached: np.ndarray, tried: np.ndarray, between: float) -> np.ndarray:
    """A logistic regression on the knots. With little to go on, it crosses a half at `between`."""
    design = np.column_stack([np.ones(_KNOTS), np.linspace(-0.5, 0.5, _KNOTS)])
    prior = np.array([-_PRIOR_SLOPE * between, _PRIOR_SLOPE])
    weights = prior.copy()
    for _ in range(_NEWTON_STEPS):
        chance = 0.5 + 0.5 * np.tanh(design @ weights / 2)
        slope = design.T @ (reached - tried * chance) - _PRIOR_WEIGHT * (weights - prior)
        bend = (design.T * (tried * chance * (1 - chance))) @ design + _PRIOR_WEIGHT * np.eye(2)
        step = np.linalg.solve(bend, slope)
        if np.abs(step).max() < 1e-6:
            break
        weights += step / max(1.0, np.abs(step).max())
    return chance


@kernel
def _interpolated(stars: np.ndarray, low: float, high: float, table: np.ndarray) -> np.ndarray:
    knots, levels = table.shape
    chances = np.empty((len(stars), levels), np.float32)
    for query in range(len(stars)):
        position = min(max((stars[query] - low) / (high - low), 0.0), 1.0) * (knots - 1)
        knot = max(min(int(position), knots - 2), 0)
        share = np.float32(position - knot)
        for level in range(levels):
            below, above = table[knot, level], table[knot + 1, level]
            chances[query, level] = (np.float32(1) - share) * below + share * above
    return chances
