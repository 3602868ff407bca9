"""Opening hours: at any minute of the week a place is open, shut or unknown."""

import re
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.tags import as_lists
from afield.errors import AfieldError

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
DAY = 24 * 60
WEEK = 7 * DAY

_MOMENT = re.compile(
    r"([a-z]{2,9})\.?,?\s*(?:at\s+)?([0-9]{1,2})(?:[:.h]?([0-9]{2}))?\s*(?:([ap])m)?"
)


@dataclass(frozen=True, eq=False)
class Hours:
    """Each place's open spans, as (opens, closes) in local minutes since Monday 00:00.

    A span starts on the day for which it is listed, and may close on the next, even past the end
    of the week. Bit d of `known_days` is set where the hours of day d (0 is Monday) are known.
    """

    starts: np.ndarray
    spans: np.ndarray
    known_days: np.ndarray

    @classmethod
    def of(cls, minutes: pl.Series, known_days: pl.Series) -> "Hours":
        """From a column of lists [opens, closes, opens, closes, ...] and one of day bits."""
        lengths = minutes.list.len().fill_null(0)
        flat = minutes.filter(lengths > 0).explode().drop_nulls().to_numpy().astype(np.int16)
        days = known_days.fill_null(0).to_numpy().astype(np.uint8)
        return cls(runs.starts_of(lengths.to_numpy() // 2), flat.reshape(-1, 2), days)

    def lists(self) -> pl.Series:
        return as_lists(2 * self.starts, pl.Series(self.spans.ravel()))

    def at(self, minute: int) -> tuple[np.ndarray, np.ndarray]:
        """Which places are known to be open at a minute of the week, and which are unknown."""
        opens, closes = self.spans.T
        inside = ((opens <= minute) & (minute < closes)) | (minute + WEEK < closes)
        is_open = np.diff(runs.kept(self.starts, inside)) > 0
        return is_open, ~is_open & (self.known_days >> (minute // DAY) & 1 == 0)

    def of_place(self, place: int) -> dict[str, str]:
        """The days that are known, each as "11:00-22:00" or "closed"."""
        spans = self.spans[self.starts[place] : self.starts[place + 1]].tolist()
        return {
            name: ", ".join(f"{_clock(a)}-{_clock(b)}" for a, b in spans if a // DAY == day)
            or "closed"
            for day, name in enumerate(DAYS)
            if self.known_days[place] >> day & 1
        }


def minute_of_week(moment: str) -> int:
    """Read a moment such as "Fri 19:00" or "friday 7pm".

    >>> minute_of_week("Tue 1:30am")
    1530
    """
    if found := _MOMENT.fullmatch(moment.strip().lower()):
        day, hour, minute, half = day_named(found[1]), int(found[2]), int(found[3] or 0), found[4]
        if day is not None and minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return day * DAY + minute_of_day(hour, minute, half)
    raise AfieldError(f'Cannot read the time {moment!r}. Give a day and a time, as "Fri 19:00".')


@lru_cache(maxsize=256)
def day_named(name: str) -> int | None:
    """The day, from 0 for Monday, whose name starts with these two letters or more."""
    start = name.strip(" .").lower()
    fitting = (day for day, full in enumerate(DAYS) if full.lower().startswith(start))
    return next(fitting, None) if len(start) > 1 else None


def minute_of_day(hour: int, minute: int, half: str | None) -> int:
    """`half` is "a" or "p" on a twelve-hour clock."""
    return 60 * (hour % 12 + 12 * (half == "p") if half else hour) + minute


def _clock(minute: int) -> str:
    return f"{minute % DAY // 60:02}:{minute % 60:02}"
