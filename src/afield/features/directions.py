"""Vectors as directions: the main ones of a sparse table, and unit length."""

from typing import TYPE_CHECKING

import numpy as np

from afield.runtime import threads

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def main_directions(table: "csr_array", count: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The leading right singular vectors as columns, and their singular values.

    There are always `count`: those that a small table lacks are zero.
    """
    from sklearn.utils.extmath import randomized_svd

    directions = np.zeros((table.shape[1], count), np.float32)
    strengths = np.zeros(count, np.float32)
    if table.nnz:
        with threads.serial_blas():
            _, values, rows = randomized_svd(table, count, n_iter=3, random_state=seed)
        found = np.count_nonzero(values > 1e-4 * values[0])
        directions[:, :found], strengths[:found] = rows[:found].T, values[:found]
    return directions, strengths


def unit(vectors: np.ndarray) -> np.ndarray:
    """Each row at length one. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return vectors / np.maximum(lengths, 1e-12)[:, None]


def unit_rows(table: "csr_array") -> "csr_array":
    """`unit` for a sparse table without repeated cells, in place."""
    from sklearn.preprocessing import normalize

    return normalize(table, copy=False) if table.nnz else table
