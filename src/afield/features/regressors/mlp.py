"""A neural network: a layer of rectifiers, then a linear one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from afield.features.network import Network
from afield.features.regressors.contract import Regressor

_BATCH = 256
_FEWEST_STEPS = 400


class MlpSettings(BaseModel):
    hidden: int = Field(100, ge=1, le=4096)
    epochs: int = Field(10, ge=1, le=1000)
    learning_rate: float = Field(0.005, gt=0, le=1)
    penalty: float = Field(200, ge=0)


@dataclass(frozen=True, eq=False)
class Mlp(Regressor):
    """Minimises the squared errors plus penalty x the squared weights."""

    Settings = MlpSettings

    network: Network

    @classmethod
    def learn(
        cls, inputs: np.ndarray, targets: np.ndarray, settings: MlpSettings, seed: int
    ) -> Self:
        network = Network.learn(
            inputs,
            lambda given, cases: given - targets[cases, None],
            1,
            hidden=settings.hidden,
            steps=max(_FEWEST_STEPS, settings.epochs * len(inputs) // _BATCH),
            batch=_BATCH,
            rate=settings.learning_rate,
            penalty=settings.penalty,
            linear_penalty=settings.penalty,
            seed=seed,
        )
        return cls(network)

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return self.network(inputs)[:, 0]
