"""The chance of each star value, for models that give only expected stars."""

from dataclasses import dataclass

import numpy as np

from afield.data.scale import Scale

_NEWTON_STEPS = 25


@dataclass(frozen=True, eq=False)
class Calibrator:
    """P(rating >= level) is a logistic curve in the expected stars, one for each level."""

    centre: float
    width: float
    curves: np.ndarray  # (intercept, slope) for each level but the lowest

    @classmethod
    def learn(cls, predicted: np.ndarray, actual: np.ndarray, scale: Scale) -> "Calibrator":
        """From predictions of reviews that the model had not seen."""
        design = np.column_stack([np.ones(len(actual)), (predicted - scale.middle) / scale.width])
        level = scale.level_of(actual)
        curves = np.zeros((len(scale.levels) - 1, 2))
        for below, curve in enumerate(curves):
            # With little to go on, the curve crosses one half between the two levels.
            between = (scale.levels[below : below + 2].mean() - scale.middle) / scale.width
            prior = np.array([-6 * between, 6])
            curve[:] = prior
            for _ in range(_NEWTON_STEPS):
                chance = _logistic(design @ curve)
                slope = design.T @ ((level > below) - chance) - 0.3 * (curve - prior)
                bend = (design.T * (chance * (1 - chance))) @ design + 0.3 * np.eye(2)
                step = np.linalg.solve(bend, slope)
                curve += step / max(1.0, np.abs(step).max())
        return cls(scale.middle, scale.width, curves)

    def chances(self, stars: np.ndarray) -> np.ndarray:
        """Predictions by levels."""
        at_least = np.zeros((len(self.curves) + 2, len(stars)), np.float32)
        at_least[0] = 1
        standing = (stars - self.centre) / self.width
        for level, (intercept, slope) in enumerate(self.curves.tolist(), start=1):
            at_least[level] = np.minimum(
                _logistic(intercept + slope * standing), at_least[level - 1]
            )
        return (at_least[:-1] - at_least[1:]).T


def _logistic(x: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(x / 2)
