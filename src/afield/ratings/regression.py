"""`linear`, `svm`, `forest` and `mlp`: stars as a regression on a feature set."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from afield.data.dataset import Dataset
from afield.features.regressors.contract import Regressor
from afield.features.regressors.forest import Forest, ForestSettings
from afield.features.regressors.linear import Linear, LinearSettings
from afield.features.regressors.mlp import Mlp, MlpSettings
from afield.features.regressors.svm import Svm, SvmSettings
from afield.ratings.contract import Queries, Rule
from afield.ratings.pair_features import Examples, FeatureSettings, PairFeatures


@dataclass(frozen=True, eq=False)
class Regression(Rule):
    """r_ui = mean + spread x regressor(the features of u at i).

    From sections 5.2 and 6.2 of the divergent-recommendations report. An empty history and an
    unknown place have the features of no reviews at all.
    """

    Learner: ClassVar[type[Regressor]]

    features: PairFeatures
    mean: float
    spread: float
    regressor: Regressor

    @classmethod
    def learn(cls, data: Dataset, settings: FeatureSettings) -> Self:
        return cls.from_examples(Examples.of(data, settings), settings)

    @classmethod
    def from_examples(cls, examples: Examples, settings: Any) -> Self:
        ratings = examples.ratings.astype(np.float64)
        mean, spread = float(ratings.mean()), float(ratings.std())
        targets = ((ratings - mean) / (spread or 1)).astype(np.float32)
        regressor = cls.Learner.learn(examples.inputs, targets, settings, settings.seed)
        return cls(examples.features, mean, spread, regressor)

    def stars(self, asked: Queries) -> np.ndarray:
        return np.concatenate([self.stars_of(rows) for rows in self.features.pieces(asked)])

    def stars_of(self, inputs: np.ndarray) -> np.ndarray:
        return self.mean + self.spread * self.regressor(inputs)


@dataclass(frozen=True, eq=False)
class LinearStars(Regression):
    class Settings(FeatureSettings, LinearSettings): ...

    Learner = Linear
    regressor: Linear


@dataclass(frozen=True, eq=False)
class SvmStars(Regression):
    class Settings(FeatureSettings, SvmSettings): ...

    Learner = Svm
    regressor: Svm


@dataclass(frozen=True, eq=False)
class ForestStars(Regression):
    class Settings(FeatureSettings, ForestSettings): ...

    Learner = Forest
    regressor: Forest


@dataclass(frozen=True, eq=False)
class MlpStars(Regression):
    class Settings(FeatureSettings, MlpSettings): ...

    Learner = Mlp
    regressor: Mlp
