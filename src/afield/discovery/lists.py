"""Steps 2 to 7 in turn, for many people at a time."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from afield.data import runs
from afield.discovery.candidates import Candidates
from afield.discovery.eligible import Limits
from afield.discovery.people import People
from afield.discovery.request import Request
from afield.discovery.routes import Route, pin
from afield.discovery.scoring import Scoring
from afield.discovery.shortlist import Shelves, shortlist, widening
from afield.discovery.variety import Compromise, Variety
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.nearness import NOWHERE
from afield.runtime.threads import spans

# How many (person, place) pairs are in hand at a time: few enough that their signals stay cached.
_PAIRS = 12_000


class Shortfall(NamedTuple):
    """Why one person's list is not as asked."""

    compromise: Compromise
    eligible: int  # shortlisted places, which for a short list are all that could be offered
    likely: int  # those of them that pass `min_chance`


@dataclass(frozen=True, eq=False)
class Lists:
    entries: Candidates
    fill_in: np.ndarray
    km: np.ndarray  # from each person's origin; NaN where unknown
    origin: np.ndarray  # for each person
    shortfalls: dict[int, Shortfall]


@dataclass(frozen=True, eq=False)
class Brief:
    """One request, made ready, and the people it is for."""

    request: Request
    people: People
    adventure: np.ndarray  # each person's
    variety: Variety
    limits: Limits


class Lister:
    """Makes the lists of one brief, once."""

    def __init__(self, brief: Brief, scoring: Scoring, region: np.ndarray) -> None:
        self._brief, self._scoring, self._region = brief, scoring, region
        self._origin = np.empty((len(brief.people), 3), np.float32)
        self._pieces: list[tuple[np.ndarray, Candidates]] = []
        self._shortfalls: dict[int, Shortfall] = {}

    def lists(self, routes: list[Route]) -> Lists:
        for route in routes:
            self._follow(route)
        entries = Candidates.joined(self._pieces, len(self._origin))
        fill_in = np.zeros(len(entries.places), bool)
        for person, (compromise, *_) in self._shortfalls.items():
            fill_in[entries.starts[person] : entries.starts[person + 1]] = compromise.fill_in
        points = self._scoring.visits.outlook.points[entries.places]
        gaps = points - self._origin[runs.owners(entries.starts)]
        km = np.where(points[:, 0] == NOWHERE, np.nan, np.sqrt((gaps * gaps).sum(axis=1)))
        return Lists(entries, fill_in, km, self._origin, self._shortfalls)

    def _follow(self, route: Route) -> None:
        waiting = route.people
        for shelves in widening(self._brief.request, route.eligible):
            each = min(int(shelves.starts[-1]), len(route.eligible.pool.places) + 1)
            batches = spans(len(waiting), 1 + _PAIRS // each)
            waiting = np.concatenate([self._try(route, shelves, waiting[a:b]) for a, b in batches])
            if not len(waiting):
                return

    def _try(self, route: Route, shelves: Shelves, rows: np.ndarray) -> np.ndarray:
        """Make the lists that this size of shortlist allows, and return who is still waiting."""
        brief, scoring, visits = self._brief, self._scoring, self._scoring.visits
        request, people, adventure = brief.request, brief.people.take(rows), brief.adventure[rows]
        here = self._region[people.histories.items] == route.region
        point = pin(request, route, visits.outlook)
        leanings = Leanings.of(people, visits.outlook, visits.gauge, here, point)
        self._origin[rows] = leanings.origin
        pool = route.eligible.pool
        short = shortlist(pool, visits.outlook, leanings, scoring.facts, brief.limits, shelves)
        candidates = scoring.candidates(request, people, leanings, short, adventure)
        # The blend by stars has the dial in its score.
        dial = np.full(len(rows), np.nan) if request.ranking == "stars" else adventure
        chosen, done = brief.variety.choose(candidates, dial)
        starts = np.arange(np.count_nonzero(done) + 1) * request.n
        self._pieces.append((rows[done], candidates.picked(starts, chosen[done].ravel())))
        for at in np.flatnonzero(~done & (short.whole | shelves.by_sort)).tolist():
            one = candidates.as_one(np.arange(*candidates.starts[at : at + 2]))
            history = people.histories.between(at, at + 1)
            familiarity = scoring.familiarity.of(history, one.starts, one.places)
            compromise = brief.variety.compromise(one, dial[at], familiarity)
            if short.whole[at] or not compromise.wants_places:
                done[at], offered = True, int(short.starts[at + 1] - short.starts[at])
                self._shortfalls[int(rows[at])] = Shortfall(compromise, offered, len(one.places))
                self._pieces.append((rows[at : at + 1], one.as_one(compromise.chosen)))
        return rows[~done]
