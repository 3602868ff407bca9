"""Steps 2 to 7 in turn, for many people at a time."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from afield.data import runs
from afield.discovery.eligible import Limits
from afield.discovery.people import People
from afield.discovery.request import Request
from afield.discovery.routes import Route, pin
from afield.discovery.scoring import Scoring
from afield.discovery.shortlist import Candidates, Shortlist
from afield.discovery.variety import Compromise, Variety
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.nearness import NOWHERE
from afield.runtime.threads import spans

_LEAST_WIDTH = 48
_WIDENING = 6
# How many (person, place) pairs are in hand at a time.
_PAIRS = 50_000


class Shortfall(NamedTuple):
    """Why one person's list is not as asked."""

    compromise: Compromise
    eligible: int  # places that they could be offered, before `min_chance`
    likely: int  # and after it


@dataclass(frozen=True, eq=False)
class Lists:
    entries: Candidates
    fill_in: np.ndarray
    km: np.ndarray  # from each person's origin; NaN where unknown
    origin: np.ndarray  # for each person
    shortfalls: dict[int, Shortfall]


@dataclass(frozen=True, eq=False)
class Lister:
    """Makes the lists of one request."""

    request: Request
    scoring: Scoring
    variety: Variety
    limits: Limits
    region: np.ndarray  # of each place

    def lists(self, people: People, routes: list[Route], adventure: np.ndarray) -> Lists:
        origin = np.empty((len(people), 3), np.float32)
        shortfalls: dict[int, Shortfall] = {}
        pieces = [
            piece
            for route in routes
            for piece in self._along(route, people, adventure, origin, shortfalls)
        ]
        entries = _in_order(pieces, len(people))
        fill_in = np.zeros(len(entries.places), bool)
        for person, (compromise, *_) in shortfalls.items():
            rows = slice(entries.starts[person], entries.starts[person + 1])
            fill_in[rows] = np.isin(compromise.chosen, compromise.fill_ins)
        points = self.scoring.visits.outlook.points[entries.places]
        gaps = points - origin[runs.owners(entries.starts)]
        km = np.where(points[:, 0] == NOWHERE, np.nan, np.sqrt(np.einsum("ea,ea->e", gaps, gaps)))
        return Lists(entries, fill_in, km, origin, shortfalls)

    def _along(
        self,
        route: Route,
        everyone: People,
        adventure: np.ndarray,
        origin: np.ndarray,
        shortfalls: dict[int, Shortfall],
    ) -> Iterator[tuple[np.ndarray, Candidates]]:
        """Lists and whose they are. A shortlist that cannot fill a list is widened until it can."""
        request, visits, pool = self.request, self.scoring.visits, route.eligible.pool
        size, by_stars = max(len(pool.places), 1), request.ranking == "stars"
        width = max(_LEAST_WIDTH, 4 * request.n) if request.ranking == "visits" else size
        point, waiting = pin(request, route, visits.outlook), route.people
        while len(waiting):
            unfilled = []
            for first, stop in spans(len(waiting), 1 + _PAIRS // min(2 * width, size)):
                rows = waiting[first:stop]
                people = everyone.take(rows)
                here = self.region[people.histories.items] == route.region
                leanings = Leanings.of(people, visits.outlook, visits.gauge, here, point)
                origin[rows] = leanings.origin
                short = Shortlist.of(
                    pool, visits.outlook, leanings, self.scoring.facts, self.limits, width
                )
                candidates = self.scoring.candidates(
                    request, people, leanings, short, adventure[rows]
                )
                dial = np.full(len(rows), np.nan) if by_stars else adventure[rows]
                chosen, full = self.variety.choose(candidates, dial)
                starts = np.arange(np.count_nonzero(full) + 1) * request.n
                yield rows[full], candidates.picked(starts, chosen[full].ravel())
                for at in np.flatnonzero(~full & short.whole).tolist():
                    one, history = candidates.of_person(at), people.histories.between(at, at + 1)
                    familiarity = self.scoring.familiarity.of(history, one.starts, one.places)
                    compromise = self.variety.compromise(one, dial[at], familiarity)
                    offered = int(short.starts[at + 1] - short.starts[at])
                    shortfalls[int(rows[at])] = Shortfall(compromise, offered, len(one.places))
                    yield (
                        rows[at : at + 1],
                        one.picked(np.array([0, len(compromise.chosen)]), compromise.chosen),
                    )
                unfilled.append(rows[~full & ~short.whole])
            waiting, width = np.concatenate(unfilled), width * _WIDENING


def _in_order(pieces: list[tuple[np.ndarray, Candidates]], people: int) -> Candidates:
    if len(pieces) == 1:
        return pieces[0][1]
    owners = np.concatenate([rows.repeat(np.diff(piece.starts)) for rows, piece in pieces])
    order = np.argsort(owners, kind="stable")
    columns = (
        np.concatenate([getattr(piece, part.name) for _, piece in pieces])[order]
        for part in fields(Candidates)[1:]
    )
    return Candidates(runs.starts_of(np.bincount(owners, minlength=people)), *columns)
