"""Sets of words attached to places: categories, kinds, attributes, cities."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.texts import Ids

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Tags:
    """Place i has the tags `codes[starts[i]:starts[i + 1]]`, in rising order."""

    names: Ids
    starts: np.ndarray
    codes: np.ndarray

    @classmethod
    def of(cls, lists: pl.Series) -> "Tags":
        """From a column of lists of text. Nulls, empty words and repeats are dropped."""
        rows = lists.to_frame("tag").with_row_index("place").filter(pl.col("tag").list.len() > 0)
        pairs = rows.explode("tag").filter(pl.col("tag") != "")
        words = pairs["tag"].cast(pl.String)
        names = words.unique().sort()
        # With so few distinct words, a table of them is quicker than `coding.coded`.
        tags = words.cast(pl.Enum(names)).to_physical().to_numpy()
        width = max(len(names), 1)
        keys = pairs["place"].to_numpy().astype(np.int64) * width + tags
        places, codes = np.divmod(pl.Series(keys).unique().sort().to_numpy(), width)
        starts = runs.starts_of(np.bincount(places, minlength=len(lists)))
        return cls(Ids.of(names), starts, np.asarray(codes, np.int32))

    def __len__(self) -> int:
        return len(self.starts) - 1

    def of_place(self, place: int) -> list[str]:
        return [self.names[c] for c in self.codes[self.starts[place] : self.starts[place + 1]]]

    def counts(self) -> np.ndarray:
        """How many places have each tag."""
        return np.bincount(self.codes, minlength=len(self.names))

    def having(self, wanted: np.ndarray) -> np.ndarray:
        """Which places have any of the tags marked in `wanted`."""
        return np.diff(runs.kept(self.starts, wanted[self.codes])) > 0

    def only(self, wanted: np.ndarray) -> "Tags":
        """Without the tags that are not marked in `wanted`."""
        names = Ids.of(self.names.series.filter(wanted))
        return Tags(names, *runs.only(self.starts, self.codes, wanted))

    def take(self, places: np.ndarray) -> "Tags":
        starts, rows = runs.gather(self.starts, places)
        return Tags(self.names, starts, self.codes[rows])

    def lists(self) -> pl.Series:
        """The column of lists that `of` takes."""
        return as_lists(self.starts, self.names.series.gather(self.codes))

    def matrix(self) -> "csr_array":
        """Places by tags, 1 where a place has the tag."""
        from scipy.sparse import csr_array

        cells = np.ones(len(self.codes), np.float32), self.codes, self.starts
        return csr_array(cells, shape=(len(self), len(self.names)))


def as_lists(starts: np.ndarray, values: pl.Series) -> pl.Series:
    """Rows stored end to end, as a column of lists."""
    grouped = (
        pl.DataFrame({"row": runs.owners(starts), "value": values}).group_by("row").agg("value")
    )
    rows = pl.DataFrame({"row": np.arange(len(starts) - 1, dtype=np.int32)})
    return rows.join(grouped, on="row", how="left", maintain_order="left")["value"].fill_null([])
