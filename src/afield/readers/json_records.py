"""JSON lines, which are streamed, and JSON arrays, which are held."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any

import polars as pl

from afield.errors import AfieldError
from afield.readers import limits, lines
from afield.readers.frames import of_columns, of_records
from afield.readers.roles import Purpose
from afield.readers.sources import Source
from afield.readers.tables import Table, is_empty
from afield.runtime import threads

_TOO_DEEP = f"its JSON nests deeper than the limit of about {limits.DEEPEST_JSON} levels."


@dataclass(frozen=True, eq=False)
class JsonLines(Table):
    """Every value is taken as text, and a nested one as its JSON, so no type is ever guessed."""

    source: Source

    open_ended = True

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        parse = partial(self._parsed, dict.fromkeys(columns, pl.String))
        return threads.stream(parse, enumerate(lines.blocks(self.source)))

    def where(self, row: int) -> str:
        numbered = enumerate(lines.each_line(lines.blocks(self.source)), 1)
        return f"line {next(islice((at for at, line in numbered if line.strip()), row, None))}"

    def _parsed(self, schema: dict[str, Any], numbered: tuple[int, bytes]) -> pl.DataFrame:
        number, block = numbered
        if block.isspace():
            return pl.DataFrame(schema=schema)
        try:
            return pl.read_ndjson(block, schema=schema)
        except pl.exceptions.PolarsError as error:
            above = sum(b.count(b"\n") for b in islice(lines.blocks(self.source), number))
            for at, line in enumerate(io.BytesIO(block), above + 1):
                if line.strip():
                    _record(self.name, at, line)
            cause = f"some line from here on is not JSON ({str(error)[:200]})."
            raise lines.fault(self.name, f"line {above + 1}", cause) from None


def open_json(source: Source, head: str, purpose: Purpose) -> Table:
    """A file is JSON lines if it starts with a whole record on one line."""
    numbered = [(at, line.strip()) for at, line in enumerate(head.split("\n"), 1) if line.strip()]
    first = numbered[0][1]
    if first.startswith("[") or (first.endswith(("{", "[", ",")) and not first.endswith("},")):
        return _document(source, purpose)
    records = [_record(source.name, at, line.encode()) for at, line in numbered[:200]]
    if len(records) == 1 and (_wrapped(records[0]) or _by_column(records[0])):
        return _document(source, purpose)
    keys = dict.fromkeys(key for record in records for key in record)
    return JsonLines(source.name, tuple(keys), True, source)


def _record(name: str, line: int, text: bytes) -> dict[str, Any]:
    try:
        record = json.loads(text.decode(), parse_int=str, parse_constant=_not_json)
        cause = "it is not a JSON object. Give one object on each line."
        if isinstance(record, dict):
            return record
    except RecursionError:
        cause = _TOO_DEEP
    except UnicodeDecodeError:
        cause = lines.NOT_UTF8
    except ValueError as error:
        cause = _broken(error, text.rstrip().endswith((b"}", b"},")) or b"{" not in text)
    raise lines.fault(name, f"line {line}", cause)


def _not_json(word: str) -> None:
    raise ValueError(f"write null in place of {word}")


def _broken(error: ValueError, closed: bool) -> str:
    if not closed:
        return "the JSON is cut off. Download or save the file again."
    said = (
        f"{error.msg} at column {error.colno}" if isinstance(error, json.JSONDecodeError) else error
    )
    return f"it is not valid JSON ({said}). Mend or remove the line."


def _document(source: Source, purpose: Purpose) -> Table:
    text = lines.whole_text(source)
    try:
        # Numbers keep their digits, since some of them are ids.
        value = json.loads(text, parse_int=str, parse_float=str)
    except RecursionError:
        raise AfieldError(f"{source.name}: {_TOO_DEEP}") from None
    except json.JSONDecodeError as error:
        cause = _broken(error, error.pos < len(text.rstrip()) and text.rstrip()[-1] in "]}")
        raise lines.fault(source.name, f"line {error.lineno}", cause) from None
    if isinstance(value, dict) and not _wrapped(value) and (columns := _by_column(value)):
        return of_columns(source.name, columns)
    records = (_wrapped(value) or [value]) if isinstance(value, dict) else value
    if not records:
        raise is_empty(source.name)
    return of_records(source.name, records, purpose)


def _by_column(value: dict[str, Any]) -> dict[str, list[Any]] | None:
    """A table as pandas saves it unasked: each column maps the rows' labels to its cells."""
    parts = list(value.values())
    if parts and all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return {name: [part[row] for row in parts[0]] for name, part in value.items()}
    return value if all(isinstance(part, list) for part in parts) else None


def _wrapped(value: dict[str, Any]) -> list[Any] | None:
    """The records of an answer such as {"count": 2, "reviews": [{...}, {...}]}."""
    lists = [v for v in value.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
    identified = any(key.lower().endswith(("id", "asin")) for key in value)
    return lists[0] if len(lists) == 1 and not identified else None
