"""`category`: the baseline, plus how this person rates places of the same categories."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.tags import Tags
from afield.ratings.baseline import Baseline, BiasSettings
from afield.ratings.contract import Parts, Queries, Rule
from afield.runtime.kernels import kernel


class CategorySettings(BiasSettings):
    category_shrinkage: float = Field(20, ge=0)


@dataclass(frozen=True, eq=False)
class Category(Rule):
    """r_ui = b_ui + the mean of Theta_uc over i's categories: attempt 3 of the sparse-graph report.

        Theta_uc = sum_{j in R_c(u)} d_uj / (category_shrinkage + |R_c(u)|)

    R_c(u) is the part of the history in category c. A place with no category gets the baseline.
    """

    Settings = CategorySettings

    shrinkage: float
    baseline: Baseline
    labels: Tags

    @classmethod
    def learn(cls, data: Dataset, settings: CategorySettings) -> Self:
        baseline = Baseline.learn(data, settings)
        return cls(float(settings.category_shrinkage), baseline, data.catalog.labels)

    def stars(self, asked: Queries) -> np.ndarray:
        stars, residuals = self.baseline.split(asked)
        past = asked.histories.starts, asked.histories.items, residuals
        labels = self.labels.starts, self.labels.codes, len(self.labels.names)
        _add_preferences(stars, asked.starts, asked.items, *past, *labels, self.shrinkage)
        return stars

    def parts(self, asked: Queries) -> Parts:
        history, codes = asked.histories, self.labels.codes
        wanted = codes[runs.gather(self.labels.starts, asked.items)[1]]
        starts, positions = runs.gather(self.labels.starts, history.items)
        had = codes[positions]
        shares = np.isin(had, wanted) / (self.shrinkage + np.bincount(had)[had])
        weights = np.bincount(runs.owners(starts), shares, len(history.items)) / max(len(wanted), 1)
        return self.baseline.parts_with(asked, weights * self.baseline.residuals(history))

    def updated(self, data: Dataset, settings: CategorySettings) -> Self:
        return self.learn(data, settings)


@kernel
def _add_preferences(
    stars: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    past_starts: np.ndarray,
    past: np.ndarray,
    residuals: np.ndarray,
    label_starts: np.ndarray,
    labels: np.ndarray,
    label_count: int,
    shrinkage: float,
) -> None:
    sums, counts = np.zeros(label_count), np.zeros(label_count)
    for person in range(len(starts) - 1):
        if starts[person] == starts[person + 1]:
            continue
        for at in range(past_starts[person], past_starts[person + 1]):
            for c in range(label_starts[past[at]], label_starts[past[at] + 1]):
                sums[labels[c]] += residuals[at]
                counts[labels[c]] += 1
        for query in range(starts[person], starts[person + 1]):
            if items[query] >= 0:
                first, stop = label_starts[items[query]], label_starts[items[query] + 1]
                total = 0.0
                for c in range(first, stop):
                    total += sums[labels[c]] / max(shrinkage + counts[labels[c]], 1.0)
                stars[query] += total / max(stop - first, 1)
        for at in range(past_starts[person], past_starts[person + 1]):
            for c in range(label_starts[past[at]], label_starts[past[at] + 1]):
                sums[labels[c]] = counts[labels[c]] = 0
