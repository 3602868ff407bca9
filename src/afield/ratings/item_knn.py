"""`item-knn`: the baseline, plus how this person rated the places most like this one."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import polars as pl
from pydantic import Field

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.tags import Tags
from afield.ratings import descent
from afield.ratings.baseline import Baseline
from afield.ratings.contract import Parts, Queries, Rule
from afield.ratings.neighbours import Links, Pearson, jaccard_links
from afield.runtime.kernels import kernel

_DAMPING = {"pearson": 0.5, "jaccard": 12.0}


class ItemKnnSettings(descent.DescentSettings):
    similarity: Literal["pearson", "jaccard"] = "pearson"
    k: int = Field(40, ge=1, le=1_000_000)
    cap: int = Field(200, ge=1, le=1_000_000)
    shrinkage: float = Field(100, ge=0)
    damping: float | None = Field(None, ge=0)
    implicit: bool = False
    epochs: int = Field(10, ge=1, le=100_000)
    learning_rate: float = Field(0.005, gt=0, le=1000)


@dataclass(frozen=True, eq=False)
class ItemKnn(Rule):
    """Attempt 1 of the sparse-graph report. N is the k places in R(u) most similar to i.

        r_ui = b_ui + sum_N s_ij d_uj / (damping + sum_N s_ij) + |N|^-1/2 sum_N c_ij

    The c_ij are zero unless `implicit`, and then follow Koren's rule. For each review in turn,
    with e its error: c_ij += learning_rate (e |N|^-1/2 - regularisation c_ij). With no neighbour
    in the history, the answer is the baseline.
    """

    Settings = ItemKnnSettings

    settings: ItemKnnSettings
    baseline: Baseline
    pearson: Pearson | None
    labels: Tags
    pairs: np.ndarray  # the (i, j) that have a c_ij, as rising keys
    offsets: np.ndarray  # c; ends with a zero, which every other pair finds

    @classmethod
    def learn(cls, data: Dataset, settings: ItemKnnSettings) -> Self:
        baseline, pearson = Baseline.learn(data, settings), None
        if settings.similarity == "pearson":
            residuals = baseline.residuals(data.histories) / np.float32(descent.unit_of(data))
            pearson = Pearson.learn(data, residuals, settings.shrinkage, settings.cap)
        no_offsets = np.empty(0, np.int64), np.zeros(1, np.float32)
        rule = cls(settings, baseline, pearson, data.catalog.labels, *no_offsets)
        return rule._with_offsets(data) if settings.implicit else rule

    def stars(self, asked: Queries) -> np.ndarray:
        stars, residuals = self.baseline.split(asked)
        links = self._links(asked)
        _add_terms(stars, links.starts, self._terms(asked, links, residuals))
        return stars

    def parts(self, asked: Queries) -> Parts:
        residuals, links = self.baseline.residuals(asked.histories), self._links(asked)
        terms = self._terms(asked, links, residuals)
        return self.baseline.parts_with(asked, np.bincount(links.reviews, terms, len(residuals)))

    def updated(self, data: Dataset, settings: ItemKnnSettings) -> Self:
        pearson = self.pearson and self.pearson.grown(len(data.catalog))
        baseline = Baseline.learn(data, settings)
        return replace(self, baseline=baseline, pearson=pearson, labels=data.catalog.labels)

    def _links(self, asked: Queries) -> Links:
        k = self.settings.k
        return (
            self.pearson.links(asked, k) if self.pearson else jaccard_links(self.labels, asked, k)
        )

    def _terms(self, asked: Queries, links: Links, residuals: np.ndarray) -> np.ndarray:
        """What each link adds to its prediction."""
        damping = self.settings.damping
        damping = _DAMPING[self.settings.similarity] if damping is None else float(damping)
        terms = _weighted(*links, residuals, damping)
        if len(self.pairs):
            sizes = np.diff(links.starts)
            slots = _slots(self.pairs, _pairs(asked, links))
            terms += self.offsets[slots] / np.sqrt(sizes.repeat(sizes))
        return terms

    def _with_offsets(self, data: Dataset) -> Self:
        reviews, settings, unit = data.histories, self.settings, np.float32(descent.unit_of(data))
        asked = Queries.of(reviews, reviews.starts, reviews.items)
        residuals, links = self.baseline.residuals(reviews), self._links(asked)
        explained = np.zeros_like(residuals)
        _add_terms(explained, links.starts, self._terms(asked, links, residuals))
        keys = _pairs(asked, links)
        # A pair that only one person links would learn that one review by heart.
        counted = pl.Series("pair", keys).value_counts()
        pairs = counted.filter(pl.col("count") > 1)["pair"].sort().to_numpy(writable=True)
        offsets = np.zeros(len(pairs) + 1, np.float32)
        taken = links.starts, _slots(pairs, keys), (residuals - explained) / unit
        steps = settings.steps
        descent.descend(lambda: _epoch(*taken, offsets, *steps), len(data), settings, offsets)
        return replace(self, pairs=pairs, offsets=offsets * unit)


def _pairs(asked: Queries, links: Links) -> np.ndarray:
    targets = asked.items.astype(np.int64)[runs.owners(links.starts)]
    return targets << 32 | asked.histories.items[links.reviews]


def _slots(pairs: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Where each key is among the pairs, or -1."""
    if not len(pairs):
        return np.full(len(keys), -1)
    slots = np.minimum(np.searchsorted(pairs, keys), len(pairs) - 1)
    return np.where(pairs[slots] == keys, slots, -1)


@kernel
def _weighted(
    starts: np.ndarray,
    reviews: np.ndarray,
    similarities: np.ndarray,
    residuals: np.ndarray,
    damping: float,
) -> np.ndarray:
    terms = np.empty(len(reviews), np.float32)
    for query in range(len(starts) - 1):
        total = damping
        for link in range(starts[query], starts[query + 1]):
            total += similarities[link]
        for link in range(starts[query], starts[query + 1]):
            terms[link] = similarities[link] * residuals[reviews[link]] / total
    return terms


@kernel
def _add_terms(stars: np.ndarray, starts: np.ndarray, terms: np.ndarray) -> None:
    for query in range(len(stars)):
        total = 0.0
        for link in range(starts[query], starts[query + 1]):
            total += terms[link]
        stars[query] += total


@kernel
def _epoch(
    starts: np.ndarray,
    slots: np.ndarray,
    targets: np.ndarray,
    offsets: np.ndarray,
    rate: np.float32,
    regularisation: np.float32,
) -> float:
    squares = 0.0
    for review in range(len(targets)):
        first, stop = starts[review], starts[review + 1]
        c, error = 1 / np.sqrt(max(stop - first, 1)), np.float64(targets[review])
        for link in range(first, stop):
            error -= c * offsets[slots[link]]
        squares += error * error
        for link in range(first, stop):
            if slots[link] >= 0:
                offsets[slots[link]] += rate * (c * error - regularisation * offsets[slots[link]])
    return squares
