"""Text into words: runs of letters, in lower case, without stop words."""

from dataclasses import dataclass
from functools import cache

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.texts import Texts
from afield.runtime.kernels import kernel

# In bytes. Anything longer is a web address or a held-down key.
_SHORTEST, _LONGEST = 3, 30
# What is left of contractions, and chatter that the usual list lacks.
_MORE_STOP_WORDS = """
ain aren came com come couldn did didn does doesn doing don going got hadn hasn haven having http
https isn just like really said say shouldn told wasn went weren won wouldn www
"""


@dataclass(frozen=True, eq=False)
class Tokens:
    """Text t is the words `words[codes[starts[t]:starts[t + 1]]]`, in the order written."""

    words: pl.Series
    starts: np.ndarray
    codes: np.ndarray

    def only(self, wanted: np.ndarray) -> "Tokens":
        """Without the words that are not marked in `wanted`."""
        return Tokens(self.words.filter(wanted), *runs.only(self.starts, self.codes, wanted))


def tokenise(texts: pl.Series) -> Tokens:
    """
    >>> tokenise(pl.Series(["The CRÊPES weren't warm."])).words.to_list()
    ['crêpes', 'warm']
    """
    flat = Texts.of(texts.str.to_lowercase())
    starts, codes, spelled, offsets = _split(flat.encoded, flat.offsets)
    words = Texts(spelled, offsets).series
    return Tokens(words, starts, codes).only(~words.is_in(stop_words()).to_numpy())


@cache
def stop_words() -> list[str]:
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    return sorted(ENGLISH_STOP_WORDS.union(_MORE_STOP_WORDS.split()))


@kernel
def _wide_letter(lead: int, second: int) -> int:
    """The bytes in the UTF-8 letter beyond ASCII that starts so, or 0 for anything else.

    All is a letter but the blocks of punctuation, symbols and emoji.
    """
    if lead < 0xE0:
        return 2
    return 0 if lead == 0xE2 or lead >= 0xEF or (lead == 0xE3 and second == 0x80) else 3


@kernel
def _split(
    text: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Each text's words as codes, and the distinct words in the layout of `Texts`."""
    most = len(text) // (_SHORTEST + 1) + 1
    slots = 16
    while slots < 2 * most:
        slots *= 2
    table = np.zeros(slots, np.int32)  # a word's code plus one, at or after its hash
    hashes, ends = np.empty(most, np.int64), np.empty(most + 1, np.int64)
    starts, codes = np.zeros(len(offsets), np.int64), np.empty(most, np.int32)
    spelled = np.empty(len(text), np.uint8)
    ends[0] = 0
    distinct, count = 0, 0
    for row in range(len(offsets) - 1):
        at = offsets[row]
        while at < offsets[row + 1]:
            first, hashed, owed = at, np.int64(0), 0
            while True:
                byte = np.int64(text[np.uint64(at)])
                if not 97 <= byte <= 122:
                    if not owed and byte >= 0xC3:
                        owed = _wide_letter(int(byte), text[at + 1])
                    if not owed:
                        break
                    owed -= 1
                hashed = (hashed ^ byte) * 0x5851F42D4C957F2D
                at += 1
            if _SHORTEST <= at - first <= _LONGEST:
                slot = (hashed >> 32) & (slots - 1)
                while table[slot] and hashes[table[slot] - 1] != hashed:
                    slot = (slot + 1) & (slots - 1)
                if not table[slot]:
                    for n in range(at - first):
                        spelled[ends[distinct] + n] = text[first + n]
                    ends[distinct + 1] = ends[distinct] + at - first + 1
                    spelled[ends[distinct + 1] - 1] = 0
                    hashes[distinct] = hashed
                    distinct += 1
                    table[slot] = distinct
                codes[count] = table[slot] - 1
                count += 1
            at += 1
        starts[row + 1] = count
    return starts, codes[:count], spelled[: ends[distinct]], ends[: distinct + 1]
