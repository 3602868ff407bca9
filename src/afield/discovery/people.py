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


# By place, and whether it stands for its whole chain.
_Visits = dict[tuple[int, bool], _Visit]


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
        union: _Visits = {}
        for visits in each:
            for key, visit in visits.items():
                other = union.get(key)
                # A place that let anyone down must not draw its look-alikes.
                if other is None or math.isnan(other.rating) or visit.rating < other.rating:
                    union[key] = visit
        apart = None
        if len(each) > 1:
            apart = Histories.joined([_history(visits, names)[0] for visits in each])
        return cls(*_history(union, names), np.full(1, -1, np.int32), apart)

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


def _visits(person: Person, user: int, data: Dataset, names: Names) -> _Visits:
    """The stored reviews, overridden by those typed. Of typed repeats the latest wins."""
    visits = {}
    if user >= 0:
        past = data.histories.between(user, user + 1)
        columns = past.items.tolist(), past.ratings.tolist(), past.days.tolist()
        visits = {(place, False): _Visit(r, day) for place, r, day in zip(*columns, strict=True)}
    typed = sorted(person.history, key=lambda review: review.date or datetime.date.max)
    places, chainwide = names.find([review.item for review in typed])
    keys = zip(places.tolist(), chainwide.tolist(), strict=True)
    for review, key in zip(typed, keys, strict=True):
        rating, scale = review.rating, data.scale
        if rating is None:
            rating = visits[key].rating if key in visits else math.nan
        elif not scale.low - (slack := 1e-6 * scale.width) <= rating <= scale.high + slack:
            raise AfieldError(
                f"The rating {rating:g} for {review.item!r} is off this data's scale. "
                f"Give one from {scale.low:g} to {scale.high:g}."
            )
        day = review.date.toordinal() - _EPOCH if review.date else math.nan
        visits[key] = _Visit(rating, day)
    return visits


def _history(visits: _Visits, names: Names) -> tuple[Histories, np.ndarray]:
    """With `People.chainwide`. A chain's rating goes under a branch that has none of its own."""
    filed = {place: visit for (place, whole), visit in visits.items() if not whole}
    own = set(filed)
    for (place, whole), visit in visits.items():
        if whole:
            branches = names.branches_of(np.array([place])).tolist() if place in own else [place]
            filed |= dict.fromkeys([x for x in branches if x not in own][:1], visit)
    ratings, days = [x.rating for x in filed.values()], [x.day for x in filed.values()]
    chainwide = np.array([place not in own for place in sorted(filed)], bool)
    return Histories.one(list(filed), ratings, days), chainwide
