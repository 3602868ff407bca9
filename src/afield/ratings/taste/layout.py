"""The vector of 16 effects that each person and each place has, and how two make a rating.

    z = sum over paired lanes of person x place + sum over the others of (person + place) x wave

z is the rating in standard units. In lane QUALITY a place has its bias and a person a weight near
one; in lane GENEROSITY it is the other way round. Ten latent factors follow. The last four lanes
weigh cosine waves over the data's span of time, so that both biases can drift.
"""

import numpy as np

from afield.runtime.kernels import inlined
from afield.runtime.lanes import LANES, Square, Vector, dot, less_outer, load, times

QUALITY, GENEROSITY = 0, 1
FACTORS, DRIFT = slice(2, 12), slice(12, LANES)

UNIT = np.eye(LANES, dtype=np.float32)
PAIRED = np.ones((1, LANES), np.float32)
PAIRED[:, DRIFT] = 0

# Time is cut into ticks that hold equal numbers of reviews. The last row is for no date.
TICKS = 64
WAVES = np.zeros((TICKS + 1, LANES), np.float32)
WAVES[:TICKS, DRIFT] = 2**0.5 * np.cos(
    np.outer(np.arange(TICKS) + 0.5, (1, 2, 3, 4)) * np.pi / TICKS
)

BANDS = 24


def tick_edges(days: np.ndarray) -> np.ndarray:
    known = np.sort(days[~np.isnan(days)])
    return known[np.arange(1, TICKS) * len(known) // TICKS] if len(known) else known


def ticks_of(edges: np.ndarray, days: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(days) | (len(edges) == 0), TICKS, np.searchsorted(edges, days))


def band_of(counts: np.ndarray) -> np.ndarray:
    """Counts in bands that widen by about half: up to 1, 2, 3, 4 to 6, 7 to 10, and so on."""
    return np.minimum(1.5 * np.log2(np.maximum(counts, 1)), BANDS - 1).astype(np.int32)


@inlined
def facing(other: Vector, tick: int) -> tuple[Vector, float]:
    """Given the other side's vector, z = this side's vector . x + offset. This is (x, offset)."""
    wave = load(WAVES, tick)
    return other * load(PAIRED, 0) + wave, dot(other, wave)


@inlined
def observed(
    mean: Vector, covariance: Square, x: Vector, target: float, noise: float
) -> tuple[Vector, Square]:
    """A normal belief about v, after seeing target = v . x + noise: one Kalman step."""
    link = times(x, covariance)
    gain = link * (np.float32(1) / (dot(link, x) + noise))
    return mean + gain * (target - dot(mean, x)), less_outer(covariance, link, gain)
