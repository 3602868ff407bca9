"""Finding a place from what a person types."""

from bisect import bisect_left
from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from afield.data.catalog import Catalog
from afield.data.texts import folded
from afield.errors import AfieldError, closest

_MOST_OFFERED = 5
_MOST_LISTED = 20


class Names:
    def __init__(self, catalog: Catalog, reviews: np.ndarray) -> None:
        self._catalog = catalog
        self._reviews = reviews

    def find(
        self, typed: Sequence[str], *, or_missing: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The place that each id or name means, and whether it stands for a whole chain.

        A name matches whatever its case, accents and punctuation, and by a unique prefix. One that
        matches nothing is a mistake, or with `or_missing`, the place -1.
        """
        places = np.array([self._catalog.ids.code(text) for text in typed], np.int32)
        chainwide = np.zeros(len(places), bool)
        if named := np.flatnonzero(places < 0).tolist():
            keys = folded(pl.Series([typed[at] for at in named], dtype=pl.String))
            unclear = []
            for at, key in zip(named, keys.to_list(), strict=True):
                if len(chains := self._chains(key)) == 1:
                    places[at] = self._flagships[chains[0]]
                    chainwide[at] = self.branches[chains[0]] > 1
                elif not or_missing:
                    unclear.append((typed[at], chains))
            if unclear:
                others = "; ".join(repr(text) for text, _ in unclear[1:_MOST_LISTED])
                more = f" Also unclear ({len(unclear) - 1:,}): {others}." if others else ""
                raise AfieldError(f"{self._unclear(*unclear[0])}{more}")
        return places, chainwide

    def every_branch(self, typed: Sequence[str]) -> np.ndarray:
        """All the places that the ids and names stand for."""
        places, chainwide = self.find(typed)
        if not chainwide.any():
            return places
        return np.concatenate([places, self.branches_of(places[chainwide])], dtype=np.int32)

    def branches_of(self, places: np.ndarray) -> np.ndarray:
        chain = self._catalog.chain
        return np.flatnonzero(np.isin(chain, chain[places]))

    def search(self, typed: str, limit: int) -> np.ndarray:
        """Places for a name that is half typed: those that start with it lead, by their reviews.

        Chains take turns, so that one's branches do not fill the answer.
        """
        catalog = self._catalog
        if (place := catalog.ids.code(typed.strip())) >= 0 and not catalog.names[place]:
            return np.array([place])
        if not (key := folded(pl.Series([typed]))[0]):
            return np.array([], int)
        keys = catalog.chain_keys.series
        offsets = keys.str.find(key, literal=True).cast(pl.Int32).fill_null(-1).to_numpy()
        fit = np.where(offsets < 0, 0, np.where(offsets == 0, 2, 1))
        if not fit.any():
            fit = _resemblance(key, keys, limit)
        found = np.flatnonzero(fit[catalog.chain])
        chain = catalog.chain[found]
        order = np.lexsort((-self._reviews[found], -fit[chain], self._flagships[chain] != found))
        return found[order[:limit]]

    @cached_property
    def branches(self) -> np.ndarray:
        """How many places each chain has."""
        return np.bincount(self._catalog.chain)

    @cached_property
    def _flagships(self) -> np.ndarray:
        """Each chain's most reviewed branch."""
        count = len(self._catalog)
        best = np.zeros(len(self.branches), np.int64)
        np.maximum.at(best, self._catalog.chain, self._reviews * np.int64(count) + np.arange(count))
        return best % count

    def _chains(self, key: str) -> np.ndarray:
        """The chain of that name, or else all whose names start with it."""
        keys = self._catalog.chain_keys
        if not key:
            return keys.order[:0]
        first = bisect_left(keys.order, key, key=keys.__getitem__)
        if first < len(keys) and keys[keys.order[first]] == key:
            return keys.order[first : first + 1]
        stop = bisect_left(keys.order, key + "\U0010ffff", first, key=keys.__getitem__)
        return keys.order[first:stop]

    def _unclear(self, typed: str, chains: np.ndarray) -> AfieldError:
        if not len(chains):
            known = self._catalog.names.series.replace("", None).fill_null(self._catalog.ids.series)
            return AfieldError(f"No place is called {typed!r}.{closest(typed, known.to_list())}")
        places = self._flagships[chains]
        likeliest = places[np.argsort(-self._reviews[places], kind="stable")[:_MOST_OFFERED]]
        return AfieldError(
            f"{typed!r} starts the names of {len(chains):,} places. Type more of it. "
            f"Closest: {'; '.join(map(self._catalog.name, likeliest))}."
        )


def _resemblance(key: str, keys: pl.Series, limit: int) -> np.ndarray:
    """For a misspelt name: above zero for the few keys that start most like it."""
    from rapidfuzz import fuzz, process

    starts = keys.str.head(len(key) + 1).to_list()
    fit = np.zeros(len(keys))
    for _, score, at in process.extract(
        key, starts, scorer=fuzz.ratio, limit=limit, score_cutoff=70
    ):
        fit[at] = score
    return fit
