"""Signals of a place's own: how it is doing, how it is rated, and whom it draws."""

import numpy as np

from afield.data import runs
from afield.data.history import Histories
from afield.discovery.visits.area import YEAR, Area, Gauge

# A person's history is compared with a place on the first few signals: those of their habits.
HABITS = 5
STARS, DRAW = 2, 5


class Standing:
    """Sums and means over each place's reviews up to `gauge.now`."""

    def __init__(self, area: Area, reviews: Histories, gauge: Gauge) -> None:
        self._area, self._reviews, self._gauge = area, reviews, gauge
        self._count = count = len(area.places)
        self.ages, self.warmth = gauge.ages(reviews.days), gauge.warmth(reviews.ratings)
        self.recent = np.exp(-2 * self.ages)
        self._visits = np.bincount(reviews.items, minlength=count)
        # A place with no review counts as old and forgotten, never as just opened.
        self._latest = np.full(count, self.ages.max(initial=1))
        np.minimum.at(self._latest, reviews.items, self.ages)
        self._oldest = self._latest.copy()
        np.maximum.at(self._oldest, reviews.items, self.ages)
        draw = self._total(self.recent * (0.6 + 0.4 * self.warmth)) + 0.01 * self._visits + 0.05
        draw /= 1 - 0.75 * np.exp(-2 * self._oldest)  # A new place has had little time.
        self.draw = (draw / draw.sum()).astype(np.float32)

    def signals(self, crowd: np.ndarray) -> np.ndarray:
        """Places by signals. `crowd` is the share of the region's draw that is close to each."""
        ages, warmth, recent, total, mean = (
            self.ages,
            self.warmth,
            self.recent,
            self._total,
            self._mean,
        )
        lengths = self._reviews.lengths[self._reviews.owners].astype(np.float32)
        activity, always, slowly = np.log(lengths), np.ones_like(ages), np.exp(-0.4 * ages)
        columns = [
            np.log(self._visits + 1),
            np.log(self._oldest + 0.05),
            mean(warmth, always, 4),
            mean(activity, always, 3),
            self._area.price,
            np.log(self.draw * self._count),
            # Against one another, these tell a rising place from a fading one.
            *(np.log(total(np.exp(-pace * ages)) + 0.2) for pace in (12, 4, 1.3)),
            np.log(total(slowly) + 0.2),
            np.log(self._latest + 0.05),
            mean(self._in_season(), slowly, 2),
            np.log(total(recent * activity) + 0.3),
            np.log(total(recent * (lengths > 1) / np.sqrt(lengths)) + 0.05),
            mean(lengths == 1, always, 3),
            mean(activity, recent, 1.5),
            mean(warmth, recent, 2),
            mean(self._journeys(), lengths > 1, 3),
            *self._kinds_fortunes(),
            np.log(self._branches()),
            np.log(crowd + 1e-4),
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _total(self, weights: np.ndarray) -> np.ndarray:
        return np.bincount(self._reviews.items, weights, self._count)

    def _mean(self, values: np.ndarray, weights: np.ndarray, shrinkage: float) -> np.ndarray:
        """Relative to the region's, towards which it is shrunk."""
        usual = (values * weights).sum(dtype=np.float64) / max(weights.sum(dtype=np.float64), 1e-9)
        return self._total((values - usual) * weights) / (self._total(weights) + shrinkage)

    def _in_season(self) -> np.ndarray:
        """Whether each review was written in the months of the year that are now coming."""
        return (self._reviews.days - np.float32(self._gauge.now)) % YEAR < YEAR / 3

    def _journeys(self) -> np.ndarray:
        """The log of how far each review's place is from its author's others."""
        reviews, points = self._reviews, self._area.points
        located = ~np.isnan(points[:, 0])
        if not located.any():
            return np.zeros(len(reviews.items))
        offsets = np.nan_to_num(points - points[located].mean(axis=0))
        others = np.maximum(reviews.lengths - 1, 1)[reviews.owners]
        squared = np.zeros(len(others))
        for axis in offsets.T:
            own = axis[reviews.items]
            rest = np.bincount(reviews.owners, own, len(reviews))[reviews.owners] - own
            squared += (rest / others - own) ** 2
        return np.log1p(np.sqrt(squared))

    def _kinds_fortunes(self) -> list[np.ndarray]:
        """The log share of the draw that a place's kinds have, in all and for each place."""
        facts, owners = self._area.facts, runs.owners(self._area.facts.starts)
        places, kinds = (x[facts.traits < facts.kind_count] for x in (owners, facts.traits))
        reviewed = self._visits > 0
        share = np.bincount(kinds, self.draw[places]) + 1e-4
        each = share * max(reviewed.sum(), 1) / (np.bincount(kinds, reviewed[places]) + 3)
        counts = np.maximum(np.bincount(places, minlength=self._count), 1)
        return [np.bincount(places, np.log(x[kinds]), self._count) / counts for x in (share, each)]

    def _branches(self) -> np.ndarray:
        facts, branches = self._area.facts, np.ones(self._count)
        chain = facts.traits >= facts.kind_count
        branches[runs.owners(facts.starts)[chain]] = np.bincount(facts.traits)[facts.traits[chain]]
        return branches
