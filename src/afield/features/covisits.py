"""Place vectors from who went where, for data that says nothing else about its places."""

import numpy as np

from afield.data.dataset import Dataset
from afield.features.directions import main_directions, unit

_MOST_VISITS = 3_000_000


def covisit_vectors(data: Dataset, dimensions: int, seed: int) -> np.ndarray:
    """Unit vectors that are near for places with the same visitors, and zero for the unvisited.

    They come from the singular vectors of the visits, each scaled by 1 / sqrt(the person's
    visits x the place's), so that neither the keen nor the famous rule them.
    """
    reviews = data.histories
    lengths = reviews.lengths[reviews.owners]
    # Without the 5, each pair of obscure places that share one visitor is a direction of its own.
    weights = 1 / np.sqrt((lengths + 5.0) * (data.item_counts[reviews.items] + 5.0))
    visits = data.matrix(weights.astype(np.float32))
    linking = reviews.lengths > 1
    chosen = np.random.default_rng(seed).random(len(reviews)) * reviews.lengths[linking].sum()
    sample = visits[np.flatnonzero(linking & (chosen < _MOST_VISITS))]
    directions, strengths = main_directions(sample, dimensions, seed)
    return unit(directions * strengths)
