"""Step 2 of a list: which places may be in it at all?

What is the same for many people (region, domain, filters) makes a pool, which is kept. What is one
person's own (visited, excluded, radius) is removed by `strike` as the pool is scanned.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from afield.data.catalog import Catalog
from afield.discovery.filters import Filters, Sieves
from afield.discovery.novelty import Facts
from afield.discovery.reach import Reach
from afield.discovery.visits.leanings import Leanings
from afield.discovery.visits.model import VisitModel
from afield.discovery.visits.proposal import Pool, leave_out
from afield.runtime.kernels import kernel

_PLAIN_POOLS = 512
_FILTERED_POOLS = 32


class Limits(NamedTuple):
    """What a request removes that is not worth a pool of its own."""

    barred: np.ndarray  # places
    within_km: float  # of each person's origin; infinite for no limit


@dataclass(frozen=True, eq=False)
class Eligible:
    pool: Pool
    facts: Facts
    reached: np.ndarray  # every place in the regions
    causes: list[str]  # why a place may have been removed
    cause: np.ndarray  # for each place reached, the first that applies; len(causes) if none does

    @cached_property
    def sorts(self) -> np.ndarray:
        return self.facts.take(self.pool.places).sorts()

    def removed(self, among: np.ndarray) -> dict[str, int]:
        """How many of the marked places in `reached` each cause removed."""
        counts = np.bincount(self.cause[among], minlength=len(self.causes)).tolist()
        return {cause: count for cause, count in zip(self.causes, counts, strict=False) if count}


class Pools:
    def __init__(self, catalog: Catalog, reach: Reach, visits: VisitModel, facts: Facts) -> None:
        self._reach, self._visits, self._facts = reach, visits, facts
        self.sieves = Sieves(catalog)
        # Filters come in endless variety, and must not push out the pools that everyone uses.
        self._plain = lru_cache(_PLAIN_POOLS)(self._gather)
        self._filtered = lru_cache(_FILTERED_POOLS)(self._gather)

    def eligible(self, regions: tuple[int, ...], domain: int, filters: Filters) -> Eligible:
        return (self._filtered if any(filters) else self._plain)(regions, domain, filters)

    def _gather(self, regions: tuple[int, ...], domain: int, filters: Filters) -> Eligible:
        reached = np.flatnonzero(np.isin(self._reach.region, regions))
        sieves = self.sieves.of(filters, domain)
        cause = np.full(len(reached), len(sieves), np.uint8)
        for at, (_, passes) in reversed(list(enumerate(sieves))):
            cause[~passes[reached]] = at
        passing, visits = reached[cause == len(sieves)], self._visits
        pool = Pool.of(passing, visits.outlook, self._facts, visits.rough)
        return Eligible(pool, self._facts, reached, [name for name, _ in sieves], cause)


@kernel
def strike(
    weights: np.ndarray, pool: Pool, leanings: Leanings, person: int, limits: Limits
) -> None:
    """Zero the weight of each place in the pool that this person may not be offered."""
    if limits.within_km < np.inf:
        x, y, z = leanings.origin[person]
        xs, ys, zs = pool.points[0], pool.points[1], pool.points[2]
        furthest = np.float32(limits.within_km**2)
        for at in range(len(weights)):
            dx, dy, dz = xs[at] - x, ys[at] - y, zs[at] - z
            weights[at] = weights[at] if dx * dx + dy * dy + dz * dz <= furthest else 0
    leave_out(weights, pool, leanings.items[leanings.starts[person] : leanings.starts[person + 1]])
    leave_out(weights, pool, limits.barred)
