"""Places as vectors, close together where they draw the same people."""

import numpy as np

from afield.data.history import Histories

WIDTH = 48
# The leading dimensions tell of broad tastes and the later ones of fine ones, so they are weighed
# apart.
BANDS = (0, 8, 20, WIDTH)
_SPARE = 12
_PASSES = 3
H = dict(item=0.25, user=0.5, c=5.0, tau=0.6, floor=0.3)


def place_vectors(
    reviews: Histories, pull: np.ndarray, fresh: np.ndarray, places: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Two vectors for each place: of all who have gone there, and of those who have gone lately.

    The first are the leading singular vectors of the matrix of `pull`, with busy people and places
    damped, by subspace iteration. A person's vector is the sum of their places'. The second is the
    mean vector of a place's visitors, weighted by `fresh`.
    """
    from scipy.sparse import csr_array

    shape = len(reviews), places
    linking = pull * (reviews.lengths > 1)[reviews.owners]
    by_person = (np.bincount(reviews.owners, linking, shape[0]) + 2) ** -H["user"]
    by_place = (np.bincount(reviews.items, linking, places) + H["c"]) ** -H["item"]
    cells = (linking * by_person[reviews.owners] * by_place[reviews.items]).astype(np.float32)
    regulars = np.flatnonzero(reviews.lengths > 1)
    matrix = csr_array((cells, reviews.items, reviews.starts), shape=shape)[regulars]
    basis = np.random.default_rng(seed).standard_normal((places, WIDTH + _SPARE), np.float32)
    for _ in range(_PASSES + 1):
        basis = _orthonormal(matrix.T @ (matrix @ basis))
    people = matrix @ basis
    strengths, turn = np.linalg.eigh((people.T @ people).astype(np.float64))
    turn = turn[:, ::-1][:, :WIDTH].astype(np.float32)
    vectors = basis @ turn
    people = _unit(people @ turn)
    weights = (linking * fresh).astype(np.float32)
    recent = csr_array((weights, reviews.items, reviews.starts), shape=shape)[regulars]
    lately = (recent.T @ people) / (recent.sum(axis=0) + np.float32(1))[:, None]
    lengths = np.sqrt(np.einsum("pd,pd->p", vectors, vectors))
    directions = vectors / (lengths + np.float32(0.5 * np.median(lengths) + 1e-9))[:, None]
    return vectors * by_place[:, None].astype(np.float32), directions, lately


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of the columns, with zeros for any directions that they lack."""
    wide = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(wide.T @ wide)
    real = squares > 1e-10 * max(squares[-1], 1e-20)
    return columns @ (turn * real / np.sqrt(np.where(real, squares, 1))).astype(np.float32)


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.sqrt(np.einsum("rd,rd->r", rows, rows) + np.float32(1e-12))[:, None]
