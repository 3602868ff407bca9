"""Everything known about the places, apart from their reviews."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from afield.data import regions
from afield.data.coding import coded
from afield.data.hours import Hours
from afield.data.kinds import find_domains, find_umbrellas
from afield.data.tags import Tags
from afield.data.texts import Ids, Texts, folded

# The tidy table of places that readers produce. Any column but the id may be missing or null.
PLACES = pl.Schema(
    {
        "item_id": pl.String(),
        "name": pl.String(),
        "categories": pl.List(pl.String),
        "address": pl.String(),
        "city": pl.String(),
        "latitude": pl.Float64(),
        "longitude": pl.Float64(),
        "price": pl.Int8(),  # 1 to 4
        "closed": pl.Boolean(),  # for good
        "attributes": pl.List(pl.String),  # "WiFi=free", "BusinessParking.lot=true"
        "open_minutes": pl.List(pl.Int16),  # see Hours
        "known_days": pl.UInt8(),
    }
)


@dataclass(frozen=True, eq=False)
class Catalog:
    """Arrays with one entry for each place, indexed by the place's code in `ids`."""

    ids: Ids
    names: Texts  # empty where unknown
    addresses: Texts
    labels: Tags  # every category, as published
    named_umbrellas: list[str]
    kinds: Tags  # the labels that are not umbrellas, or learned kinds
    domains: Tags
    cities: Tags
    attributes: Tags
    chain_keys: Ids  # folded names; a place with no name is a chain of its own
    chain: np.ndarray
    coordinates: np.ndarray  # (latitude, longitude), NaN where unknown
    region: np.ndarray  # -1 where unknown
    price: np.ndarray  # 0 where unknown
    closed: np.ndarray
    hours: Hours

    @classmethod
    def of(cls, places: pl.DataFrame, umbrellas: Sequence[str] = ()) -> "Catalog":
        """From a table in the layout of `PLACES`, with distinct ids. Row numbers become codes."""
        table = complete(places)
        labels = Tags.of(table["categories"])
        umbrella = find_umbrellas(labels, umbrellas)
        keys = pl.select(
            pl.coalesce(folded(table["name"]).replace("", None), "#" + table["item_id"])
        ).to_series()
        chain_keys, chain = coded(keys)
        coordinates = _plausible(table.select("latitude", "longitude").to_numpy(order="c"))
        return cls(
            ids=Ids.of(table["item_id"]),
            names=Texts.of(table["name"]),
            addresses=Texts.of(table["address"]),
            labels=labels,
            named_umbrellas=list(umbrellas),
            kinds=labels.only(~umbrella),
            domains=find_domains(labels, umbrella),
            cities=Tags.of(table.select(pl.concat_list("city")).to_series()),
            attributes=Tags.of(table["attributes"]),
            chain_keys=Ids.of(chain_keys),
            chain=chain,
            coordinates=coordinates,
            region=regions.find_regions(regions.points(coordinates)),
            price=table["price"].fill_null(0).to_numpy(writable=True),
            closed=table["closed"].fill_null(False).to_numpy(writable=True),
            hours=Hours.of(table["open_minutes"], table["known_days"]),
        )

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def points(self) -> np.ndarray:
        """Each place as (x, y, z) in km, NaN where unknown."""
        return regions.points(self.coordinates)

    def name(self, place: int) -> str:
        """What to call a place: its name, or else its id."""
        return self.names[place] or self.ids[place]

    def table(self) -> pl.DataFrame:
        """The table that `of` takes."""
        columns = {
            "item_id": self.ids.series,
            "name": self.names.series.replace("", None),
            "categories": self.labels.lists(),
            "address": self.addresses.series.replace("", None),
            "city": self.cities.lists().list.first(),
            "latitude": self.coordinates[:, 0],
            "longitude": self.coordinates[:, 1],
            "price": pl.Series(self.price).replace(0, None),
            "closed": self.closed,
            "attributes": self.attributes.lists(),
            "open_minutes": self.hours.lists(),
            "known_days": self.hours.known_days,
        }
        return pl.DataFrame(columns, schema=PLACES, nan_to_null=True)

    def details(self, place: int) -> dict[str, Any]:
        """One place, in plain values."""
        latitude, longitude = (None if np.isnan(x) else float(x) for x in self.coordinates[place])
        return {
            "item_id": self.ids[place],
            "name": self.name(place),
            "categories": self.labels.of_place(place),
            "kinds": self.kinds.of_place(place),
            "address": self.addresses[place] or None,
            "city": next(iter(self.cities.of_place(place)), None),
            "latitude": latitude,
            "longitude": longitude,
            "price": int(self.price[place]) or None,
            "closed": bool(self.closed[place]),
            "attributes": self.attributes.of_place(place),
            "hours": self.hours.of_place(place),
        }


def complete(places: pl.DataFrame) -> pl.DataFrame:
    """A table of places with every column of `PLACES`, null where it had none."""
    return places.select(
        (pl.col(name) if name in places.columns else pl.lit(None)).cast(kind).alias(name)
        for name, kind in PLACES.items()
    )


def _plausible(coordinates: np.ndarray) -> np.ndarray:
    """0,0 is in the sea, and is what exports write for "unknown"."""
    on_earth = (np.abs(coordinates) <= (90, 360)).all(axis=1) & coordinates.any(axis=1)
    return np.where(on_earth[:, None], coordinates, np.nan)
