"""Numbering the distinct strings of a long column.

Hashing and then sorting numbers is several times quicker than a table of strings, which misses the
processor's cache at every row.
"""

from itertools import count

import numpy as np
import polars as pl


def coded(values: pl.Series) -> tuple[pl.Series, np.ndarray]:
    """The distinct strings in rising order, and the position among them of each value. No nulls."""
    for seed in count(0, 2):
        examples, groups = _grouped(values.hash(seed).to_numpy())
        # Two strings share a hash in one column in ten million, at Yelp's size. Another tells.
        check = values.hash(seed + 1).to_numpy()
        if np.array_equal(check[examples][groups], check):
            break
    distinct = values.gather(examples)
    order = _rising(distinct)
    positions = np.empty(len(order), np.int32)
    positions[order] = np.arange(len(order), dtype=np.int32)
    return distinct.gather(order).set_sorted(), positions[groups]


def starts_run(rising: np.ndarray) -> np.ndarray:
    """Marks each value that differs from the one before it."""
    marks = np.ones(len(rising), bool)
    np.not_equal(rising[1:], rising[:-1], out=marks[1:])
    return marks


def sorted_with_order(keys: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Keys below 2**bits in rising order, and where each came from. Equal keys keep their order."""
    spare = len(keys).bit_length()
    if bits + spare > 64:
        order = np.argsort(keys, kind="stable")
        return keys[order], order
    # A sort of bare numbers is three times as quick, so each key carries its row along.
    packed = keys.astype(np.uint64)
    packed <<= spare
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    rows = packed.astype(np.uint32) & np.uint32((1 << spare) - 1)
    packed >>= spare
    return packed, rows


def _grouped(hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One row of each distinct hash, and for every row the number of its hash."""
    spare = len(hashes).bit_length()
    order = sorted_with_order(hashes >> spare, 64 - spare)[1]
    nearly_rising = hashes[order]
    if (nearly_rising[1:] < nearly_rising[:-1]).any():
        # A few differ only in the bits that were left out. This sort is quick on so little.
        mended = np.argsort(nearly_rising, kind="stable")
        order, nearly_rising = order[mended], nearly_rising[mended]
    first = starts_run(nearly_rising)
    numbers = np.cumsum(first, dtype=np.uint32) - 1
    groups = np.empty(len(order), np.uint32)
    groups[order] = numbers
    return order[first], groups


def _rising(distinct: pl.Series) -> np.ndarray:
    """Sorts by the first eight bytes as a number, and compares strings only where those tie."""
    start = distinct.str.pad_end(8, "\0").cast(pl.Binary).bin.slice(0, 8)
    prefixes = start.bin.reinterpret(dtype=pl.UInt64, endianness="big").to_numpy()
    order = np.argsort(prefixes)
    alone = starts_run(prefixes[order])
    tied = np.flatnonzero(~(alone & np.roll(alone, -1)))
    order[tied] = order[tied][distinct.gather(order[tied]).arg_sort().to_numpy()]
    return order
