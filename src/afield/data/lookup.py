"""Ids to codes in bulk, by a table of 64-bit hashes: several times as fast as `Ids.codes`."""

from functools import cached_property

import numpy as np
import polars as pl

from afield.data.texts import Ids
from afield.runtime.kernels import kernel
from afield.runtime.prefetch import AHEAD, prefetch


class Lookup:
    """An unknown id passes for one of n known ones with a chance of about n in 2**62.

    A hash's low bits choose its slot, so the slot keeps the rest of it, and 1 + the code there.
    """

    def __init__(self, ids: Ids) -> None:
        self._ids = ids

    def codes(self, values: pl.Series) -> np.ndarray:
        """The code of each string, or -1 where it is unknown."""
        few = len(values) < len(self._ids) // 200
        if few or values.has_nulls() or self._table is None:
            return self._ids.codes(values)
        return _found(_hashes(values), self._table)

    @cached_property
    def _table(self) -> np.ndarray | None:
        """None if two ids share a hash. It is never saved, as Polars may change its hashes."""
        hashes = _hashes(self._ids.series)
        slots = np.zeros(2 << len(hashes).bit_length(), np.int64)
        return slots if _filled(hashes, slots) else None


def _hashes(values: pl.Series) -> np.ndarray:
    # Series.hash goes through the query engine, which doubles the cost.
    return values.to_frame().hash_rows().to_numpy(writable=True).view(np.int64)


@kernel
def _filled(hashes: np.ndarray, slots: np.ndarray) -> bool:
    low = len(slots) - 1
    for code, hashed in enumerate(hashes):
        slot = hashed & low
        while slots[slot]:
            if not (slots[slot] ^ hashed) & ~low:
                return False
            slot = (slot + 1) & low
        slots[slot] = hashed & ~low | code + 1
    return True


@kernel
def _found(wanted: np.ndarray, slots: np.ndarray) -> np.ndarray:
    low = len(slots) - 1
    codes = np.empty(len(wanted), np.int32)
    for at, hashed in enumerate(wanted):
        prefetch(slots, wanted[min(at + 2 * AHEAD, len(wanted) - 1)] & low)
        slot = hashed & low
        while slots[slot] and (slots[slot] ^ hashed) & ~low:
            slot = (slot + 1) & low
        codes[at] = (slots[slot] & low) - 1
    return codes
