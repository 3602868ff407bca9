"""Places as vectors, close together where they draw the same people."""

import numpy as np

from afield.data.history import Histories
from afield.features.directions import unit
from afield.runtime.lanes import LANES

WIDTH = 3 * LANES
# The leading dimensions tell of broad tastes and the later ones of fine ones, so they are weighed
# apart.
BANDS = (0, LANES // 2, LANES, WIDTH)
_SPARE = 12
_PASSES = 6


def place_vectors(
    reviews: Histories, pull: np.ndarray, fresh: np.ndarray, places: int, seed: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each place: what a visit adds to a person's vector, its direction, and its recent crowd.

    The first two come from the leading singular vectors of the matrix of `pull`, with busy people
    and places damped. The third is the mean vector of its visitors, weighted by `fresh`.
    """
    from scipy.sparse import csr_array

    regulars = np.flatnonzero(reviews.lengths > 1)

    def table(values: np.ndarray) -> csr_array:
        cells = values.astype(np.float32), reviews.items, reviews.starts
        return csr_array(cells, shape=(len(reviews), places))[regulars]

    linking = pull * (reviews.lengths > 1)[reviews.owners]
    by_person = (np.bincount(reviews.owners, linking, len(reviews)) + 2) ** -0.25
    by_place = ((np.bincount(reviews.items, linking, places) + 5) ** -0.4).astype(np.float32)
    matrix = table(linking * by_person[reviews.owners] * by_place[reviews.items])
    # Subspace iteration. Unlike a library's, it never factorises the side of the people, of whom
    # there are far more.
    basis = np.random.default_rng(seed).standard_normal((places, WIDTH + _SPARE), np.float32)
    for _ in range(_PASSES):
        basis = _orthonormal(matrix.T @ (matrix @ basis))
    people = matrix @ basis
    turn = np.linalg.eigh((people.T @ people).astype(np.float64))[1]
    turn = turn[:, ::-1][:, :WIDTH].astype(np.float32)
    vectors = basis @ turn
    # A place with few visitors has a short vector, whose direction is not to be trusted.
    lengths = np.linalg.norm(vectors, axis=1)
    directions = vectors / (lengths + np.float32(0.5 * np.median(lengths) + 1e-9))[:, None]
    recent = table(linking * fresh)
    lately = recent.T @ unit(people @ turn) / (recent.sum(axis=0) + np.float32(1))[:, None]
    return vectors * by_place[:, None], directions, lately


def _orthonormal(columns: np.ndarray) -> np.ndarray:
    """A basis of the columns, with zeros for any directions that they lack."""
    wide = columns.astype(np.float64)
    squares, turn = np.linalg.eigh(wide.T @ wide)
    real = squares > 1e-10 * max(squares[-1], 1e-20)
    return columns @ (turn * real / np.sqrt(np.where(real, squares, 1))).astype(np.float32)
