"""Confidence intervals for ratios of sums, such as a mean error or a mean recall.

One person's rows rise and fall together, so the person is the unit of sampling. The delta method
gives what a bootstrap over people would, in one pass and with no seed.
"""

from dataclasses import dataclass

import numpy as np

_Z_95 = 1.959964


@dataclass(frozen=True, eq=False)
class Estimate:
    """A figure, and how far each person pulls it from where the others would leave it.

    Estimates over the same people subtract, which pairs them.
    """

    value: float  # NaN where there was nothing to count
    pulls: np.ndarray
    people: int

    @classmethod
    def ratio(cls, above: np.ndarray, below: np.ndarray, person: np.ndarray) -> "Estimate":
        """sum(above) / sum(below), where `person` is a code for whose each row is."""
        tops, bottoms = np.bincount(person, above), np.bincount(person, below)
        if not (total := bottoms.sum()):
            return cls(np.nan, np.zeros(len(tops)), 0)
        value = tops.sum() / total
        return cls(value, (tops - value * bottoms) / total, int(np.count_nonzero(bottoms)))

    def root(self) -> "Estimate":
        root = float(np.sqrt(self.value))
        return Estimate(root, self.pulls / (2 * root) if root else self.pulls, self.people)

    def __sub__(self, other: "Estimate") -> "Estimate":
        people = min(self.people, other.people)
        return Estimate(self.value - other.value, self.pulls - other.pulls, people)

    def columns(self, name: str) -> dict[str, float]:
        """The figure and the ends of its 95% interval, which one person alone cannot give."""
        reach = np.nan
        if self.people > 1:
            reach = _Z_95 * np.sqrt(np.square(self.pulls).sum() * self.people / (self.people - 1))
        ends = {f"{name}_low": self.value - reach, f"{name}_high": self.value + reach}
        return {name: self.value, **ends}
