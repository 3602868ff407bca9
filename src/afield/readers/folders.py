"""Finding the tables in a folder or an archive, by their columns and their names."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from afield.errors import AfieldError
from afield.readers import formats, published
from afield.readers.roles import PLACES, REVIEWS, WEEKDAYS, Purpose
from afield.readers.sources import Source
from afield.readers.tables import Table

# Of two files that differ only in their ending, the earlier format here is taken.
_ENDINGS = (*formats.JSON, *formats.PARQUET, *formats.DELIMITED, *formats.WORKBOOKS)
_DEEPEST_FOLDER = 2


@dataclass(frozen=True)
class Contents:
    reviews: Any = None
    items: Any = None
    hours: Any = None


def contents(holder: Source, named: Mapping[str, str], with_items: bool = True) -> Contents:
    """The one file of each kind. Where several fit, the user must choose."""
    found: dict[str, list[Source]] = {"reviews": [], "items": [], "hours": []}
    seen: list[Source] = []
    for source in _files(holder, lambda: any(found.values())):
        seen.append(source)
        if not published.OTHER_FILES.search(source.file_name) and (kind := _kind(source, named)):
            found[kind].append(source)
        if source.in_tar and _is_whole_yelp_release(found):
            break
    if len(seen) == 1 and not any(found.values()):
        return Contents(seen[0])
    if not with_items:
        found["items"] = found["hours"] = []
    return Contents(
        _the_one(holder, found["reviews"], "ratings", "Give the one that you mean as DATA"),
        _the_one(holder, found["items"], "items", "Name the one that you mean with --items"),
        _the_one(holder, found["hours"], "hours", "Move the others away"),
    )


def only_table(given: Any, purpose: Purpose) -> Table:
    """Open a table, which may be alone in a folder or an archive."""
    source = formats.located(given)
    if isinstance(source, Source) and source.holds_files:
        files = list(_files(source, lambda: False))
        if len(files) != 1:
            raise AfieldError(
                f"{source.name} holds {len(files)} tables. Give the one file of {purpose.title}."
            )
        source = files[0]
    return formats.open_table(source, purpose)


def _files(holder: Source, enough: Callable[[], bool], depth: int = 0) -> Iterator[Source]:
    """Its own tables and then, unless those were enough, those of its folders and archives."""
    inner = []
    for source in holder.files():
        if source.holds_files:
            inner.append(source)
        elif source.suffix in _ENDINGS and not source.file_name.startswith(("readme", "licen")):
            yield source
    if not enough() and (depth < _DEEPEST_FOLDER or holder.members):
        # Folders side by side are all searched, so that a choice between them is the user's.
        for source in inner:
            yield from _files(source, enough, depth + 1)


def _kind(source: Source, named: Mapping[str, str]) -> str | None:
    says_reviews = published.REVIEW_FILES.search(source.file_name)
    says_items = published.PLACE_FILES.search(source.file_name) and not says_reviews
    purpose = (PLACES if says_items else REVIEWS).naming(named)
    try:
        table = formats.open_table(source, purpose)
    except AfieldError:
        if says_reviews or says_items:
            raise
        return None
    rated, placed = (kind.naming(named).match(table.columns) for kind in (REVIEWS, PLACES))
    if not table.headed:
        return "reviews" if says_reviews else "items" if says_items else None
    if {"user", "item", "rating"} <= set(rated) or {"user", "type"} <= set(rated):
        return "reviews"
    if "item" in placed and "user" not in rated:
        if "categories" not in placed and set(WEEKDAYS) <= set(placed):
            return "hours"
        if {"categories", "latitude"} & set(placed) or (says_items and "name" in placed):
            return "items"
    # The reading of a misnamed column explains more than "no file of ratings" would.
    return "reviews" if says_reviews and "user" in rated else None


def _is_whole_yelp_release(found: dict[str, list[Source]]) -> bool:
    """Its JSON has the hours inside, so gigabytes of users and tips need not be unpacked."""
    return bool(found["reviews"]) and any(item.suffix in formats.JSON for item in found["items"])


def _the_one(holder: Source, sources: list[Source], what: str, mend: str) -> Source | None:
    said = published.REVIEW_FILES if what == "ratings" else published.PLACE_FILES
    sources = [source for source in sources if said.search(source.file_name)] or sources
    stems = {(PurePosixPath(s.name).parent, PurePosixPath(s.file_name).stem) for s in sources}
    if len(stems) > 1:
        names = ", ".join(source.name for source in sources[:6])
        raise AfieldError(f"{holder.name} holds several files of {what}: {names}. {mend}.")
    return min(sources, key=lambda source: _ENDINGS.index(source.suffix), default=None)
