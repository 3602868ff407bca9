"""The words of a bounded sample of each place's reviews, from one streamed pass over the text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl

from afield.data import runs
from afield.data.dataset import Dataset, ReviewText
from afield.data.texts import Ids
from afield.features.tokens import Tokens, tokenise
from afield.runtime import progress, threads
from afield.runtime.kernels import kernel

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_MOST_REVIEWS = 1_000_000
_FEWEST_PER_PLACE, _MOST_PER_PLACE = 6, 200
_TEXTS_AT_ONCE = 8_192
_PLACES_AT_ONCE = 4_096


@dataclass(frozen=True, eq=False)
class Corpus:
    """Place i's texts are numbers `firsts[i]` to `firsts[i + 1] - 1` of `tokens`.

    They are in order of place and then of user, so the order of the source leaves no trace.
    """

    tokens: Tokens
    firsts: np.ndarray
    reviews: np.ndarray  # each text's position among the data set's reviews

    def __len__(self) -> int:
        return len(self.reviews)

    @cached_property
    def places(self) -> np.ndarray:
        return runs.owners(self.firsts)

    @cached_property
    def users_of_words(self) -> np.ndarray:
        """How many texts hold each word."""
        return self.word_sums(np.ones(len(self), np.float32))

    def word_sums(self, values: np.ndarray) -> np.ndarray:
        """For each word, the sum of `values` over the texts that hold it."""
        tokens = self.tokens
        return _word_sums(tokens.starts, tokens.codes, values, len(tokens.words))

    def counts(self, first: int, stop: int) -> "csr_array":
        """Texts first to stop - 1 by words: how often each holds each."""
        from scipy.sparse import csr_array

        tokens = self.tokens
        cells = _counts(tokens.starts[first : stop + 1], tokens.codes, len(tokens.words))
        return csr_array(cells, shape=(stop - first, len(tokens.words)))

    def by_place(self, first: int, stop: int) -> tuple["csr_array", "csr_array"]:
        """For places first to stop - 1: which texts are whose, and those texts' `counts`."""
        from scipy.sparse import csr_array

        firsts = self.firsts[first : stop + 1]
        texts = np.arange(firsts[-1] - firsts[0], dtype=np.int32)
        cells = np.ones(len(texts), np.float32), texts, (firsts - firsts[0]).astype(np.int32)
        whose = csr_array(cells, shape=(stop - first, len(texts)))
        return whose, self.counts(firsts[0], firsts[-1])

    def place_spans(self) -> list[tuple[int, int]]:
        return threads.spans(len(self.firsts) - 1, _PLACES_AT_ONCE)

    def of_places(self, wanted: np.ndarray) -> "Corpus":
        """Only the texts about the places marked in `wanted`."""
        if wanted.all():
            return self
        keep = wanted[self.places]
        starts, positions = runs.gather(self.tokens.starts, np.flatnonzero(keep))
        tokens = Tokens(self.tokens.words, starts, self.tokens.codes[positions])
        return Corpus(tokens, runs.kept(self.firsts, keep), self.reviews[keep])


# Kinds, words and star models all need the text, and parsing it is most of their cost.
_read: WeakKeyDictionary[ReviewText, Corpus | None] = WeakKeyDictionary()


def corpus_of(data: Dataset) -> Corpus | None:
    """None where the reviews have no words. The text is read once for each data set."""
    if data.text is None:
        return None
    if data.text not in _read:
        _read[data.text] = _gathered(data)
    return _read[data.text]


def _sample(data: Dataset) -> np.ndarray:
    """Mark all the reviews of a small place, and about equally many of each larger one."""
    counts, each = data.item_counts, _MOST_PER_PLACE
    while each > _FEWEST_PER_PLACE and np.minimum(counts, each).sum() > _MOST_REVIEWS:
        each -= 1
    return np.random.default_rng(0).random(len(data)) * counts[data.histories.items] < each


def _gathered(data: Dataset) -> Corpus | None:
    sampled = _sample(data)
    positions = np.flatnonzero(sampled)

    def pieces() -> Iterator[tuple[np.ndarray, pl.Series]]:
        for reviews, texts in data.where(sampled).texts():
            for first, stop in threads.spans(len(texts), _TEXTS_AT_ONCE):
                yield positions[reviews[first:stop]], texts[first:stop]

    with progress.stage("Reading review text", len(positions)) as advance:

        def split(piece: tuple[np.ndarray, pl.Series]) -> tuple[np.ndarray, Tokens]:
            advance(len(piece[0]))
            return piece[0], tokenise(piece[1])

        parts = list(threads.stream(split, pieces()))
    if not any(len(tokens.codes) for _, tokens in parts):
        return None

    spelled = pl.concat([tokens.words for _, tokens in parts])
    words = Ids.of(spelled.unique().sort())
    recoded = words.codes(spelled)
    reviews = np.concatenate([reviews for reviews, _ in parts])
    places = data.histories.items[reviews]
    order = np.argsort(places.astype(np.int64) * len(data) + reviews)
    lengths = np.concatenate([np.diff(tokens.starts) for _, tokens in parts])
    starts = runs.starts_of(lengths[order])
    targets = np.empty(len(order), np.int64)
    targets[order] = starts[:-1]
    codes = np.empty(starts[-1], np.int32)
    while parts:
        tokens = parts.pop()[1]
        targets, own = np.split(targets, [len(targets) - len(tokens.starts) + 1])
        recoded, new = np.split(recoded, [len(recoded) - len(tokens.words)])
        shift = np.repeat(own - tokens.starts[:-1], np.diff(tokens.starts))
        codes[shift + np.arange(len(shift))] = new[tokens.codes]
    firsts = runs.starts_of(np.bincount(places, minlength=len(data.catalog)))
    return Corpus(Tokens(words.series, starts, codes), firsts, reviews[order])


@kernel
def _word_sums(starts: np.ndarray, codes: np.ndarray, values: np.ndarray, words: int) -> np.ndarray:
    sums, last_text = np.zeros(words), np.zeros(words, np.int32)
    for text in range(len(values)):
        for at in range(starts[text], starts[text + 1]):
            if last_text[codes[at]] <= text:
                last_text[codes[at]] = text + 1
                sums[codes[at]] += values[text]
    return sums


@kernel
def _counts(
    starts: np.ndarray, codes: np.ndarray, words: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """SciPy would sort each text's words to find the repeats, which is far slower."""
    size = starts[-1] - starts[0]
    counts, distinct = np.zeros(size, np.float32), np.empty(size, np.int32)
    firsts, after = np.zeros(len(starts), np.int32), np.zeros(words, np.int32)
    filled = 0
    for text in range(len(starts) - 1):
        for at in range(starts[text], starts[text + 1]):
            if after[codes[at]] <= firsts[text]:
                distinct[filled] = codes[at]
                filled += 1
                after[codes[at]] = filled
            counts[after[codes[at]] - 1] += 1
        firsts[text + 1] = filled
    return counts[:filled], distinct[:filled], firsts
