"""Sorting people by the pool of places from which their lists are drawn."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from afield.data import regions
from afield.discovery.eligible import Eligible, Pools
from afield.discovery.filters import Filters
from afield.discovery.people import People
from afield.discovery.reach import Reach
from afield.discovery.request import Request
from afield.discovery.visits.outlook import Outlook


class Route(NamedTuple):
    people: np.ndarray
    region: int  # the one whose places in a history say where the person goes
    eligible: Eligible


def routes(people: People, request: Request, reach: Reach, pools: Pools) -> Iterator[Route]:
    """Someone whose history has no location gets the largest region."""
    filters = Filters.of(request)
    domain = np.full(len(people), -1) if request.category else reach.main_domains(people)
    around: tuple[int, ...] = ()
    if request.near:
        around = reach.around(request.near, request.within_km)
        region = np.full(len(people), around[0])
    elif request.city:
        # Cities far apart may share a name. The person's own comes first, unless it is only a few
        # stray listings, and then the largest.
        here = np.bincount(
            reach.region[pools.sieves.in_city(request.city)], minlength=len(reach.sizes)
        )
        region = reach.main_regions(people)
        region = np.where((region >= 0) & (5 * here[region] > here.max()), region, here.argmax())
    else:
        region = np.maximum(reach.main_regions(people), 0)
    keys = domain.astype(np.int64) * len(reach.sizes) + region
    for key in sorted(set(keys.tolist())):
        its_domain, its_region = divmod(key, len(reach.sizes))
        eligible = pools.eligible(around or (its_region,), its_domain, filters)
        yield Route(np.flatnonzero(keys == key), its_region, eligible)


def pin(request: Request, route: Route, outlook: Outlook) -> tuple[np.ndarray, np.ndarray] | None:
    """The point asked for, and the crowds around the eligible place nearest to it."""
    if not request.near:
        return None
    point, pool = regions.points(np.array(request.near)).astype(np.float32), route.eligible.pool
    gaps = pool.points - point[:, None]
    nearest = pool.places[np.einsum("ap,ap->p", gaps, gaps).argmin()] if len(pool.places) else 0
    return point, outlook.crowds[nearest]
