"""Step 5 of a list: how like a person's history is a place, from 0 (unlike) to 1?"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.data.tags import Tags
from afield.errors import registered
from afield.runtime.kernels import kernel

# Each form's class, in a module that is imported only when the form is used.
FORMS = {
    "category": "familiarity.SharedKinds",
    "cosine": "likeness.Cosine",
    "pearson": "likeness.Pearson",
    "knn": "likeness.Nearest",
    "linear": "learned_likeness.ByLinear",
    "svm": "learned_likeness.BySvm",
    "forest": "learned_likeness.ByForest",
    "mlp": "learned_likeness.ByMlp",
}


class Familiarity(ABC):
    """A frozen dataclass of what one form learned, which `data.stored` saves as it is."""

    @classmethod
    @abstractmethod
    def learn(cls, data: Dataset, seed: int) -> Self: ...

    def updated(self, data: Dataset, seed: int) -> Self:
        """For grown data, in which earlier places keep their codes and there is no text."""
        return self.learn(data, seed)

    @abstractmethod
    def of(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        """float32 in [0, 1] for person p and each of `items[starts[p]:starts[p + 1]]`.

        Histories may be empty, and may hold visits with no rating.
        """


def form_named(name: str) -> type[Familiarity]:
    return registered("familiarity", name, "afield.features", FORMS)


@dataclass(frozen=True, eq=False)
class SharedKinds(Familiarity):
    """The share of the history that has a kind in common with the place.

    This is eq. 1-2 of the divergent-recommendations report, counting each past place once and
    leaving umbrellas out, so that it runs from 0 to 1.
    """

    kinds: Tags

    @classmethod
    def learn(cls, data: Dataset, seed: int) -> Self:
        return cls(data.catalog.kinds)

    def of(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        kinds = self.kinds.starts, self.kinds.codes, len(self.kinds.names)
        return _shares(histories.starts, histories.items, starts, items, *kinds)


@kernel
def _shares(
    past_starts: np.ndarray,
    past: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    kind_starts: np.ndarray,
    kinds: np.ndarray,
    kind_count: int,
) -> np.ndarray:
    shares = np.zeros(len(items), np.float32)
    # Bit b of holders[k] says that the b-th of 64 past places has kind k.
    holders = np.zeros(kind_count, np.uint64)
    one = np.uint64(1)
    for person in range(len(starts) - 1):
        first, stop = past_starts[person], past_starts[person + 1]
        for block in range(first, stop, 64):
            for at in range(block, min(block + 64, stop)):
                for k in range(kind_starts[past[at]], kind_starts[past[at] + 1]):
                    holders[kinds[k]] |= one << np.uint64(at - block)
            for query in range(starts[person], starts[person + 1]):
                alike = np.uint64(0)
                for k in range(kind_starts[items[query]], kind_starts[items[query] + 1]):
                    alike |= holders[kinds[k]]
                while alike:
                    alike &= alike - one
                    shares[query] += 1
            holders[:] = 0
        for query in range(starts[person], starts[person + 1]):
            shares[query] = np.float64(shares[query]) / max(stop - first, 1)
    return shares
