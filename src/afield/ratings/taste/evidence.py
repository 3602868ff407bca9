"""From a history and a place to the numbers that the head reads, in training and in serving."""

import numpy as np

from afield.ratings.contract import Queries
from afield.ratings.taste.echoes import ECHOES, SHRINKAGE, heard_at_place, likeness
from afield.ratings.taste.layout import GENEROSITY, QUALITY, band_of, facing, observed, ticks_of
from afield.ratings.taste.tables import Tables
from afield.runtime import lanes
from afield.runtime.kernels import inlined, kernel
from afield.runtime.lanes import LANES, Square, Vector, dot, filled, load, store, vector_of

# Evidence is four vectors: echoes and their firmness, the visit, the person, and the place.
_VECTORS = 4
PREDICTION, PLACE_DRIFT = LANES, LANES + 1
SUMMED = np.array([*range(ECHOES), PREDICTION])

# A gap in days is squashed between -1 and 1, and reaches one half at these lengths.
_HALF_GAPS = np.ones((1, LANES), np.float32)
_HALF_GAPS[0, :6] = 60, 180, 180, 60, 60, 10

# Echoes come from this many of a person's latest reviews, so that a query's cost is bounded.
_MOST_HEARD = 1000
_UNDATED_AGE = np.float32(180)  # days


def evidence(tables: Tables, asked: Queries) -> np.ndarray:
    """Queries by features."""
    return _gather(tables, asked, np.empty((0, LANES), np.float32))


def shares(tables: Tables, asked: Queries) -> tuple[np.ndarray, np.ndarray]:
    """The evidence for one query, and each review's share in its `SUMMED` columns."""
    split = np.zeros((len(asked.histories.items), LANES), np.float32)
    found = _gather(tables, asked, split)
    return found[0], split[:, : len(SUMMED)]


def _gather(tables: Tables, asked: Queries, split: np.ndarray) -> np.ndarray:
    past = asked.histories
    heard = np.arange(len(past.items))
    if len(heard) > _MOST_HEARD:
        for person in np.flatnonzero(past.lengths > _MOST_HEARD):
            own = slice(*past.starts[person : person + 2])
            heard[own] = own.start + np.argsort(-past.days[own], kind="stable")
    days = np.where(np.isnan(asked.days), tables.today, asked.days)
    past_ticks, ticks = ticks_of(tables.edges, past.days), ticks_of(tables.edges, days)
    found = np.empty((len(days) * _VECTORS, LANES), np.float32)
    history = past.starts, past.items, past.ratings, past.days, past_ticks, heard
    queries = asked.starts, asked.items.astype(np.int32, copy=False), days, ticks
    _describe(tables, band_of(past.lengths), history, queries, found, split)
    return found.reshape(-1, _VECTORS * LANES)


@kernel
def _describe(
    tables: Tables,
    bands: np.ndarray,
    history: tuple[np.ndarray, ...],
    queries: tuple[np.ndarray, ...],
    found: np.ndarray,
    split: np.ndarray,
) -> None:
    """`split`, unless empty, gets each review's share of each echo, and last of the effects."""
    starts, items, ratings, days, ticks, heard = history
    asked_starts, asked_items, asked_days, asked_ticks = queries
    vectors, diary, today = tables.vectors, tables.diary, tables.today[0]
    chains, points, records = tables.chains, tables.points, tables.records
    kind_starts, kinds, diary_starts = tables.kind_starts, tables.kinds, tables.diary_starts
    missed, habits = np.empty(len(items), np.float32), np.empty((1, LANES), np.float32)
    unknown, nothing = len(vectors) - 1, np.float32(0)
    for person in range(len(bands)):
        if asked_starts[person] == asked_starts[person + 1]:
            continue
        first, stop, band = starts[person], starts[person + 1], bands[person]
        prior, mean, covariance = _fold_in(tables, band, first, stop, items, ratings, ticks, missed)
        _habits(tables, first, stop, items, ratings, missed, mean, habits[0])
        for query in range(asked_starts[person], asked_starts[person + 1]):
            item = asked_items[query] if 0 <= asked_items[query] < unknown else unknown
            day, tick = asked_days[query], asked_ticks[query]
            x, place_drift = facing(load(vectors, item), tick)
            link = lanes.times(x, covariance)

            opened, closed = diary_starts[item], diary_starts[item + 1]
            sums, weights = heard_at_place(diary, opened, closed, day)
            oldest = newest = closest = nothing
            for turn in range(first, min(stop, first + _MOST_HEARD)):
                at = heard[turn]
                age = _UNDATED_AGE if np.isnan(day - days[at]) else day - days[at]
                if turn == first:
                    oldest, newest, closest = age, age, abs(age)
                oldest, newest, closest = max(oldest, age), min(newest, age), min(closest, abs(age))
                alike = likeness(item, items[at], age, chains, kind_starts, kinds, points)
                sums += alike * missed[at]
                weights += alike
                if len(split):
                    store(split, at, alike * missed[at])
            shrunk = 1 / (weights + load(SHRINKAGE, 0))
            for at in range(len(split)):
                store(split, at, load(split, at) * shrunk)
                seen = facing(load(vectors, items[at]), ticks[at])[0]
                surprise = missed[at] + dot(mean - prior, seen)
                split[at, ECHOES] = dot(link, seen) / tables.noise[band] * surprise

            ahead = day - today if day > today else nothing
            since_first = day - diary[opened, 0] if opened < closed else nothing
            since_last = day - diary[closed - 1, 0] if opened < closed else nothing
            gaps = vector_of((ahead, since_first, since_last, oldest, newest, closest))
            gaps /= lanes.maximum(gaps, 0 - gaps) + load(_HALF_GAPS, 0)
            prediction, own_drift = dot(mean, x) + place_drift, facing(mean, tick)[1]
            visit = vector_of((prediction, place_drift, own_drift, dot(link, x), tick))
            store(found, query * _VECTORS, lanes.joined(sums * shrunk, weights * shrunk))
            store(found, query * _VECTORS + 1, lanes.joined(visit, gaps))
            store(found, query * _VECTORS + 2, load(habits, 0))
            store(found, query * _VECTORS + 3, load(records, item))


@inlined
def _fold_in(
    tables: Tables,
    band: int,
    first: int,
    stop: int,
    items: np.ndarray,
    ratings: np.ndarray,
    ticks: np.ndarray,
    missed: np.ndarray,
) -> tuple[Vector, Vector, Square]:
    """A person's prior, posterior mean and covariance, with places held fixed. Fills `missed`."""
    prior = filled(0)
    for at in range(first, stop):
        prior += load(tables.visits, items[at])
    prior = load(tables.activity, band) + prior / np.sqrt(max(stop - first, 1))
    mean, covariance = prior, lanes.diagonal_square(load(tables.person_variances, 0))
    for at in range(first, stop):
        x, offset = facing(load(tables.vectors, items[at]), ticks[at])
        missed[at] = (ratings[at] - tables.units[0]) / tables.units[1] - offset
        mean, covariance = observed(mean, covariance, x, missed[at], tables.noise[band])
    for at in range(first, stop):
        missed[at] -= dot(mean, facing(load(tables.vectors, items[at]), ticks[at])[0])
    return prior, mean, covariance


@inlined
def _habits(
    tables: Tables,
    first: int,
    stop: int,
    items: np.ndarray,
    ratings: np.ndarray,
    missed: np.ndarray,
    mean: Vector,
    habits: np.ndarray,
) -> None:
    """What the head is told of a person. Means are shrunk as if by two more reviews."""
    count = stop - first
    for at in range(LANES):
        habits[at] = 0
    habits[0], habits[1] = np.log1p(count), 1 / (1 + count)
    habits[2], habits[3] = mean[GENEROSITY], mean[QUALITY]
    each = 1 / (count + 2)
    for at in range(first, stop):
        habits[4] += each * (ratings[at] - tables.units[0]) / tables.units[1]
        habits[5] += each * missed[at] ** 2
        habits[6] += each * tables.vectors[items[at], QUALITY]
        habits[7] += each * tables.records[items[at], 0]
        grade = 0
        for floor in tables.grades:
            grade += ratings[at] >= floor
        habits[8 + grade] += each
