"""Rows of varying length stored end to end: row r is `values[starts[r]:starts[r + 1]]`."""

import numpy as np


def starts_of(lengths: np.ndarray) -> np.ndarray:
    """Where each row starts, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def owners(starts: np.ndarray) -> np.ndarray:
    """The row to which each value belongs."""
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))


def gather(starts: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The starts of the chosen rows laid end to end, and their values' positions. -1 is empty."""
    first = starts[rows]
    lengths = np.where(rows < 0, 0, starts[rows + 1] - first)
    gathered = starts_of(lengths)
    return gathered, np.arange(gathered[-1]) + np.repeat(first - gathered[:-1], lengths)


def kept(starts: np.ndarray, keep: np.ndarray) -> np.ndarray:
    """The starts once only the values marked in `keep` remain."""
    return starts_of(keep)[starts]


def only(
    starts: np.ndarray, codes: np.ndarray, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Rows of codes without those not marked in `wanted`, and with the rest numbered afresh."""
    keep = wanted[codes]
    return kept(starts, keep), (np.cumsum(wanted) - 1).astype(np.int32)[codes[keep]]
