"""A table of businesses, films or products, in the layout that the catalogue takes."""

from collections.abc import Callable

import polars as pl

from afield.errors import AfieldError
from afield.readers import published, roles, values
from afield.readers.attributes import parse_attributes
from afield.readers.categories import label_lists, unescaped
from afield.readers.findings import Findings
from afield.readers.opening_hours import parse_hours
from afield.readers.tables import Table
from afield.readers.totals import without_total

_YES = ("1", "1.0", "true", "t", "yes", "y", "wahr", "vrai", "verdadero")
_NO = ("0", "0.0", "false", "f", "no", "n", "falsch", "faux", "falso")
_SPREAD_ATTRIBUTE = "attributes."
_APART = "\0"


def tidy_places(
    table: Table, purpose: roles.Purpose, found: Findings, kind: str = "items"
) -> pl.DataFrame:
    """Only the columns of `catalog.PLACES` about which the table says something."""
    cells = _cells(table, purpose, found, kind)
    cells = cells.with_columns(item=values.texts(cells["item"]))
    if "type" in cells.columns and published.PLACE_TYPE in (types := values.texts(cells["type"])):
        others = types.is_in([published.REVIEW_TYPE, published.USER_TYPE])
        cells = cells.filter(~others.fill_null(False))
    cells = cells.filter(pl.any_horizontal(pl.all().is_not_null()))
    unnamed = cells["item"].is_null() | (cells["item"] == values.LOST_ID)
    cells = found.without(cells, unnamed, "listings with an empty or lost id")
    cells = without_total(cells, found)
    cells = cells.unique("item", keep="last", maintain_order=True)
    tidy = {"item_id": cells["item"]}
    tidy |= {role: _words(cells[role]) for role in ("name", "address", "city") if role in cells}
    tidy |= {
        role: _degrees(cells[role], found) for role in ("latitude", "longitude") if role in cells
    }
    if "categories" in cells:
        tidy["categories"] = label_lists(cells["categories"])
    if "closed" in cells or "open" in cells:
        tidy["closed"] = _closed(cells["closed" if "closed" in cells else "open"], found)
    if "attributes" in cells:
        tidy["attributes"] = _attributes(values.optional_texts(cells["attributes"]), found)
    if (price := _price(cells, tidy.get("attributes"), found)) is not None:
        tidy["price"] = price
    if (hours := _hours_text(cells)) is not None:
        tidy |= _hours(hours, found)
    return pl.DataFrame(tidy)


def _cells(table: Table, purpose: roles.Purpose, found: Findings, kind: str) -> pl.DataFrame:
    """The raw cells under the names of their roles."""
    derived = {
        role: recipe
        for sign, recipes in published.DERIVED.items()
        for role, recipe in recipes.items()
        if sign in table.columns and role not in purpose.named
        and set(recipe.meta.root_names()) <= set(table.columns)
    }  # fmt: skip
    spread = [name for name in table.columns if name.startswith(_SPREAD_ATTRIBUTE)]
    inputs = [name for recipe in derived.values() for name in recipe.meta.root_names()]
    frame, columns = table.take(purpose, [*inputs, *spread])
    cells = {role: frame[name] for role, name in columns.items()}
    text = pl.DataFrame([values.texts(frame[name]) for name in dict.fromkeys(inputs + spread)])
    for role, recipe in derived.items():
        cells[role] = text.select(recipe).to_series()
        columns[role] = ", ".join(dict.fromkeys(recipe.meta.root_names()))
    if spread and "attributes" not in cells:
        named = text.select(spread).rename(lambda name: name.removeprefix(_SPREAD_ATTRIBUTE))
        cells["attributes"], columns["attributes"] = named.to_struct(), _SPREAD_ATTRIBUTE + "*"
    found.took(kind, table, columns)
    return pl.DataFrame(cells)


def _words(cells: pl.Series) -> pl.Series:
    text = values.texts(cells).str.replace_all(r"\s*\n\s*", ", ")
    if text.str.contains('^".*"$').all():
        # Kaggle's CSV wraps every name and address in quotes of its own.
        text = values.texts(text.str.strip_prefix('"').str.strip_suffix('"'))
    escaped = text.filter(text.str.contains(r"&#?\w+;"))
    return text.replace({cell: unescaped(cell) for cell in escaped}) if len(escaped) else text


def _degrees(cells: pl.Series, found: Findings) -> pl.Series:
    degrees = values.numbers(cells)
    if degrees.has_nulls():
        unread = degrees.null_count() - values.optional_texts(cells).null_count()
        found.count(f"{cells.name}s that are not numbers", unread)
    return degrees


def _closed(cells: pl.Series, found: Findings) -> pl.Series:
    text = values.optional_texts(cells).str.to_lowercase()
    meanings = dict.fromkeys(_YES, cells.name == "closed") | dict.fromkeys(
        _NO, cells.name == "open"
    )
    meanings |= {"open": False, "closed": True, "permanently closed": True}
    closed = text.replace_strict(meanings, default=None, return_dtype=pl.Boolean)
    found.count(
        f"values of {cells.name} that are neither yes nor no",
        closed.null_count() - text.null_count(),
    )
    return closed


def _price(cells: pl.DataFrame, attributes: pl.Series | None, found: Findings) -> pl.Series | None:
    """A level from 1 to 4. A column of sums of money, as Amazon has, gives none."""
    if "price" in cells:
        text = values.optional_texts(cells["price"])
        signs = text.str.extract(r"^(\p{Sc}{1,4})$").str.len_chars()
        level = signs.cast(pl.Float64).fill_null(values.numbers(text))
        level = level.set(~level.is_in([1.0, 2.0, 3.0, 4.0]), None)
        found.count("prices that are not a level from 1 to 4", text.count() - level.count())
        if 2 * level.count() > text.count():
            return level.cast(pl.Int8)
    if attributes is None:
        return None
    levels = [attributes.list.contains(f"{published.PRICE_ATTRIBUTE}={n}") for n in range(1, 5)]
    chosen = (pl.when(has).then(pl.lit(n, pl.Int8)) for n, has in enumerate(levels, 1))
    return pl.select(pl.coalesce(chosen)).to_series()


def _attributes(text: pl.Series, found: Findings) -> pl.Series:
    joined = _each(text, lambda cell: _APART.join(parse_attributes(cell)), "attributes", found)
    return joined.replace("", None).str.split(_APART)


def _hours_text(cells: pl.DataFrame) -> pl.Series | None:
    if "hours" in cells:
        return values.optional_texts(cells["hours"])
    days = [values.optional_texts(cells[day]) for day in roles.WEEKDAYS if day in cells]
    return pl.DataFrame(days).to_struct().struct.json_encode() if len(days) > 1 else None


def _hours(text: pl.Series, found: Findings) -> dict[str, pl.Series]:
    def spelt(cell: str) -> str:
        minutes, known = parse_hours(cell)
        return _APART.join(map(str, [known, *minutes]))

    both = _each(text, spelt, "opening hours", found).str.split(_APART).cast(pl.List(pl.Int16))
    return {"open_minutes": both.list.slice(1), "known_days": both.list.first().cast(pl.UInt8)}


def _each(text: pl.Series, parse: Callable[[str], str], what: str, found: Findings) -> pl.Series:
    """Parse each distinct cell once. One that cannot be read is unknown, and is counted."""
    distinct = text.drop_nulls().unique(maintain_order=True)
    parsed: list[str | None] = []
    first_fault = None
    for cell in distinct.to_list():
        try:
            parsed.append(parse(cell))
        except AfieldError as error:
            parsed.append(None)
            first_fault = first_fault or error
    result = text.replace_strict(
        distinct, pl.Series(parsed, dtype=pl.String), default=None, return_dtype=pl.String
    )
    if first_fault:
        found.count(f"{what} that cannot be read", result.null_count() - text.null_count())
        found.notes.append(f"Some {what} are left unknown. {first_fault}")
    return result
