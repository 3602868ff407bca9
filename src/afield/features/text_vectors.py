"""A short vector for each review's text, from which profiles of places are averaged."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal
from weakref import WeakKeyDictionary

import numpy as np

from afield.data.dataset import Dataset
from afield.features.corpus import Corpus, corpus_of
from afield.features.directions import main_directions, unit_rows
from afield.runtime import threads

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Method = Literal["tfidf", "word2vec", "doc2vec"]

_MOST_WORDS = 20_000
_FEWEST_USES = 3
_PLACES_FOR_DIRECTIONS = 5_000
_TEXTS_AT_ONCE = 32_768
# A place's profile is drawn towards the average as if it had this many more, average, reviews.
_SHRINKAGE = 1.0


@dataclass(frozen=True, eq=False)
class TextVectors:
    """Vectors of the reviews in a corpus. No stars went into them, and their mean is zero."""

    corpus: Corpus
    vectors: np.ndarray  # float32, texts by dimensions

    def of_places(self, keep: np.ndarray | None = None) -> np.ndarray:
        """Each place's profile, from only those of the data set's reviews marked in `keep`.

        A place with no text gets zeros.
        """
        from scipy.sparse import csr_array

        corpus = self.corpus
        weights = np.ones(len(corpus)) if keep is None else keep[corpus.reviews]
        cells = weights.astype(np.float32), np.arange(len(corpus)), corpus.firsts
        whose = csr_array(cells, shape=(len(corpus.firsts) - 1, len(corpus)))
        return whose @ self.vectors / (whose.sum(axis=1) + np.float32(_SHRINKAGE))[:, None]


# Training is slow, and comparing or tuning models asks for the same vectors again and again.
_trained: WeakKeyDictionary[Corpus, dict[tuple[str, int, int], np.ndarray]] = WeakKeyDictionary()


def text_vectors(
    data: Dataset, dimensions: int = 16, seed: int = 0, method: Method = "tfidf"
) -> TextVectors | None:
    """None where the reviews have no text."""
    corpus = corpus_of(data)
    if corpus is None:
        return None
    if method == "tfidf":
        return vectors_of(corpus, dimensions, seed)
    made = _trained.setdefault(corpus, {})
    if (key := (method, dimensions, seed)) not in made:
        made[key] = vectors_of(corpus, dimensions, seed, method).vectors
    return TextVectors(corpus, made[key])


def vectors_of(corpus: Corpus, dimensions: int, seed: int, method: Method = "tfidf") -> TextVectors:
    if method == "tfidf":
        vectors = _reduced_tfidf(corpus, dimensions, seed)
    else:
        from afield.features import embeddings

        vectors = getattr(embeddings, method)(corpus, dimensions, seed)
    vectors -= vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    return TextVectors(corpus, vectors)


def word_weights(corpus: Corpus) -> np.ndarray:
    """Each word's inverse document frequency, or 0 where it is too rare to keep."""
    uses = corpus.users_of_words
    weights = (np.log((1 + len(corpus)) / (1 + uses)) + 1).astype(np.float32)
    weights[uses < _FEWEST_USES] = 0
    weights[np.argsort(-uses, kind="stable")[_MOST_WORDS:]] = 0
    return weights


def tfidf(counts: "csr_array", weights: np.ndarray) -> "csr_array":
    """Rows of (1 + log count) x weight at length one, in place of the counts."""
    counts.data = (1 + np.log(counts.data)) * weights[counts.indices]
    counts.eliminate_zeros()
    return unit_rows(counts)


def _reduced_tfidf(corpus: Corpus, dimensions: int, seed: int) -> np.ndarray:
    """TF-IDF along the directions in which places differ most."""
    weights = word_weights(corpus)
    written = np.diff(corpus.firsts) > 0
    chosen = np.random.default_rng(seed).random(len(written)) * written.sum()
    whose, counts = corpus.of_places(chosen < _PLACES_FOR_DIRECTIONS).by_place(0, len(written))
    profiles = unit_rows(whose @ tfidf(counts, weights))
    used = np.flatnonzero(weights)
    directions = np.zeros((len(weights), dimensions), np.float32)
    profiles = profiles[np.flatnonzero(np.diff(profiles.indptr))][:, used]
    directions[used] = main_directions(profiles, dimensions, seed)[0]
    vectors = np.empty((len(corpus), dimensions), np.float32)

    def project(first: int, stop: int) -> None:
        vectors[first:stop] = tfidf(corpus.counts(first, stop), weights) @ directions

    threads.over(project, len(corpus), _TEXTS_AT_ONCE)
    return vectors
