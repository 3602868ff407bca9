"""Review vectors from gensim's word2vec and doc2vec. Only the vectors are kept, as an array."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from afield.errors import optional_module
from afield.features.corpus import Corpus
from afield.features.directions import unit
from afield.runtime import progress, threads

_FEWEST_USES = 3
# A small corpus is gone through more often, up to this many words in all.
_WORDS_OF_TRAINING = 5_000_000
_FEWEST_EPOCHS, _MOST_EPOCHS = 2, 20
_TEXTS_AT_ONCE = 32_768


def word2vec(corpus: Corpus, dimensions: int, seed: int) -> np.ndarray:
    """Each text as the direction of the sum of its words' vectors."""
    models = optional_module("gensim.models", "text")
    model = models.Word2Vec(sg=0, window=30, **_settings(corpus, dimensions, seed))
    words = np.zeros((len(corpus.tokens.words), dimensions), np.float32)
    if _trained(model, _Texts(corpus, lambda words, _: words)):
        words[model.wv.index_to_key] = unit(model.wv.vectors - model.wv.vectors.mean(axis=0))
    parts = threads.over(lambda a, b: corpus.counts(a, b) @ words, len(corpus), _TEXTS_AT_ONCE)
    return unit(np.concatenate(parts))


def doc2vec(corpus: Corpus, dimensions: int, seed: int) -> np.ndarray:
    """Each text as the direction of a vector trained to predict its words (PV-DBOW)."""
    models = optional_module("gensim.models", "text")
    model = models.Doc2Vec(dm=0, sample=0, **_settings(corpus, dimensions, seed))
    if not _trained(
        model, _Texts(corpus, lambda words, n: models.doc2vec.TaggedDocument(words, [n]))
    ):
        return np.zeros((len(corpus), dimensions), np.float32)
    return unit(model.dv.vectors) * (np.diff(corpus.tokens.starts) > 0)[:, None]


def _settings(corpus: Corpus, dimensions: int, seed: int) -> dict[str, Any]:
    epochs = _WORDS_OF_TRAINING // max(len(corpus.tokens.codes), 1)
    return {
        "vector_size": dimensions,
        "min_count": _FEWEST_USES,
        "epochs": min(max(epochs, _FEWEST_EPOCHS), _MOST_EPOCHS),
        "alpha": 0.05,
        "seed": seed,
        "workers": 1,  # with more, the result depends on their timing
    }


def _trained(model: Any, texts: "_Texts") -> bool:
    """Train the model, unless no word is used often enough to learn from."""
    with progress.stage("Learning word vectors"), threads.serial_blas():
        model.build_vocab(texts)
        if len(model.wv):
            model.train(texts, total_examples=model.corpus_count, epochs=model.epochs)
    return len(model.wv) > 0


@dataclass(frozen=True)
class _Texts:
    """What gensim goes through once an epoch. A word's code stands in for the word."""

    corpus: Corpus
    wrap: Callable[[list[int], int], Any]

    def __iter__(self) -> Iterator[Any]:
        starts, codes = self.corpus.tokens.starts, self.corpus.tokens.codes
        for text in range(len(self.corpus)):
            yield self.wrap(codes[starts[text] : starts[text + 1]].tolist(), text)
