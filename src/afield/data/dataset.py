"""Reviews and places, ready to learn from."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

import numpy as np
import polars as pl

from afield.data.catalog import Catalog
from afield.data.history import Histories
from afield.data.scale import Scale
from afield.data.texts import Ids
from afield.errors import AfieldError

if TYPE_CHECKING:
    from scipy.sparse import csr_array


class TextSource(Protocol):
    """Review text that stays in its file until asked for. It can be pickled for a cluster."""

    def batches(self) -> Iterator[pl.Series]:
        """The text of every row of the source, in order, a bounded piece at a time."""


@dataclass(frozen=True, eq=False)
class ReviewText:
    source: TextSource
    rows: np.ndarray  # for each review in the data set, its row in the source


@dataclass(frozen=True)
class Reading:
    """What a reader found, for `afield inspect`."""

    files: dict[str, str] = field(default_factory=dict)  # "reviews", "items", ... to a name
    columns: dict[str, str] = field(default_factory=dict)  # role to the column taken for it
    skipped: dict[str, int] = field(default_factory=dict)  # reason to a number of rows
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Dataset:
    """One review for each distinct (user, place), in order of user and then of place.

    The order of the rows in the source leaves no trace. User u's history is `histories` number u.
    """

    users: Ids
    catalog: Catalog
    histories: Histories
    scale: Scale
    text: ReviewText | None = field(default=None, metadata={"stored": False})
    reading: Reading = field(default_factory=Reading, metadata={"stored": False})

    def __len__(self) -> int:
        return len(self.histories.items)

    def __repr__(self) -> str:
        sizes = f"{len(self):,} ratings, {len(self.users):,} users, {len(self.catalog):,} items"
        return f"<Dataset: {sizes}>"

    @cached_property
    def last_day(self) -> float:
        """The day of the latest review, or NaN where there are no dates."""
        return float(np.fmax.reduce(self.histories.days, initial=np.nan))

    @cached_property
    def present(self) -> float:
        """The day that counts as now: `last_day`, unless a few reviews come long after the rest.

        A mistyped year, or a review added to an old download, must not make all others look old.
        """
        days = self.histories.days
        if not len(dated := days[~np.isnan(days)]):
            return np.nan
        most, nearly_all = np.quantile(dated, (0.9, 0.98), method="lower")
        return min(self.last_day, float(np.ceil(nearly_all + (nearly_all - most) / 2)))

    @cached_property
    def item_counts(self) -> np.ndarray:
        """How many reviews each place has."""
        return np.bincount(self.histories.items, minlength=len(self.catalog))

    def where(self, keep: np.ndarray) -> "Dataset":
        """Only the reviews marked in `keep`, text included. Codes and the scale stay the same."""
        text = self.text and replace(self.text, rows=self.text.rows[keep])
        return replace(self, histories=self.histories.where(keep), text=text)

    def matrix(self, values: np.ndarray | None = None) -> "csr_array":
        """Users by places, holding a value for each review: by default its rating."""
        from scipy.sparse import csr_array

        reviews = self.histories
        cells = reviews.ratings if values is None else values, reviews.items, reviews.starts
        return csr_array(cells, shape=(len(self.users), len(self.catalog)))

    def texts(self) -> Iterator[tuple[np.ndarray, pl.Series]]:
        """Stream (positions of reviews, their text), leaving out those that have none."""
        if self.text is None:
            return
        order = np.argsort(self.text.rows)
        rows, first = self.text.rows[order], 0
        for batch in self.text.source.batches():
            low, high = np.searchsorted(rows, (first, first + len(batch)))
            words = batch.gather(rows[low:high] - first)
            written = (words.fill_null("") != "").to_numpy()
            first += len(batch)
            if written.any():
                yield order[low:high][written], words.filter(written)

    def table(self) -> pl.DataFrame:
        """The reviews as user_id, item_id, rating and date."""
        reviews = self.histories
        return pl.DataFrame(
            {
                "user_id": self.users.take(reviews.owners),
                "item_id": self.catalog.ids.take(reviews.items),
                "rating": reviews.ratings,
                "date": dates_of(reviews.days),
            }
        )


def check(data: Dataset) -> None:
    """Refuse what nothing can be learned from or measured on."""
    if not isinstance(data, Dataset):
        raise AfieldError("This takes a data set: pass your file or frame to afield.read first.")
    if not len(data):
        raise AfieldError("There are no ratings in this data set.")


def days_of(dates: pl.Series) -> np.ndarray:
    """Dates or times as whole days since 1970, NaN where unknown."""
    return dates.cast(pl.Date).to_physical().cast(pl.Float32).to_numpy(writable=True)


def dates_of(days: np.ndarray) -> pl.Series:
    return pl.Series(days, nan_to_null=True).cast(pl.Int32).cast(pl.Date)
