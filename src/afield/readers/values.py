"""Cells as ids, text and numbers."""

import polars as pl

from afield.readers.frames import as_text
from afield.readers.tables import Table

# What a spreadsheet leaves of an id that starts with a dash.
LOST_ID = "#NAME?"
ROUNDED_ID = r"^\d[.,]\d+E\+\d\d$"
# Where a value is optional, these say that there is none. As ids they are ids.
NOTHING = ("", "-", "--", "?", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n", "unknown")
# Fixed-width exports pad with zero bytes, and joined files keep their byte-order marks.
_BLANKS = " \t\r\n\v\f\0\xa0\u2007\u2009\u200b\u202f\u3000\ufeff"
_MANY = 100_000
_LARGEST = 1e30  # ratings are kept in 32 bits


def texts(cells: pl.Series) -> pl.Series:
    """Trimmed text, null where there is none. A nested value becomes its JSON."""
    if cells.dtype.is_float():
        # pandas makes floats of whole numbers as soon as one is missing.
        cells = cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    elif cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        plain = (c.decode(errors="replace") if isinstance(c, bytes) else c for c in cells.to_list())
        cells = pl.Series(cells.name, map(as_text, plain), pl.String)
    text = cells.cast(pl.String)
    if len(text) > _MANY and not _has_blanks(text):
        return text
    return text.str.strip_chars(_BLANKS).replace("", None)


def _has_blanks(text: pl.Series) -> bool:
    """Trimming copies the column, so a long one is first looked over, a piece at a time."""
    cell = pl.first()
    blank = (cell == "") | (cell.str.strip_chars(_BLANKS).str.len_bytes() < cell.str.len_bytes())
    return text.to_frame().lazy().select(blank.any()).collect(engine="streaming").item()


def optional_texts(cells: pl.Series) -> pl.Series:
    text = texts(cells)
    return text.set(text.str.to_lowercase().is_in(NOTHING), None)


def numbers(cells: pl.Series) -> pl.Series:
    """With either decimal mark. Null where a cell is empty or is not a finite number."""
    typed = cells.dtype.is_numeric() or cells.dtype in (pl.Boolean, pl.String)
    found = (cells if typed else texts(cells)).cast(pl.Float64, strict=False)
    if found.null_count() > cells.null_count():
        pointed = (
            texts(cells).str.normalize("NFKC").str.replace_many([",", "\N{MINUS SIGN}"], [".", "-"])
        )
        found = pointed.cast(pl.Float64, strict=False)
    # NaN counts as larger than any number.
    beyond = found.abs() > _LARGEST
    return found.set(beyond, None) if beyond.any() else found


def ratings(cells: pl.Series, table: Table, rows: pl.Series) -> pl.Series:
    """Null where a cell is empty. Anything else that is not a number is refused."""
    found = numbers(cells)
    if found.null_count() > cells.null_count():
        text = texts(cells)
        if (wrong := found.is_null() & text.is_not_null()).any():
            at = wrong.arg_true()[0]
            cause = f"the rating {text[at][:40]!r} is not a number. Write one, or leave it empty."
            raise table.fault(rows[at], cause)
    return found
