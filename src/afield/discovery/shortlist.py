"""The few places in a pool that are worth scoring properly for each person."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from afield.data import runs
from afield.discovery import novelty
from afield.discovery.eligible import Eligible, Limits, strike
from afield.discovery.novelty import WHOLE_CHAIN, Facts
from afield.discovery.request import Request
from afield.discovery.visits.best import keep_best
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.outlook import Outlook
from afield.discovery.visits.proposal import Pool, propose, room_for
from afield.runtime.kernels import kernel

_LEAST_WIDTH = 40
_WIDENING = 6
# Places are first looked at in blocks, with SIMD. Most blocks have none that could be kept.
_BLOCK = 64


class Shelves(NamedTuple):
    """Room for the likeliest places of each sort, the new apart from the familiar.

    Shelf 2 x sort + familiar is `starts[shelf]:starts[shelf + 1]`.
    """

    sorts: np.ndarray  # of each place in the pool; empty where all are of one sort
    starts: np.ndarray

    @classmethod
    def of(cls, width: int) -> "Shelves":
        return cls(np.empty(0, np.int32), np.array([0, width, 2 * width]))

    @property
    def by_sort(self) -> bool:
        return len(self.sorts) > 0


def widening(request: Request, eligible: Eligible) -> Iterator[Shelves]:
    """Ever larger shortlists, for as long as a list cannot be filled. The last is the whole pool.

    Before it comes one with the best n of every combination of kinds, which can make any list that
    the pool can, chains aside.
    """
    size = max(len(eligible.pool.places), 1)
    width = max(_LEAST_WIDTH, 4 * request.n)
    if request.ranking == "visits" and width < size:
        yield Shelves.of(width)
        room = np.minimum(np.bincount(eligible.sorts), request.n)
        next_size = size if request.min_chance else room.sum()
        while 4 * (width := width * _WIDENING) < next_size:
            yield Shelves.of(width)
        if 2 * next_size < size:
            yield Shelves(eligible.sorts, runs.starts_of(room.repeat(2)))
    yield Shelves.of(size)


class Shortlist(NamedTuple):
    """Person p's places are `places[starts[p]:starts[p + 1]]`."""

    starts: np.ndarray
    places: np.ndarray
    new: np.ndarray
    share: np.ndarray  # for each person, how much of the rough chance of a visit is on the list
    whole: np.ndarray  # for each person, whether it holds all that they may be offered


@kernel
def shortlist(
    pool: Pool, outlook: Outlook, leanings: Leanings, facts: Facts, limits: Limits, shelves: Shelves
) -> Shortlist:
    people, edges = len(leanings.origin), shelves.starts
    starts = np.zeros(people + 1, np.int64)
    places = np.empty(people * min(edges[-1], len(pool.places)), np.int32)
    new = np.empty(len(places), np.bool_)
    share, whole = np.zeros(people, np.float32), np.zeros(people, np.bool_)
    room, marks = room_for(pool), novelty.marks_for(facts)
    best, kept = np.empty(edges[-1], np.float32), np.empty(edges[-1], np.int32)
    for person in range(people):
        propose(room, pool, outlook, leanings, person)
        strike(room[0], pool, leanings, person, limits)
        first, stop = leanings.starts[person], leanings.starts[person + 1]
        tried = np.uint32(1)
        for at in range(first, stop):
            novelty.mark(leanings.items[at], leanings.chainwide[at], marks, facts)
            tried = np.uint32(tried | novelty.sketch(leanings.items[at], facts))
        total, eligible = _shelve(best, kept, shelves, room[0], pool, tried, marks, facts)
        novelty.unmark(leanings.items[first:stop], marks, facts)
        row = starts[person]
        for shelf in range(len(edges) - 1):
            for slot in range(edges[shelf], edges[shelf + 1]):
                if best[slot] > 0:
                    places[row], new[row] = kept[slot], shelf % 2 == 0
                    share[person] += best[slot] / total
                    row += 1
        starts[person + 1], whole[person] = row, row - starts[person] == eligible
    return Shortlist(starts, places[: starts[-1]], new[: starts[-1]], share, whole)


@kernel
def _shelve(
    best: np.ndarray,
    kept: np.ndarray,
    shelves: Shelves,
    weights: np.ndarray,
    pool: Pool,
    tried: np.uint32,
    marks: np.ndarray,
    facts: Facts,
) -> tuple[np.float32, int]:
    """Keep the heaviest places. Returns the total weight, and how many places are eligible.

    With one sort, a familiar place must outweigh a kept new one, which could always replace it.
    """
    sorts, edges, sketches, places = shelves.sorts, shelves.starts, pool.sketches, pool.places
    best[:] = 0
    total, eligible, bar = np.float32(0), 0, np.float32(0)
    for block in range(0, len(weights), _BLOCK):
        stop = min(block + _BLOCK, len(weights))
        hopeful = standing = np.int32(0)
        for at in range(np.uint64(block), np.uint64(stop)):  # Unsigned, so that it is vectorised.
            total += weights[at]
            standing = np.int32(standing + (weights[at] > 0))
            hopeful = np.int32(hopeful + (weights[at] > bar))
        eligible += int(standing)
        for at in range(block, stop if hopeful else 0):
            if weights[at] > bar:
                found = novelty.marks_on(places[at], marks, facts) if sketches[at] & tried else 0
                shelf = (2 * sorts[at] if len(sorts) else 0) + (found > 0)
                if found & WHOLE_CHAIN:
                    eligible -= 1
                elif weights[at] > best[edges[shelf]]:
                    keep_best(best, kept, edges[shelf], edges[shelf + 1], weights[at], places[at])
                    bar = bar if len(sorts) else best[0]
    for slot in range(len(best)):
        best[slot] = best[slot] if best[slot] >= bar else 0
    return total, eligible
