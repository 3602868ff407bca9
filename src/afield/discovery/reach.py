"""Where a person can be sent, and to what line of business: their region and their domain."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from afield.data import regions, runs
from afield.data.dataset import Dataset
from afield.data.tags import Tags
from afield.discovery.people import People
from afield.errors import AfieldError
from afield.runtime.kernels import kernel

# One region with this share of the places is "the" region: the rest are strays.
_NEARLY_ALL = 0.95
# A point further than this from every place is a mistake, such as swapped coordinates.
_FURTHEST_KM = 100.0
_CELL_KM = 10.0


@dataclass(frozen=True, eq=False)
class Reach:
    region: np.ndarray  # of each place; one with no coordinates takes its reviewers'
    cell_points: np.ndarray  # a coarse map of the regions, for finding a point's
    cell_region: np.ndarray
    domains: Tags
    domain_reviews: np.ndarray  # each domain's share of the reviews, which breaks ties
    usual_domain: int  # for a history that has none; -1 where most places have none

    @classmethod
    def learn(cls, data: Dataset) -> Self:
        catalog, domains = data.catalog, data.catalog.domains
        cell = regions.cells(catalog.points, _CELL_KM)
        cell_region = np.zeros(cell.max() + 1, np.int32)
        cell_region[cell[cell >= 0]] = catalog.region[cell >= 0]
        shares = data.item_counts @ domains.matrix() / (len(data) + 1)
        mostly_filed = 2 * np.count_nonzero(np.diff(domains.starts)) >= len(catalog)
        usual = int(shares.argmax()) if mostly_filed else -1
        points = regions.centres(catalog.points, cell)
        return cls(_settled_regions(data), points, cell_region, domains, shares, usual)

    @cached_property
    def sizes(self) -> np.ndarray:
        """How many places each region has."""
        return np.bincount(self.region)

    @property
    def several(self) -> bool:
        """Whether a person with no location could be in any of several regions."""
        return bool(self.sizes.max() < _NEARLY_ALL * len(self.region))

    def main_regions(self, people: People) -> np.ndarray:
        """The region with most of each person's reviews, or -1 where they say nothing of it."""
        past = people.histories
        votes = np.where(people.chainwide, -1, self.region[past.items])
        return _commonest(past.starts, votes, _larger_first(len(self.sizes)))

    def main_domains(self, people: People) -> np.ndarray:
        """The domain with most of each person's reviews, or -1 for any."""
        past = people.histories
        starts, rows = runs.gather(self.domains.starts, past.items)
        found = _commonest(starts[past.starts], self.domains.codes[rows], self.domain_reviews)
        return np.where(found < 0, self.usual_domain, found)

    def around(self, near: tuple[float, float], within_km: float | None) -> tuple[int, ...]:
        """The region nearest to a point, and any others that the radius reaches."""
        if not len(self.cell_points):
            raise AfieldError("These places have no coordinates, so none can be near a point.")
        gaps = self.cell_points - regions.points(np.array(near))
        km = np.sqrt(np.einsum("ca,ca->c", gaps, gaps))
        if km.min() > max(_FURTHEST_KM, within_km or 0):
            latitude, longitude = regions.coordinates_of(self.cell_points[km.argmin()])
            raise AfieldError(
                f"No place is near {near[0]:g},{near[1]:g}: the nearest are {km.min():,.0f} km "
                f"away, around {latitude:.2f},{longitude:.2f}. Give the latitude first."
            )
        nearest = int(self.cell_region[km.argmin()])
        reached = self.cell_region[km <= within_km + 2 * _CELL_KM].tolist() if within_km else []
        return nearest, *sorted(set(reached) - {nearest})


def _settled_regions(data: Dataset) -> np.ndarray:
    region, reviews = data.catalog.region, data.histories
    if region.max() < 1 or region.min() >= 0:
        return np.maximum(region, 0)
    order = _larger_first(region.max() + 1)
    homes = _commonest(reviews.starts, region[reviews.items], order)
    by_place = data.matrix().tocsc()
    theirs = _commonest(by_place.indptr.astype(np.int64), homes[by_place.indices], order)
    return np.where(region >= 0, region, np.maximum(theirs, 0))


def _larger_first(regions: int) -> np.ndarray:
    return -np.arange(regions) / regions


@kernel
def _commonest(starts: np.ndarray, votes: np.ndarray, preference: np.ndarray) -> np.ndarray:
    """The commonest vote in each run. -1 abstains, and `preference`, under 1, breaks ties."""
    found = np.full(len(starts) - 1, -1, np.int32)
    tally = np.zeros(len(preference))
    for run in range(len(found)):
        most = 0.0
        for vote in votes[starts[run] : starts[run + 1]]:
            if vote >= 0:
                tally[vote] += 1
                if tally[vote] + preference[vote] > most:
                    most, found[run] = tally[vote] + preference[vote], vote
        for vote in votes[starts[run] : starts[run + 1]]:
            tally[vote] = 0
    return found
