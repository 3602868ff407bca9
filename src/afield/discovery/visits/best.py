"""Keeping the few largest of many numbers."""

import numpy as np

from afield.runtime.kernels import inlined


@inlined
def keep_best(
    values: np.ndarray, labels: np.ndarray, first: int, stop: int, value: float, label: int
) -> None:
    """Replace the first and least of the heap `values[first:stop]`, which starts as zeros."""
    at = first
    while 2 * at - first + 1 < stop:
        child = 2 * at - first + 1
        if child + 1 < stop:
            child += values[child + 1] < values[child]
        if values[child] >= value:
            break
        values[at], labels[at] = values[child], labels[child]
        at = child
    values[at], labels[at] = value, label
