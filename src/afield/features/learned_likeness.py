"""Familiarity as a regression: the category formula, predicted without seeing any category."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.data.scale import Scale
from afield.errors import AfieldError
from afield.features import profiles
from afield.features.covisits import covisit_vectors
from afield.features.directions import unit
from afield.features.familiarity import Familiarity, SharedKinds
from afield.features.likeness import DIMENSIONS, Cosine
from afield.features.moments import moments
from afield.features.regressors.contract import Regressor
from afield.features.regressors.forest import Forest
from afield.features.regressors.linear import Linear
from afield.features.regressors.mlp import Mlp
from afield.features.regressors.svm import Svm
from afield.features.text_vectors import Method, text_vectors
from afield.runtime import threads

_HELD_SHARE = 0.25
_MOST_REVIEWS = 30_000
_PAIRS_AT_ONCE = 16_384


@dataclass(frozen=True, eq=False)
class Clues:
    """What the regressors see: how the vectors compare, the vectors, and rating statistics."""

    likeness: Cosine
    scale: Scale
    mean: float
    records: np.ndarray

    def rows(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        who, vectors = runs.owners(starts), self.likeness.vectors
        rated = histories.where(~np.isnan(histories.ratings))
        habits = moments(rated.owners, rated.ratings, len(rated), self.mean, self.scale)
        place, person = vectors[items], profiles.of_people(histories, vectors)[who]
        columns = [
            self.likeness.cosines(histories, starts, items),
            self.likeness.meetings(histories, starts, items),
            *(place, person, place * person),
            # A place added since the fit has no vector, so whichever record it gets goes unused.
            *(habits[who], self.records.take(items, axis=0, mode="clip")),
        ]
        return np.column_stack(columns)


@dataclass(frozen=True, eq=False)
class Lessons:
    """Pairs of a history and a place that both have kinds, with the formula's value for each."""

    clues: Clues
    inputs: np.ndarray
    shares: np.ndarray

    @classmethod
    def of(cls, data: Dataset, seed: int, method: Method = "tfidf") -> Self:
        """Half the places are ones that the person went to, and half are drawn at random."""
        reviews, rng = data.histories, np.random.default_rng(seed)
        text = text_vectors(data, DIMENSIONS, seed, method)
        mean = float(reviews.ratings.mean(dtype=np.float64))
        records = moments(reviews.items, reviews.ratings, len(data.catalog), mean, data.scale)
        formula = SharedKinds.learn(data, seed)
        covisits = np.empty(0) if text else covisit_vectors(data, DIMENSIONS, seed)

        def clues(keep: np.ndarray) -> Clues:
            vectors = unit(text.of_places(keep)) if text else covisits
            return Clues(Cosine(formula, vectors), data.scale, mean, records)

        held = rng.random(len(data)) < min(_HELD_SHARE, _MOST_REVIEWS / len(data))
        has_kind = np.diff(data.catalog.kinds.starts) > 0
        past = reviews.where(~held & has_kind[reviews.items])
        visits = reviews.where(held & has_kind[reviews.items] & (past.lengths > 0)[reviews.owners])
        if not len(visits.items):
            raise AfieldError(
                "A learned familiarity needs people who have reviewed several places with "
                "categories, and this data has too few. Use the familiarity `cosine`."
            )
        people = np.flatnonzero(visits.lengths)
        past, visits = past.take(people), visits.take(people)
        others = rng.choice(np.flatnonzero(has_kind), len(visits.items)).astype(np.int32)
        asked = past, 2 * visits.starts, np.column_stack([visits.items, others]).ravel()
        return cls(clues(np.ones(len(data), bool)), clues(~held).rows(*asked), formula.of(*asked))


@dataclass(frozen=True, eq=False)
class Learned(Familiarity):
    """Section 6.3 of the divergent-recommendations report, from text vectors or else co-visits.

    It learns from the places that have kinds, and then serves those that have none as well.
    """

    Learner: ClassVar[type[Regressor]]

    clues: Clues
    mean: float
    spread: float
    regressor: Regressor

    @classmethod
    def learn(cls, data: Dataset, seed: int) -> Self:
        return cls.from_lessons(Lessons.of(data, seed), seed)

    @classmethod
    def from_lessons(cls, lessons: Lessons, seed: int) -> Self:
        mean, spread = float(lessons.shares.mean()), float(lessons.shares.std())
        targets = (lessons.shares - mean) / (spread or 1)
        regressor = cls.Learner.learn(lessons.inputs, targets, cls.Learner.Settings(), seed)
        return cls(lessons.clues, mean, spread, regressor)

    def updated(self, data: Dataset, seed: int) -> Self:
        likeness = self.clues.likeness.updated(data, seed)
        return replace(self, clues=replace(self.clues, likeness=likeness))

    def of(self, histories: Histories, starts: np.ndarray, items: np.ndarray) -> np.ndarray:
        guesses = np.empty(len(items))
        for first, stop in threads.spans(len(items), _PAIRS_AT_ONCE):
            low, high = np.searchsorted(starts, (first + 1, stop)).tolist()
            theirs = starts[low - 1 : high + 1].clip(first, stop) - first
            rows = self.clues.rows(histories.between(low - 1, high), theirs, items[first:stop])
            guesses[first:stop] = self.shares_of(rows)
        return self.clues.likeness.settled(guesses, histories, starts, items)

    def shares_of(self, inputs: np.ndarray) -> np.ndarray:
        return self.mean + self.spread * self.regressor(inputs)


@dataclass(frozen=True, eq=False)
class ByLinear(Learned):
    Learner = Linear
    regressor: Linear


@dataclass(frozen=True, eq=False)
class BySvm(Learned):
    Learner = Svm
    regressor: Svm


@dataclass(frozen=True, eq=False)
class ByForest(Learned):
    Learner = Forest
    regressor: Forest


@dataclass(frozen=True, eq=False)
class ByMlp(Learned):
    Learner = Mlp
    regressor: Mlp
