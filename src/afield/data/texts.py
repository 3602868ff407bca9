"""Columns of text held as flat arrays, so that they are memory-mapped like everything else."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from afield.data.runs import starts_of

# Below this many look-ups, going one by one beats preparing the whole column.
_FEW = 64


@dataclass(frozen=True, eq=False)
class Texts:
    """Strings by position: UTF-8 with a zero byte after each."""

    encoded: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, values: pl.Series | Sequence[str]) -> "Texts":
        column = pl.Series(values, dtype=pl.String).fill_null("")
        ended = column.str.replace_all("\0", "\ufffd", literal=True) + "\0"
        encoded = np.frombuffer(bytearray(ended.str.join().cast(pl.Binary).item()), np.uint8)
        return cls(encoded, starts_of(ended.str.len_bytes().to_numpy()))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, at: int) -> str:
        return self.encoded[self.offsets[at] : self.offsets[at + 1] - 1].tobytes().decode()

    @cached_property
    def series(self) -> pl.Series:
        whole = pl.Series([self.encoded.tobytes()]).cast(pl.String)
        return whole.str.split("\0")[0].head(len(self))

    def take(self, positions: np.ndarray) -> pl.Series:
        if len(positions) < _FEW and "series" not in self.__dict__:
            return pl.Series([self[at] for at in positions.tolist()], dtype=pl.String)
        return self.series.gather(positions)


@dataclass(frozen=True, eq=False)
class Ids:
    """Distinct strings and their int32 codes. A code is a position, and outlives additions."""

    texts: Texts
    order: np.ndarray

    @classmethod
    def of(cls, distinct: pl.Series | Sequence[str]) -> "Ids":
        column = pl.Series(distinct, dtype=pl.String)
        return cls(Texts.of(column), column.arg_sort().to_numpy().astype(np.int32))

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, code: int) -> str:
        return self.texts[code]

    @property
    def series(self) -> pl.Series:
        return self.texts.series

    def take(self, codes: np.ndarray) -> pl.Series:
        return self.texts.take(codes)

    def code(self, value: str) -> int:
        """The code of a string, or -1 where it is unknown."""
        # Indexing a memoryview costs a fraction of indexing an array, and every request does this.
        order, encoded, offsets = self.order.data, self.texts.encoded.data, self.texts.offsets.data

        def text(code: int) -> bytes:
            return encoded[offsets[code] : offsets[code + 1] - 1].tobytes()

        at = bisect_left(order, wanted := value.encode(errors="surrogatepass"), key=text)
        return order[at] if at < len(order) and text(order[at]) == wanted else -1

    def codes(self, values: pl.Series) -> np.ndarray:
        """The code of each string, or -1 where it is unknown."""
        if len(values) < max(_FEW, len(self) // 200):
            return np.array([-1 if x is None else self.code(x) for x in values], np.int32)
        found = values.cast(self._enum, strict=False).to_physical()
        return found.cast(pl.Int32).fill_null(-1).to_numpy(writable=True)

    @cached_property
    def _enum(self) -> pl.Enum:
        return pl.Enum(self.series)


def folded(names: pl.Series) -> pl.Series:
    """Names without case, accents or punctuation, so that spellings of one name are equal."""
    plain = names.str.normalize("NFKD").str.to_lowercase().str.replace_all("&", "and")
    return plain.str.replace_all(r"[^\p{L}\p{N}]", "")
