"""Places with their figures, for several people end to end."""

from typing import NamedTuple

import numpy as np

from afield.data import runs


class Candidates(NamedTuple):
    """Person p's are at `starts[p]:starts[p + 1]`."""

    starts: np.ndarray
    places: np.ndarray
    new: np.ndarray
    stars: np.ndarray
    chance_liked: np.ndarray
    scores: np.ndarray

    @classmethod
    def joined(cls, pieces: list[tuple[np.ndarray, "Candidates"]], people: int) -> "Candidates":
        """From pieces in any order, each with the people to whom it belongs."""
        if len(pieces) == 1:
            return pieces[0][1]
        owners = np.concatenate([rows.repeat(np.diff(piece.starts)) for rows, piece in pieces])
        order = np.argsort(owners, kind="stable")
        columns = zip(*(piece[1:] for _, piece in pieces), strict=True)
        starts = runs.starts_of(np.bincount(owners, minlength=people))
        return cls(starts, *(np.concatenate(column)[order] for column in columns))

    def picked(self, starts: np.ndarray, rows: np.ndarray | slice) -> "Candidates":
        return Candidates(starts, *(column[rows] for column in self[1:]))

    def as_one(self, rows: np.ndarray) -> "Candidates":
        """The chosen rows, as one person's."""
        return self.picked(np.array([0, len(rows)]), rows)

    def ranked(self, keep: np.ndarray | None) -> "Candidates":
        """Each person's in falling order of score, without those not marked in `keep`."""
        kept = self if keep is None else self.picked(runs.kept(self.starts, keep), keep)
        # A positive float's bits rise with it.
        falling = 0x7FFFFFFF - kept.scores.astype(np.float32).view(np.int32)
        keys = runs.owners(kept.starts).astype(np.int64) << 32 | falling
        return kept.picked(kept.starts, np.argsort(keys, kind="stable"))
