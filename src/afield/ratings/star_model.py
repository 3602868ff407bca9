"""A star model as users hold it: a rule, its settings, and the data that gives ids a meaning."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import ValidationError

from afield.data.dataset import Dataset, check
from afield.data.history import Histories
from afield.data.lookup import Lookup
from afield.data.stored import from_tree, to_tree
from afield.errors import AfieldError, invalid
from afield.ratings.calibration import Calibrator
from afield.ratings.contract import Parts, Queries, Rule
from afield.ratings.pairs import Pairs
from afield.ratings.regional import Regional
from afield.ratings.registry import DEFAULT, rule_named
from afield.runtime import progress, threads
from afield.runtime.kernels import kernel
from afield.runtime.workers import Workers

_QUERIES_PER_TASK = 32_768
_CALIBRATION_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Forecast:
    stars: np.ndarray
    chances: np.ndarray  # queries by the scale's levels
    chance_liked: np.ndarray


@dataclass(frozen=True, eq=False)
class _Fitted:
    data: Dataset
    rule: Rule
    items_learned: int  # places added since then are unknown to the rule
    same_users: bool = True  # whether the stored histories are still those that it learned from
    calibrator: Calibrator | None = None

    @cached_property
    def lookups(self) -> tuple[Lookup, Lookup]:
        return Lookup(self.data.users), Lookup(self.data.catalog.ids)


class StarModel:
    """Predicts ratings.

    >>> star_model("baseline", item_shrinkage=10).settings.item_shrinkage
    10.0
    """

    def __init__(self, name: str = DEFAULT, /, **settings: Any) -> None:
        self.name = name
        self._kind = rule_named(name)
        try:
            self.settings = self._kind.Settings(**settings)
        except ValidationError as error:
            raise invalid(error, self._kind.Settings.model_fields) from None
        self._state: _Fitted | None = None

    def __repr__(self) -> str:
        return f"<StarModel {self.name}: {self.settings}>"

    @property
    def data(self) -> Dataset:
        return self._fitted.data

    @property
    def rule(self) -> Rule:
        return self._fitted.rule

    def fit(self, data: Dataset, by_region: Workers | None = None) -> Self:
        """Learn from `data`, forgetting any earlier fit. Given workers, they fit a region each."""
        check(data)
        with progress.stage(f"Learning stars ({self.name})"):
            if by_region:
                rule: Rule = Regional.learn(data, (self._kind, self.settings, by_region))
            else:
                rule = self._kind.learn(data, self.settings)
            self._state = _Fitted(data, rule, len(data.catalog))
        return self

    def update(self, data: Dataset) -> None:
        """Move to grown data, in which earlier places keep their codes."""
        if rule := self.rule.updated(data, self.settings):
            self._state = _Fitted(data, rule, len(data.catalog), True, self._fitted.calibrator)
        else:
            self._state = replace(self._fitted, data=data, same_users=False)

    def calibrate(self, by_region: Workers | None = None) -> None:
        """Prepare `forecast`. A rule without chances of its own is refitted on nine tenths."""
        data = self.data
        if self._fitted.calibrator or self._kind.chances is not Rule.chances:
            return
        held = np.random.default_rng(self.settings.seed).random(len(data)) < _CALIBRATION_SHARE
        held[0] = False
        trial = StarModel(self.name, **dict(self.settings)).fit(data.where(~held), by_region)
        unseen = data.histories.where(held)
        calibrator = Calibrator.learn(trial.predict_reviews(unseen), unseen.ratings, data.scale)
        self._state = replace(self._fitted, calibrator=calibrator)

    def predict(self, pairs: Any, *, chances: bool = False) -> pl.DataFrame:
        """Expected stars for each (user, item) of a frame, a file or a list, in its order.

        Unknown ids get the cold-start answer, and are flagged. With `chances`, the chance of
        liking and of each star value follow.
        """
        coded = Pairs.of(pairs, *self._fitted.lookups)
        stars, odds = None if chances else self._stored_stars(coded), {}
        if stars is None:
            asked, back = coded.by_person(self.data)
            forecast = self.forecast(asked) if chances else None
            stars = (forecast.stars if forecast else self.stars(asked))[back]
            if forecast:
                odds["chance_liked"] = forecast.chance_liked[back]
                for level, chance in zip(self.data.scale.levels, forecast.chances.T, strict=True):
                    odds[f"chance_{level:.6g}"] = chance[back]
        known = {"user_known": coded.users >= 0, "item_known": coded.items >= 0}
        found = [pl.Series(*column) for column in {"prediction": stars, **known, **odds}.items()]
        return pl.DataFrame([coded.table["user_id"], coded.table["item_id"], *found])

    def predict_reviews(self, reviews: Histories) -> np.ndarray:
        """Expected stars for other reviews by the stored users, such as those held out."""
        everyone = np.arange(len(reviews), dtype=np.int32)
        known = self.data.histories
        return self.stars(Queries(known, reviews.starts, reviews.items, reviews.days, everyone))

    def stars(self, asked: Queries) -> np.ndarray:
        """Expected stars, within the scale."""
        return self._within_scale(threads.each(self.rule.stars, _tasks(self._for_rule(asked))))

    def forecast(self, asked: Queries) -> Forecast:
        """Expected stars, with the chance of each value and of liking."""
        self.calibrate()
        pieces = threads.each(self._forecast, _tasks(self._for_rule(asked)))
        if len(pieces) == 1:
            return Forecast(*pieces[0])
        return Forecast(*map(np.concatenate, zip(*pieces, strict=True)))

    def parts(self, history: Histories, item: int) -> Parts:
        """Split one prediction into parts that sum to it, one for each review in `history`."""
        asked = Queries.of(history, np.array([0, 1]), np.array([item], np.int32))
        parts = self.rule.parts(self._for_rule(asked))
        reviews = np.zeros(len(history.items))
        reviews[self._usable(history)] = parts.reviews
        named = {name: float(value) for name, value in parts.named.items()}
        stars, scale = float(self.stars(asked)[0]), self.data.scale
        if not scale.low <= (total := sum(named.values()) + reviews.sum()) <= scale.high:
            named["keeping to the scale"] = stars - total
        return Parts(named, reviews)

    def to_tree(self) -> dict[str, Any]:
        """What the model file keeps, beside the data."""
        learned = ("rule", "items_learned", "same_users", "calibrator")
        state = {name: getattr(self._fitted, name) for name in learned}
        state["by_region"] = isinstance(self.rule, Regional)
        return to_tree({"name": self.name, "settings": self.settings, **state})

    @classmethod
    def from_tree(cls, tree: dict[str, Any], data: Dataset) -> Self:
        model = cls(tree["name"], **tree["settings"])
        restore: Any = Regional.restored if tree["by_region"] else from_tree
        rule = restore(model._kind, tree["rule"])
        calibrator = from_tree(Calibrator, tree["calibrator"])
        model._state = _Fitted(data, rule, tree["items_learned"], tree["same_users"], calibrator)
        return model

    @property
    def _fitted(self) -> _Fitted:
        if self._state is None:
            raise AfieldError("This model has not been fitted. Call fit(data) first.")
        return self._state

    def _stored_stars(self, pairs: Pairs) -> np.ndarray | None:
        """By the rule's short cut, where it has one and it still holds."""
        if not self._fitted.same_users or type(self.rule).stored_stars is Rule.stored_stars:
            return None
        pieces: list[Any] = threads.each(
            lambda rows: self.rule.stored_stars(pairs.users[rows], pairs.items[rows]),
            (slice(*span) for span in pairwise(_even_cuts(len(pairs.users)))),
        )
        return self._within_scale(pieces)

    def _forecast(self, asked: Queries) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        fitted, scale = self._fitted, self.data.scale
        if fitted.calibrator:
            stars = self._within_scale([fitted.rule.stars(asked)])
            chances = fitted.calibrator.chances(stars)
        else:
            chances = np.ascontiguousarray(fitted.rule.chances(asked), np.float32)
            stars = self._within_scale([_expected(chances, scale.levels, np.inf)])
        return stars, chances, _expected(chances, (scale.floors >= scale.liked) * 1.0, 1.0)

    def _within_scale(self, pieces: list[np.ndarray]) -> np.ndarray:
        stars, scale = np.concatenate(pieces, dtype=np.float32), self.data.scale
        if not _clipped(stars, scale.low, scale.high):
            raise AfieldError(f"{self.name} gave a prediction that is not a number. Fit it anew.")
        return stars

    def _usable(self, histories: Histories) -> np.ndarray:
        return ~np.isnan(histories.ratings) & (histories.items < self._fitted.items_learned)

    def _for_rule(self, asked: Queries) -> Queries:
        """Hide what the contract spares a rule: unrated visits, and places added since the fit."""
        if not (usable := self._usable(asked.histories)).all():
            asked = replace(asked, histories=asked.histories.where(usable))
        if not self._fitted.same_users:
            items = np.where(asked.items < self._fitted.items_learned, asked.items, -1)
            asked = replace(asked, items=items, stored=np.full_like(asked.stored, -1))
        return asked


def _tasks(asked: Queries) -> list[Queries]:
    """Cut the queries between people, into pieces that are each worth a thread."""
    if len(asked.items) <= _QUERIES_PER_TASK:
        return [asked]
    cuts = np.searchsorted(asked.starts, _even_cuts(len(asked.items))[:-1])
    edges = np.unique([*cuts, len(asked.histories)]).tolist()
    return [asked.between(first, stop) for first, stop in pairwise(edges)]


def _even_cuts(total: int) -> list[int]:
    """One piece, or an even number of equal ones, so that no thread is left with a long last."""
    pieces = 1 if total <= _QUERIES_PER_TASK else 2 * -(-total // (2 * _QUERIES_PER_TASK))
    return [piece * total // pieces for piece in range(pieces + 1)]


@kernel
def _clipped(stars: np.ndarray, low: float, high: float) -> bool:
    """Clip in place, and say whether all were finite."""
    finite = True
    for query in range(len(stars)):
        finite &= abs(stars[query]) < np.inf  # Fast math folds np.isfinite away.
        stars[query] = min(max(stars[query], low), high)
    return finite


@kernel
def _expected(chances: np.ndarray, values: np.ndarray, most: float) -> np.ndarray:
    means = np.empty(len(chances), np.float32)
    for query in range(len(chances)):
        mean = 0.0
        for level in range(len(values)):
            mean += chances[query, level] * values[level]
        means[query] = most if mean > most else mean
    return means


def star_model(name: str = DEFAULT, /, **settings: Any) -> StarModel:
    """A model of stars alone, by name: `star_model("svd", factors=100).fit(data)`."""
    return StarModel(name, **settings)
