"""Values that each belong to one of `count` numbered groups, in any order."""

import numpy as np


def members(groups: np.ndarray, count: int) -> list[np.ndarray]:
    """The positions of each group's values, rising."""
    # NumPy sorts narrow whole numbers in linear time.
    order = np.argsort(groups.astype(np.min_scalar_type(count), copy=False), kind="stable")
    return np.split(order, np.cumsum(np.bincount(groups, minlength=count))[:-1])


def means(groups: np.ndarray, values: np.ndarray, count: int = 0) -> np.ndarray:
    """Each group's mean, or zero where it is empty."""
    return np.bincount(groups, values, count) / np.maximum(np.bincount(groups, minlength=count), 1)
