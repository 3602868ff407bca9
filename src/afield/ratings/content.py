"""`content`: is the place like those that pleased this person more than expected?"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.features import profiles
from afield.ratings import ridge
from afield.ratings.baseline import Baseline, BiasSettings
from afield.ratings.contract import Parts, Queries, Rule
from afield.ratings.pair_features import FeatureSettings


class ContentSettings(FeatureSettings, BiasSettings):
    penalty: float = Field(25, gt=0)


@dataclass(frozen=True, eq=False)
class Content(Rule):
    """r_ui = b_ui + t_u . x_i, where x_i is the place's profile under the feature set.

    The taste t_u is the ridge regression of the person's residuals on their places' profiles. This
    is the user-to-item similarity that section 8 of the divergent-recommendations report proposes.
    A place with no profile and an empty history get the baseline.
    """

    Settings = ContentSettings

    baseline: Baseline
    vectors: np.ndarray
    penalty: float

    @classmethod
    def learn(cls, data: Dataset, settings: ContentSettings) -> Self:
        vectors = profiles.joined(settings.profiler(data).blocks(), len(data.catalog))
        return cls(Baseline.learn(data, settings), vectors, settings.penalty)

    def stars(self, asked: Queries) -> np.ndarray:
        past = asked.histories
        expected, residuals = self.baseline.split(asked)
        tastes = np.empty((len(past), self.vectors.shape[1]), np.float32)
        penalties = np.full(len(past), self.penalty, np.float32)
        ridge.solve(past.starts, past.items, residuals, self.vectors, penalties, tastes)
        return expected + profiles.products(tastes, self.vectors, asked.who, asked.items)

    def parts(self, asked: Queries) -> Parts:
        past = asked.histories
        weights = ridge.influence(
            self.vectors[past.items], self.penalty, self.vectors[asked.items[0]]
        )
        return self.baseline.parts_with(asked, weights * self.baseline.residuals(past))
