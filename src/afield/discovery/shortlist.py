"""The few places in a pool that are worth scoring properly for each person."""

from dataclasses import dataclass, fields

import numpy as np

from afield.data import runs
from afield.discovery.eligible import Limits, strike
from afield.discovery.novelty import WHOLE_CHAIN, Facts, mark, marks_for, marks_on, unmark
from afield.discovery.visits.best import keep_best
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.outlook import Outlook
from afield.discovery.visits.proposal import Pool, propose
from afield.runtime.kernels import kernel


@dataclass(frozen=True, eq=False)
class Shortlist:
    """Person p's places are `places[starts[p]:starts[p + 1]]`."""

    starts: np.ndarray
    places: np.ndarray
    new: np.ndarray
    share: np.ndarray  # for each person, how much of the rough chance of a visit is on the list
    whole: np.ndarray  # for each person, whether it holds all that they may be offered

    @classmethod
    def of(
        cls,
        pool: Pool,
        outlook: Outlook,
        leanings: Leanings,
        facts: Facts,
        limits: Limits,
        width: int,
    ) -> "Shortlist":
        """The likeliest `width` new places, and as many that are not."""
        starts, places, new, *rest = _likeliest(pool, outlook, leanings, facts, limits, width)
        return cls(starts, places[: starts[-1]], new[: starts[-1]], *rest)


@dataclass(frozen=True, eq=False)
class Candidates:
    """Shortlisted places with their figures. Each person's are in falling order of score."""

    starts: np.ndarray
    places: np.ndarray
    new: np.ndarray
    stars: np.ndarray
    chance_liked: np.ndarray
    scores: np.ndarray

    def picked(self, starts: np.ndarray, rows: np.ndarray | slice) -> "Candidates":
        return Candidates(starts, *(getattr(self, part.name)[rows] for part in fields(self)[1:]))

    def of_person(self, person: int) -> "Candidates":
        first, stop = self.starts[person : person + 2]
        return self.picked(np.array([0, stop - first]), slice(first, stop))

    def ranked(self, keep: np.ndarray | None) -> "Candidates":
        """In order, without those that are not marked in `keep`."""
        kept = self if keep is None else self.picked(runs.kept(self.starts, keep), keep)
        # A positive float's bits rise with it.
        falling = 0x7FFFFFFF - kept.scores.astype(np.float32).view(np.int32).astype(np.int64)
        keys = runs.owners(kept.starts).astype(np.int64) << 32 | falling
        return kept.picked(kept.starts, np.argsort(keys, kind="stable"))


@kernel
def _likeliest(
    pool: Pool, outlook: Outlook, leanings: Leanings, facts: Facts, limits: Limits, width: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    people, size = len(leanings.origin), len(pool.places)
    width = max(min(width, size), 1)
    starts = np.zeros(people + 1, np.int64)
    places = np.empty(people * min(2 * width, size), np.int32)
    new = np.empty(len(places), np.bool_)
    share, whole = np.zeros(people, np.float32), np.zeros(people, np.bool_)
    weights, spare = np.empty(size, np.float32), np.empty(size, np.float32)
    best, kept = np.empty((2, width), np.float32), np.empty((2, width), np.int32)
    marks = marks_for(facts)
    for person in range(people):
        propose(weights, spare, pool, outlook, leanings, person)
        strike(weights, pool, leanings, person, limits)
        first, stop = leanings.starts[person], leanings.starts[person + 1]
        for at in range(first, stop):
            mark(leanings.items[at], leanings.chainwide[at], marks, facts)
        best[:] = 0
        total, eligible = np.float32(0), 0
        for at in range(size):
            total += weights[at]
            eligible += weights[at] > 0
        least = np.float32(0)
        for at in range(size):
            if weights[at] > least:
                found = marks_on(pool.places[at], marks, facts)
                side = int(found > 0)
                if found & WHOLE_CHAIN:
                    eligible -= 1
                elif weights[at] > best[side, 0]:
                    keep_best(best[side], kept[side], weights[at], pool.places[at])
                    least = min(best[0, 0], best[1, 0])
        unmark(leanings.items[first:stop], marks, facts)
        row = starts[person]
        for side in range(2):
            for slot in range(width):
                if best[side, slot] > 0:
                    places[row], new[row] = kept[side, slot], side == 0
                    share[person] += best[side, slot] / total
                    row += 1
        starts[person + 1], whole[person] = row, row - starts[person] == eligible
    return starts, places, new, share, whole
