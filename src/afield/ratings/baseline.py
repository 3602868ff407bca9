"""`baseline`: everyone's average, plus a bias for the place and one for the person."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.ratings.contract import AVERAGE, OWN_RECORD, Parts, Queries, Rule, Settings


class BaselineSettings(Settings):
    form: Literal["sequential", "report"] = "sequential"
    user_shrinkage: float = Field(5, ge=0)
    item_shrinkage: float = Field(5, ge=0)


@dataclass(frozen=True, eq=False)
class Baseline(Rule):
    """r_ui = mu + b_i + b_u, from the sparse-graph report.

        b_i = sum_u (r_ui - mu) / (item_shrinkage + reviews of i)
        b_u = sum_j (r_uj - mu - b_j) / (user_shrinkage + |R(u)|)

    The report's form leaves b_j out of b_u. An unknown place or an empty history has no bias.
    """

    Settings = BaselineSettings

    settings: BaselineSettings
    mean: float
    item_bias: np.ndarray  # ends with a zero, which the unknown place -1 finds

    @classmethod
    def learn(cls, data: Dataset, settings: BaselineSettings) -> Self:
        reviews = data.histories
        mean = float(reviews.ratings.mean(dtype=np.float64))
        sums = np.bincount(reviews.items, reviews.ratings - mean, len(data.catalog))
        bias = sums / np.maximum(settings.item_shrinkage + data.item_counts, 1)
        return cls(settings, mean, np.append(bias, 0).astype(np.float32))

    def stars(self, asked: Queries) -> np.ndarray:
        return self.mean + self.item_bias[asked.items] + self.user_bias(asked.histories)[asked.who]

    def parts(self, asked: Queries) -> Parts:
        named = {AVERAGE: self.mean, OWN_RECORD: float(self.item_bias[asked.items[0]])}
        return Parts(named, self._shares(asked.histories))

    def updated(self, data: Dataset, settings: BaselineSettings) -> Self:
        return self.learn(data, settings)

    def user_bias(self, histories: Histories) -> np.ndarray:
        return np.bincount(histories.owners, self._shares(histories), len(histories))

    def _shares(self, histories: Histories) -> np.ndarray:
        """Each review's term in its author's bias."""
        surprise = histories.ratings - self.mean
        if self.settings.form == "sequential":
            surprise = surprise - self.item_bias[histories.items]
        return surprise / (self.settings.user_shrinkage + histories.lengths[histories.owners])
