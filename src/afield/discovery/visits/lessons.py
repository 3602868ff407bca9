"""Examples to learn from: hide some visits, and set each beside places that were passed over."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from afield.data.history import Histories
from afield.discovery.people import People
from afield.discovery.visits import signals
from afield.discovery.visits.area import Area, Gauge
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.outlook import Outlook, survey
from afield.discovery.visits.proposal import Pool, leave_out, propose, room_for, usual_weights
from afield.runtime.kernels import kernel

_MEMBERS = 48
_MOST_VISITS = 12
_HIDDEN_SHARE = 0.25
_EMPTY_SHARE = 0.05


@dataclass(frozen=True)
class Hiding:
    """Hide the visits from `day` for `horizon` days, or with no day a random share of them."""

    day: float | None
    horizon: float
    people: int  # at most this many examples
    seed: int


@dataclass(frozen=True, eq=False)
class Lessons:
    """Examples by members. An example is one person, and its members are places of one domain."""

    signals: np.ndarray
    visited: np.ndarray
    # The log of how many of the pool's places each member stands for, which makes a softmax over
    # the members an estimate of the softmax over the pool. It is -inf for padding.
    standing_for: np.ndarray

    @classmethod
    def joined(cls, parts: list["Lessons"], width: int) -> "Lessons":
        none = np.empty((0, _MEMBERS), np.float32)
        return cls(
            np.concatenate([none.reshape(0, _MEMBERS, width), *(x.signals for x in parts)]),
            np.concatenate([none > 0, *(x.visited for x in parts)]),
            np.concatenate([none, *(x.standing_for for x in parts)]),
        )


def lessons(area: Area, gauge: Gauge, hiding: Hiding) -> Iterator[Lessons]:
    """Every signal is worked out from the reviews that are not hidden, as it is when serving."""
    reviews, random = area.reviews, np.random.default_rng(hiding.seed)
    if hiding.day is None:
        hidden = random.random(len(reviews.items)) < _HIDDEN_SHARE
        shown = ~hidden
    else:
        shown = reviews.days < hiding.day
        hidden = (reviews.days >= hiding.day) & (reviews.days < hiding.day + hiding.horizon)
        gauge = gauge._replace(now=hiding.day)
    past = reviews.where(shown)
    # A place's being listed before its first review would give away that one is coming.
    listed = np.bincount(past.items, minlength=len(area.places)) > 0
    # A visit that ended in a let-down is not one to bring about.
    hidden &= listed[reviews.items] & (gauge.warmth(reviews.ratings) >= 0)
    if not hidden.any():
        return
    outlook = survey(area, past, gauge, hiding.seed)
    domain = area.domain[reviews.items] + np.int64(1)
    examples = np.unique(domain[hidden] * len(reviews) + reviews.owners[hidden])
    empty = past.lengths[examples % len(reviews)] == 0
    examples = examples[~empty | (random.random(len(empty)) < _EMPTY_SHARE)]
    examples = np.sort(random.permutation(examples)[: hiding.people])
    domains, owners = np.divmod(examples, len(reviews))
    later = reviews.where(hidden)
    for one in np.unique(domains):
        pool = Pool.of(
            np.flatnonzero(listed & (area.domain + 1 == one)),
            outlook,
            area.facts,
            usual_weights(outlook),
        )
        who = owners[domains == one]
        history = past.take(who)
        leanings = Leanings.of(
            People.of(history), outlook, gauge, np.ones(len(history.items), bool)
        )
        visits = _shuffled(later.take(who), random)
        places, *rest = _sampled(pool, outlook, leanings, *visits, random.random(len(who)))
        starts = np.arange(len(who) + 1) * _MEMBERS
        rows = signals.of(leanings, starts, places.ravel(), outlook, area.facts)
        yield Lessons(rows.reshape(*places.shape, -1), *rest)


def _shuffled(visits: Histories, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    return visits.starts, visits.items[np.argsort(visits.owners + random.random(len(visits.items)))]


@kernel
def _sampled(
    pool: Pool,
    outlook: Outlook,
    leanings: Leanings,
    visit_starts: np.ndarray,
    visits: np.ndarray,
    offsets: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each person's visits, then places at even steps through the rough chance of the others."""
    shape = len(offsets), _MEMBERS
    places, visited = np.full(shape, pool.places[0], np.int32), np.zeros(shape, np.bool_)
    standing_for = np.full(shape, -np.inf, np.float32)
    room = room_for(pool)
    weights = room[0]
    for person in range(len(offsets)):
        propose(room, pool, outlook, leanings, person)
        member = 0
        leave_out(
            weights, pool, leanings.items[leanings.starts[person] : leanings.starts[person + 1]]
        )
        for place in visits[visit_starts[person] : visit_starts[person + 1]]:
            if pool.position[place] >= 0:
                weights[pool.position[place]] = 0
                if member < _MOST_VISITS:
                    places[person, member], visited[person, member] = place, True
                    standing_for[person, member] = 0
                    member += 1
        step = 0.0
        for weight in weights:
            step += weight / (_MEMBERS - member)
        ahead = offsets[person] * step
        for at in range(len(weights)):
            ahead -= weights[at]
            if ahead < 0 and member < _MEMBERS:
                places[person, member] = pool.places[at]
                standing_for[person, member] = np.log(max(step / weights[at], 1))
                member += 1
                ahead %= step
    return places, visited, standing_for
