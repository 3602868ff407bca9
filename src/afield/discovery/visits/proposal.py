"""A rough chance of a visit to every place in a pool, cheap enough to work out for all of them.

It picks the shortlist when serving, and the places to learn from when fitting.
"""

from typing import NamedTuple

import numpy as np

from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.nearness import SCALES_KM, closeness
from afield.discovery.visits.outlook import Outlook
from afield.runtime.kernels import kernel

_DIMENSIONS = 16
_MOST_ANCHORS = 6
_SCALE = 1
_FAR_AWAY = 0.1  # the nearness of a place that is near nothing of theirs
_LIKENESS = 1.5
_COVISITS = 0.25


class Pool(NamedTuple):
    """Places with the greatest draw first, laid out so that a scan runs along each row."""

    places: np.ndarray
    position: np.ndarray  # of each place in the catalogue, or -1
    draw: np.ndarray
    points: np.ndarray  # 3 by places
    directions: np.ndarray  # the leading dimensions of the vectors, by places

    @classmethod
    def of(cls, places: np.ndarray, outlook: Outlook) -> "Pool":
        places = places[np.argsort(-outlook.draw[places], kind="stable")].astype(np.int32)
        position = np.full(len(outlook.draw), -1, np.int32)
        position[places] = np.arange(len(places))
        directions = outlook.directions[places, :_DIMENSIONS]
        rows = (np.ascontiguousarray(part.T) for part in (outlook.points[places], directions))
        return cls(places, position, outlook.draw[places], *rows)


@kernel
def propose(
    weights: np.ndarray,
    spare: np.ndarray,
    pool: Pool,
    outlook: Outlook,
    leanings: Leanings,
    person: int,
) -> None:
    """Set `weights` to draw x nearness x likeness, plus co-visits. They are all above zero."""
    first, stop = leanings.starts[person], leanings.starts[person + 1]
    weights[:] = _FAR_AWAY
    if leanings.pinned:
        weights[:] = _FAR_AWAY / 30
        _add_nearness(weights, pool, leanings.origin[person], 1 / leanings.pinned_crowd[_SCALE])
    # A long history is stood for by places at even steps through its presence.
    step = 0.0 if stop - first <= _MOST_ANCHORS else 1 / _MOST_ANCHORS
    owed = 0.0
    for at in range(first, first if leanings.pinned else stop):
        owed += leanings.presence[at]
        if leanings.presence[at] > 0 and owed > step / 2:
            place, share = leanings.items[at], max(step, owed)
            _add_nearness(
                weights, pool, outlook.points[place], share / outlook.crowds[place, _SCALE]
            )
            owed -= share

    spare[:] = 1
    vector, directions = leanings.vector[person], pool.directions
    for d in range(0, _DIMENSIONS, 4):
        a, b, c, e = directions[d], directions[d + 1], directions[d + 2], directions[d + 3]
        p, q = np.float32(_LIKENESS) * vector[d], np.float32(_LIKENESS) * vector[d + 1]
        r, s = np.float32(_LIKENESS) * vector[d + 2], np.float32(_LIKENESS) * vector[d + 3]
        for at in range(len(spare)):
            spare[at] += p * a[at] + q * b[at] + r * c[at] + s * e[at]
    total, draw = np.float32(0), pool.draw
    for at in range(len(weights)):
        likeness = max(spare[at], np.float32(0.5))
        weights[at] *= draw[at] * likeness * likeness * likeness
        total += weights[at]

    table = outlook.covisits
    for at in range(first, first if leanings.pinned else stop):
        if leanings.pull[at] > 0 and not leanings.chainwide[at]:
            place, share = leanings.items[at], np.float32(_COVISITS * leanings.pull[at] * total)
            for slot in range(table.places.shape[1]):
                position = pool.position[table.places[place, slot]]
                if position >= 0:
                    weights[position] += share * table.weights[place, slot]


@kernel
def _add_nearness(weights: np.ndarray, pool: Pool, point: np.ndarray, share: float) -> None:
    xs, ys, zs = pool.points[0], pool.points[1], pool.points[2]
    x, y, z, weight = point[0], point[1], point[2], np.float32(share)
    for at in range(len(weights)):
        dx, dy, dz = xs[at] - x, ys[at] - y, zs[at] - z
        weights[at] += weight * closeness(dx * dx + dy * dy + dz * dz, SCALES_KM[_SCALE])
