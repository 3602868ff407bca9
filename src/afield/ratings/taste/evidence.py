"""From a history and a place to the numbers that the head reads. Training and serving share this."""

from typing import NamedTuple

import numpy as np

from afield.ratings.contract import Queries
from afield.ratings.taste.layout import (
    GENEROSITY,
    PAIRED,
    QUALITY,
    WAVES,
    band_of,
    observed,
    tick_of,
)
from afield.runtime import lanes
from afield.runtime.kernels import kernel
from afield.runtime.lanes import dot, filled, load

# An echo is the shrunk mean of what the effects missed in the person's reviews that are alike.
ECHOES = ("same chain", "same kind", "same day", "same weeks", "nearby")
ECHO_SHRINKAGE = np.array([2, 6, 4, 6, 6], np.float32)
_ECHOES = len(ECHOES)
_WEEKS_DAYS, _NEARBY_KM = 30, 1
# Echoes are heard from this many of the latest reviews, so that a query's cost is bounded.
_MOST_HEARD = 1000
_UNDATED_AGE = 180

FIFTHS = 5
# Columns of `Tables.sites`.
FIRST_DAY, LAST_DAY, POINT = 0, 1, 2
# Columns of the evidence: the effects' prediction, the echoes and their weights, then the rest.
_PAIR = 1 + 2 * _ECHOES
PLACE_DRIFT = _PAIR + 1
_PERSON = _PAIR + 10
_PLACE = _PERSON + 8 + FIFTHS


class Tables(NamedTuple):
    """All that is learned, but for the head. Tables of places end with a row for the unknown one."""

    scale: np.ndarray  # the mean and the standard deviation of the ratings
    fifths: np.ndarray  # where each fifth of the scale but the lowest begins
    edges: np.ndarray  # of the ticks
    today: np.ndarray  # the last day, alone
    noise: np.ndarray  # by band of activity
    activity: np.ndarray  # the prior vector of a person, by band
    variances: np.ndarray  # of a person's own effects
    visits: np.ndarray  # what having been to each place adds to that prior
    vectors: np.ndarray
    records: np.ndarray  # what the head is told of each place
    sites: np.ndarray
    chains: np.ndarray
    kind_starts: np.ndarray
    kinds: np.ndarray
    origins: np.ndarray  # how much of a place's quality comes from its chain, its kind, all traits


def evidence(tables: Tables, asked: Queries) -> np.ndarray:
    """Queries by features."""
    return _gather(tables, asked, np.empty((0, 0), np.float32))


def shares(tables: Tables, asked: Queries) -> tuple[np.ndarray, np.ndarray]:
    """The evidence for one query, and each review's share of the effects and of each echo."""
    split = np.zeros((1 + _ECHOES, len(asked.histories.items)), np.float32)
    return _gather(tables, asked, split), split


def _gather(tables: Tables, asked: Queries, split: np.ndarray) -> np.ndarray:
    past = asked.histories
    found = np.empty((len(asked.items), _PLACE + tables.records.shape[1]), np.float32)
    history = past.starts, past.items, past.ratings, past.days, band_of(past.lengths)
    heard = np.arange(len(past.items))
    for person in np.flatnonzero(past.lengths > _MOST_HEARD):
        own = slice(*past.starts[person : person + 2])
        heard[own] = own.start + np.argsort(-past.days[own], kind="stable")
    queries = asked.starts, asked.items.astype(np.int32, copy=False), asked.days
    _describe(tables, *history, heard, *queries, found, split)
    return found


@kernel
def _describe(
    tables: Tables,
    starts: np.ndarray,
    items: np.ndarray,
    ratings: np.ndarray,
    days: np.ndarray,
    bands: np.ndarray,
    heard: np.ndarray,
    asked_starts: np.ndarray,
    asked_items: np.ndarray,
    asked_days: np.ndarray,
    found: np.ndarray,
    split: np.ndarray,
) -> None:
    scale, fifths, edges, today, noises, activity, variances = tables[:7]
    visits, vectors, records, sites, chains, kind_starts, kinds = tables[7:14]
    paired = load(PAIRED, 0)
    missed = np.empty(len(items), np.float32)
    about = np.empty(_PLACE - _PERSON, np.float32)
    for person in range(len(bands)):
        if asked_starts[person] == asked_starts[person + 1]:
            continue
        first, stop = starts[person], starts[person + 1]
        count, noise = stop - first, noises[bands[person]]
        prior = filled(0)
        for at in range(first, stop):
            prior += load(visits, items[at])
        prior = load(activity, bands[person]) + prior / np.sqrt(max(count, 1))
        mean, covariance = prior, lanes.diagonal_square(load(variances, 0))
        for at in range(first, stop):
            place, wave = load(vectors, items[at]), load(WAVES, tick_of(edges, days[at]))
            missed[at] = (ratings[at] - scale[0]) / scale[1] - dot(place, wave)
            mean, covariance = observed(mean, covariance, place * paired + wave, missed[at], noise)

        about[:] = 0
        for at in range(first, stop):
            x = load(vectors, items[at]) * paired + load(WAVES, tick_of(edges, days[at]))
            if len(split):
                split[0, at] = missed[at] - dot(prior, x)
            missed[at] -= dot(mean, x)
            about[0] += missed[at] ** 2
            about[1] += x[QUALITY]
            about[2] += records[items[at], 0]
            about[3] += (ratings[at] - scale[0]) / scale[1]
            fifth = 0
            for floor in fifths:
                fifth += ratings[at] >= floor
            about[8 + fifth] += 1
        for at in range(len(about)):
            about[at] /= count + 2
        about[4], about[5] = np.log1p(count), 1 / (1 + count)
        about[6], about[7] = mean[GENEROSITY], mean[QUALITY]

        for query in range(asked_starts[person], asked_starts[person + 1]):
            item = asked_items[query] if asked_items[query] >= 0 else len(vectors) - 1
            day = today[0] if np.isnan(asked_days[query]) else asked_days[query]
            place, wave = load(vectors, item), load(WAVES, tick_of(edges, day))
            x = place * paired + wave
            link = lanes.times(x, covariance)
            for column in range(_PAIR):
                found[query, column] = 0
            oldest, newest, closest = -np.inf, np.inf, np.inf
            for turn in range(first, min(stop, first + _MOST_HEARD)):
                at = heard[turn]
                other, age = items[at], day - days[at]
                age = _UNDATED_AGE if np.isnan(age) else age
                oldest, newest, closest = max(oldest, age), min(newest, age), min(closest, abs(age))
                common, squared = 0, np.float32(0)
                for mine in range(kind_starts[item], kind_starts[item + 1]):
                    for theirs in range(kind_starts[other], kind_starts[other + 1]):
                        common += kinds[mine] == kinds[theirs]
                for axis in range(POINT, POINT + 3):
                    squared += (sites[item, axis] - sites[other, axis]) ** 2
                alike = (
                    np.float32(chains[item] == chains[other]),
                    np.float32(min(common, 1)),
                    np.float32(age == 0),
                    np.float32(1 / (1 + (age / _WEEKS_DAYS) ** 2)),
                    np.float32(0 if np.isnan(squared) else 1 / (1 + squared / _NEARBY_KM**2)),
                )
                for echo in range(_ECHOES):
                    found[query, 1 + echo] += alike[echo] * missed[at]
                    found[query, 1 + _ECHOES + echo] += alike[echo]
                    if len(split):
                        split[1 + echo, at] = alike[echo] * missed[at]
            for echo in range(_ECHOES):
                shrunk = 1 / (found[query, 1 + _ECHOES + echo] + ECHO_SHRINKAGE[echo])
                found[query, 1 + echo] *= shrunk
                found[query, 1 + _ECHOES + echo] *= shrunk
                for at in range(split.shape[1]):
                    split[1 + echo, at] *= shrunk
            for at in range(split.shape[1]):
                seen = load(vectors, items[at]) * paired + load(WAVES, tick_of(edges, days[at]))
                split[0, at] *= dot(link, seen) / noise

            found[query, 0] = dot(mean, x) + dot(place, wave)
            found[query, _PAIR] = dot(link, x)
            found[query, PLACE_DRIFT] = dot(place, wave)
            found[query, _PAIR + 2] = dot(mean, wave)
            found[query, _PAIR + 3] = tick_of(edges, day)
            found[query, _PAIR + 4] = _squashed(max(day - today[0], 0), 60)
            found[query, _PAIR + 5] = _squashed(day - sites[item, FIRST_DAY], 180)
            found[query, _PAIR + 6] = _squashed(day - sites[item, LAST_DAY], 180)
            found[query, _PAIR + 7] = _squashed(oldest, 60)
            found[query, _PAIR + 8] = _squashed(newest, 60)
            found[query, _PAIR + 9] = _squashed(closest, 10)
            for at in range(len(about)):
                found[query, _PERSON + at] = about[at]
            for at in range(records.shape[1]):
                found[query, _PLACE + at] = records[item, at]


@kernel
def _squashed(days: float, half: float) -> float:
    """Between -1 and 1, and 0 where there is no date."""
    return days / (abs(days) + half) if abs(days) < np.inf else 0.0
