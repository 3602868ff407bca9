"""`baseline`: everyone's average, plus a bias for the place and one for the person."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.ratings.contract import AVERAGE, OWN_RECORD, Parts, Queries, Rule, Settings
from afield.runtime.kernels import kernel

_USUAL_SHRINKAGE = 6.0
# An estimate from this many places counts as much as the usual value.
_TELLING_PLACES = 20


class BiasSettings(Settings):
    """The settings of a model that contains a baseline."""

    user_shrinkage: float = Field(6, ge=0)
    item_shrinkage: float | None = Field(None, ge=0)  # None estimates it from the data
    passes: int = Field(3, ge=1, le=1000)


class BaselineSettings(BiasSettings):
    form: Literal["sequential", "report"] = "sequential"


@dataclass(frozen=True, eq=False)
class Baseline(Rule):
    """b_ui = mu + b_i + b_u, from the sparse-graph report.

        b_i = sum_u (r_ui - mu - b_u) / (item_shrinkage + reviews of i)
        b_u = sum_j (r_uj - mu - b_j) / (user_shrinkage + |R(u)|)

    The two lines are taken in turn, `passes` times, from b_u = 0. The report's form leaves each
    bias out of the other's sum. An unknown place or an empty history has no bias.
    """

    Settings = BaselineSettings

    mean: float
    user_shrinkage: float
    sequential: bool
    item_bias: np.ndarray  # ends with a zero, which the unknown place -1 finds
    stored_bias: np.ndarray  # of the training users, and likewise

    @classmethod
    def learn(cls, data: Dataset, settings: BiasSettings) -> Self:
        reviews = data.histories
        mean = float(reviews.ratings.mean(dtype=np.float64))
        sequential = not (isinstance(settings, BaselineSettings) and settings.form == "report")
        given = settings.item_shrinkage
        divisors = data.item_counts + (_likely_shrinkage(data, mean) if given is None else given)
        weights = np.append(1 / np.maximum(divisors, 1), 0)
        shrinkage = float(settings.user_shrinkage)
        people = np.zeros(len(reviews) + 1, np.float32)
        rated = reviews.starts, reviews.items, reviews.ratings
        for _ in range(settings.passes if sequential else 1):
            places = (weights * _item_sums(*rated, mean, people, len(weights))).astype(np.float32)
            people[:-1] = _split(*rated, mean, places, shrinkage, sequential)[0]
        return cls(mean, shrinkage, sequential, places, people)

    def stars(self, asked: Queries) -> np.ndarray:
        return self.split(asked)[0]

    def stored_stars(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        return _by_pair(users, items, self.mean, self.stored_bias, self.item_bias)

    def parts(self, asked: Queries) -> Parts:
        return self.parts_with(asked, 0.0)

    def updated(self, data: Dataset, settings: BiasSettings) -> Self:
        return self.learn(data, settings)

    def user_bias(self, histories: Histories) -> np.ndarray:
        return self._split(histories)[0]

    def residuals(self, histories: Histories) -> np.ndarray:
        """d_uj = r_uj - b_uj for each review."""
        return self._split(histories)[1]

    def split(self, asked: Queries) -> tuple[np.ndarray, np.ndarray]:
        """b_ui for each query, and d_uj for each past review: what other models build on."""
        people, residuals = self._split(asked.histories)
        return _by_person(asked.starts, asked.items, self.mean, people, self.item_bias), residuals

    def parts_with(self, asked: Queries, reviews: np.ndarray | float) -> Parts:
        """The baseline's parts, with what another model credits to each review added."""
        history = asked.histories
        surprise = history.ratings - self.mean - self.sequential * self.item_bias[history.items]
        named = {AVERAGE: self.mean, OWN_RECORD: float(self.item_bias[asked.items[0]])}
        return Parts(named, surprise / (self.user_shrinkage + len(surprise)) + reviews)

    def _split(self, histories: Histories) -> tuple[np.ndarray, np.ndarray]:
        rated = histories.starts, histories.items, histories.ratings
        return _split(*rated, self.mean, self.item_bias, self.user_shrinkage, self.sequential)


def _likely_shrinkage(data: Dataset, mean: float) -> float:
    """The variance of ratings within a place over that between places, by analysis of variance."""
    reviews, reviewed = data.histories, data.item_counts > 0
    counts, centred = data.item_counts[reviewed], reviews.ratings.astype(np.float64) - mean
    places, total = len(counts), len(data)
    if not 1 < places < total:
        return _USUAL_SHRINKAGE
    explained = np.sum(np.bincount(reviews.items, centred, len(reviewed))[reviewed] ** 2 / counts)
    within = (np.sum(centred**2) - explained) / (total - places)
    between = (explained - (places - 1) * within) / (total - np.sum(counts**2) / total)
    estimate = np.clip(within / between if between > 0 else np.inf, 1, 100)
    trust = places / (places + _TELLING_PLACES)
    return float(estimate**trust * _USUAL_SHRINKAGE ** (1 - trust))


@kernel
def _item_sums(
    starts: np.ndarray,
    items: np.ndarray,
    ratings: np.ndarray,
    mean: float,
    user_bias: np.ndarray,
    size: int,
) -> np.ndarray:
    sums = np.zeros(size)
    for person in range(len(starts) - 1):
        for at in range(starts[person], starts[person + 1]):
            sums[items[at]] += ratings[at] - mean - user_bias[person]
    return sums


@kernel
def _split(
    starts: np.ndarray,
    items: np.ndarray,
    ratings: np.ndarray,
    mean: float,
    item_bias: np.ndarray,
    shrinkage: float,
    sequential: bool,
) -> tuple[np.ndarray, np.ndarray]:
    user_bias = np.empty(len(starts) - 1, np.float32)
    residuals = np.empty(len(items), np.float32)
    for person in range(len(user_bias)):
        first, stop = starts[person], starts[person + 1]
        total = 0.0
        for at in range(first, stop):
            total += ratings[at] - mean - sequential * item_bias[items[at]]
        bias = user_bias[person] = total / max(shrinkage + (stop - first), 1.0)
        for at in range(first, stop):
            residuals[at] = ratings[at] - mean - item_bias[items[at]] - bias
    return user_bias, residuals


@kernel
def _by_person(
    starts: np.ndarray, items: np.ndarray, mean: float, user_bias: np.ndarray, item_bias: np.ndarray
) -> np.ndarray:
    stars = np.empty(len(items), np.float32)
    for person in range(len(starts) - 1):
        for query in range(starts[person], starts[person + 1]):
            stars[query] = mean + user_bias[person] + item_bias[items[query]]
    return stars


@kernel
def _by_pair(
    users: np.ndarray, items: np.ndarray, mean: float, user_bias: np.ndarray, item_bias: np.ndarray
) -> np.ndarray:
    stars = np.empty(len(items), np.float32)
    for query in range(len(items)):
        stars[query] = mean + user_bias[users[query]] + item_bias[items[query]]
    return stars
