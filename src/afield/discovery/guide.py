"""Everything that makes lists, put together from what a fit learned."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np

from afield.data.dataset import Dataset
from afield.data.tags import Tags
from afield.discovery import notes
from afield.discovery.answer import Answer
from afield.discovery.dial import Appetite
from afield.discovery.eligible import Limits, Pools
from afield.discovery.lists import Brief, Lister, Lists
from afield.discovery.names import Names
from afield.discovery.novelty import Facts
from afield.discovery.people import People
from afield.discovery.phrases import Labels, Records
from afield.discovery.reach import Reach
from afield.discovery.reasons import Reasons
from afield.discovery.request import Request
from afield.discovery.routes import Route, routes
from afield.discovery.scoring import Scoring
from afield.discovery.variety import Variety
from afield.discovery.visits.model import VisitModel
from afield.errors import AfieldError
from afield.features.familiarity import Familiarity
from afield.ratings.star_model import StarModel
from afield.runtime.workers import Workers


@dataclass(frozen=True, eq=False)
class Knowledge:
    """What lists need beside the data, the star model and familiarity."""

    facts: Facts
    reach: Reach
    visits: VisitModel
    appetite: Appetite
    records: Records

    @classmethod
    def learn(
        cls,
        data: Dataset,
        words: Tags | None,
        seed: int,
        pool: Workers,
        earlier: VisitModel | None = None,
    ) -> Self:
        """With `earlier`, its scorer is kept and only the outlook is made anew."""
        facts, reach = Facts.of(data.catalog), Reach.learn(data)
        learn = earlier.updated if earlier else VisitModel.learn
        visits = learn(data, reach.region, facts, seed, pool)
        return cls(facts, reach, visits, Appetite.learn(data, facts), Records.of(data, words))


class Guide:
    """Safe to ask from several threads."""

    def __init__(self, stars: StarModel, familiarity: Familiarity, knowledge: Knowledge) -> None:
        self.knowledge = knowledge
        self._data = data = stars.data
        self.names = Names(data.catalog, knowledge.records.reviews)
        self.scoring = Scoring(stars, knowledge.visits, familiarity, knowledge.facts)
        self._pools = Pools(data.catalog, knowledge.reach, knowledge.visits, knowledge.facts)
        self._labels = Labels(data.catalog, knowledge.records)
        self._reasons = Reasons(self._labels, data.scale, knowledge.visits, knowledge.facts)

    def answer(self, request: Request) -> Answer:
        people = People.asking(request.members, self._data, self.names)
        reach = self.knowledge.reach
        if self._without_a_region(people, request)[0]:
            raise AfieldError(
                f"These places lie in {len(reach.sizes)} regions, and the history does not say "
                "which is yours. Give a point (--near LAT,LON) or a city (--city)."
            )
        found, lists = self._lists(people, request)
        if request.within_km and np.isnan(lists.origin[0, 0]):
            raise AfieldError(
                "The history has no location from which to measure a distance. "
                "Give a point as well (--near LAT,LON)."
            )
        points = self.knowledge.visits.outlook.points
        said = notes.for_one(request, lists, found[0].eligible, points)
        users = [member.user for member in request.members if member.user]
        known = np.array([len(users) == len(request.members)])
        return self._written(["+".join(users) or None], known, people, request, lists, said)

    def rows_together(self, requests: Sequence[Request]) -> list[list[dict[str, Any]] | None]:
        """The rows of `answer`, in one pass, for requests that differ only in `user` and `history`.

        None stands for a request that is due a note or a refusal, which only `answer` gives.
        """
        request = requests[0]
        if request.open_at:
            return [None] * len(requests)
        try:
            people = People.joined([People.asking([x], self._data, self.names) for x in requests])
            _, lists = self._lists(people, request)
        except AfieldError:
            return [None] * len(requests)
        plain = ~self._without_a_region(people, request)
        plain[list(lists.shortfalls)] = False
        if request.within_km:
            plain &= ~np.isnan(lists.origin[:, 0])
        users = [each.user for each in requests]
        known = np.array([user is not None for user in users])
        rows = self._written(users, known, people, request, lists, []).rows()
        spans = pairwise(lists.entries.starts.tolist())
        return [rows[a:b] if fine else None for (a, b), fine in zip(spans, plain, strict=True)]

    def answer_each(
        self, request: Request, users: Sequence[str], codes: np.ndarray
    ) -> tuple[Answer, Counter[str]]:
        """Lists for stored users, with how often each note applies. -1 gets the cold-start list."""
        people = People.of(self._data.histories.take(codes), codes)
        _, lists = self._lists(people, request)
        tally = notes.for_many(request, lists)
        tally += {"Unknown users, who get the list for an empty history": int((codes < 0).sum())}
        return self._written(users, codes >= 0, people, request, lists, []), tally

    def adventure(self, people: People, request: Request) -> np.ndarray:
        if request.dial == "auto":
            return self.knowledge.appetite.of(people.histories, self.knowledge.facts)
        return np.full(len(people), request.dial, np.float64)

    def _without_a_region(self, people: People, request: Request) -> np.ndarray:
        """Marks those who could be in any of several regions, for all that the request says."""
        reach = self.knowledge.reach
        if request.near or request.city or not reach.several:
            return np.zeros(len(people), bool)
        return reach.main_regions(people) < 0

    def _lists(self, people: People, request: Request) -> tuple[list[Route], Lists]:
        reach, nothing = self.knowledge.reach, np.empty(0, np.int32)
        found = list(routes(people, request, reach, self._pools))
        asked_for = (
            self._pools.sieves.kinds_named(request.category) if request.category else nothing
        )
        variety = Variety(request, self.knowledge.facts, asked_for)
        barred = self.names.every_branch(request.exclude) if request.exclude else nothing
        limits = Limits(barred, request.within_km or np.inf)
        brief = Brief(request, people, self.adventure(people, request), variety, limits)
        return found, Lister(brief, self.scoring, reach.region).lists(found)

    def _written(
        self,
        users: Sequence[str | None],
        known: np.ndarray,
        people: People,
        request: Request,
        lists: Lists,
        said: list[str],
    ) -> Answer:
        entries = lists.entries
        familiarity = self.scoring.familiarity.of(people.histories, entries.starts, entries.places)
        labels = list(map(self._labels.of, entries.places.tolist()))
        reasons = self._reasons.of(people, lists, labels, request.near is not None)
        return Answer.of(users, known, lists, familiarity, labels, reasons, said)
