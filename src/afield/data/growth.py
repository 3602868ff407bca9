"""A data set with more reviews and changed listings. Every earlier code keeps its meaning."""

from dataclasses import replace

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.assembly import latest_reviews
from afield.data.catalog import PLACES, Catalog, complete
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.data.tags import Tags
from afield.data.texts import Ids
from afield.errors import AfieldError
from afield.runtime import progress


def grown(data: Dataset, reviews: pl.DataFrame | None, places: pl.DataFrame | None) -> Dataset:
    """From tidy tables. A listing changes only in the values that it gives."""
    mentioned = [table["item_id"] for table in (places, reviews) if table is not None]
    items = _extended(data.catalog.ids, pl.concat(mentioned))
    catalog = data.catalog
    if places is not None or len(items) > len(catalog):
        catalog = _relisted(catalog, items, places)
    if reviews is None:
        return replace(data, catalog=catalog, text=None)
    scale, ratings = data.scale, reviews["rating"].cast(pl.Float32)
    if len(off := ratings.filter(~ratings.is_between(scale.low, scale.high))):
        raise AfieldError(
            f"The rating {off[0]:g} is off this model's scale, which runs from {scale.low:g} to "
            f"{scale.high:g}. To change the scale, run `afield fit` on all the reviews."
        )
    users = _extended(data.users, reviews["user_id"])
    added = latest_reviews(reviews, users, items)[0]
    return Dataset(users, catalog, _merged(data.histories, added, len(items)), scale)


def _extended(ids: Ids, mentioned: pl.Series) -> Ids:
    distinct = mentioned.cast(pl.String).unique().sort()
    unknown = distinct.filter(ids.codes(distinct) < 0)
    return Ids.of(pl.concat([ids.series, unknown])) if len(unknown) else ids


def _relisted(earlier: Catalog, items: Ids, places: pl.DataFrame | None) -> Catalog:
    added = complete(items.series[len(earlier) :].to_frame("item_id"))
    table = pl.concat([earlier.table(), added])
    if places is not None:
        given = complete(places).select(name for name in PLACES if name in places.columns)
        table = table.update(given.unique("item_id", keep="last"), on="item_id")
    catalog = Catalog.of(table, earlier.named_umbrellas)
    _mention_changes(earlier, catalog)
    # Kinds that were learned, from text that is no longer at hand, stay until the labels change.
    same = _padded(earlier.labels, len(catalog)) == catalog.labels.lists()
    kinds, domains = (
        _or(now, then, same.fill_null(False))
        for now, then in ((catalog.kinds, earlier.kinds), (catalog.domains, earlier.domains))
    )
    return replace(catalog, kinds=kinds, domains=domains)


def _padded(tags: Tags, places: int) -> pl.Series:
    return tags.lists().extend_constant(None, places - len(tags))


def _or(tags: Tags, earlier: Tags, allowed: pl.Series) -> Tags:
    """Where it is allowed, places with no tags take their earlier ones."""
    lists = tags.lists()
    return Tags.of(_padded(earlier, len(tags)).zip_with(allowed & (lists.list.len() == 0), lists))


def _mention_changes(earlier: Catalog, catalog: Catalog) -> None:
    closed = np.count_nonzero(catalog.closed[: len(earlier)] & ~earlier.closed)
    progress.note(f"Places added: {len(catalog) - len(earlier):,}. Newly closed: {closed:,}.")
    nameless = [x for x in range(len(earlier), len(catalog)) if not catalog.names[x]]
    if nameless and (earlier.names.series != "").any():
        progress.note(
            f"Added with no name, so check that the id is right: {len(nameless):,}, "
            f"such as {catalog.ids[nameless[0]]!r}."
        )


def _merged(earlier: Histories, added: Histories, places: int) -> Histories:
    """Of a pair in both, the added review wins unless its date is the earlier."""
    keys, more = (part.owners * np.int64(places) + part.items for part in (earlier, added))
    at = np.searchsorted(keys, more)
    known = keys[np.minimum(at, len(keys) - 1)] == more
    newer = known & ~(added.days < earlier.days[np.minimum(at, len(keys) - 1)])
    columns = []
    for name in "items", "ratings", "days":
        old, new = getattr(earlier, name).copy(), getattr(added, name)
        old[at[newer]] = new[newer]
        columns.append(np.insert(old, at[~known], new[~known]))
    lengths = np.bincount(added.owners[~known], minlength=len(added))
    lengths[: len(earlier)] += earlier.lengths
    return Histories(runs.starts_of(lengths), *columns)
