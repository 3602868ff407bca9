"""What people have tried. A stored user and a stranger are the same thing: a history."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from afield.data import runs

_LAST_DAY = 1_000_000


@dataclass(frozen=True, eq=False)
class Histories:
    """Several people's reviews end to end: person p's are at `starts[p]:starts[p + 1]`.

    Within a history, items are distinct and in rising order.
    """

    starts: np.ndarray  # int64
    items: np.ndarray  # int32 codes in the catalogue
    ratings: np.ndarray  # float32; NaN for a visit with no rating
    days: np.ndarray  # float32 whole days since 1970; NaN where unknown

    @classmethod
    def one(
        cls,
        items: Sequence[int] | np.ndarray = (),
        ratings: Sequence[float] | np.ndarray = (),
        days: Sequence[float] | np.ndarray | None = None,
    ) -> "Histories":
        """One person's history, from reviews of distinct items in any order."""
        codes = np.asarray(items, np.int32)
        order = np.argsort(codes)
        when = np.full(len(codes), np.nan) if days is None else days
        return cls(
            np.array([0, len(codes)], np.int64),
            codes[order],
            np.asarray(ratings, np.float32)[order],
            np.asarray(when, np.float32)[order],
        )

    @classmethod
    def joined(cls, parts: Sequence["Histories"]) -> "Histories":
        return cls(
            runs.starts_of(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.items for part in parts]),
            np.concatenate([part.ratings for part in parts]),
            np.concatenate([part.days for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    @cached_property
    def owners(self) -> np.ndarray:
        """The person who wrote each review."""
        return runs.owners(self.starts)

    @cached_property
    def in_time_order(self) -> np.ndarray:
        """The reviews by person and then by day, undated ones last.

        Ties are shuffled by a hash, since neighbouring codes are often alike.
        """
        day = np.nan_to_num(self.days, nan=_LAST_DAY).clip(-_LAST_DAY, _LAST_DAY) + _LAST_DAY
        shuffled = self.items.astype(np.int64) * 2654435761 >> 16 & 0x7FF
        keys = self.owners.astype(np.int64) << 32 | day.astype(np.int64) << 11 | shuffled
        return np.argsort(keys, kind="stable")

    def take(self, people: np.ndarray) -> "Histories":
        """The chosen people's histories. -1 gives an empty one."""
        return self._picked(*runs.gather(self.starts, people))

    def between(self, first: int, stop: int) -> "Histories":
        """The histories of people first to stop - 1, without a copy."""
        starts = self.starts[first : stop + 1]
        return self._picked(starts - starts[0], slice(starts[0], starts[-1]))

    def where(self, keep: np.ndarray) -> "Histories":
        """The same people, with only the reviews marked in `keep`."""
        return self._picked(runs.kept(self.starts, keep), keep)

    def _picked(self, starts: np.ndarray, rows: np.ndarray | slice) -> "Histories":
        return Histories(starts, self.items[rows], self.ratings[rows], self.days[rows])
