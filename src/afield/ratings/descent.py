"""What the models that learn by stochastic gradient descent share."""

import math
from collections.abc import Callable

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.ratings.baseline import BiasSettings
from afield.ratings.contract import Diverged
from afield.runtime import progress

# In units of the ratings' variance, where learning nothing gives about 1.
_RUNAWAY_ERROR = 100.0
_RUNAWAY_WEIGHT = 1e4


class DescentSettings(BiasSettings):
    epochs: int = Field(20, ge=1, le=100_000)
    learning_rate: float = Field(0.01, gt=0, le=1000)
    regularisation: float = Field(0.05, ge=0, le=1000)

    @property
    def steps(self) -> tuple[np.float32, np.float32]:
        """The learning rate and the regularisation, as kernels take them."""
        return np.float32(self.learning_rate), np.float32(self.regularisation)


def unit_of(data: Dataset) -> float:
    """Descent measures ratings in standard deviations, so one learning rate suits every scale."""
    return float(data.histories.ratings.std(dtype=np.float64)) or 1.0


def random_factors(
    data: Dataset, factors: int, spread: float, rng: np.random.Generator
) -> np.ndarray:
    """A row for each place and a last one for the unknown place. Unreviewed places are zero."""
    table = rng.random(dtype=np.float32, out=aligned_zeros(len(data.catalog) + 1, factors))
    table -= 0.5
    table *= np.append(data.item_counts > 0, False)[:, None] * np.float32(spread * 12**0.5)
    return table


def aligned_zeros(*shape: int) -> np.ndarray:
    """A float32 table that starts on a cache line, so that its rows straddle as few as they can."""
    size = math.prod(shape)
    room = np.zeros(size + 16, np.float32)
    first = -room.ctypes.data % 64 // 4
    return room[first : first + size].reshape(shape)


def grown(table: np.ndarray, data: Dataset) -> np.ndarray:
    """A table of factors, with rows of zeros for the places that `data` has added."""
    return np.pad(table, ((0, len(data.catalog) + 1 - len(table)), (0, 0)))


def descend(
    epoch: Callable[[], float], ratings: int, settings: DescentSettings, *learned: np.ndarray
) -> None:
    """Run the epochs, each of which gives its summed squared error, or stop if they run away."""
    with progress.stage("Descending", settings.epochs) as advance:
        for _ in range(settings.epochs):
            if not epoch() <= _RUNAWAY_ERROR * ratings:
                raise _diverged(settings)
            advance()
    # No error shows what the last steps did.
    if not all(np.abs(weights).max(initial=0) < _RUNAWAY_WEIGHT for weights in learned):
        raise _diverged(settings)


def _diverged(settings: DescentSettings) -> Diverged:
    rate = settings.learning_rate
    return Diverged(f"Training diverged at learning_rate={rate:g}. Try {rate / 10:g} or less.")
