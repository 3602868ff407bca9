"""Nearness at three scales, each judged against how much else there is to go to nearby."""

import numpy as np

from afield.data import regions
from afield.runtime.kernels import kernel

SCALES_KM = (1.2, 4.0, 13.0)
# Where kernels put a place that has no coordinates: far from everywhere, itself aside.
NOWHERE = 1e6
_MOST_CELLS = 4096


@kernel
def closeness(squared_km: np.float32, scale_km: float) -> np.float32:
    """1 at no distance, a quarter at `scale_km`, with a long tail."""
    falling = np.float32(1) / (np.float32(1) + squared_km * np.float32(1 / scale_km**2))
    return falling * falling


def crowds(points: np.ndarray, draw: np.ndarray) -> np.ndarray:
    """For each place and scale, the share of the region's draw that is close to it."""
    side = 0.5
    while (cell := regions.cells(points, side)).max(initial=-1) >= _MOST_CELLS:
        side *= 1.5
    located = cell >= 0
    found = np.ones((len(points), len(SCALES_KM)), np.float32)
    if located.any():
        centres = np.ascontiguousarray(regions.centres(points, cell).T, np.float32)
        weights = np.bincount(cell[located], draw[located]).astype(np.float32)
        found[located] = _sums(centres, weights)[cell[located]]
    return found


@kernel
def _sums(centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
    xs, ys, zs = centres[0], centres[1], centres[2]
    sums = np.empty((len(weights), len(SCALES_KM)), np.float32)
    for cell in range(len(weights)):
        for scale, km in enumerate(SCALES_KM):
            total = np.float32(0)
            for other in range(len(weights)):
                dx, dy, dz = xs[other] - xs[cell], ys[other] - ys[cell], zs[other] - zs[cell]
                total += weights[other] * closeness(dx * dx + dy * dy + dz * dz, km)
            sums[cell, scale] = total
    return sums
