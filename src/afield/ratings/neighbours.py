"""Which of a person's past places are most like a given one: the two similarities of `item-knn`."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.data.tags import Tags
from afield.ratings.contract import Queries
from afield.runtime import threads
from afield.runtime.kernels import kernel

# Comparing a history with itself is quadratic, so only this many of its reviews take part.
LONGEST = 1000
# A candidate is one 63-bit key (place in its task, 1 - similarity, neighbour), so that a single
# sort ranks the neighbours of every place in the task.
_PLACES_PER_TASK = 128
_STEPS = 2**24 - 1


class Links(NamedTuple):
    """Query n's nearest past reviews, nearest first, are at `starts[n]:starts[n + 1]`."""

    starts: np.ndarray
    reviews: np.ndarray  # positions in the histories
    similarities: np.ndarray


@dataclass(frozen=True, eq=False)
class Pearson:
    """Each place's `cap` most similar places, most similar first. Over the n co-raters:

        s_ij = (n - 1) / (n - 1 + shrinkage) * sum d_ui d_uj / sqrt(sum d_ui^2 sum d_uj^2)

    Only positive similarities are kept.
    """

    starts: np.ndarray
    places: np.ndarray
    similarities: np.ndarray

    @classmethod
    def learn(cls, data: Dataset, residuals: np.ndarray, shrinkage: float, cap: int) -> Self:
        reviews, count = data.histories, len(data.catalog)
        counted = _latest(reviews) & (reviews.lengths > 1)[reviews.owners]
        rows = runs.kept(reviews.starts, counted), reviews.items[counted], residuals[counted]
        columns = _transposed(*rows, count)

        def nearest(first: int, stop: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            keys, lengths = _candidates(first, stop, *rows, *columns, np.float32(shrinkage))
            keys.sort()
            return _best(keys, lengths, cap)

        found = threads.over(nearest, count, _PLACES_PER_TASK)
        lengths, places, similarities = map(np.concatenate, zip(*found, strict=True))
        return cls(runs.starts_of(lengths), places, similarities)

    def grown(self, count: int) -> Self:
        """For a catalogue of `count` places, whose new ones have no neighbours."""
        starts = np.pad(self.starts, (0, count + 1 - len(self.starts)), mode="edge")
        return type(self)(starts, self.places, self.similarities)

    def links(self, asked: Queries, k: int) -> Links:
        past, links = asked.histories, _room(asked, k)
        stored = self.starts, self.places, self.similarities
        _link_stored(asked.starts, asked.items, past.starts, past.items, *stored, k, *links)
        return _trimmed(links)


def jaccard_links(labels: Tags, asked: Queries, k: int) -> Links:
    """s_ij = categories in both / categories in either.

    Nothing is stored: thousands of places tie, so any cap would keep an arbitrary few.
    """
    past, links = asked.histories, _room(asked, min(k, LONGEST))
    counted = _latest(past)
    rows = runs.kept(past.starts, counted), np.flatnonzero(counted), past.items
    tags = labels.starts, labels.codes, len(labels.names)
    _link_by_labels(asked.starts, asked.items, *rows, *tags, k, *links)
    return _trimmed(links)


def _latest(histories: Histories) -> np.ndarray:
    """Mark the `LONGEST` latest reviews of each history."""
    keep = np.ones(len(histories.items), bool)
    for person in np.flatnonzero(histories.lengths > LONGEST):
        rows = slice(*histories.starts[person : person + 2])
        # Ties are scrambled, so that undated histories do not all drop the same places.
        scrambled = histories.items[rows].astype(np.int64) * 2_654_435_761 % 2**32
        keep[rows][np.lexsort((scrambled, -histories.days[rows]))[LONGEST:]] = False
    return keep


def _room(asked: Queries, k: int) -> Links:
    """Space for the most links there can be, and for one more that a kernel may try out."""
    size = int(np.minimum(asked.histories.lengths, k) @ np.diff(asked.starts)) + 1
    starts = np.zeros(len(asked.items) + 1, np.int64)
    return Links(starts, np.empty(size, np.int32), np.empty(size, np.float32))


def _trimmed(links: Links) -> Links:
    used = links.starts[-1]
    return Links(links.starts, links.reviews[:used], links.similarities[:used])


@kernel
def _transposed(
    starts: np.ndarray, items: np.ndarray, values: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    firsts = np.zeros(count + 2, np.int64)
    for item in items:
        firsts[item + 2] += 1
    for item in range(count):
        firsts[item + 2] += firsts[item + 1]
    people, moved = np.empty(len(items), np.int32), np.empty(len(items), np.float32)
    for person in range(len(starts) - 1):
        for at in range(starts[person], starts[person + 1]):
            to = firsts[items[at] + 1]
            people[to], moved[to] = person, values[at]
            firsts[items[at] + 1] += 1
    return firsts[:-1], people, moved


@kernel
def _candidates(
    first: int,
    stop: int,
    starts: np.ndarray,
    items: np.ndarray,
    residuals: np.ndarray,
    rater_starts: np.ndarray,
    raters: np.ndarray,
    their_residuals: np.ndarray,
    shrinkage: np.float32,
) -> tuple[np.ndarray, np.ndarray]:
    """The keys of the places with a positive similarity to each of first to stop - 1."""
    count, meetings = len(rater_starts) - 1, 0
    for at in range(rater_starts[first], rater_starts[stop]):
        meetings += starts[raters[at] + 1] - starts[raters[at]]
    keys = np.empty(min(meetings, (stop - first) * count) + 1, np.int64)
    lengths = np.empty(stop - first, np.int64)
    sums = np.zeros((count, 4), np.float32)  # of 1, d_ui d_uj, d_ui^2 and d_uj^2
    met = np.empty(count + 1, np.uint32)
    one, used = np.float32(1), 0
    for i in range(first, stop):
        many, before = 0, used
        for at in range(rater_starts[i], rater_starts[i + 1]):
            mine = their_residuals[at]
            for other in range(starts[raters[at]], starts[raters[at] + 1]):
                j, theirs = np.uint32(items[np.uint64(other)]), residuals[np.uint64(other)]
                met[np.uint64(many)] = j
                many += sums[j, 0] == 0
                sums[j, 0] += one
                sums[j, 1] += mine * theirs
                sums[j, 2] += mine * mine
                sums[j, 3] += theirs * theirs
        for j in met[:many]:
            if sums[j, 0] > 1 and j != i:
                support = (sums[j, 0] - one) / (sums[j, 0] - one + shrinkage)
                spread = np.sqrt(np.float64(sums[j, 2]) * sums[j, 3]) + 1e-30
                steps = min(int(support * sums[j, 1] / spread * _STEPS), _STEPS)
                keys[used] = (i - first) << 56 | (_STEPS - steps) << 32 | j
                used += steps > 0
            sums[j, 0] = sums[j, 1] = sums[j, 2] = sums[j, 3] = 0
        lengths[i - first] = used - before
    return keys[:used], lengths


@kernel
def _best(
    keys: np.ndarray, lengths: np.ndarray, cap: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    size = min(len(keys), cap * len(lengths))
    places, similarities = np.empty(size, np.int32), np.empty(size, np.float32)
    first = used = 0
    for row, length in enumerate(lengths):
        lengths[row] = min(length, cap)
        for key in keys[first : first + lengths[row]]:
            places[used] = key & 0xFFFFFFFF
            similarities[used] = 1 - (key >> 32 & _STEPS) / _STEPS
            used += 1
        first += length
    return lengths, places[:used], similarities[:used]


@kernel
def _link_stored(
    starts: np.ndarray,
    items: np.ndarray,
    past_starts: np.ndarray,
    past: np.ndarray,
    near_starts: np.ndarray,
    near: np.ndarray,
    nearness: np.ndarray,
    k: int,
    link_starts: np.ndarray,
    reviews: np.ndarray,
    similarities: np.ndarray,
) -> None:
    # One past the place's position in the histories, which tells whose mark it is.
    mark = np.zeros(len(near_starts), np.int32)
    used = 0
    for person in range(len(starts) - 1):
        first, stop = past_starts[person], past_starts[person + 1]
        for at in range(first, stop):
            mark[past[at]] = at + 1
        for query in range(starts[person], starts[person + 1]):
            if items[query] >= 0:
                full = used + min(k, stop - first)
                for n in range(near_starts[items[query]], near_starts[items[query] + 1]):
                    if used == full:
                        break
                    at = mark[np.uint32(near[np.uint64(n)])] - 1
                    reviews[np.uint64(used)] = at
                    similarities[np.uint64(used)] = nearness[np.uint64(n)]
                    used += at >= first
            link_starts[query + 1] = used


@kernel
def _link_by_labels(
    starts: np.ndarray,
    items: np.ndarray,
    counted_starts: np.ndarray,
    counted: np.ndarray,
    past: np.ndarray,
    label_starts: np.ndarray,
    labels: np.ndarray,
    label_count: int,
    k: int,
    link_starts: np.ndarray,
    reviews: np.ndarray,
    similarities: np.ndarray,
) -> None:
    wanted_by = np.zeros(label_count, np.int64)  # one past the query whose place has the label
    for person in range(len(starts) - 1):
        for query in range(starts[person], starts[person + 1]):
            i, base, found = items[query], link_starts[query], 0
            link_starts[query + 1] = base
            if i < 0:
                continue
            for c in range(label_starts[i], label_starts[i + 1]):
                wanted_by[labels[c]] = query + 1
            for n in range(counted_starts[person], counted_starts[person + 1]):
                j, both = past[counted[n]], 0
                for c in range(label_starts[j], label_starts[j + 1]):
                    both += wanted_by[labels[c]] == query + 1
                if both == 0 or j == i:
                    continue
                sizes = (
                    label_starts[i + 1] - label_starts[i] + label_starts[j + 1] - label_starts[j]
                )
                similarity, to = np.float32(both / (sizes - both)), base + found
                while to > base and similarities[to - 1] < similarity:
                    reviews[to], similarities[to] = reviews[to - 1], similarities[to - 1]
                    to -= 1
                reviews[to], similarities[to] = counted[n], similarity
                found = min(found + 1, k)
            link_starts[query + 1] += found
