"""Reviews and places read together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from afield.data.assembly import assemble
from afield.data.dataset import Dataset, Reading, TextSource
from afield.errors import AfieldError
from afield.readers import folders, formats, roles
from afield.readers.dates import check_order
from afield.readers.findings import Findings, tell
from afield.readers.places import tidy_places
from afield.readers.reviews import tidy_reviews
from afield.readers.sources import Source
from afield.runtime import progress


class Tables(NamedTuple):
    """What `assemble` takes. `places` has only the columns that its file had."""

    reviews: pl.DataFrame | None
    places: pl.DataFrame | None
    text: TextSource | None
    reading: Reading


def read(
    data: Any,
    items: Any = None,
    *,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
    umbrellas: Sequence[str] = (),
) -> Dataset:
    """Read reviews, and the places that they are about.

    `data` is a file, a folder, an archive, or a pandas or polars frame. So is `items`, which a
    folder or an archive supplies unaided. `columns` maps a role to a column that the usual names
    miss, as in {"rating": "Note"}. `dates` is "day-first" or "month-first", where both would fit.
    `umbrellas` are categories too broad to say what a place is.
    """
    reviews, places, text, reading = _tables(data, items, columns, dates)
    if reviews is None:
        raise _no_ratings(data)
    with progress.stage("Indexing users and places"):
        found = assemble(reviews, places, text=text, reading=reading, umbrellas=umbrellas)
    if places is not None:
        notes = [*found.reading.notes, *_unlisted(found, places["item_id"])]
        found = replace(found, reading=replace(found.reading, notes=notes))
    tell(found.reading)
    return found


def read_tables(
    data: Any = None,
    items: Any = None,
    *,
    columns: Mapping[str, str] | None = None,
    dates: str | None = None,
) -> Tables:
    """As `read`, but either may be absent, and repeated pairs are left for the caller to settle."""
    tables = _tables(data, items, columns, dates)
    tell(tables.reading)
    return tables


def _tables(data: Any, items: Any, columns: Mapping[str, str] | None, dates: str | None) -> Tables:
    check_order(dates)
    named, found = roles.named_roles(columns), Findings()
    for_reviews, for_places = roles.REVIEWS.naming(named), roles.PLACES.naming(named)
    given = _contents(formats.located(data), formats.located(items), named)
    reviews, places, opened = None, None, []
    listing = given.items
    if given.reviews is not None:
        opened.append(table := formats.open_table(given.reviews, for_reviews))
        with progress.stage("Reading reviews"):
            reviews = tidy_reviews(table, for_reviews, dates, found)
        if listing is None and (reviews.lists_places or "categories" in named):
            listing = given.reviews
    if listing is not None:
        opened.append(table := formats.open_table(listing, for_places))
        with progress.stage("Reading places"):
            places = tidy_places(table, for_places, found)
    elif unused := sorted(set(named) - set(for_reviews.roles)):
        raise AfieldError(
            f"The {unused[0]} column belongs to a file of items. Give it with --items."
        )
    if places is not None and given.hours is not None:
        hours = tidy_places(
            formats.open_table(given.hours, roles.PLACES), roles.PLACES, found, "hours"
        )
        places = places.drop("open_minutes", "known_days", strict=False).join(
            hours.select("item_id", "open_minutes", "known_days"), "item_id", "left"
        )
    found.check_item_column(for_reviews, opened)
    if reviews is None:
        return Tables(None, places, None, found.reading())
    return Tables(reviews.frame, places, reviews.text, found.reading())


def _contents(data: Any, items: Any, named: Mapping[str, str]) -> folders.Contents:
    given = folders.Contents(data, items)
    if isinstance(data, Source) and data.holds_files:
        given = folders.contents(data, named, with_items=items is None)
        if given.reviews is None and given.items is None:
            raise _no_ratings(data.name)
    if isinstance(items, Source) and items.holds_files:
        inside = folders.contents(items, named)
        if (listing := inside.items or inside.reviews) is None:
            raise AfieldError(f"{items.name} holds no file of items. Give the file itself.")
        return replace(given, items=listing, hours=inside.hours)
    return given if items is None else replace(given, items=items)


def _no_ratings(data: Any) -> AfieldError:
    return AfieldError(
        f"Found no ratings in {data}. A file of them has columns for the user, the item and the "
        "rating. Give the file itself to see what it lacks."
    )


def _unlisted(data: Dataset, listed: pl.Series) -> list[str]:
    """A warning where under half of the reviews are of listed places."""
    joined = int(np.sum(data.item_counts[data.catalog.ids.codes(listed)]))
    if 2 * joined >= len(data):
        return []
    return [
        f"Only {joined:,} of {len(data):,} reviews are of items listed in "
        f"{data.reading.files['items']}. The rest count, but have no name or category. "
        "Check that the two files belong together."
    ]
