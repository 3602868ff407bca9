"""Familiarity from profiles: the cosine of the report's eq. 6, Pearson, and nearest neighbours."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.features import profiles
from afield.features.corpus import corpus_of
from afield.features.covisits import covisit_vectors
from afield.features.directions import unit
from afield.features.familiarity import Familiarity, SharedKinds
from afield.features.profiles import FeatureSet, Profiler
from afield.runtime.kernels import kernel

DIMENSIONS = 48
NEIGHBOURS = 3
# Comparing each place with each past one is quadratic, so a longer history is thinned to this.
_LONGEST = 256


@dataclass(frozen=True, eq=False)
class Likeness(Familiarity):
    """A form that compares unit vectors."""

    formula: SharedKinds
    vectors: np.ndarray

    @classmethod
    def learn(cls, data: Dataset, seed: int) -> Self:
        """From text and categories, whichever there are, and failing both from co-visits."""
        features: FeatureSet = "tfidf+metadata" if corpus_of(data) else "metadata"
        blocks = Profiler.learn(data, features, "none", DIMENSIONS, seed).blocks()
        if blocks:
            vectors = profiles.joined(blocks, len(data.catalog))[:-1]
        else:
            vectors = covisit_vectors(data, DIMENSIONS, seed)
        return cls(SharedKinds.learn(data, seed), unit(cls.prepared(vectors)))

    @staticmethod
    def prepared(vectors: np.ndarray) -> np.ndarray:
        return vectors

    def updated(self, data: Dataset, seed: int) -> Self:
        """The vectors are kept, since a model file holds no text to learn them from again."""
        vectors = np.pad(self.vectors, ((0, len(data.catalog) - len(self.vectors)), (0, 0)))
        return replace(self, formula=SharedKinds.learn(data, seed), vectors=vectors)

    def of(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.settled(self.compared(histories, starts, items), histories, starts, items)

    def settled(
        self, alike: np.ndarray, histories: Histories, starts: np.ndarray, items: np.ndarray
    ) -> np.ndarray:
        """`alike` held to [0, 1], and the formula where the place or the history has no vector."""
        tried = np.diff(runs.kept(histories.starts, self.described[histories.items])) > 0
        usable = tried[runs.owners(starts)] & self.described[items]
        shares = self.formula.of(histories, starts, items)
        return np.where(usable, alike.clip(0, 1), shares).astype(np.float32)

    @cached_property
    def described(self) -> np.ndarray:
        return np.count_nonzero(self.vectors, axis=1) > 0

    @abstractmethod
    def compared(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        """As `of`, before it is held to [0, 1]."""

    def cosines(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        people = unit(profiles.of_people(histories, self.vectors))
        return profiles.products(people, self.vectors, runs.owners(starts), items)

    def meetings(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        """Of the positive cosines with each past place: the mean of the nearest few, and then the
        means of their first, second, fourth and eighth powers."""
        return _meetings(histories.starts, histories.items, starts, items, self.vectors)


@dataclass(frozen=True, eq=False)
class Cosine(Likeness):
    """The cosine of the place's vector with the mean of those in the history."""

    def compared(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.cosines(histories, starts, items)


@dataclass(frozen=True, eq=False)
class Pearson(Cosine):
    """Their correlation, which is the cosine once each vector's own mean is taken from it."""

    @staticmethod
    def prepared(vectors: np.ndarray) -> np.ndarray:
        return vectors - vectors.mean(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Nearest(Likeness):
    """The mean cosine with the three most similar places in the history."""

    def compared(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        return self.meetings(histories, starts, items)[:, 0]


@kernel
def _meetings(
    past_starts: np.ndarray,
    past: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    vectors: np.ndarray,
) -> np.ndarray:
    found = np.zeros((len(items), 5), np.float32)
    best = np.empty(NEIGHBOURS, np.float32)
    for person in range(len(starts) - 1):
        first, length = past_starts[person], past_starts[person + 1] - past_starts[person]
        compared = min(length, _LONGEST)
        for query in range(starts[person], starts[person + 1]):
            best[:] = 0
            for step in range(compared):
                i, j, cosine = items[query], past[first + step * length // compared], np.float32(0)
                for dimension in range(vectors.shape[1]):
                    cosine += vectors[i, dimension] * vectors[j, dimension]
                power = max(cosine, np.float32(0))
                for column in range(1, 5):
                    found[query, column] += power / compared
                    power *= power
                for rank in range(NEIGHBOURS):
                    best[rank], cosine = max(best[rank], cosine), min(best[rank], cosine)
            for rank in range(min(NEIGHBOURS, compared)):
                found[query, 0] += best[rank] / min(NEIGHBOURS, compared)
    return found
