"""The words of reasons. Each phrase is made once, since lists for everyone repeat them often."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from afield.data import groups
from afield.data.catalog import Catalog
from afield.data.dataset import Dataset
from afield.data.tags import Tags
from afield.discovery.evidence import CROWD, FANS, KIND, LEAST_FANS

# Comes between reasons, and between kinds. No stored text holds it.
SEPARATOR = "\0"
_PLACES_KEPT = 200_000
_PHRASES_KEPT = 10_000


@dataclass(frozen=True, eq=False)
class Records:
    """What can be said of each place to anyone."""

    reviews: np.ndarray
    mean: np.ndarray
    words: Tags | None  # may end before the places that an update added

    @classmethod
    def of(cls, data: Dataset, words: Tags | None) -> Self:
        counts, reviews = data.item_counts, data.histories
        return cls(counts, groups.means(reviews.items, reviews.ratings, len(counts)), words)


class Label(NamedTuple):
    """A place in words."""

    item_id: str
    name: str
    kinds: str | None
    why_new: str
    record: str


class Labels:
    def __init__(self, catalog: Catalog, records: Records) -> None:
        self._catalog, self._records = catalog, records
        self.of = lru_cache(_PLACES_KEPT)(self._label)

    def why_not_new(self, tried: int, fill_in: bool, you: str) -> str:
        """`tried` is a trait that the place shares with the history, or -1."""
        kinds = self._catalog.kinds.names
        if tried < 0:
            text = "Its kind is unknown"
        elif tried < len(kinds):
            text = f"Familiar: {you} tried {kinds[tried]} before"
        else:
            text = f"Familiar: {you} tried another branch"
        return f"{text}\0Fills in for a new kind, as one of the least familiar" if fill_in else text

    def _label(self, place: int) -> Label:
        catalog, records = self._catalog, self._records
        kinds = catalog.kinds.of_place(place)
        record = ""
        if (reviews := int(records.reviews[place])) >= LEAST_FANS:
            record += f"\0Averages {records.mean[place]:.1f} over {reviews:,} reviews"
        words = records.words
        if words and place < len(words) and (said := words.of_place(place)):
            record += f"\0Reviews mention {', '.join(said)}"
        why_new = f"New to you: {', '.join(kinds[:3])}"
        joined = SEPARATOR.join(kinds) or None
        return Label(catalog.ids[place], catalog.name(place), joined, why_new, record)


@lru_cache(_PHRASES_KEPT)
def around_a_name(link: int, fans: int, rating: float, you: str) -> tuple[str, str]:
    """What comes before and after the name of the liked place that is cited."""
    if link == FANS:
        return f"\0{fans:,} people who liked ", f", as {you} did, rate it {rating:.1f}"
    opening = {KIND: "\0The same kind as ", CROWD: "\0Draws the same crowd as "}[link]
    return opening, f", which {you} rated {rating:g}"


@lru_cache(_PHRASES_KEPT)
def distance(tenths: int, whence: str) -> str:
    """From tenths of a kilometre, which are negative where unknown."""
    if tenths > 0:
        return f"\0{tenths / 10:.1f} km from {whence}"
    return f"\0Steps from {whence}" if tenths == 0 else ""
