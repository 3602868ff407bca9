"""Rows under named columns, whatever the format that they came in."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from afield.errors import AfieldError, closest
from afield.readers import lines
from afield.readers.roles import EXAMPLES, Purpose, plain

BATCH_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class Table(ABC):
    """It holds no open file, so it can be read many times, and pickled."""

    name: str
    columns: tuple[str, ...]
    headed: bool

    # Whether later rows may bring columns that the first ones lack.
    open_ended = False

    @abstractmethod
    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        """Some of the columns, a bounded piece at a time. Text is never retyped."""

    def where(self, row: int) -> str:
        """How a person finds a row. This may read the file again."""
        return f"row {row + 1}"

    def keeping(self, column: str) -> "Table":
        """A table that holds no more in memory than one column needs."""
        return self

    def fault(self, row: int, cause: str) -> AfieldError:
        return lines.fault(self.name, self.where(row), cause)

    def take(
        self, purpose: Purpose, extra: Sequence[str] = ()
    ) -> tuple[pl.DataFrame, dict[str, str]]:
        """The cells that serve a purpose, and the column for each role. Review text stays out."""
        roles = purpose.match(self.columns)
        wanted = [*roles.values(), *(n for n in extra if self.open_ended or n in self.columns)]
        if self.open_ended:
            unseen = [r for r in purpose.roles if r not in roles or r in purpose.named]
            wanted += [name for role in unseen if role != "type" for name in purpose.names(role)]
        else:
            self._check(purpose, roles, self.columns)
        prose = [roles["text"]] if "text" in roles else []
        if self.open_ended and "text" in purpose.roles:
            prose += purpose.names("text")
        wanted = [name for name in dict.fromkeys(wanted) if name != roles.get("text")]
        marks = [
            pl.when(pl.nth(at).is_not_null()).then(True).alias(name)
            for at, name in enumerate(wanted)
            if name in prose
        ]
        parts = [part.with_columns(marks) if marks else part for part in self.batches(wanted)]
        frame = pl.concat(parts or [pl.DataFrame(schema=dict.fromkeys(wanted, pl.String))])
        if self.open_ended:
            late = [c.name for c in frame if c.name not in self.columns and c.count()]
            roles = purpose.match([*self.columns, *late])
            self._check(purpose, roles, [*self.columns, *late])
        return frame, roles

    def _check(self, purpose: Purpose, roles: dict[str, str], columns: Sequence[str]) -> None:
        for role, name in purpose.named.items():
            # The two files of a data set may each have their own name for the item.
            if plain(roles.get(role, "")) != plain(name) and (role != "item" or role not in roles):
                raise self.no_column(name, role)
        for role in purpose.needed:
            if role not in roles:
                raise self.lacks(role, columns)
        for name in roles.values():
            if sum(column.rstrip() == name for column in columns) > 1:
                raise AfieldError(f"{self.name} has two columns called {name!r}. Rename one.")

    def lacks(self, role: str, columns: Sequence[str]) -> AfieldError:
        return AfieldError(
            f"{self.name} has no {role} column (such as {EXAMPLES[role]}). "
            f"{self._listing(columns)} If one of them is the {role}, name it with "
            f"--column {role}=NAME."
        )

    def no_column(self, name: str, role: str) -> AfieldError:
        return AfieldError(
            f"{self.name} has no column {name!r} to take as the {role}."
            f"{closest(name, self.columns, 1)} {self._listing(self.columns)}"
        )

    def _listing(self, columns: Sequence[str]) -> str:
        if not self.headed:
            return f"It has no header, so its {len(columns)} column(s) go by number, from 1."
        shown = ", ".join(repr(column[:40]) for column in columns[:25])
        return f"Its columns are {shown or 'none'}{', ...' * (len(columns) > 25)}."


@dataclass(frozen=True, eq=False)
class HeldTable(Table):
    """A table that is in memory."""

    frame: pl.DataFrame
    unit: str = "row"
    first: int = 1  # the number that a person would give to its first row

    @classmethod
    def of(cls, name: str, frame: pl.DataFrame, unit: str = "row") -> "HeldTable":
        return cls(name, tuple(frame.columns), True, frame, unit)

    def batches(self, columns: Sequence[str]) -> Iterator[pl.DataFrame]:
        chosen = pl.DataFrame([self.frame[name] for name in columns])
        return chosen.iter_slices(BATCH_ROWS)

    def where(self, row: int) -> str:
        return f"{self.unit} {row + self.first}"

    def keeping(self, column: str) -> Table:
        return replace(self, frame=self.frame[column].to_frame())


def is_empty(name: str) -> AfieldError:
    return AfieldError(f"{name} is empty: it has no rows to read. Check how it was saved.")
