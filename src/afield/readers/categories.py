"""A column of categories, in any of its published shapes, as lists of labels."""

import html
import re
from collections.abc import Iterator
from typing import Any

import polars as pl

from afield.readers import published, values
from afield.readers.literals import literal, writable

_HELD_COMMA = "\x1e"
_SIMPLE_LIST = r'^\["[^"\\]*"(, ?"[^"\\]*")*\]$'


def label_lists(cells: pl.Series) -> pl.Series:
    """The column decides the separator: a comma divides labels only where nothing else does."""
    if cells.dtype == pl.List(pl.String):
        return _cleaned(cells)
    text = values.texts(cells)
    bracketed = text.str.contains(r"(?s)^\[.*\]$")
    joined = text.set(bracketed, None)
    mark = next((m for m in ";|" if joined.str.contains(m, literal=True).any()), ",")
    if mark == ",":
        held = [label.replace(",", _HELD_COMMA) for label in published.LABELS_WITH_COMMAS]
        joined = joined.str.replace_many(list(published.LABELS_WITH_COMMAS), held)
    lists = joined.str.split(mark)
    if bracketed.any():
        lists = lists.zip_with(~bracketed, _listed(text.set(~bracketed, None)))
    return _cleaned(lists)


def _listed(text: pl.Series) -> pl.Series:
    simple = text.str.contains(_SIMPLE_LIST)
    quick = text.str.strip_chars('[]"').str.replace_all(r'", ?"', "\0")
    slow = {cell: "\0".join(_labels(cell)) for cell in text.filter(~simple).unique()}
    spelt = text.replace_strict(slow, default=None, return_dtype=pl.String) if slow else quick
    return quick.zip_with(simple, spelt).str.split("\0")


def _labels(cell: str) -> list[str]:
    try:
        # NumPy prints a list with no commas, and Python would run its labels together.
        return list(_flattened(literal(re.sub(r"(?<=['\"])\s+(?=['\"])", ", ", cell))))
    except (ValueError, RecursionError):
        return cell[1:-1].split(",")


def _flattened(value: Any) -> Iterator[str]:
    if isinstance(value, list | tuple):
        for part in value:
            yield from _flattened(part)
    elif isinstance(value, dict):
        # Yelp's API gives {"alias": ..., "title": ...}.
        yield from _flattened(value.get("title") or value.get("name"))
    elif value is not None:
        yield writable(str(value))


def _cleaned(lists: pl.Series) -> pl.Series:
    labels = lists.filter(lists.list.len() > 0).explode().drop_nulls().unique()
    clean = [unescaped(label.replace(_HELD_COMMA, ",")) for label in labels.str.normalize("NFC")]
    clean = [" ".join(label.split()) for label in clean]
    kept = [None if not label or label in published.NO_LABEL else label for label in clean]
    tidy = pl.element().replace_strict(labels, pl.Series(kept, dtype=pl.String), default=None)
    return lists.list.eval(tidy).list.drop_nulls() if len(labels) else lists


def unescaped(text: str) -> str:
    """Amazon's text is HTML. Only whole entities count, or "Nuts&notions" would change."""
    return re.sub(r"&#?\w{2,8};", lambda found: html.unescape(found[0]), text)
