"""Steps 3 and 4 of a list together: a score for each shortlisted place."""

from dataclasses import dataclass, replace

import numpy as np

from afield.data import runs
from afield.discovery.candidates import Candidates
from afield.discovery.novelty import Facts
from afield.discovery.people import People
from afield.discovery.request import Request
from afield.discovery.shortlist import Shortlist
from afield.discovery.visits import signals
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.model import VisitModel
from afield.features.familiarity import Familiarity
from afield.ratings.contract import Queries
from afield.ratings.star_model import StarModel

# Someone who says where they are wants to stay closer than a reviewer's next visit usually is.
_NEARBY_KM = 5.0


@dataclass(frozen=True, eq=False)
class Scoring:
    stars: StarModel
    visits: VisitModel
    familiarity: Familiarity
    facts: Facts

    def candidates(
        self,
        request: Request,
        people: People,
        leanings: Leanings,
        short: Shortlist,
        adventure: np.ndarray,
    ) -> Candidates:
        stars, liked = self._forecast(people, short)
        if request.ranking == "visits":
            scores = self._chance_of_going(request, leanings, short) * liked
        elif request.ranking == "stars":
            scores = self._blend(people, short, stars, adventure)
        else:
            scores = self.visits.outlook.draw[short.places]
        scored = Candidates(
            short.starts, short.places, short.new, stars, liked, scores.astype(np.float64)
        )
        return scored.ranked(
            None if request.min_chance is None else liked >= np.float64(request.min_chance)
        )

    def _forecast(self, people: People, short: Shortlist) -> tuple[np.ndarray, np.ndarray]:
        """Expected stars and the chance of liking. A group's are those of its least keen."""
        members = people.members
        if members is None:
            asked = Queries.of(people.histories, short.starts, short.places)
            forecast = self.stars.forecast(replace(asked, stored=people.stored))
            return forecast.stars, forecast.chance_liked
        count = len(members)
        starts = np.arange(count + 1) * len(short.places)
        forecast = self.stars.forecast(Queries.of(members, starts, np.tile(short.places, count)))
        shape = count, len(short.places)
        return forecast.stars.reshape(shape).min(0), forecast.chance_liked.reshape(shape).min(0)

    def _chance_of_going(
        self, request: Request, leanings: Leanings, short: Shortlist
    ) -> np.ndarray:
        """The chance that this is the eligible place to which the person goes next."""
        outlook, who = self.visits.outlook, runs.owners(short.starts)
        rows = signals.of(leanings, short.starts, short.places, outlook, self.facts)
        odds = np.exp(self.visits.scorer(rows)[:, 0].astype(np.float64).clip(-300, 300))
        if leanings.pinned:
            squared = np.square(outlook.points[short.places] - leanings.origin[who]).sum(axis=1)
            odds /= 1 + squared / (request.within_km or _NEARBY_KM) ** 2
        return odds / np.bincount(who, odds)[who] * short.share[who]

    def _blend(
        self, people: People, short: Shortlist, stars: np.ndarray, adventure: np.ndarray
    ) -> np.ndarray:
        """Eq. 3 of the divergent-recommendations report, with familiarity counted against."""
        scale, a = self.stars.data.scale, adventure[runs.owners(short.starts)]
        bottom = min(scale.low, 0)
        rating = (stars - bottom) / (scale.high - bottom)
        unfamiliar = 1 - self.familiarity.of(people.histories, short.starts, short.places)
        # At a = 1 every new kind ties, and stars decide.
        return np.maximum(1 - a, 1e-4) * rating + a * unfamiliar
