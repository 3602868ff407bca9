"""What every regressor provides."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel


class Regressor(ABC):
    """A frozen dataclass, which `data.stored` saves as it is."""

    Settings: ClassVar[type[BaseModel]]

    @classmethod
    @abstractmethod
    def learn(cls, inputs: np.ndarray, targets: np.ndarray, settings: Any, seed: int) -> Self:
        """From float32 cases by features, and targets whose spread is about one."""

    @abstractmethod
    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """A prediction for each row."""
