"""Sorting codes in linear time."""

import numpy as np

from afield.data import runs
from afield.runtime.kernels import kernel


def in_order(codes: np.ndarray) -> np.ndarray:
    """A stable argsort of small whole numbers, in linear time."""
    whole = codes.astype(np.int32, copy=False)
    return _counted(whole, runs.starts_of(np.bincount(whole)))


@kernel
def _counted(codes: np.ndarray, free: np.ndarray) -> np.ndarray:
    order = np.empty(len(codes), np.int32)
    for at in range(len(codes)):
        order[free[codes[at]]] = at
        free[codes[at]] += 1
    return order
