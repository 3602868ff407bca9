"""What is known of a place or a person before any stars are read. Each trait has effects."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from afield.data import runs
from afield.data.counting_sort import in_order
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.data.tags import Tags
from afield.ratings.taste.layout import band_of

# Families that the `without` setting leaves out under another's name.
_PART_OF = {"chain size": "chain", "price": "attributes", "visitors": "visits"}

# Who has which trait: (holders, codes), with a code of -1 for none.
Pairs = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Traits:
    """Trait t is held by `holders[starts[t]:starts[t + 1]]`, and belongs to one family.

    Someone with k traits of a family holds each with a weight of 1 / sqrt(k).
    """

    count: int  # of places, or of people
    names: list[str]  # of the families
    family: np.ndarray
    code: np.ndarray  # within the family
    starts: np.ndarray
    holders: np.ndarray
    weights: np.ndarray

    @classmethod
    def of(cls, count: int, families: dict[str, Pairs], without: Collection[str]) -> "Traits":
        """A trait with one holder is left out: it could only repeat that holder's own effects."""
        codes, sizes, members, weights = [], [], [], []
        for name, (holders, held) in families.items():
            known = (held >= 0) & (_PART_OF.get(name, name) not in without)
            holders, held = holders[known], held[known]
            weight = (np.maximum(np.bincount(holders), 1) ** -0.5).astype(np.float32)
            size = np.bincount(held)
            shared = size[held] > 1
            codes.append(np.flatnonzero(size > 1))
            sizes.append(size[codes[-1]])
            members.append(holders[shared][in_order(held[shared])].astype(np.int32))
            weights.append(weight[members[-1]])
        family = runs.owners(runs.starts_of(np.array([len(part) for part in codes])))
        code, size, holders, weight = map(np.concatenate, (codes, sizes, members, weights))
        return cls(count, list(families), family, code, runs.starts_of(size), holders, weight)

    def span(self, name: str) -> slice:
        """The traits of one family."""
        return slice(*np.searchsorted(self.family, self.names.index(name) + np.arange(2)))


def listed(data: Dataset) -> dict[str, Pairs]:
    """The traits of places that come from the catalogue."""
    places = data.catalog
    every = np.arange(len(places), dtype=np.int32)
    return {
        "chain": (every, places.chain),
        "chain size": (every, band_of(np.bincount(places.chain)[places.chain])),
        "categories": _tagged(places.labels),
        "price": (every, places.price.astype(np.int32) - 1),
        "attributes": _tagged(places.attributes),
    }


def of_places(data: Dataset, known: dict[str, Pairs], without: Collection[str]) -> Traits:
    reviews, count = data.histories, len(data.catalog)
    popularity = np.arange(count), band_of(data.item_counts)
    families = {"popularity": popularity, **known, "visitors": (reviews.items, reviews.owners)}
    return Traits.of(count, families, without)


def of_people(reviews: Histories, without: Collection[str]) -> Traits:
    activity = np.arange(len(reviews)), band_of(reviews.lengths)
    families = {"activity": activity, "visits": (reviews.owners, reviews.items)}
    return Traits.of(len(reviews), families, without)


def _tagged(tags: Tags) -> Pairs:
    return runs.owners(tags.starts), tags.codes
