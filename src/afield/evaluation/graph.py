"""The graph whose nodes are users and places, and whose edges are reviews."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from afield.data import groups
from afield.data.dataset import Dataset

_SWEEPS = 3
_RANDOM_STARTS = 6
_MOST_PRODUCTS = 4_000_000


@dataclass(frozen=True, eq=False)
class Shape:
    """Distances are counted in reviews, within the component that has the most nodes."""

    components: int
    largest_share: float  # of the nodes that have a review
    diameter: int  # the longest shortest path found, so never too high
    diameter_at_most: int
    distances: np.ndarray  # the share of pairs of nodes at each distance from 1 up

    @classmethod
    def of(cls, data: Dataset, seed: int = 0) -> "Shape":
        """From a fixed number of searches, where the exact diameter needs one for each node."""
        links = _links(data)
        degrees = np.diff(links.indptr)
        # Every link runs both ways, so "strong" finds the same parts without a transposed copy.
        component = connected_components(links, connection="strong")[1]
        sizes = np.bincount(component[degrees > 0])
        members = np.flatnonzero(component == sizes.argmax())
        node, depths = members[degrees[members].argmax()], []
        for _ in range(_SWEEPS):
            rings, node = _rings(links, node)
            depths.append(len(rings))
        rng = np.random.default_rng(seed)
        starts = rng.choice(members, min(_RANDOM_STARTS, len(members)), replace=False)
        sampled = [_rings(links, start)[0] for start in starts]
        depths += map(len, sampled)
        pairs = np.zeros(max(map(len, sampled)))
        for rings in sampled:
            pairs[: len(rings)] += rings
        return cls(
            int(np.count_nonzero(sizes)),
            float(sizes.max() / sizes.sum()),
            max(depths),
            min(2 * min(depths), len(members) - 1),
            pairs / pairs.sum(),
        )

    @property
    def effective_diameter(self) -> int:
        """Nine pairs in ten are this near."""
        return int(np.searchsorted(np.cumsum(self.distances), 0.9)) + 1


def pearson_sample(data: Dataset, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """The report's Pearson coefficient, and the number of shared reviewers, for pairs of places.

    The pairs are those of a random sample of places, as many as a fixed amount of work allows.
    A pair with no shared reviewer, or no variation among them, has no coefficient.
    """
    reviews, counts = data.histories, data.item_counts
    means = groups.means(reviews.items, reviews.ratings)
    centred = reviews.ratings - means[reviews.items]
    centred[np.abs(centred) < 1e-6 * data.scale.width] = 0
    work = np.bincount(reviews.items, reviews.lengths[reviews.owners], len(counts))
    order = np.random.default_rng(seed).permutation(np.flatnonzero(counts))
    sample = order[: np.searchsorted(np.cumsum(work[order]), _MOST_PRODUCTS) + 1]
    ones, values, squares = (data.matrix(x) for x in (np.ones(len(data)), centred, centred**2))

    def summed(left: csr_array, right: csr_array) -> csr_array:
        product = left[:, sample].T.tocsr() @ right
        product.sort_indices()
        return product

    spreads = summed(squares, ones).multiply(summed(ones, squares)).tocoo()
    other = sample[spreads.row] != spreads.col
    if not other.any():
        return np.zeros(0), np.zeros(0, int)
    pairs = spreads.row[other], spreads.col[other]
    coefficients = summed(values, values)[pairs] / np.sqrt(spreads.data[other])
    return np.clip(coefficients, -1, 1), summed(ones, ones)[pairs].astype(int)


def _links(data: Dataset) -> csr_array:
    """Users are the first nodes, and places follow."""
    by_user = data.matrix(np.ones(len(data), np.int8))
    by_place, nodes = by_user.tocsc(), sum(by_user.shape)
    ends = np.concatenate([by_user.indices + len(data.users), by_place.indices], dtype=np.int32)
    starts = np.concatenate([by_user.indptr, by_place.indptr[1:] + len(data)], dtype=np.int32)
    return csr_array((np.ones(len(ends)), ends, starts), shape=(nodes, nodes))


def _rings(links: csr_array, start: int) -> tuple[np.ndarray, int]:
    """How many nodes are at each distance from 1 up, and one of the farthest."""
    order, parents = breadth_first_order(links, start)
    # The search meets a ring's nodes together, so a ring ends where the last one's children do.
    children = np.bincount(parents[order[1:]], minlength=len(parents))
    met = 1 + np.cumsum(children[order])
    ends = [1]
    while ends[-1] < len(order):
        ends.append(met[ends[-1] - 1])
    return np.diff(ends), order[-1]
