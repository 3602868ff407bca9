"""A rough chance of a visit to every place in a pool, cheap enough to work out for all of them.

    appeal x sqrt(nearness) x exp(likeness) x co-visits ^ power

It picks the shortlist when serving, and the places to learn from when fitting.
"""

from typing import NamedTuple

import numpy as np

from afield.discovery.novelty import Facts, sketches
from afield.discovery.visits import signals
from afield.discovery.visits.leanings import Leanings, anchor
from afield.discovery.visits.nearness import SCALES_KM, closeness
from afield.discovery.visits.outlook import Outlook
from afield.discovery.visits.standing import DRAW, STARS
from afield.discovery.visits.vectors import BANDS
from afield.runtime.kernels import kernel

# The paired signals that it has, and their weights until better ones are learned.
USUAL = {
    signals.RIDE: 0.5,
    signals.BROAD: 3.0,
    signals.BROAD + 1: 1.5,
    signals.KINDS: 3.0,
    signals.TOGETHER: 0.3,
}
_TASTES, _KINDS = BANDS[2], 8  # dimensions
_MOST_ANCHORS = 6
_SCALE = 1


def usual_weights(outlook: Outlook) -> np.ndarray:
    """A weight for every signal: recent popularity, and those of `USUAL`."""
    weights = np.zeros(signals.count(outlook), np.float32)
    weights[[signals.OWN + DRAW, *USUAL]] = 1, *USUAL.values()
    return weights


class Pool(NamedTuple):
    """Places with the greatest appeal first, laid out so that a scan runs along each row."""

    places: np.ndarray
    position: np.ndarray  # of each place in the catalogue, or -1
    appeal: np.ndarray
    points: np.ndarray  # 3 by places
    vectors: np.ndarray  # dimensions by places, as bytes, so that a region's fit in the cache
    steps: np.ndarray  # what one unit of each dimension is worth
    sketches: np.ndarray
    power: float

    @classmethod
    def of(cls, places: np.ndarray, outlook: Outlook, facts: Facts, weights: np.ndarray) -> "Pool":
        own = outlook.signals[places]
        # The chance of liking is yet to come, and follows the place's stars.
        appeal = (own * weights[signals.OWN :]).sum(axis=1) + own[:, STARS] / 2
        order = np.argsort(-appeal, kind="stable")
        places = places[order].astype(np.int32)
        position = np.full(len(outlook.draw), -1, np.int32)
        position[places] = np.arange(len(places))
        vectors = np.hstack(
            [outlook.directions[places, :_TASTES], outlook.kinds_to[places, :_KINDS]]
        )
        gains = weights[[signals.BROAD, signals.BROAD + 1, signals.KINDS]]
        units = np.abs(vectors).max(axis=0, initial=1e-9) / 127
        return cls(
            places,
            position,
            np.exp(np.maximum(appeal[order] - appeal.max(initial=-np.inf), -30)),
            np.ascontiguousarray(outlook.points[places].T),
            np.ascontiguousarray(np.rint(vectors / units).T, np.int8),
            units * gains.repeat([BANDS[1], _TASTES - BANDS[1], _KINDS]),
            sketches(places, facts),
            float(np.clip(weights[signals.TOGETHER], 0.05, 1.5)),
        )


@kernel
def room_for(pool: Pool) -> np.ndarray:
    """Three rows as long as the pool, of which `propose` fills the first."""
    return np.zeros((3, len(pool.places)), np.float32)


@kernel
def propose(
    room: np.ndarray, pool: Pool, outlook: Outlook, leanings: Leanings, person: int
) -> None:
    """Set `room[0]` to one person's rough chances, up to a factor. They are all above zero."""
    weights, likeness, together = room[0], room[1], room[2]
    first, stop = leanings.starts[person], leanings.starts[person + 1]
    weights[:] = signals.FAR_AWAY / 10 if leanings.pinned else signals.FAR_AWAY
    anchors = np.empty((6, _MOST_ANCHORS), np.float32)
    for at in range(anchor(anchors, leanings, person, outlook)):
        _add_nearness(weights, pool.points, anchors[:, at])
    for at in range(len(weights) if leanings.pinned else 0):
        weights[at] *= weights[at]

    # (1 + x / 8)^8 stands in for exp(x).
    likeness[:] = 1
    for d in range(0, _TASTES + _KINDS, 8):
        own = leanings.vector[person, d:] if d < _TASTES else leanings.kinds[person, d - _TASTES :]
        _add_eight(likeness, pool.vectors[d:], own, pool.steps[d:])
    appeal = pool.appeal
    for at in range(len(weights)):
        factor = max(likeness[at], np.float32(0.5))
        factor *= factor
        factor *= factor
        weights[at] = np.sqrt(weights[at]) * appeal[at] * factor * factor

    others, shares, position = outlook.covisits.places, outlook.covisits.weights, pool.position
    for adding in True, False:
        for at in range(first, stop):
            place, pull = leanings.items[at], leanings.pull[at]
            for slot in range(0 if leanings.chainwide[at] else others.shape[1]):
                there = position[others[place, slot]]
                if there >= 0 and adding:
                    together[there] += pull * shares[place, slot]
                elif there >= 0 and together[there] > 0:
                    lift = signals.lift(together[there], outlook.draw[others[place, slot]])
                    weights[there] *= lift ** np.float32(pool.power)
                    together[there] = 0


@kernel
def leave_out(weights: np.ndarray, pool: Pool, places: np.ndarray) -> None:
    """Zero the weights of those of the places that are in the pool."""
    for place in places:
        if pool.position[place] >= 0:
            weights[pool.position[place]] = 0


@kernel
def _add_nearness(weights: np.ndarray, points: np.ndarray, point: np.ndarray) -> None:
    xs, ys, zs = points[0], points[1], points[2]
    x, y, z, weight = point[0], point[1], point[2], point[3 + _SCALE]
    for at in range(len(weights)):
        dx, dy, dz = xs[at] - x, ys[at] - y, zs[at] - z
        weights[at] += weight * closeness(dx * dx + dy * dy + dz * dz, SCALES_KM[_SCALE])


@kernel
def _add_eight(sums: np.ndarray, rows: np.ndarray, own: np.ndarray, steps: np.ndarray) -> None:
    """Add an eighth of eight rows' weighted sum, in one pass."""
    eighth = np.float32(0.125)
    a, b, c, d = own[0] * steps[0], own[1] * steps[1], own[2] * steps[2], own[3] * steps[3]
    e, f, g, h = own[4] * steps[4], own[5] * steps[5], own[6] * steps[6], own[7] * steps[7]
    for at in range(len(sums)):
        left = a * rows[0, at] + b * rows[1, at] + c * rows[2, at] + d * rows[3, at]
        right = e * rows[4, at] + f * rows[5, at] + g * rows[6, at] + h * rows[7, at]
        sums[at] += eighth * (left + right)
