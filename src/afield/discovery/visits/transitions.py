"""Which kinds draw the people who go to which other kinds.

This is what speaks for a kind that a person has never tried.
"""

import numpy as np

from afield.data.history import Histories
from afield.discovery.novelty import Facts
from afield.runtime.lanes import LANES

_MOST_KINDS = 400
# In visits: a pair of kinds needs about this many before it counts as more than chance.
_DOUBT = 3.0
_DAMPING = 0.3


def kind_vectors(
    reviews: Histories, pull: np.ndarray, facts: Facts
) -> tuple[np.ndarray, np.ndarray]:
    """Two vectors for each place. The product of one place's first and another's second is the log
    of how much likelier than chance a visit to the first's kinds makes one to the second's.
    """
    from scipy.sparse import csr_array

    places = len(facts.starts) - 1
    cells = np.ones(len(facts.traits), np.float32), facts.traits, facts.starts
    kinds = csr_array(cells, shape=(places, facts.trait_count))[:, : facts.kind_count]
    linking = (pull * (reviews.lengths > 1)[reviews.owners]).astype(np.float32)
    traffic = np.bincount(reviews.items, linking, places) @ kinds
    kinds = kinds[
        :, np.argsort(-traffic, kind="stable")[: min(_MOST_KINDS, np.count_nonzero(traffic))]
    ]
    vectors = np.zeros((2, places, LANES), np.float32)
    if not kinds.nnz:
        return vectors[0], vectors[1]
    damped = linking * reviews.lengths[reviews.owners].astype(np.float32) ** np.float32(-_DAMPING)
    people = (
        csr_array((damped, reviews.items, reviews.starts), shape=(len(reviews), places)) @ kinds
    )
    with_itself = kinds.T @ kinds.multiply(np.bincount(reviews.items, damped**2, places)[:, None])
    seen = np.maximum((people.T @ people).toarray() - with_itself.toarray(), 0)
    chance = np.outer(seen.sum(axis=0), seen.sum(axis=0)) / (seen.sum() + 1e-9)
    lift = np.log((seen + _DOUBT) / (chance + _DOUBT))
    np.fill_diagonal(lift, 0)  # The same kind again is a signal of its own.
    # The best approximation where it matters: among the kinds that people go to most.
    weight = (seen.sum(axis=0) + 1) ** 0.25
    strengths, turn = np.linalg.eigh(lift * np.outer(weight, weight))
    main = np.argsort(-np.abs(strengths), kind="stable")[:LANES]
    of_kinds = turn[:, main] / weight[:, None]
    vectors[0, :, : len(main)] = kinds @ of_kinds / np.maximum(kinds.sum(axis=1), 1)[:, None]
    vectors[1, :, : len(main)] = vectors[0, :, : len(main)] * strengths[main]
    return vectors[0], vectors[1]
