"""Examples to learn from: hide some visits, and set each beside places that were passed over."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from afield.data import runs
from afield.data.history import Histories
from afield.discovery.people import People
from afield.discovery.visits.area import Area, Gauge
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.outlook import Outlook, survey
from afield.discovery.visits.proposal import Pool, propose
from afield.discovery.visits.signals import signals
from afield.runtime.kernels import kernel

PASSED_OVER = 48
_MOST_VISITS = 16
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
    """Example e is the rows `starts[e]:starts[e + 1]`: one person, and places of one domain."""

    starts: np.ndarray
    signals: np.ndarray
    visited: np.ndarray
    # The log of how many of the pool's places each row stands for, which makes a softmax over the
    # rows an estimate of the softmax over the pool.
    standing_for: np.ndarray

    @classmethod
    def joined(cls, parts: list["Lessons"]) -> "Lessons":
        return cls(
            runs.starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
            np.concatenate([part.signals for part in parts]),
            np.concatenate([part.visited for part in parts]),
            np.concatenate([part.standing_for for part in parts]),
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
    hidden &= listed[reviews.items]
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
        pool = Pool.of(np.flatnonzero(listed & (area.domain + 1 == one)), outlook)
        who = owners[domains == one]
        history = past.take(who)
        leanings = Leanings.of(
            People.of(history), outlook, gauge, np.ones(len(history.items), bool)
        )
        starts, *rows = _sampled(
            pool, outlook, leanings, *_shuffled(later.take(who), random), random.random(len(who))
        )
        places, visited, standing_for = (column[: starts[-1]] for column in rows)
        yield Lessons(
            starts, signals(leanings, starts, places, outlook, area.facts), visited, standing_for
        )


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
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each person's visits, then places at even steps through the rough chance of the others."""
    most = len(offsets) * (PASSED_OVER + _MOST_VISITS + 1)
    starts = np.zeros(len(offsets) + 1, np.int64)
    places, visited = np.empty(most, np.int32), np.zeros(most, np.bool_)
    standing_for = np.zeros(most, np.float32)
    weights, spare = np.empty_like(pool.draw), np.empty_like(pool.draw)
    row = 0
    for person in range(len(offsets)):
        propose(weights, spare, pool, outlook, leanings, person)
        for place in leanings.items[leanings.starts[person] : leanings.starts[person + 1]]:
            if pool.position[place] >= 0:
                weights[pool.position[place]] = 0
        for place in visits[visit_starts[person] : visit_starts[person + 1]]:
            if pool.position[place] >= 0:
                weights[pool.position[place]] = 0
                if row < starts[person] + _MOST_VISITS:
                    places[row], visited[row] = place, True
                    row += 1
        step = 0.0
        for weight in weights:
            step += weight / PASSED_OVER
        ahead = offsets[person] * step
        for at in range(len(weights)):
            ahead -= weights[at]
            if ahead < 0:
                places[row], standing_for[row] = pool.places[at], np.log(max(step / weights[at], 1))
                row += 1
                ahead %= step
        starts[person + 1] = row
    return starts, places, visited, standing_for
