"""What every star model provides.

A model is a `Rule`: a frozen dataclass of what it learned, which `data.stored` saves as it is. It
works in codes, and knows a person only by their history. `StarModel` does the rest: ids, threads,
unrated visits, clipping to the scale, calibration.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.errors import AfieldError

# Names of the parts of a prediction that several models share.
AVERAGE = "everyone's average"
OWN_RECORD = "the place's own record"


class Diverged(AfieldError):
    """Training ran away. A search of settings can catch this and go on."""


class Settings(BaseModel):
    """A model's settings, declared once for Python, `--set`, tuning and the model file."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    seed: int = Field(0, ge=0, lt=2**32)


@dataclass(frozen=True, eq=False)
class Queries:
    """Places to predict, by person: p is asked about `items[starts[p]:starts[p + 1]]`."""

    histories: Histories
    starts: np.ndarray  # int64
    items: np.ndarray  # int32; -1 for a place that the rule has never heard of
    days: np.ndarray  # float32 day of each visit; NaN means now, the end of the data
    # For each person, the training user whose history this is exactly, else -1. It only allows a
    # short cut: the answer must be the one that the history alone would give.
    stored: np.ndarray

    @classmethod
    def of(cls, histories: Histories, starts: np.ndarray, items: np.ndarray) -> "Queries":
        """Strangers' visits, now."""
        now = np.full(len(items), np.nan, np.float32)
        return cls(histories, starts, items, now, np.full(len(histories), -1, np.int32))

    @cached_property
    def who(self) -> np.ndarray:
        """The person to whom each query belongs."""
        return runs.owners(self.starts)

    def between(self, first: int, stop: int) -> "Queries":
        """The queries of people first to stop - 1."""
        starts = self.starts[first : stop + 1]
        rows = slice(starts[0], starts[-1])
        people = self.histories.between(first, stop)
        items, days = self.items[rows], self.days[rows]
        return Queries(people, starts - starts[0], items, days, self.stored[first:stop])


@dataclass(frozen=True, eq=False)
class Parts:
    """One prediction as a sum: of some named parts, and of a part for each past review."""

    named: dict[str, float]
    reviews: np.ndarray


class Rule(ABC):
    """The contract. Serving methods are serial and safe to call from several threads.

    Histories that reach a rule hold only rated reviews of places that it was trained on. A rule
    holds all that it needs, since the catalogue may grow after it is learned.
    """

    Settings: ClassVar[type[Settings]]

    @classmethod
    @abstractmethod
    def learn(cls, data: Dataset, settings: Any) -> Self:
        """Fit afresh. Some users and places in `data` may have no reviews."""

    @abstractmethod
    def stars(self, asked: Queries) -> np.ndarray:
        """A finite expected rating for each query."""

    def stored_stars(self, users: np.ndarray, items: np.ndarray) -> np.ndarray | None:
        """A short cut for training users (or -1) in any order, which dates must not affect.

        With None, their histories are gathered for `stars`, which gives the same answer.
        """
        return None

    def chances(self, asked: Queries) -> np.ndarray | None:
        """Queries by the scale's levels, or None to leave it to the shared calibrator.

        Where given, `stars` is the mean of this distribution.
        """
        return None

    def updated(self, data: Dataset, settings: Any) -> Self | None:
        """Take in grown data, in which earlier places keep their codes, without a full refit.

        With None the rule stays as it is: new reviews count through their authors' histories, and
        new places get the cold-start answer.
        """
        return None

    def parts(self, asked: Queries) -> Parts:
        """Split the prediction for one person and one place.

        This serves models that are not sums. Each review's part is what leaving it out would
        change; only the latest are tried, so the cost is bounded.
        """
        history = asked.histories
        count = len(history.items)
        tried = np.argsort(-history.days, kind="stable")[:_MOST_LEFT_OUT]
        keeps = [np.zeros(count, bool), np.ones(count, bool)]
        keeps += [np.arange(count) != review for review in tried]
        variants = Histories.joined([history.where(keep) for keep in keeps])
        again = Queries.of(variants, np.arange(len(keeps) + 1), asked.items.repeat(len(keeps)))
        stars = self.stars(replace(again, days=asked.days.repeat(len(keeps)))).astype(np.float64)
        reviews = np.zeros(count)
        reviews[tried] = stars[1] - stars[2:]
        together = stars[1] - stars[0] - reviews.sum()
        return Parts(
            {"this place, for anyone": stars[0], "the reviews together": together}, reviews
        )


_MOST_LEFT_OUT = 200
