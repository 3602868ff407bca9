"""Echoes: shrunk means of what the effects missed, in reviews that are like the one to predict.

    echo = sum(likeness x missed) / (sum(likeness) + shrinkage)

Its firmness is sum(likeness) over the same denominator. Each echo has a lane of one vector.
"""

import numpy as np

from afield.runtime.kernels import inlined
from afield.runtime.lanes import LANES, Vector, filled, load, vector_of

# The person's reviews of the same chain, of the same kind, on the same day, in the same weeks,
# and nearby. Then other people's reviews of the place on the same day, week and season.
OWN_ECHOES, ECHOES = 5, 8
SHRINKAGE = np.ones((1, LANES), np.float32)
SHRINKAGE[0, :ECHOES] = 2, 6, 4, 6, 6, 4, 4, 4

_OWN_WEEKS, _NEARBY_KM = np.float32(30), np.float32(1)
# The squares of the days at which the likeness of a place's review falls to one half.
_REACHES = np.zeros((1, LANES), np.float32)
_REACHES[0, OWN_ECHOES:ECHOES] = np.square((0.1, 4, 60))
_TINY = np.float32(1e-9)
# A place's reviews are heard this far on each side of the day, so that a query's cost is bounded.
_EACH_SIDE = 8


@inlined
def likeness(
    item: int,
    other: int,
    age: np.float32,
    chains: np.ndarray,
    kind_starts: np.ndarray,
    kinds: np.ndarray,
    points: np.ndarray,
) -> Vector:
    """Of a visit to `item`, and the person's review of `other` that is `age` days older."""
    same_kind, squared = False, np.float32(0)
    for mine in range(kind_starts[item], kind_starts[item + 1]):
        for theirs in range(kind_starts[other], kind_starts[other + 1]):
            same_kind |= kinds[mine] == kinds[theirs]
    for axis in range(3):
        squared += (points[item, axis] - points[other, axis]) ** 2
    nearby = np.float32(0) if np.isnan(squared) else _fading(squared, _NEARBY_KM)
    weeks = _fading(age * age, _OWN_WEEKS)
    return vector_of((chains[item] == chains[other], same_kind, age == 0, weeks, nearby))


@inlined
def heard_at_place(diary: np.ndarray, first: int, stop: int, day: float) -> tuple[Vector, Vector]:
    """The sums of likeness x missed, and of likeness, over rows of one place's diary."""
    low, high = first, stop
    if first < stop and diary[stop - 1, 0] < day:
        low = stop
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if diary[middle, 0] < day else (low, middle)
    sums, weights = filled(0), filled(0)
    for at in range(max(first, low - _EACH_SIDE), min(stop, low + _EACH_SIDE)):
        squared = (day - diary[at, 0]) ** 2
        alike = load(_REACHES, 0) / (load(_REACHES, 0) + (squared + _TINY))
        sums += alike * diary[at, 1]
        weights += alike
    return sums, weights


@inlined
def _fading(squared: np.float32, half: np.float32) -> np.float32:
    """One at no distance, and one half at `half`."""
    return half * half / (half * half + squared)
