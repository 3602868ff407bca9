"""A data set as it stood at a cut, with nothing in it that was learned later."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.catalog import Catalog
from afield.data.dataset import Dataset
from afield.data.texts import Ids, folded
from afield.discovery.filters import Filters, Sieves
from afield.discovery.request import Request
from afield.evaluation.list_metrics import Future


def as_it_stood(train: Dataset) -> Dataset:
    """Only the people and places that had a review, and none of the places closed.

    Being listed without a review would give away that one is coming, and whether a place has closed
    was recorded when the data was published.
    """
    reviews, catalog = train.histories, train.catalog
    reviewed, active = train.item_counts > 0, reviews.lengths > 0
    places = catalog.table().filter(reviewed).with_columns(closed=False)
    left = folded(places["categories"].explode().drop_nulls().unique())
    named = pl.Series(catalog.named_umbrellas, dtype=pl.String)
    recoded = (np.cumsum(reviewed) - 1).astype(np.int32)[reviews.items]
    return replace(
        train,
        users=Ids.of(train.users.series.filter(active)),
        catalog=Catalog.of(places, named.filter(folded(named).is_in(left.implode())).to_list()),
        histories=replace(reviews, starts=runs.starts_of(reviews.lengths[active]), items=recoded),
    )


def future_of(
    past: Dataset, later: pl.DataFrame, category: Sequence[str] = (), name: str = "cut"
) -> Future:
    """The tables on which lists made from `past` are scored against the `later` reviews."""
    catalog = past.catalog
    places = {
        "item_id": catalog.ids.series,
        "kinds": catalog.kinds.lists(),
        "chain": catalog.chain,
        "offered": in_category(catalog, category),
    }
    liked, middle = (float(np.float32(x)) for x in (past.scale.liked, past.scale.middle))
    return Future(past.table(), later, pl.DataFrame(places), liked, middle, name)


def in_category(catalog: Catalog, category: Sequence[str]) -> np.ndarray:
    """The places with any of these labels, or all where there is none."""
    sieves = Sieves(catalog).of(Filters.of(Request.of(category=category)), domain=-1)
    return dict(sieves)["category"] if category else np.ones(len(catalog), bool)
