"""Linear regression, with a ridge penalty."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from afield.features.network import standardiser
from afield.features.regressors.contract import Regressor
from afield.runtime import threads


class LinearSettings(BaseModel):
    penalty: float = Field(200, gt=0)


@dataclass(frozen=True, eq=False)
class Linear(Regressor):
    """Minimises the squared errors plus penalty x the squared weights of standardised features."""

    Settings = LinearSettings

    weights: np.ndarray
    intercept: float

    @classmethod
    def learn(
        cls, inputs: np.ndarray, targets: np.ndarray, settings: LinearSettings, seed: int
    ) -> Self:
        from sklearn.linear_model import Ridge

        mean, scale = standardiser(inputs)
        standard = np.subtract(inputs, mean, dtype=np.float64)
        standard *= scale
        with threads.serial_blas():
            ridge = Ridge(settings.penalty, copy_X=False).fit(standard, targets)
        weights = ridge.coef_ * scale
        return cls(weights.astype(np.float32), float(ridge.intercept_ - weights @ mean))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return np.einsum("cf,f->c", inputs, self.weights) + self.intercept
