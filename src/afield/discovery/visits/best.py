"""Keeping the few largest of many numbers."""

import numpy as np

from afield.runtime.kernels import kernel


@kernel
def keep_best(values: np.ndarray, labels: np.ndarray, value: float, label: int) -> None:
    """Replace the least of a heap, which is `values[0]`. A heap starts as zeros."""
    at = 0
    while 2 * at + 1 < len(values):
        child = 2 * at + 1
        if child + 1 < len(values):
            child += values[child + 1] < values[child]
        if values[child] >= value:
            break
        values[at], labels[at] = values[child], labels[child]
        at = child
    values[at], labels[at] = value, label
