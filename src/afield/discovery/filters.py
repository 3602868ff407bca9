"""A request's filters, each as a mark on the places that pass it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl

from afield.data.catalog import Catalog
from afield.data.hours import minute_of_week
from afield.data.tags import Tags
from afield.data.texts import folded
from afield.discovery.request import Request
from afield.errors import AfieldError, closest

UNKNOWN_HOURS = "unknown hours"
_KEPT = 64
_SYNONYMS = {"yes": "true", "1": "true", "no": "false", "0": "false"}
_ABSENT = ("false", "none")

Sieve = tuple[str, np.ndarray]  # what it removes, and the places that pass


class Filters(NamedTuple):
    category: tuple[str, ...]
    exclude_category: tuple[str, ...]
    city: str | None
    max_price: int | None
    attribute: tuple[str, ...]
    open_at: str | None

    @classmethod
    def of(cls, request: Request) -> "Filters":
        return cls(*(getattr(request, name) for name in cls._fields))


class Sieves:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.in_city = lru_cache(_KEPT)(self._in_city)
        self.kinds_named = lru_cache(_KEPT)(self._kinds_named)
        self._labelled = lru_cache(_KEPT)(self._with_label)

    def of(self, filters: Filters, domain: int) -> list[Sieve]:
        """In the order in which removals are counted."""
        catalog = self._catalog
        sieves = [("closed for good", ~catalog.closed)]
        if filters.city:
            sieves.append(("city", self.in_city(filters.city)))
        if domain >= 0:
            within = catalog.domains.having(np.arange(len(catalog.domains.names)) == domain)
            sieves.append((f"outside {catalog.domains.names[domain]}", within))
        if filters.category:
            sieves.append(("category", self._labelled(filters.category)))
        if filters.exclude_category:
            sieves.append(("excluded category", ~self._labelled(filters.exclude_category)))
        if filters.max_price:
            _require(catalog.price, "a price", "--max-price")
            sieves.append(("price", catalog.price <= filters.max_price))
            sieves.append(("unknown price", catalog.price > 0))
        sieves += [(f"attribute {typed}", self._having(typed)) for typed in filters.attribute]
        if filters.open_at:
            _require(catalog.hours.known_days, "opening hours", "--open-at")
            is_open, unknown = catalog.hours.at(minute_of_week(filters.open_at))
            sieves += [("shut at that time", is_open | unknown), (UNKNOWN_HOURS, is_open)]
        return sieves

    def _in_city(self, city: str) -> np.ndarray:
        return _tagged((city,), "city", self._catalog.cities)

    def _with_label(self, labels: tuple[str, ...]) -> np.ndarray:
        catalog = self._catalog
        return _tagged(labels, "category", catalog.labels, catalog.kinds, catalog.domains)

    def _kinds_named(self, labels: tuple[str, ...]) -> np.ndarray:
        return np.flatnonzero(_named(self._catalog.kinds, folded(pl.Series(labels))))

    def _having(self, typed: str) -> np.ndarray:
        """Name=value wants that value, and a bare name wants any but no or none."""
        tags = self._catalog.attributes
        listed = pl.concat([tags.names.series, pl.Series([typed])])
        names, values = listed.str.splitn("=", 2).struct.unnest()
        names, values = folded(names), folded(values).replace(_SYNONYMS)
        same_name = names[:-1] == names[-1]
        wanted = ~values[:-1].is_in(_ABSENT) if values[-1] is None else values[:-1] == values[-1]
        if not (marked := (same_name & wanted).fill_null(False).to_numpy()).any():
            raise AfieldError(
                f"No place has the attribute {typed!r}.{closest(typed, tags.names.series)}"
            )
        return tags.having(marked)


def _require(column: np.ndarray, what: str, option: str) -> None:
    if not column.any():
        raise AfieldError(f"This data gives no place {what}. Leave out {option}.")


def _named(tags: Tags, keys: pl.Series) -> np.ndarray:
    return folded(tags.names.series).is_in(keys.implode()).to_numpy()


def _tagged(typed: tuple[str, ...], what: str, *sources: Tags) -> np.ndarray:
    """The places with any of the typed tags, whatever their case and punctuation."""
    known = pl.concat([tags.names.series for tags in sources])
    keys = folded(pl.Series(typed))
    for name, found in zip(typed, keys.is_in(folded(known).implode()), strict=True):
        if not found:
            hint = closest(name, known) if len(known) else f" This data gives no place a {what}."
            raise AfieldError(f"No place has the {what} {name!r}.{hint}")
    return np.logical_or.reduce([tags.having(_named(tags, keys)) for tags in sources])
