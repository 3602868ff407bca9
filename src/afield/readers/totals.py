"""The row with which a spreadsheet sums up a table."""

import re

import polars as pl

from afield.readers import values
from afield.readers.findings import Findings

_LABEL = re.compile(
    r"(?:grand |sub-?)?totals?|sum|average|totale|total général|summe|gesamt|ergebnis|totaal"
)
_FIGURE = re.compile(r"-?[\d.,]+(?: [^\W\d]+)?")  # 4.25, or "12 places"


def without_total(cells: pl.DataFrame, found: Findings) -> pl.DataFrame:
    """Without a last row whose `item` says "Total" and whose other cells are figures or empty.

    A place may well be called Total. It has a category, an address or a date to show it.
    """
    if cells.height < 2:
        return cells
    last = {column.name: values.texts(column)[0] for column in cells.tail(1)}
    label = last["item"] or ""
    if not _LABEL.fullmatch(label.lower().rstrip(": ")) or last.get("date"):
        return cells
    if not all(cell in (None, label) or _FIGURE.fullmatch(cell) for cell in last.values()):
        return cells
    found.count("closing rows of totals", 1)
    return cells.head(-1)
