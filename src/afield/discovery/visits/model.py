"""The visit model: an outlook on today, and a scorer learned from earlier days of the same data."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from afield.data.dataset import Dataset
from afield.discovery.novelty import Facts
from afield.discovery.visits.area import Area, Gauge, areas
from afield.discovery.visits.lessons import Hiding, Lessons, lessons
from afield.discovery.visits.outlook import Outlook, joined, survey
from afield.discovery.visits.proposal import usual_weights
from afield.discovery.visits.scorer import imitate, learn_scorer
from afield.features.network import Network
from afield.runtime import progress, threads
from afield.runtime.workers import Workers

_MOST_ROUNDS = 6
_REVIEWS_SURVEYED = 3_000_000  # over all rounds; large data needs only one
_MOST_EXAMPLES = 30_000
_MOST_SCANNED = 1e9  # places, over all examples, which each scan their region
# With fewer people coming back than this, random hold-outs are learned from as well.
_ENOUGH_RETURNING = 2_000


@dataclass(frozen=True, eq=False)
class VisitModel:
    gauge: Gauge
    outlook: Outlook
    scorer: Network
    rough: np.ndarray  # the weights of the rough chance

    @classmethod
    def learn(
        cls, data: Dataset, region: np.ndarray, facts: Facts, seed: int, pool: Workers
    ) -> Self:
        gauge, parts = Gauge.of(data), list(areas(data, region, facts))
        rounds = _rounds(data, gauge)
        tasks = []
        for area in parts:
            most = min(_MOST_EXAMPLES, _MOST_SCANNED / len(area.places))
            people = round(most * len(area.reviews.items) / len(data) / len(rounds))
            hidings = [
                Hiding(day, gauge.lately / 2, people, seed + at) for at, day in enumerate(rounds)
            ]
            tasks += [(area, hiding) for hiding in hidings if people]
        with (
            progress.stage("Learning who goes where", len(tasks) + 2) as advance,
            threads.serial_blas(),
        ):
            learned = []
            for some in pool.stream(_lessons, gauge, tasks):
                learned += some
                advance()
            outlook = _outlook(parts, gauge, seed, pool)
            advance()
            usual = usual_weights(outlook)
            examples = Lessons.joined(learned, len(usual))
            learned.clear()
            scorer = learn_scorer(examples, usual, seed)
            return cls(gauge, outlook, scorer, imitate(scorer, examples, usual))

    def updated(
        self, data: Dataset, region: np.ndarray, facts: Facts, seed: int, pool: Workers
    ) -> Self:
        """A fresh outlook, under the same scorer."""
        gauge = Gauge.of(data)
        with progress.stage("Surveying the places"), threads.serial_blas():
            outlook = _outlook(list(areas(data, region, facts)), gauge, seed, pool)
        return type(self)(gauge, outlook, self.scorer, self.rough)


def _rounds(data: Dataset, gauge: Gauge) -> list[float | None]:
    """The days at which to cut. None stands for a random hold-out."""
    count = int(np.clip(_REVIEWS_SURVEYED // len(data), 1, _MOST_ROUNDS))
    cuts = [gauge.now - back * gauge.lately / 2 for back in range(1, count + 1)]
    reviews, returning = data.histories, 0
    for cut in cuts:
        before = np.bincount(reviews.owners[reviews.days < cut], minlength=len(reviews))
        after = (reviews.days >= cut) & (reviews.days < cut + gauge.lately / 2)
        returning += int(np.count_nonzero(before[np.unique(reviews.owners[after])]))
    if returning >= _ENOUGH_RETURNING:
        return [*cuts]
    return [*(cuts if returning else ()), *[None] * count]


def _lessons(gauge: Gauge, task: tuple[Area, Hiding]) -> list[Lessons]:
    return list(lessons(task[0], gauge, task[1]))


def _survey(shared: tuple[Gauge, int], area: Area) -> tuple[np.ndarray, Outlook]:
    return area.places, survey(area, area.reviews, *shared)


def _outlook(parts: list[Area], gauge: Gauge, seed: int, pool: Workers) -> Outlook:
    return joined(list(pool.stream(_survey, (gauge, seed), parts)))
