"""`user-mean`: the floor that the divergent-recommendations report measures against."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.ratings.contract import AVERAGE, Parts, Queries, Rule, Settings


class UserMeanSettings(Settings):
    user_shrinkage: float = Field(0, ge=0)


@dataclass(frozen=True, eq=False)
class UserMean(Rule):
    """r_ui = mu + sum_j (r_uj - mu) / (user_shrinkage + |R(u)|), whatever the place.

    With no shrinkage this is the mean of the person's ratings. An empty history gets everyone's.
    """

    Settings = UserMeanSettings

    mean: float
    shrinkage: float

    @classmethod
    def learn(cls, data: Dataset, settings: UserMeanSettings) -> Self:
        return cls(float(data.histories.ratings.mean(dtype=np.float64)), settings.user_shrinkage)

    def stars(self, asked: Queries) -> np.ndarray:
        return self.of_people(asked.histories)[asked.who]

    def parts(self, asked: Queries) -> Parts:
        return Parts({AVERAGE: self.mean}, self._shares(asked.histories))

    def updated(self, data: Dataset, settings: UserMeanSettings) -> Self:
        return self.learn(data, settings)

    def of_people(self, histories: Histories) -> np.ndarray:
        return self.mean + np.bincount(histories.owners, self._shares(histories), len(histories))

    def _shares(self, histories: Histories) -> np.ndarray:
        sizes = self.shrinkage + histories.lengths[histories.owners]
        return (histories.ratings.astype(np.float64) - self.mean) / sizes
