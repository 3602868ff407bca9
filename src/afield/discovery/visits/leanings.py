"""What a history says of where a person goes and what draws them."""

from typing import NamedTuple

import numpy as np

from afield.discovery.people import People
from afield.discovery.visits.area import Gauge
from afield.discovery.visits.nearness import NOWHERE, SCALES_KM, closeness
from afield.discovery.visits.outlook import Outlook
from afield.discovery.visits.standing import HABITS
from afield.runtime.kernels import inlined, kernel

TRAITS = HABITS + 5
_MOST_TRIED_AS_HOME = 48


class Leanings(NamedTuple):
    """Person p's reviews are at `starts[p]:starts[p + 1]`."""

    starts: np.ndarray
    items: np.ndarray
    chainwide: np.ndarray
    # For each review: its say in taste, none for a let-down, and in where the person goes.
    pull: np.ndarray
    presence: np.ndarray
    # For each person.
    vector: np.ndarray
    kinds: np.ndarray
    origin: np.ndarray  # the point asked for, or else the heart of their usual area, or NaN
    traits: np.ndarray
    pinned: bool  # whether `origin` was asked for, and replaces the history's places
    pinned_crowd: np.ndarray

    @classmethod
    def of(
        cls,
        people: People,
        outlook: Outlook,
        gauge: Gauge,
        here: np.ndarray,
        pin: tuple[np.ndarray, np.ndarray] | None = None,
    ) -> "Leanings":
        """`here` marks the reviews in the region at hand. `pin` is a point and its crowds."""
        past = people.histories
        # What a person has just typed is fresh in their mind.
        ages = np.where(np.isnan(past.days), np.float32(0.5), gauge.ages(past.days))
        leanings = cls(
            past.starts,
            past.items,
            people.chainwide,
            np.zeros(len(ages), np.float32),
            np.zeros(len(ages), np.float32),
            np.zeros((len(past), outlook.vectors.shape[1]), np.float32),
            np.zeros((len(past), outlook.kinds_from.shape[1]), np.float32),
            np.full((len(past), 3), pin[0] if pin else np.nan, np.float32),
            np.zeros((len(past), TRAITS), np.float32),
            pin is not None,
            pin[1] if pin else np.ones(len(SCALES_KM), np.float32),
        )
        _fill(leanings, outlook, ages, gauge.warmth(past.ratings), here)
        return leanings


@kernel
def anchor(anchors: np.ndarray, leanings: Leanings, person: int, outlook: Outlook) -> int:
    """Fill columns with a point and its weight at each scale, and return how many.

    A history with more places than columns is stood for by some at even steps through its presence.
    """
    if leanings.pinned:
        for k in range(3):
            anchors[k, 0] = leanings.origin[person, k]
            anchors[3 + k, 0] = 1 / leanings.pinned_crowd[k]
        return 1
    first, stop, most = leanings.starts[person], leanings.starts[person + 1], anchors.shape[1]
    step, owed, count = 0.0 if stop - first <= most else 1 / most, 0.0, 0
    for at in range(first, stop):
        owed += leanings.presence[at]
        if leanings.presence[at] > 0 and owed > step / 2 and count < most:
            place, share = leanings.items[at], max(step, owed)
            for k in range(3):
                anchors[k, count] = outlook.points[place, k]
                anchors[3 + k, count] = share / outlook.crowds[place, k]
            owed -= share
            count += 1
    return count


@inlined
def squared_km(a: np.ndarray, i: int, b: np.ndarray, j: int) -> np.float32:
    dx, dy, dz = a[i, 0] - b[j, 0], a[i, 1] - b[j, 1], a[i, 2] - b[j, 2]
    return dx * dx + dy * dy + dz * dz


@kernel
def _fill(
    leanings: Leanings, outlook: Outlook, ages: np.ndarray, warmth: np.ndarray, here: np.ndarray
) -> None:
    items, pull, presence = leanings.items, leanings.pull, leanings.presence
    points, vector, traits = outlook.points, leanings.vector, leanings.traits
    for person in range(len(vector)):
        first, stop = leanings.starts[person], leanings.starts[person + 1]
        pulls = presences = busy = length = 0.0
        latest = 10.0
        for at in range(first, stop):
            place, fresh = items[at], 0.15 + np.exp(-ages[at] / 1.5)
            pull[at] = fresh * (warmth[at] >= 0) * (0.7 + 0.3 * warmth[at])
            presence[at] = fresh * (
                here[at] and not leanings.chainwide[at] and points[place, 0] != NOWHERE
            )
            pulls += pull[at]
            presences += presence[at]
            busy += np.exp(-3 * ages[at])
            latest = min(latest, ages[at])
            for habit in range(HABITS):
                traits[person, habit] += pull[at] * outlook.signals[place, habit]
            for d in range(leanings.kinds.shape[1] if here[at] else 0):
                leanings.kinds[person, d] += pull[at] * outlook.kinds_from[place, d]
            if here[at] and not leanings.chainwide[at]:
                for d in range(vector.shape[1]):
                    vector[person, d] += pull[at] * outlook.vectors[place, d]
        for at in range(first, stop):
            pull[at] /= max(pulls, 1e-9)
            presence[at] /= max(presences, 1e-9)
        for habit in range(HABITS):
            traits[person, habit] /= max(pulls, 1e-9)
        for d in range(leanings.kinds.shape[1]):
            leanings.kinds[person, d] /= max(pulls, 1e-9)
        for d in range(vector.shape[1]):
            length += vector[person, d] ** 2
        for d in range(vector.shape[1]):
            vector[person, d] /= np.sqrt(length) + 1e-12

        # The heart of their area is the place of theirs that is closest to the rest.
        huddle = 0.0
        for at in range(first, stop, 1 + (stop - first) // _MOST_TRIED_AS_HOME):
            if presence[at] > 0 and not leanings.pinned:
                close = 0.0
                for other in range(first, stop):
                    squared = squared_km(points, items[at], points, items[other])
                    close += presence[other] * closeness(squared, 8.0)
                if close > huddle:
                    huddle = close
                    for axis in range(3):
                        leanings.origin[person, axis] = points[items[at], axis]
        traits[person, HABITS] = np.log(1 + max(stop - first, leanings.pinned))
        traits[person, HABITS + 1] = np.log(1 + busy)
        traits[person, HABITS + 2] = np.log(0.05 + latest)
        traits[person, HABITS + 3] = 1 if leanings.pinned else huddle
        traits[person, HABITS + 4] = np.log(1 + pulls)
