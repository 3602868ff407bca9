"""One region's share of the data. Regions are nearly disjoint, so each is learned by itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from afield.data import regions, runs
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.discovery.novelty import Facts

# "Lately" is the time in which this share of the reviews were written, and at most a year.
_LATELY_SHARE = 0.2
YEAR = 365.0


class Gauge(NamedTuple):
    """How to read dates and ratings, whatever the data's pace and scale."""

    now: float  # a day; NaN where there are no dates
    lately: float  # in days
    middle: float
    width: float

    @classmethod
    def of(cls, data: Dataset) -> "Gauge":
        days = data.histories.days
        dated = days[~np.isnan(days)]
        span = data.present - np.quantile(dated, 1 - _LATELY_SHARE) if len(dated) else YEAR
        lately = float(np.clip(span, 1, YEAR))
        return cls(data.present + 1, lately, data.scale.middle, data.scale.width)

    def ages(self, days: np.ndarray) -> np.ndarray:
        """How long ago, in units of `lately`. An undated review is one unit old."""
        ages = np.maximum(np.float32(self.now) - days, 0) / np.float32(self.lately)
        return np.where(np.isnan(ages), np.float32(1), ages)

    def warmth(self, ratings: np.ndarray) -> np.ndarray:
        """From -1 to 1, and under zero for a let-down. An unrated visit counts as a fair one."""
        warmth = (ratings - np.float32(self.middle)) * np.float32(2 / self.width)
        return np.where(np.isnan(warmth), np.float32(0.25), warmth)


@dataclass(frozen=True, eq=False)
class Area:
    """Places are numbered from zero within the area."""

    places: np.ndarray  # their codes in the catalogue
    reviews: Histories  # of everyone who has been here
    facts: Facts
    points: np.ndarray
    price: np.ndarray
    domain: np.ndarray  # the first of each place's, or -1


def areas(data: Dataset, region: np.ndarray, facts: Facts) -> Iterator[Area]:
    catalog, domains = data.catalog, data.catalog.domains
    domain = np.full(len(catalog), -1, np.int32)
    domain[runs.owners(domains.starts)[::-1]] = domains.codes[::-1]
    for places, _, reviews in regions.split(data.histories, region):
        points = catalog.points[places].astype(np.float32)
        yield Area(
            places, reviews, facts.take(places), points, catalog.price[places], domain[places]
        )
