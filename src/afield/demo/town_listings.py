"""What a made-up town publishes about its places: as Yelp would, and as afield's tidy table."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from afield.data.hours import DAY, DAYS
from afield.demo import town_lore as lore
from afield.demo.town_places import Places

_Week = tuple[tuple[float, float] | None, ...]  # each day's hours, from Monday; None is shut

_ALL_DAY = (0, 0)
_DAYTIME: list[_Week] = [((9, 18),) * 6 + (None,), ((7, 15),) * 7, ((8, 17.5),) * 5 + (None, None)]
_WEEKS: dict[str, list[_Week]] = {
    "Restaurants": [
        ((11, 22),) * 7,
        (None,) + ((17, 22.5),) * 6,
        ((11.5, 21),) * 4 + ((11.5, 0),) * 2 + (None,),
        ((11, 23),) * 4 + ((11, 2),) * 2 + ((12, 21),),
        ((8, 15),) * 7,
    ],
    "Nightlife": [((16, 2),) * 7, (None, None) + ((18, 1.5),) * 5],
}


@dataclass(frozen=True)
class Listing:
    item_id: str
    name: str
    categories: list[str]
    address: str
    city: str
    latitude: float
    longitude: float
    price: int | None
    closed: bool
    attributes: dict[str, int | str | dict[str, bool]]
    week: _Week | None

    def as_yelp(self, stars: float, review_count: int) -> dict[str, Any]:
        """Yelp's attributes are Python 2 literals inside strings."""
        attributes = {
            name: f"u{value!r}" if isinstance(value, str) else repr(value)
            for name, value in self.attributes.items()
        }
        hours = {
            day: "-".join(f"{int(hour)}:{int(hour % 1 * 60)}" for hour in span)
            for day, span in zip(DAYS, self.week or (), strict=False)
            if span
        }
        return {
            "business_id": self.item_id,
            "name": self.name,
            "address": self.address,
            "city": self.city,
            "state": "ZZ",
            "postal_code": "00000",
            "latitude": self.latitude,
            "longitude": self.longitude,
            "stars": stars,
            "review_count": review_count,
            "is_open": int(not self.closed),
            "attributes": attributes or None,
            "categories": ", ".join(self.categories) or None,
            "hours": hours or None,
        }

    def as_tidy(self) -> dict[str, Any]:
        """A row of `catalog.PLACES`."""
        attributes = []
        for name, value in self.attributes.items():
            parts = value.items() if isinstance(value, dict) else [("", value)]
            attributes += [f"{name}.{key}".rstrip(".") + f"={part}".lower() for key, part in parts]
        minutes, known = [], 0
        for day, span in enumerate(self.week or ()):
            if span == _ALL_DAY and self.week != (_ALL_DAY,) * 7:
                continue
            known |= 1 << day
            if span:
                opens, closes = span[0], span[1] + 24 * (span[1] <= span[0])
                minutes += [day * DAY + int(60 * opens), day * DAY + int(60 * closes)]
        row = {**vars(self), "attributes": attributes, "open_minutes": minutes, "known_days": known}
        del row["week"]
        return row


def listings(places: Places, rng: np.random.Generator) -> Iterator[Listing]:
    pairs = rng.permutation(len(lore.NAME_STARTS) * len(lore.NAME_ENDS)).tolist()
    # Branches of a chain share their brand's luck, and so its name, kinds and prices.
    of_brands, of_places = rng.random((len(places), 4)), rng.random((len(places), 10))
    for place, item_id in enumerate(places.ids):
        brand, kind = int(places.brand[place]), int(places.kind[place])
        sign, second, dearer, schedule = of_brands[brand].tolist()
        number, bare, priced, quirk, *facilities = of_places[place].tolist()
        start, end = divmod(pairs[brand % len(pairs)], len(lore.NAME_ENDS))
        what = lore.KINDS[kind]
        ending = what.signs[int(sign * len(what.signs))]
        categories = [what.umbrella, what.label]
        if second < 0.25 and lore.KINDS[kind - 1].umbrella == what.umbrella:
            categories.append(lore.KINDS[kind - 1].label)
        district = int(places.district[place])
        street = lore.NAME_ENDS[7 * district % len(lore.NAME_ENDS)]
        price = min(what.price + (dearer < 0.25), 4) if priced > 0.1 else None
        attributes = _attributes(*facilities) if priced > 0.06 else {}
        yield Listing(
            item_id=item_id,
            name=f"{lore.NAME_STARTS[start]} {lore.NAME_ENDS[end]} {ending}",
            categories=categories if bare > 0.01 else [],
            address=f"{1 + int(400 * number)} {street} {lore.STREETS[place % len(lore.STREETS)]}",
            city=_city(*divmod(district, places.districts_per_region)),
            latitude=float(places.coordinates[place, 0]),
            longitude=float(places.coordinates[place, 1]),
            price=price,
            closed=bool(places.closed[place]),
            attributes=attributes | ({"RestaurantsPriceRange2": price} if price else {}),
            week=_week(what.umbrella, schedule, quirk),
        )


def _city(region: int, turn: int) -> str:
    again, town = divmod(region, len(lore.TOWNS))
    quarter = lore.QUARTERS[turn // 2 % len(lore.QUARTERS)]
    return quarter + lore.TOWNS[town] + (f" {again + 1}" if again else "")


def _attributes(
    wifi: float, outdoors: float, children: float, lot: float, street: float, dogs: float
) -> dict[str, int | str | dict[str, bool]]:
    usual: dict[str, int | str | dict[str, bool]] = {
        "WiFi": "free" if wifi < 0.55 else "no",
        "OutdoorSeating": outdoors < 0.4,
        "GoodForKids": children < 0.7,
        "BusinessParking": {"lot": lot < 0.5, "street": street < 0.5},
    }
    return usual | ({"DogsAllowed": dogs < 0.03} if dogs < 0.06 else {})


def _week(umbrella: str, schedule: float, quirk: float) -> _Week | None:
    """Some never say, some never close, and some have the 0:0-0:0 Monday that means unknown."""
    weeks = _WEEKS.get(umbrella, _DAYTIME)
    week = weeks[int(schedule * len(weeks))]
    if quirk < 0.15:
        return None
    if quirk < 0.18:
        return (_ALL_DAY,) * 7
    return (_ALL_DAY, *week[1:]) if quirk < 0.33 else week
