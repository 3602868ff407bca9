"""The signals from which the chance of one person's visit to one place is learned."""

import numpy as np

from afield.discovery.novelty import Facts
from afield.discovery.visits.leanings import TRAITS, Leanings, squared_km
from afield.discovery.visits.nearness import NOWHERE, SCALES_KM, closeness
from afield.discovery.visits.outlook import PRICE, Outlook
from afield.discovery.visits.vectors import BANDS
from afield.runtime.kernels import kernel

_NEARNESS = len(SCALES_KM) + 2
_LIKENESS = len(BANDS) - 1 + 1
_PAIRED = _NEARNESS + _LIKENESS + 5 + PRICE + 1


def signals(
    leanings: Leanings, starts: np.ndarray, places: np.ndarray, outlook: Outlook, facts: Facts
) -> np.ndarray:
    """A row for person p and each of `places[starts[p]:starts[p + 1]]`."""
    rows = np.empty((len(places), _PAIRED + TRAITS + outlook.signals.shape[1]), np.float32)
    _nearness(rows, leanings, starts, places, outlook)
    _likeness(rows, leanings, starts, places, outlook)
    _kinship(rows, leanings, starts, places, outlook, facts)
    return rows


@kernel
def _nearness(
    rows: np.ndarray, leanings: Leanings, starts: np.ndarray, places: np.ndarray, outlook: Outlook
) -> None:
    """How much likelier the place is for being near theirs, at each scale; and two distances."""
    points, scales = outlook.points, len(SCALES_KM)
    anchors = np.empty((3 + scales, len(leanings.items) + 1), np.float32)
    for person in range(len(starts) - 1):
        count = 0
        for at in range(leanings.starts[person], leanings.starts[person + 1]):
            if leanings.presence[at] > 0 and not leanings.pinned:
                for k in range(3):
                    anchors[k, count] = points[leanings.items[at], k]
                    anchors[3 + k, count] = (
                        leanings.presence[at] / outlook.crowds[leanings.items[at], k]
                    )
                count += 1
        if leanings.pinned:
            for k in range(3):
                anchors[k, 0] = leanings.origin[person, k]
                anchors[3 + k, 0] = 1 / leanings.pinned_crowd[k]
            count = 1
        for row in range(starts[person], starts[person + 1]):
            x, y, z = points[places[row], 0], points[places[row], 1], points[places[row], 2]
            walk = ride = drive = np.float32(1)
            least = usual = np.float32(100)
            if count and x != NOWHERE:
                walk = ride = drive = np.float32(0)
                least = usual = squared_km(points, places[row], leanings.origin, person)
                for at in range(count):
                    dx, dy, dz = anchors[0, at] - x, anchors[1, at] - y, anchors[2, at] - z
                    squared = dx * dx + dy * dy + dz * dz
                    walk += anchors[3, at] * closeness(squared, SCALES_KM[0])
                    ride += anchors[4, at] * closeness(squared, SCALES_KM[1])
                    drive += anchors[5, at] * closeness(squared, SCALES_KM[2])
                for at in range(count):
                    dx, dy, dz = anchors[0, at] - x, anchors[1, at] - y, anchors[2, at] - z
                    least = min(least, dx * dx + dy * dy + dz * dz)
            rows[row, 0] = np.log(walk + np.float32(0.1))
            rows[row, 1] = np.log(ride + np.float32(0.03))
            rows[row, 2] = np.log(drive + np.float32(0.01))
            rows[row, 3] = np.log(least + np.float32(0.05))
            rows[row, 4] = np.log(usual + np.float32(1))


@kernel
def _likeness(
    rows: np.ndarray, leanings: Leanings, starts: np.ndarray, places: np.ndarray, outlook: Outlook
) -> None:
    """Whether people like them go there: in each band of the vectors, and lately."""
    vector, directions, lately = leanings.vector, outlook.directions, outlook.lately
    for person in range(len(starts) - 1):
        for row in range(starts[person], starts[person + 1]):
            place = places[row]
            for band in range(len(BANDS) - 1):
                total = np.float32(0)
                for d in range(BANDS[band], BANDS[band + 1]):
                    total += vector[person, d] * directions[place, d]
                rows[row, _NEARNESS + band] = total
            total = np.float32(0)
            for d in range(BANDS[-1]):
                total += vector[person, d] * lately[place, d]
            rows[row, _NEARNESS + len(BANDS) - 1] = total


@kernel
def _kinship(
    rows: np.ndarray,
    leanings: Leanings,
    starts: np.ndarray,
    places: np.ndarray,
    outlook: Outlook,
    facts: Facts,
) -> None:
    """Co-visits, shared kinds and chains, and the person's and the place's own signals."""
    table, own, traits = outlook.covisits, outlook.signals, leanings.traits
    together = np.zeros(len(own), np.float32)
    fondness = np.zeros(facts.trait_count, np.float32)
    column = _NEARNESS + _LIKENESS
    for person in range(len(starts) - 1):
        first, stop = leanings.starts[person], leanings.starts[person + 1]
        for at in range(first, stop):
            place, pull = leanings.items[at], leanings.pull[at]
            for k in range(facts.starts[place], facts.starts[place + 1]):
                fondness[facts.traits[k]] += pull
            for slot in range(0 if leanings.chainwide[at] else table.places.shape[1]):
                together[table.places[place, slot]] += pull * table.weights[place, slot]
        for row in range(starts[person], starts[person + 1]):
            place = places[row]
            most = total = chain = kinds = np.float32(0)
            for k in range(facts.starts[place], facts.starts[place + 1]):
                fond = fondness[facts.traits[k]]
                if facts.traits[k] < facts.kind_count:
                    most, total, kinds = max(most, fond), total + fond, kinds + np.float32(1)
                else:
                    chain = fond
            rows[row, column] = np.log(
                np.float32(1) + together[place] / (outlook.draw[place] + np.float32(1e-4))
            )
            rows[row, column + 1] = np.sqrt(most)
            rows[row, column + 2] = total / max(kinds, np.float32(1))
            rows[row, column + 3] = np.sqrt(chain)
            rows[row, column + 4] = kinds
            for habit in range(PRICE + 1):
                rows[row, column + 5 + habit] = abs(own[place, habit] - traits[person, habit])
            for k in range(TRAITS):
                rows[row, _PAIRED + k] = traits[person, k]
            for k in range(own.shape[1]):
                rows[row, _PAIRED + TRAITS + k] = own[place, k]
        for at in range(first, stop):
            place = leanings.items[at]
            for k in range(facts.starts[place], facts.starts[place + 1]):
                fondness[facts.traits[k]] = 0
            for slot in range(table.places.shape[1]):
                together[table.places[place, slot]] = 0
