"""A random forest, grown by scikit-learn and walked here."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from pydantic import BaseModel, Field

from afield.data import runs
from afield.features.regressors.contract import Regressor
from afield.runtime import threads
from afield.runtime.kernels import kernel


class ForestSettings(BaseModel):
    trees: int = Field(7, ge=1, le=2000)
    leaf: int | None = Field(None, ge=1)  # the fewest cases in one; None is sqrt(cases) / 3
    feature_share: float = Field(0.5, gt=0, le=1)  # of the features, tried at each split


@dataclass(frozen=True, eq=False)
class Forest(Regressor):
    """The trees' nodes end to end. A child is counted from its tree's root, and is -1 at a leaf."""

    Settings = ForestSettings

    roots: np.ndarray
    children: np.ndarray  # nodes by (left, right)
    features: np.ndarray
    thresholds: np.ndarray
    values: np.ndarray

    @classmethod
    def learn(
        cls, inputs: np.ndarray, targets: np.ndarray, settings: ForestSettings, seed: int
    ) -> Self:
        from sklearn.ensemble import RandomForestRegressor

        grower = RandomForestRegressor(
            settings.trees,
            min_samples_leaf=settings.leaf or max(1, round(len(inputs) ** 0.5 / 3)),
            max_features=settings.feature_share,
            n_jobs=threads.count(),
            random_state=seed,
        )
        return cls.of(grower.fit(np.asfortranarray(inputs), targets))

    @classmethod
    def of(cls, grown: Any) -> Self:
        trees = [estimator.tree_ for estimator in grown.estimators_]
        return cls(
            runs.starts_of(np.array([tree.node_count for tree in trees]))[:-1],
            np.vstack([np.column_stack([x.children_left, x.children_right]) for x in trees]),
            np.concatenate([tree.feature for tree in trees]),
            np.concatenate([tree.threshold for tree in trees]),
            np.concatenate([tree.value.ravel() for tree in trees]),
        )

    def first(self, trees: int) -> Self:
        return replace(self, roots=self.roots[:trees])

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        nodes = self.children, self.features, self.thresholds, self.values
        return _walk(np.ascontiguousarray(inputs, np.float32), self.roots, *nodes)


@kernel
def _walk(
    inputs: np.ndarray,
    roots: np.ndarray,
    children: np.ndarray,
    features: np.ndarray,
    thresholds: np.ndarray,
    values: np.ndarray,
) -> np.ndarray:
    means = np.zeros(len(inputs))
    for root in roots:
        for case in range(len(inputs)):
            node = root
            while children[node, 0] >= 0:
                node = root + children[node, int(inputs[case, features[node]] > thresholds[node])]
            means[case] += values[node] / len(roots)
    return means
