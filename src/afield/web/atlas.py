"""The catalogue seen from above: its regions, its categories, and the dots of a map."""

from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from afield.data import regions, runs
from afield.data.dataset import dates_of
from afield.data.tags import Tags
from afield.errors import AfieldError
from afield.recommender import Recommender

MOST_DOTS = 15_000
_MOST_TOWNS = 40


class Atlas:
    def __init__(self, model: Recommender) -> None:
        self._model, self._catalog = model, model.data.catalog
        self._reach = model.guide.knowledge.reach
        self._reviews = model.guide.knowledge.records.reviews

    @cached_property
    def about(self) -> dict[str, Any]:
        """What this data can tell, so that a page offers only the filters that will work."""
        catalog, scale, reach = self._catalog, self._model.data.scale, self._reach
        facts = {
            "coordinates": len(reach.cell_points),
            "hours": catalog.hours.known_days.any(),
            "prices": catalog.price.any(),
            "several_regions": reach.several,
        }
        return {
            "places": len(catalog),
            "reviews": len(self._model.data),
            "scale": {"low": scale.low, "high": scale.high, "liked": scale.liked},
            "domain": reach.domains.names[reach.usual_domain] if reach.usual_domain >= 0 else None,
            **{name: bool(fact) for name, fact in facts.items()},
        }

    @cached_property
    def regions(self) -> list[dict[str, Any]]:
        """The largest first, each named for its commonest city."""
        return [
            {"region": region, "name": city or f"Region {region + 1}", "places": count, **middle}
            for region, count, city, middle in _spots(self._places, "region", "city")
        ]

    def categories(self, region: int | None, domain: str | None) -> list[dict[str, Any]]:
        """The commonest first. Closed places do not count."""
        catalog, domains = self._catalog, self._reach.domains
        among = ~catalog.closed & self._within(region)
        if domain is not None:
            if (code := domains.names.code(domain)) < 0:
                known = "; ".join(domains.names.series) or "none"
                raise AfieldError(f"domain: there is no {domain!r}. This data has: {known}.")
            among &= domains.having(np.arange(len(domains.names)) == code)
        kinds = _tally(catalog.kinds, among)
        counts = _tally(catalog.labels, among) | kinds
        return [
            {"name": name, "places": counts[name], "kind": name in kinds}
            for name in sorted(counts, key=lambda name: (-counts[name], name))
        ]

    def map(self, region: int) -> dict[str, Any]:
        """A region's most reviewed places as bare points, and where to write its cities' names."""
        located = self._places.filter(self._within(region)).drop_nulls("x")
        places = located["place"].to_numpy()
        shown = places[np.argsort(-self._reviews[places], kind="stable")[:MOST_DOTS]]
        towns = _spots(located.drop_nulls("city"), "city")[:_MOST_TOWNS]
        return {
            "dots": self._catalog.coordinates[shown].round(4).tolist(),
            "towns": [{"name": city, "places": count, **middle} for city, count, middle in towns],
        }

    def details(self, place: int) -> dict[str, Any]:
        return {**self._model.details(place), "region": int(self._reach.region[place])}

    def history(self, user: str) -> list[dict[str, Any]] | None:
        data = self._model.data
        if (code := data.users.code(user)) < 0:
            return None
        past = data.histories.between(code, code + 1)
        dates = dates_of(past.days).to_list()
        reviews = zip(past.items.tolist(), past.ratings.tolist(), dates, strict=True)
        return [
            {**self.details(place), "rating": float(f"{rating:.7g}"), "date": date}
            for place, rating, date in reviews
        ]

    @cached_property
    def _places(self) -> pl.DataFrame:
        catalog = self._catalog
        columns = {
            "place": np.arange(len(catalog)),
            "region": self._reach.region,
            "city": catalog.cities.lists().list.first(),
            **dict(zip("xyz", catalog.points.T, strict=True)),
        }
        return pl.DataFrame(columns, nan_to_null=True)

    def _within(self, region: int | None) -> np.ndarray:
        if region is None:
            return np.ones(len(self._catalog), bool)
        if not 0 <= region < len(self._reach.sizes):
            raise AfieldError(f"region: give one from 0 to {len(self._reach.sizes) - 1}.")
        return self._reach.region == region


def _tally(tags: Tags, among: np.ndarray) -> dict[str, int]:
    counts = np.bincount(tags.codes[among[runs.owners(tags.starts)]])
    return {tags.names[code]: int(counts[code]) for code in np.flatnonzero(counts).tolist()}


def _spots(places: pl.DataFrame, by: str, *commonest: str) -> list[tuple]:
    """Groups of places, the largest first: key, size, commonest values, and where its middle is."""
    usual = (pl.col(name).drop_nulls().mode().min() for name in commonest)
    groups = places.group_by(by).agg(pl.len(), *usual, pl.col("x", "y", "z").median())
    spots = []
    for *facts, x, y, z in groups.sort("len", by, descending=[True, False]).iter_rows():
        middle = (None, None) if x is None else regions.coordinates_of(np.array([x, y, z]))
        spots.append((*facts, dict(zip(("latitude", "longitude"), middle, strict=True))))
    return spots
