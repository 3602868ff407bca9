"""Vectors of reviews, and the profiles of places that they make."""

import sys

import numpy as np
import pytest

from afield.errors import AfieldError
from afield.features import embeddings
from afield.features.corpus import corpus_of
from afield.features.directions import unit
from afield.features.text_vectors import text_vectors, tfidf, word_weights


def test_tfidf_is_scikit_learns(town):
    from sklearn.feature_extraction.text import TfidfTransformer

    corpus = corpus_of(town)
    weights, counts = word_weights(corpus), corpus.counts(0, len(corpus))
    theirs = TfidfTransformer(sublinear_tf=True).fit_transform(counts[:, weights > 0])
    assert abs(tfidf(counts, weights)[:, weights > 0] - theirs).max() < 1e-5


@pytest.mark.parametrize("method", ["tfidf", "word2vec", "doc2vec"])
def test_places_of_one_kind_are_near(town, method, monkeypatch):
    monkeypatch.setattr(embeddings, "_MOST_EPOCHS", 10)
    profiles = text_vectors(town, 32, 1, method).of_places()
    busy = town.item_counts >= 15
    cosines, kinds = (
        unit(profiles[busy]) @ unit(profiles[busy]).T,
        town.catalog.kinds.matrix()[busy],
    )
    np.fill_diagonal(cosines, -1)
    alike = (kinds @ kinds.T).toarray() > 0
    assert alike[np.arange(len(alike)), cosines.argmax(axis=1)].mean() > 0.4


def test_a_review_that_is_left_out_adds_nothing_to_its_places_profile(town):
    vectors = text_vectors(town)
    place = vectors.corpus.places[0]
    assert vectors.of_places()[place].any()
    assert not vectors.of_places(town.histories.items != place)[place].any()


def test_a_missing_extra_is_named_with_its_command(town, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(AfieldError, match=r'needs gensim.*pip install "\.\[text\]"'):
        text_vectors(town, 7, method="word2vec")


@pytest.mark.parametrize("method", ["tfidf", "word2vec", "doc2vec"])
def test_the_seed_alone_decides_the_vectors(town, method):
    first, again, other = (
        text_vectors(town.where(np.arange(len(town)) < 60), 4, seed, method).vectors
        for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
