"""Cells as moments. A column whose days and months could be swapped is refused, never guessed."""

import polars as pl

from afield.errors import AfieldError
from afield.readers import values
from afield.readers.tables import Table

ORDERS = ("day-first", "month-first")
_MOMENT = pl.Datetime("us")

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?<month>{'|'.join(_MONTHS)})[a-z]*"
_GAP = r"[-/., ]+"
_DAY = r"(?<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?<year>\d{4}|\d{2})"
_WEEKDAY = r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[., ]+"
_TIME = (
    r"[t ,_]+(?:at )?(?<hour>\d{1,2}):(?<minute>\d{2})(?::(?<second>\d{2}(?:[.,]\d+)?))?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?\s*(?:z|utc|gmt)?"
    r"(?:(?<sign>[+-])(?<hours>\d{2}):?(?<minutes>\d{2})?)?"
)
_PLAIN_DAYS = (
    rf"(?<year>\d{{4}}){_GAP}(?<month>\d{{1,2}}){_GAP}{_DAY}",
    rf"(?<year>\d{{4}}){_GAP}{_MONTH}{_GAP}{_DAY}",
    rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_DAY}[-/., ]*(?:of )?{_MONTH}[-/., ]*{_YEAR}",
    r"(?<year>(?:19|20)\d{2})(?<month>\d{2})(?<day>\d{2})",
)
_EITHER_WAY = {
    "day-first": rf"{_DAY}{_GAP}(?<month>\d{{1,2}}){_GAP}{_YEAR}",
    "month-first": rf"(?<month>\d{{1,2}}){_GAP}{_DAY}{_GAP}{_YEAR}",
}
_SPREADSHEET_1970 = 25569  # its days count from the end of 1899
_YEAR_2200 = 7.26e15  # in microseconds


def check_order(order: str | None) -> None:
    if order is not None and order not in ORDERS:
        raise AfieldError(f"Dates are {' or '.join(ORDERS)}, not {order!r}.")


def moments(cells: pl.Series, order: str | None, table: Table, rows: pl.Series) -> pl.Series:
    """Null where a cell is empty. Anything else that is not a date is refused."""
    if cells.dtype in (pl.Date, pl.Datetime):
        return cells.cast(_MOMENT).dt.replace_time_zone(None)
    text = cells if cells.dtype == pl.String else values.texts(cells)
    found = _usual(text)
    if found.null_count() == text.null_count():
        return found
    at = (found.is_null() & text.is_not_null()).arg_true()
    odd = values.optional_texts(text.gather(at))
    return found.scatter(at, _unusual(odd, order, table, rows.gather(at)))


def _usual(text: pl.Series) -> pl.Series:
    """The quick reading of a column in ISO's form or in Unix time, going by its first cell."""
    first = text.drop_nulls().first()
    if not isinstance(first, str) or first.replace(".", "").isdigit():
        return _counted(text.cast(pl.Float64, strict=False))
    form = "%Y-%m-%d" if len(first) <= 10 else f"%Y-%m-%d{'T' if 'T' in first else ' '}%H:%M:%S"
    parsed = pl.col("text").str.to_datetime(form, time_unit="us", strict=False, cache=False)
    # The parser takes the 01 of 01-02-03 for a year.
    sound = pl.when(parsed > pl.datetime(1000, 1, 1)).then(parsed)
    return text.to_frame("text").lazy().select(sound).collect(engine="streaming").to_series()


def _counted(number: pl.Series) -> pl.Series:
    """Spreadsheet days, or Unix time in seconds or any thousandth of them: sizes tell which."""
    count = pl.col("count")
    micros = (
        pl.when(count.is_between(10_000, 100_000))
        .then((count - _SPREADSHEET_1970) * 86_400e6)
        .when(count.is_between(1e8, 1e11))
        .then(count * 1e6)
        .when(count.is_between(1e11, 1e14))
        .then(count * 1e3)
        .when(count.is_between(1e14, 1e17))
        .then(count)
        .when(count > 1e17)
        .then(count / 1e3)
    )
    moment = pl.when(micros < _YEAR_2200).then(micros.round().cast(pl.Int64, strict=False))
    return number.to_frame("count").select(moment.cast(_MOMENT)).to_series()


def _unusual(text: pl.Series, order: str | None, table: Table, rows: pl.Series) -> pl.Series:
    distinct = text.drop_nulls().unique(maintain_order=True)
    plain = distinct.str.to_lowercase().str.replace_all(r"\s+", " ").str.replace(_WEEKDAY, "")
    # A year or a month alone stands for its first day.
    plain = plain.str.replace(r"^((?:19|20)\d\d)$", "${1}-01").str.replace(
        r"^(\d{4}-\d\d)$", "${1}-01"
    )
    found = _counted(values.numbers(plain))
    for day in _PLAIN_DAYS:
        if found.has_nulls():
            found = found.fill_null(_spelt(plain, day))
    ways = {
        o: found.fill_null(_spelt(plain, _EITHER_WAY[o])) for o in ([order] if order else ORDERS)
    }
    best = min(ways.values(), key=pl.Series.null_count)

    def fault(wrong: pl.Series, cause: str) -> AfieldError:
        value = distinct.filter(wrong)[0]
        return table.fault(rows[text.index_of(value) or 0], f"the date {value[:40]!r} {cause}")

    unread = best.is_null() & (distinct != "0")
    if unread.any():
        mend = "Write dates as YYYY-MM-DD, or do without them by --column date=."
        mixed = any(way.filter(unread)[0] is not None for way in ways.values())
        cause = (
            "has its day and month in another order than the rest" if mixed else "cannot be read"
        )
        raise fault(unread, f"{cause}{f' {order}' if order else ''}. {mend}")
    for way in ways.values():
        if way.null_count() == best.null_count() and (way != best).any():
            mend = "Give --dates day-first or --dates month-first, or write dates as YYYY-MM-DD."
            raise fault(way != best, f"is ambiguous: day and month read both ways. {mend}")
    return text.replace_strict(distinct, best, default=None, return_dtype=_MOMENT)


def _spelt(text: pl.Series, day_pattern: str) -> pl.Series:
    """Null where the text does not match, or is no day in the calendar."""
    parts = text.str.extract_groups(rf"^{day_pattern}\.?(?:{_TIME})?$").struct.unnest()

    def count(name: str) -> pl.Expr:
        return pl.col(name).str.replace(",", ".").cast(pl.Float64, strict=False).fill_null(0)

    year = pl.col("year").cast(pl.Int32, strict=False)
    year = pl.when(year < 69).then(year + 2000).when(year < 100).then(year + 1900).otherwise(year)
    month = pl.col("month").replace(_MONTHS, [str(at + 1) for at in range(12)])
    day = pl.format("{}-{}-{}", year, month, "day").str.to_date("%Y-%m-%d", strict=False)
    half = pl.col("half")
    hour = (
        pl.when(half.is_null())
        .then(count("hour"))
        .otherwise(count("hour") % 12 + 12 * (half == "p"))
    )
    zone = (60 * count("hours") + count("minutes")) * pl.when(sign="-").then(-1).otherwise(1)
    micros = ((60 * hour + count("minute") - zone) * 60 + count("second")) * 1e6
    moment = day.cast(_MOMENT) + micros.round().cast(pl.Int64).cast(pl.Duration("us"))
    return parts.select(pl.when(count("hour") <= 24, count("minute") < 60).then(moment)).to_series()
