"""How nearly the regions' reviews are disjoint."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from afield.data.dataset import Dataset

MOST_LISTED = 12


@dataclass(frozen=True, eq=False)
class Locality:
    """A person's home is the region in which they wrote most."""

    data: Dataset

    @cached_property
    def _stays(self) -> pl.DataFrame:
        """Each user's number of ratings in each region that they have been to."""
        reviews, regions = self.data.histories, self.count
        region = self.data.catalog.region[reviews.items]
        keys = (reviews.owners.astype(np.int64) * regions + region)[region >= 0]
        keys, ratings = np.unique(keys, return_counts=True)
        user, region = np.divmod(keys, max(regions, 1))
        stays = pl.DataFrame({"user": user, "region": region, "ratings": ratings})
        longest_first = stays.sort("ratings", "region", descending=[True, False])
        return stays.join(longest_first.group_by("user").agg(home=pl.first("region")), "user")

    @cached_property
    def count(self) -> int:
        return int(self.data.catalog.region.max(initial=-1)) + 1

    @cached_property
    def names(self) -> list[str]:
        """The largest regions, each numbered and called after its commonest city."""
        catalog, names = self.data.catalog, []
        of_city = np.repeat(catalog.region, np.diff(catalog.cities.starts))
        for region in range(min(self.count, MOST_LISTED)):
            cities = catalog.cities.codes[of_city == region]
            city = catalog.cities.names[int(np.bincount(cities).argmax())] if len(cities) else ""
            names.append(f"{region + 1} {city}".strip())
        return names

    def figures(self) -> dict[str, float | None]:
        stays = self._stays
        travellers = stays.filter(pl.col("region") != pl.col("home"))
        people, ratings = stays["user"].n_unique(), _ratings(stays)
        return {
            "count": self.count,
            "users_in_one_region": 1 - travellers["user"].n_unique() / people if people else None,
            "ratings_at_home": 1 - _ratings(travellers) / ratings if people else None,
        }

    def table(self) -> pl.DataFrame:
        """The largest regions."""
        region, rows = self.data.catalog.region, []
        for at, name in enumerate(self.names):
            stays = self._stays.filter(region=at)
            ratings, local = _ratings(stays), _ratings(stays.filter(home=at))
            sizes = {"items": int((region == at).sum()), "users": len(stays), "ratings": ratings}
            share = local / ratings if ratings else None
            rows.append({"region": name, **sizes, "ratings_by_locals": share})
        return pl.DataFrame(rows)

    def flows(self) -> pl.DataFrame:
        """The share of the ratings by each region's people that fall in each region."""
        size = len(self.names)
        listed = self._stays.filter(pl.max_horizontal("home", "region") < size)
        cells = np.bincount(listed["home"] * size + listed["region"], listed["ratings"], size**2)
        totals = np.bincount(self._stays["home"], self._stays["ratings"], size)[:size]
        return pl.DataFrame(
            {
                "home": np.repeat(self.names, size),
                "region": np.tile(self.names, size),
                "share_of_ratings": cells / np.maximum(totals, 1).repeat(size),
            }
        )


def _ratings(stays: pl.DataFrame) -> int:
    return int(stays["ratings"].sum())
