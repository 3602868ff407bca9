"""The signals from which the chance of one person's visit to one place is learned."""

import numpy as np

from afield.discovery.novelty import Facts
from afield.discovery.visits.leanings import TRAITS, Leanings, anchor, squared_km
from afield.discovery.visits.nearness import NOWHERE, SCALES_KM, closeness
from afield.discovery.visits.outlook import Outlook
from afield.discovery.visits.standing import HABITS
from afield.discovery.visits.vectors import BANDS
from afield.runtime.kernels import kernel
from afield.runtime.lanes import LANES, dot, load, vector_of

# The columns. Nearness at each scale, and two distances:
WALK, RIDE, DRIVE, NEAREST, FROM_HOME = range(5)
# Likeness in each band of the vectors, to the recent crowd, and by kind-to-kind transitions:
BROAD, LATELY, KINDS = 5, 8, 9
# Co-visits, and what the place shares with the history:
TOGETHER, BEST_KIND, MEAN_KIND, CHAIN, KIND_COUNT = range(10, 15)
# Then how far the place is from each habit, the person's own signals, and the place's own.
GAPS, PERSON, OWN = 15, 15 + HABITS, 15 + HABITS + TRAITS

FAR_AWAY = 0.03  # the nearness of a place that is near nothing of theirs
_MOST_ANCHORS = 256
_FIRST_BAND = (1.0,) * BANDS[1]


def count(outlook: Outlook) -> int:
    return OWN + outlook.signals.shape[1]


def of(
    leanings: Leanings, starts: np.ndarray, places: np.ndarray, outlook: Outlook, facts: Facts
) -> np.ndarray:
    """A row for person p and each of `places[starts[p]:starts[p + 1]]`."""
    rows = np.empty((len(places), count(outlook)), np.float32)
    _likeness(rows, leanings, starts, places, outlook)
    _nearness(rows, leanings, starts, places, outlook)
    _kinship(rows, leanings, starts, places, outlook, facts)
    return rows


@kernel
def lift(together: float, draw: float) -> np.float32:
    """How much more of their places' co-visits a place has than of everyone's visits."""
    return np.float32(1) + together / (draw + np.float32(1e-4))


@kernel
def _nearness(
    rows: np.ndarray, leanings: Leanings, starts: np.ndarray, places: np.ndarray, outlook: Outlook
) -> None:
    points, origin = outlook.points, leanings.origin
    anchors = np.empty((6, _MOST_ANCHORS), np.float32)
    for person in range(len(starts) - 1):
        count = anchor(anchors, leanings, person, outlook)
        for row in range(starts[person], starts[person + 1]):
            x, y, z = points[places[row], 0], points[places[row], 1], points[places[row], 2]
            # Where either has no location, the place is neither near nor far.
            walk = ride = drive = np.float32(1)
            least = usual = np.float32(100)
            if count and x != NOWHERE:
                walk = ride = drive = np.float32(0)
                least = usual = squared_km(points, places[row], origin, person)
                for at in range(count):
                    dx, dy, dz = anchors[0, at] - x, anchors[1, at] - y, anchors[2, at] - z
                    squared = dx * dx + dy * dy + dz * dz
                    walk += anchors[3, at] * closeness(squared, SCALES_KM[0])
                    ride += anchors[4, at] * closeness(squared, SCALES_KM[1])
                    drive += anchors[5, at] * closeness(squared, SCALES_KM[2])
                    least = min(least, squared)
            rows[row, WALK] = np.log(walk + np.float32(3 * FAR_AWAY))
            rows[row, RIDE] = np.log(ride + np.float32(FAR_AWAY))
            rows[row, DRIVE] = np.log(drive + np.float32(FAR_AWAY / 3))
            rows[row, NEAREST] = np.log(least + np.float32(0.05))
            rows[row, FROM_HOME] = np.log(usual + np.float32(1))


@kernel
def _likeness(
    rows: np.ndarray, leanings: Leanings, starts: np.ndarray, places: np.ndarray, outlook: Outlook
) -> None:
    """Each vector is three rows of lanes, of which the first holds two bands."""
    vector, traits, own = leanings.vector.reshape(-1, LANES), leanings.traits, outlook.signals
    directions, lately = outlook.directions.reshape(-1, LANES), outlook.lately.reshape(-1, LANES)
    for person in range(len(starts) - 1):
        a, b, c = (
            load(vector, 3 * person),
            load(vector, 3 * person + 1),
            load(vector, 3 * person + 2),
        )
        broadest, kinds = a * vector_of(_FIRST_BAND), load(leanings.kinds, person)
        for row in range(starts[person], starts[person + 1]):
            place = places[row]
            at = 3 * place
            rows[row, BROAD] = dot(broadest, load(directions, at))
            rows[row, BROAD + 1] = dot(a - broadest, load(directions, at))
            rows[row, BROAD + 2] = dot(b, load(directions, at + 1)) + dot(
                c, load(directions, at + 2)
            )
            rows[row, LATELY] = (
                dot(a, load(lately, at))
                + dot(b, load(lately, at + 1))
                + dot(c, load(lately, at + 2))
            )
            rows[row, KINDS] = dot(kinds, load(outlook.kinds_to, place))
            for k in range(HABITS):
                rows[row, GAPS + k] = abs(own[place, k] - traits[person, k])
            for k in range(TRAITS):
                rows[row, PERSON + k] = traits[person, k]
            for k in range(own.shape[1]):
                rows[row, OWN + k] = own[place, k]


@kernel
def _kinship(
    rows: np.ndarray,
    leanings: Leanings,
    starts: np.ndarray,
    places: np.ndarray,
    outlook: Outlook,
    facts: Facts,
) -> None:
    others, shares = outlook.covisits.places, outlook.covisits.weights
    together = np.zeros(len(others), np.float32)
    fondness = np.zeros(facts.trait_count, np.float32)
    for person in range(len(starts) - 1):
        first, stop = leanings.starts[person], leanings.starts[person + 1]
        for at in range(first, stop):
            place, pull = leanings.items[at], leanings.pull[at]
            for k in range(facts.starts[place], facts.starts[place + 1]):
                fondness[facts.traits[k]] += pull
            for slot in range(0 if leanings.chainwide[at] else others.shape[1]):
                together[others[place, slot]] += pull * shares[place, slot]
        for row in range(starts[person], starts[person + 1]):
            place = places[row]
            most = total = chain = kinds = np.float32(0)
            for k in range(facts.starts[place], facts.starts[place + 1]):
                fond = fondness[facts.traits[k]]
                if facts.traits[k] < facts.kind_count:
                    most, total, kinds = max(most, fond), total + fond, kinds + np.float32(1)
                else:
                    chain = fond
            rows[row, TOGETHER] = np.log(lift(together[place], outlook.draw[place]))
            rows[row, BEST_KIND] = np.sqrt(most)
            rows[row, MEAN_KIND] = total / max(kinds, np.float32(1))
            rows[row, CHAIN] = np.sqrt(chain)
            rows[row, KIND_COUNT] = kinds
        for at in range(first, stop):
            place = leanings.items[at]
            for k in range(facts.starts[place], facts.starts[place + 1]):
                fondness[facts.traits[k]] = 0
            for slot in range(others.shape[1]):
                together[others[place, slot]] = 0
