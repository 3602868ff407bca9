"""`naive-bayes`: each star value as a class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from afield.data.dataset import Dataset
from afield.features.regressors.naive_bayes import Bayes, BayesSettings
from afield.ratings.contract import Queries, Rule
from afield.ratings.pair_features import Examples, FeatureSettings, PairFeatures


class NaiveBayesSettings(FeatureSettings, BayesSettings): ...


@dataclass(frozen=True, eq=False)
class NaiveBayes(Rule):
    """r_ui = sum_level level x P(level | the features of u at i).

    From section 8 of the divergent-recommendations report.
    """

    Settings = NaiveBayesSettings

    features: PairFeatures
    bayes: Bayes

    @classmethod
    def learn(cls, data: Dataset, settings: NaiveBayesSettings) -> Self:
        return cls.from_examples(Examples.of(data, settings), settings)

    @classmethod
    def from_examples(cls, examples: Examples, settings: NaiveBayesSettings) -> Self:
        scale = examples.features.scale
        levels = scale.level_of(examples.ratings)
        return cls(
            examples.features, Bayes.learn(examples.inputs, levels, len(scale.levels), settings)
        )

    def stars(self, asked: Queries) -> np.ndarray:
        return np.concatenate([self.stars_of(rows) for rows in self.features.pieces(asked)])

    def stars_of(self, inputs: np.ndarray) -> np.ndarray:
        return np.einsum("ql,l->q", self.bayes(inputs), self.features.scale.levels)

    def chances(self, asked: Queries) -> np.ndarray:
        return np.concatenate([self.bayes(rows) for rows in self.features.pieces(asked)])
