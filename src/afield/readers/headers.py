"""Finding the header among a table's first rows, or naming the columns where there is none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from afield.readers.roles import Purpose

ROWS_SEEN = 60
Rows = Sequence[Sequence[str]]

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)")
_DATE = re.compile(r"\d{8,}(\.\d+)?|.*\b\d{1,4}[-/.]\w{1,3}[-/.]\d.*|.*\w{3},? .*\b\d{4}\b.*")


@dataclass(frozen=True)
class Heading:
    first_row: int  # of the data
    columns: tuple[str, ...]
    headed: bool
    fit: tuple[int, float]  # roles named by the header, and the share of rows that are as wide


def find_heading(rows: Rows, purpose: Purpose) -> Heading:
    """The row that names most roles is the header. Whatever is above it is a title."""
    filled = [sum(bool(cell.strip()) for cell in row) for row in rows]
    widths = Counter(len(row) for row, cells in zip(rows, filled, strict=True) if cells)
    width = max(widths, key=lambda width: (widths[width], width), default=1)
    even = widths[width] / max(widths.total(), 1)
    full = [2 * cells > max(filled) for cells in filled]
    first = next((at for at, row in enumerate(rows) if full[at] and len(row) == width), 0)
    named = [len(purpose.match(cell.strip() for cell in row)) for row in rows]
    # One known word may as well be an id, unless it heads the data with only prose above it.
    word = next((at for at in range(first, len(rows)) if named[at] or _is_data(rows[at])), None)
    if word is not None and (
        any(map(is_number, rows[word])) or len(rows[word]) < len(purpose.needed)
    ):
        word = None
    named = [count if count > 1 or at == word else 0 for at, count in enumerate(named)]
    if most := max(named, default=0):
        at = named.index(most)
        return Heading(at + 1, _distinct(rows[at]), True, (most, even))
    body = [row for row in rows[first:] if len(row) == width]
    if _is_numbering(body):
        return Heading(first + 1, _by_position(body[1:], width, purpose), False, (0, even))
    if _has_unknown_header(body, purpose):
        return Heading(first + 1, _distinct(body[0]), True, (0, even))
    # A line above the data that is not plainly a title is a ragged row.
    first = next((at for at in range(first) if filled[at] > 1 and full[at]), first)
    return Heading(first, _by_position(body, width, purpose), False, (0, even))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.strip()))


def _is_data(row: Sequence[str]) -> bool:
    filled = [cell.strip() for cell in row if cell.strip()]
    return len(filled) > 1 or (len(filled) == 1 and " " not in filled[0])


def _is_numbering(body: Rows) -> bool:
    """pandas heads unnamed columns with 0, 1, 2, which among numbers alone could be a review."""
    numbered = len(body) > 1 and list(body[0]) == [str(at) for at in range(len(body[0]))]
    return numbered and (len(body[0]) > 3 or not all(map(is_number, body[1])))


def _is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(cell.strip()[:60]))


def _has_unknown_header(body: Rows, purpose: Purpose) -> bool:
    """Words stand above a column of numbers, or no number stands where a rating must."""
    if not body or any(is_number(cell) or _is_date(cell) for cell in body[0]):
        return False
    numeric = any(all(map(is_number, column)) for column in zip(*body[1:], strict=True))
    unrated = "rating" in purpose.needed and all(cell.strip() for cell in body[0])
    return unrated or (numeric and len(body) > 2 and all(cell.strip() for cell in body[0]))


def _by_position(body: Rows, width: int, purpose: Purpose) -> tuple[str, ...]:
    """Columns are called by their role, or else by their number, as `--column` may name them."""
    names = [str(at + 1) for at in range(width)]
    cells = [[row[at].strip() for row in body if row[at].strip()] for at in range(width)]
    dated = [bool(column) and all(map(_is_date, column)) for column in cells]
    order = [role for role in purpose.unheaded if role != "date"]
    if order[-1] == "rating" and len(order) <= width and dated[len(order) - 1]:
        order.pop()
    if "date" in purpose.unheaded and True in dated[len(order) :]:
        order += [""] * dated[len(order) :].index(True) + ["date"]
    for at, role in enumerate(order[:width]):
        if role and role not in purpose.named and names[at] not in purpose.named.values():
            names[at] = role
    return tuple(names)


def _distinct(header: Sequence[str]) -> tuple[str, ...]:
    """An empty name becomes its number. A repeated one gains spaces, so it stays recognisable."""
    names: dict[str, None] = {}
    for at, cell in enumerate(header):
        name = cell.strip() or str(at + 1)
        names[name + " " * at if name in names else name] = None
    return tuple(names)
