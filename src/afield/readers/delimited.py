"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import polars as pl

from afield.readers import limits, lines, published
from afield.readers.headers import ROWS_SEEN, Heading, find_heading, is_number
from afield.readers.roles import Purpose
from afield.readers.sources import Source
from afield.readers.tables import BATCH_ROWS, Table

# A comma comes late because it is also a decimal mark, and a space because it is in every name.
_SEPARATORS = ("\t", "::", ";", "|", ",", " ")
_UNIT = "\x1f"  # stands in for "::", since parsers take one character
# Many programs write tab-separated text with no quoting, so a field may start with a quotation.
_BARE_QUOTE = re.compile(r'\t"[^"\t\n]+" *[^"\t\r\n ]')


@dataclass(frozen=True, eq=False)
class Delimited(Table):
    source: Source
    separator: str
    quoted: bool
    skipped_lines: int  # the titles and the header
    widths: range  # more than one where the header or the rows end in a separator

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Polars takes blocks while they are regular. It cannot say on which line one is not."""
        blocks, line = self._body(), self.skipped_lines
        for block in blocks:
            block = _with_quotes_closed(block, blocks) if self.quoted else block
            frame = self._regular(block)
            if frame is None:
                yield from self._row_by_row(chain([block], blocks), line, columns)
                return
            line += block.count(b"\n")
            yield pl.DataFrame([frame[name] for name in columns])

    def where(self, row: int) -> str:
        line, _ = next(islice(self._records(self._body(), self.skipped_lines), row, None))
        return f"line {line}"

    def _body(self) -> Iterator[bytes]:
        left = self.skipped_lines
        for block in lines.blocks(self.source):
            if left:
                *above, block = block.split(b"\n", left)
                left -= len(above)
            if block and not left:
                yield block.replace(b"::", _UNIT.encode()) if self.separator == "::" else block

    def _regular(self, block: bytes) -> pl.DataFrame | None:
        """The rows of a block, if each of them has a field for every column."""
        mark, width = self.separator.replace("::", _UNIT), len(self.columns)
        if width == 1 or mark == " " or f'{mark} "'.encode() in block[:4096]:
            return None
        try:
            frame = pl.read_csv(
                # Polars would take an empty first line for the width, and some bytes for a zip.
                (mark * (width - 1) + "\n").encode() + block,
                has_header=False,
                separator=mark,
                quote_char='"' if self.quoted else None,
                schema=dict.fromkeys(self.columns, pl.String),
            )[1:]
        except pl.exceptions.PolarsError:
            return None
        if frame[self.columns[-1]].has_nulls():
            # Polars pads a short row, so the separators are counted.
            quoted = sum(column.str.count_matches(mark, literal=True).sum() for column in frame)
            if block.count(mark.encode()) != quoted + frame.height * (width - 1):
                return None
        return frame

    def _row_by_row(
        self, blocks: Iterator[bytes], line: int, columns: Sequence[str]
    ) -> Iterator[pl.DataFrame]:
        records, places = self._records(blocks, line), [self.columns.index(c) for c in columns]
        while rows := [row for _, row in islice(records, BATCH_ROWS)]:
            cells = [[row[at] or None for row in rows] for at in places]
            yield pl.DataFrame(cells, dict.fromkeys(columns, pl.String), orient="col")

    def _records(self, blocks: Iterable[bytes], above: int) -> Iterator[tuple[int, list[str]]]:
        """Each row with the line on which it starts."""
        reader = _reader(map(bytes.decode, lines.each_line(blocks)), self.separator, self.quoted)
        line, width = above + 1, len(self.columns)
        try:
            for row in reader:
                if len(row) == width:
                    yield line, row
                elif len(row) in self.widths and not "".join(row[width:]).strip():
                    yield line, row + [""] * (width - len(row))
                elif "".join(row).strip():
                    raise lines.fault(self.name, f"line {line}", _ragged(len(row), width))
                line = above + reader.line_num + 1
        except csv.Error as error:
            raise lines.fault(self.name, f"line {line}", _misquoted(error)) from None
        except UnicodeDecodeError:
            raise lines.fault(self.name, f"line {line}", lines.NOT_UTF8) from None


def open_delimited(source: Source, head: str, purpose: Purpose) -> Delimited:
    first_line = head.partition("\n")[0].strip()
    for layout in published.UNHEADED:
        if layout.line.fullmatch(first_line):
            widths = range(len(layout.columns), len(layout.columns) + 1)
            return Delimited(
                source.name, layout.columns, True, source, layout.separator, False, 0, widths
            )
    tried = [_tried(source, head, separator, purpose) for separator in _SEPARATORS]
    table = max(tried, key=lambda each: each[0])[1]
    limits.check_columns(source.name, len(table.columns))
    return table


def _tried(
    source: Source, head: str, separator: str, purpose: Purpose
) -> tuple[tuple[float, ...], Delimited]:
    """How well a separator fits the first lines, and the table that it gives."""
    quoted = separator != "::" and not (separator == "\t" and _BARE_QUOTE.search(head))
    rows, ends = _first_rows(head if separator in head + "\t" else "", separator, quoted)
    heading = find_heading(rows, purpose)
    body = [row for row in rows[heading.first_row :] if "".join(row).strip()]
    widths = _widths(heading, rows[heading.first_row - 1] if heading.headed else [], body)
    table = Delimited(
        source.name,
        heading.columns,
        heading.headed,
        source,
        separator,
        quoted,
        ends[heading.first_row],
        widths,
    )
    named, even = heading.fit
    splits = len(heading.columns) > 1 and even > 0.5
    if separator == " " and named < 2:
        rated = "rating" in purpose.needed and any(is_number(c) for row in body for c in row[2:])
        splits, named = splits and (rated or (len(purpose.needed) == 2 and even == 1)), 0
    return (named, splits, even if splits else len(heading.columns) == 1 and bool(rows)), table


def _first_rows(head: str, separator: str, quoted: bool) -> tuple[list[list[str]], list[int]]:
    """Rows, and the number of lines above each."""
    rows, ends = [], [0]
    text = head.replace("::", _UNIT) if separator == "::" else head
    reader = _reader(io.StringIO(text), separator, quoted)
    for _ in range(ROWS_SEEN):
        # A title may hold a stray quote, and a fault among the rows is reported when they are read.
        with suppress(csv.Error, StopIteration):
            rows.append(next(reader)[: limits.MOST_COLUMNS + 1])
            ends.append(reader.line_num)
    return rows, ends


def _widths(heading: Heading, header: Sequence[str], body: Sequence[Sequence[str]]) -> range:
    """A spare separator at the end is no fault where the header, or every first row, has one."""
    width = len(heading.columns)
    named = max((at + 1 for at, cell in enumerate(header) if cell.strip()), default=width)
    return range(named, max(width, min(map(len, body), default=0)) + 1)


def _reader(text: Iterable[str], separator: str, quoted: bool) -> Any:
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_LINE))
    if not quoted:
        return csv.reader(text, delimiter=separator.replace("::", _UNIT), quoting=csv.QUOTE_NONE)
    if separator == " ":
        text = (line.strip() + "\n" for line in text)
    return csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)


def _with_quotes_closed(block: bytes, blocks: Iterator[bytes]) -> bytes:
    """A block that ends inside a quoted field takes in the next, within reason."""
    inside = b'"' in block and block.count(b'"') % 2
    while inside and len(block) < limits.LONGEST_LINE and (more := next(blocks, b"")):
        block, inside = block + more, (inside + more.count(b'"')) % 2
    return block


def _ragged(found: int, expected: int) -> str:
    mend = (
        "Put quotes round any value that holds the separator."
        if found > expected
        else "The row is incomplete, or the file is cut off. Mend or remove the row."
    )
    return f"a ragged row, with {found} field{'s' * (found > 1)} where {expected} belong. {mend}"


def _misquoted(error: csv.Error) -> str:
    if re.search("end of data|field limit", str(error)):
        return "a quote opens and never closes. The file is cut off, or the quote must be doubled."
    return f"the quotes or line ends are out of place ({error}). Double a quote inside quotes."
