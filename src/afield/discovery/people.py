"""Step 1 of a list: who is it for? A stored user, a stranger and a group are all histories."""

import datetime
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.discovery.names import Names
from afield.discovery.request import Person
from afield.errors import AfieldError

_EPOCH = datetime.date(1970, 1, 1).toordinal()


class _Visit(NamedTuple):
    rating: float
    day: float
    chainwide: bool


@dataclass(frozen=True, eq=False)
class People:
    histories: Histories
    # For each review, whether it is of a whole chain. It is filed under the chain's most reviewed
    # branch, and says nothing of where the person goes.
    chainwide: np.ndarray
    stored: np.ndarray  # the user whose stored history this is exactly, else -1
    # For one group, whose history is the union of its members': each member's own.
    members: Histories | None = None

    @classmethod
    def of(cls, histories: Histories, stored: np.ndarray | None = None) -> Self:
        """People whose reviews are each of one particular place."""
        stored = np.full(len(histories), -1, np.int32) if stored is None else stored
        return cls(histories, np.zeros(len(histories.items), bool), stored)

    @classmethod
    def asking(cls, members: Sequence[Person], data: Dataset, names: Names) -> Self:
        """The one person, or the one group, that a request is for."""
        users = [_user(member, data) for member in members]
        if len(members) == 1 and not members[0].history:
            return cls.of(data.histories.take(stored := np.array(users, np.int32)), stored)
        each = [_visits(*pair, data, names) for pair in zip(members, users, strict=True)]
        union: dict[int, _Visit] = {}
        for visits in each:
            for place, visit in visits.items():
                other = union.get(place)
                # A place that let anyone down must not draw its look-alikes.
                if other is None or math.isnan(other.rating) or visit.rating < other.rating:
                    union[place] = visit
        chainwide = np.array([union[place].chainwide for place in sorted(union)], bool)
        apart = Histories.joined([_history(visits) for visits in each]) if len(each) > 1 else None
        return cls(_history(union), chainwide, np.full(1, -1, np.int32), apart)

    @classmethod
    def joined(cls, each: Sequence["People"]) -> Self:
        """Several people, none of them a group, as one batch."""
        histories = Histories.joined([one.histories for one in each])
        chainwide = np.concatenate([one.chainwide for one in each])
        return cls(histories, chainwide, np.concatenate([one.stored for one in each]))

    def __len__(self) -> int:
        return len(self.histories)

    def take(self, rows: np.ndarray) -> "People":
        """The chosen people, whose rows are distinct and in rising order."""
        if len(rows) == len(self):
            return self
        reviews = runs.gather(self.histories.starts, rows)[1]
        return People(self.histories.take(rows), self.chainwide[reviews], self.stored[rows])


def _user(person: Person, data: Dataset) -> int:
    if person.user is None:
        return -1
    if (user := data.users.code(person.user)) < 0:
        raise AfieldError(
            f"The user {person.user!r} is not in this model. "
            "Check the id, or give this person's ratings as a history."
        )
    return user


def _visits(person: Person, user: int, data: Dataset, names: Names) -> dict[int, _Visit]:
    """The stored reviews, overridden by those typed. Of typed repeats the latest wins."""
    visits = {}
    if user >= 0:
        past = data.histories.between(user, user + 1)
        columns = past.items.tolist(), past.ratings.tolist(), past.days.tolist()
        visits = {place: _Visit(r, day, False) for place, r, day in zip(*columns, strict=True)}
    typed = sorted(person.history, key=lambda review: review.date or datetime.date.max)
    places, chainwide = names.find([review.item for review in typed])
    for review, place, whole in zip(typed, places.tolist(), chainwide.tolist(), strict=True):
        rating, scale = review.rating, data.scale
        if rating is None:
            rating = visits[place].rating if place in visits else math.nan
        elif not scale.low <= rating <= scale.high:
            raise AfieldError(
                f"The rating {rating:g} for {review.item!r} is off this data's scale. "
                f"Give one from {scale.low:g} to {scale.high:g}."
            )
        day = review.date.toordinal() - _EPOCH if review.date else math.nan
        visits[place] = _Visit(rating, day, whole)
    return visits


def _history(visits: dict[int, _Visit]) -> Histories:
    ratings, days = [v.rating for v in visits.values()], [v.day for v in visits.values()]
    return Histories.one(list(visits), ratings, days)
