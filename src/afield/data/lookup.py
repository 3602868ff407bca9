"""Ids to codes in bulk, by a table of 64-bit hashes: several times as fast as `Ids.codes`."""

from functools import cached_property

import numpy as np
import polars as pl

from afield.data.texts import Ids
from afield.runtime.kernels import kernel


class Lookup:
    """An unknown id passes for one of n known ones with a chance of n in 2**64."""

    def __init__(self, ids: Ids) -> None:
        self._ids = ids

    def codes(self, values: pl.Series) -> np.ndarray:
        """The code of each string, or -1 where it is unknown."""
        few = len(values) < len(self._ids) // 200
        if few or values.has_nulls() or self._table is None:
            return self._ids.codes(values)
        return _found(_hashes(values), *self._table)

    @cached_property
    def _table(self) -> tuple[np.ndarray, np.ndarray] | None:
        """None if two ids share a hash. It is never saved, as Polars may change its hashes."""
        hashes = _hashes(self._ids.series)
        slots = np.full(4 << len(hashes).bit_length(), -1, np.int32)
        return (hashes, slots) if _filled(hashes, slots) else None


def _hashes(values: pl.Series) -> np.ndarray:
    return values.hash().to_numpy(writable=True)


@kernel
def _filled(hashes: np.ndarray, slots: np.ndarray) -> bool:
    last = np.uint64(len(slots) - 1)
    for code, hashed in enumerate(hashes):
        slot = hashed & last
        while slots[slot] >= 0:
            if hashes[slots[slot]] == hashed:
                return False
            slot = (slot + np.uint64(1)) & last
        slots[slot] = code
    return True


@kernel
def _found(wanted: np.ndarray, hashes: np.ndarray, slots: np.ndarray) -> np.ndarray:
    last = np.uint64(len(slots) - 1)
    codes = np.empty(len(wanted), np.int32)
    for at, hashed in enumerate(wanted):
        slot = hashed & last
        while slots[slot] >= 0 and hashes[slots[slot]] != hashed:
            slot = (slot + np.uint64(1)) & last
        codes[at] = slots[slot]
    return codes
