"""Where else the people who were not let down by a place have gone, and what they made of it."""

from typing import NamedTuple

import numpy as np

from afield.data import runs
from afield.data.counting_sort import in_order
from afield.data.history import Histories
from afield.discovery.visits.area import Gauge
from afield.discovery.visits.best import keep_best
from afield.runtime.kernels import kernel

KEPT = 48
# Each review is paired with this many on either side of it in its author's history.
_WINDOW = 100
_LIKED = 0.5  # in warmth


class Covisits(NamedTuple):
    """A row for each place, in no order, padded with the place itself at no weight."""

    places: np.ndarray
    weights: np.ndarray  # the share of its visitors' other visits
    fans: np.ndarray  # how many who liked it went there
    fan_warmth: np.ndarray  # their mean rating there, from -127 to 127


def covisits(reviews: Histories, gauge: Gauge, places: int) -> Covisits:
    order = reviews.in_time_order
    items, ages = reviews.items[order], gauge.ages(reviews.days[order])
    warmth = gauge.warmth(reviews.ratings[order])
    linking = np.flatnonzero((warmth >= 0) & (reviews.lengths > 1)[reviews.owners])
    by_place = linking[in_order(items[linking])]
    starts = runs.starts_of(np.bincount(items[linking], minlength=places))
    table = Covisits(
        np.repeat(np.arange(places, dtype=np.int32), KEPT).reshape(places, KEPT),
        np.zeros((places, KEPT), np.float32),
        np.zeros((places, KEPT), np.uint16),
        np.zeros((places, KEPT), np.int8),
    )
    fresh = np.float32(0.15) + np.exp(-ages)
    _fill(table, starts, by_place, reviews.owners, reviews.starts, items, ages, fresh, warmth)
    return table


@kernel
def _fill(
    table: Covisits,
    starts: np.ndarray,
    by_place: np.ndarray,
    owners: np.ndarray,
    history_starts: np.ndarray,
    items: np.ndarray,
    ages: np.ndarray,
    fresh: np.ndarray,
    warmth: np.ndarray,
) -> None:
    count = len(starts) - 1
    sums = np.zeros((count, 4), np.float32)  # weight, fans, their warmth; padded to stay in a line
    seen = np.empty(count + 1, np.int32)
    for place in range(count):
        found, total = 0, np.float32(0)
        for review in by_place[starts[place] : starts[place + 1]]:
            first = max(history_starts[owners[review]], review - _WINDOW)
            stop = min(history_starts[owners[review] + 1], review + _WINDOW + 1)
            damping = np.float32(1 / np.sqrt(stop - first))
            fan = np.float32(warmth[review] >= _LIKED)
            for other in range(first, stop):
                item, apart = items[other], np.float32(3) * (ages[other] - ages[review])
                weight = (
                    damping
                    * fresh[other]
                    * (np.float32(0.5) + np.float32(1) / (np.float32(1) + apart * apart))
                )
                seen[found] = item
                found += sums[item, 0] == 0
                sums[item, 0] += weight
                sums[item, 1] += fan
                sums[item, 2] += fan * warmth[other]
                total += weight
        weights, kept = table.weights[place], table.places[place]
        total += np.float32(5) - sums[place, 0]
        for item in seen[:found]:
            if item != place and sums[item, 0] > weights[0]:
                keep_best(weights, kept, 0, KEPT, sums[item, 0], item)
        for slot in range(KEPT):
            if weights[slot] > 0:
                fans = sums[kept[slot], 1]
                weights[slot] /= total
                table.fans[place, slot] = min(fans, 65535)
                table.fan_warmth[place, slot] = np.rint(127 * sums[kept[slot], 2] / max(fans, 1))
        for item in seen[:found]:
            sums[item, 0] = sums[item, 1] = sums[item, 2] = 0
