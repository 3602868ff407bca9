"""Step 6 of a list: how many of its places must be a new kind?"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.discovery.novelty import Facts, is_new, mark, marks_for, unmark
from afield.runtime.kernels import kernel

# How many reviews' worth of say everyone's rate has in one person's.
_SHRINKAGE = 5.0


@kernel
def quota(familiar: np.ndarray, n: int, adventure: float) -> int:
    """k + round(adventure x (n - k)), where k of the best n candidates are new.

    Halves go up. An adventure of NaN sets no quota.
    """
    if np.isnan(adventure):
        return 0
    k = 0
    for at in range(min(n, len(familiar))):
        k += not familiar[at]
    return k + int(adventure * (n - k) + 0.5 + 1e-9)


@dataclass(frozen=True, eq=False)
class Appetite:
    """`auto`: how often a person's reviews were of a kind then new to them, and liked."""

    everyones: float
    liked: float  # the least rating that counts

    @classmethod
    def learn(cls, data: Dataset, facts: Facts) -> Self:
        ventures, chances = _ventures(data.histories, facts, data.scale.liked)
        return cls(float((ventures.sum() + 1) / (chances.sum() + 2)), data.scale.liked)

    def of(self, histories: Histories, facts: Facts) -> np.ndarray:
        ventures, chances = _ventures(histories, facts, self.liked)
        return (ventures + _SHRINKAGE * self.everyones) / (chances + _SHRINKAGE)


def _ventures(past: Histories, facts: Facts, liked: float) -> tuple[np.ndarray, np.ndarray]:
    """Each person's liked new kinds, and the chances that they had: all reviews but the first."""
    order = past.in_time_order
    pleased = ~(past.ratings[order] < liked)
    return _counted(past.starts, past.items[order], pleased, facts), np.maximum(past.lengths - 1, 0)


@kernel
def _counted(
    starts: np.ndarray, items: np.ndarray, pleased: np.ndarray, facts: Facts
) -> np.ndarray:
    ventures = np.zeros(len(starts) - 1)
    marks = marks_for(facts)
    for person in range(len(ventures)):
        for at in range(starts[person], starts[person + 1]):
            if at > starts[person] and pleased[at] and is_new(items[at], marks, facts):
                ventures[person] += 1
            mark(items[at], False, marks, facts)
        unmark(items[starts[person] : starts[person + 1]], marks, facts)
    return ventures
