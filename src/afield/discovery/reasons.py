"""Step 8 of a list: why is each place on it?"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from afield.data import groups
from afield.data.dataset import Dataset
from afield.data.tags import Tags
from afield.discovery.evidence import CROWD, FANS, KIND, LEAST_FANS, weigh
from afield.discovery.lists import Lists
from afield.discovery.novelty import Facts
from afield.discovery.people import People
from afield.discovery.visits.model import VisitModel

# Joins the parts of a list-valued cell. No stored text holds it.
SEPARATOR = "\0"
_PLACES_KEPT = 200_000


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


class Reasons:
    def __init__(self, data: Dataset, records: Records, visits: VisitModel, facts: Facts) -> None:
        self._catalog, self._scale = data.catalog, data.scale
        self._records, self._visits, self._facts = records, visits, facts
        self.label = lru_cache(_PLACES_KEPT)(self._label)
        self._kind = lru_cache(_PLACES_KEPT)(data.catalog.kinds.names.__getitem__)

    def of(self, people: People, lists: Lists, pinned: bool) -> list[str]:
        """Each entry's reasons, joined by SEPARATOR. Only a liked review is ever cited."""
        past, entries, scale = people.histories, lists.entries, self._scale
        liking = self._visits.gauge.warmth(past.ratings) * (past.ratings >= scale.liked)
        evidence = weigh(
            past.starts,
            past.items,
            liking,
            people.chainwide,
            entries.starts,
            entries.places,
            self._visits.outlook,
            self._facts,
        )
        cited = evidence.review[evidence.link > 0]
        sources = zip(past.items[cited].tolist(), past.ratings[cited].tolist(), strict=True)
        fan_stars = scale.middle + evidence.fan_warmth * (scale.width / 2)
        you = "you" if people.members is None else "one of you"
        whence = "the point you chose" if pinned else "your usual area"
        columns = entries.places, entries.new, lists.fill_in, lists.km, fan_stars
        columns += evidence.link, evidence.fans, evidence.tried  # type: ignore[assignment]
        written = []
        for place, new, fill_in, km, stars, link, fans, tried in zip(
            *(column.tolist() for column in columns), strict=True
        ):
            label = self.label(place)
            text = label.why_new if new else self._why_not_new(tried, fill_in, you)
            if link:
                source, rating = next(sources)
                name = self.label(source).name
                if link == FANS:
                    text += f"\0{fans:,} people who liked {name}, as {you} did, rate it {stars:.1f}"
                elif link == KIND:
                    text += f"\0The same kind as {name}, which {you} rated {rating:g}"
                elif link == CROWD:
                    text += f"\0Draws the same crowd as {name}, which {you} rated {rating:g}"
            if km >= 0.1:
                text += f"\0{km:.1f} km from {whence}"
            elif km >= 0:
                text += f"\0Steps from {whence}"
            written.append(text + label.record)
        return written

    def _why_not_new(self, tried: int, fill_in: bool, you: str) -> str:
        if tried < 0:
            text = "Its kind is unknown"
        elif tried < self._facts.kind_count:
            text = f"Familiar: {you} tried {self._kind(tried)} before"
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
