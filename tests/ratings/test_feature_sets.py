"""The models that read feature sets: text that tells, and text that must not. All is made up."""

from dataclasses import replace
from functools import cache
from typing import get_args

import numpy as np
import polars as pl
import pytest

import afield
from afield.data import model_file
from afield.errors import AfieldError
from afield.features.profiles import FeatureSet
from afield.ratings.pair_features import Examples, FeatureSettings
from afield.ratings.star_model import StarModel

MODELS = ["linear", "svm", "forest", "mlp", "naive-bayes", "content"]
METHODS = ["tfidf", "word2vec", "doc2vec"]
USERS, PLACES, EACH = 150, 300, 20
STAR_WORDS = np.array(["onestar", "twostars", "threestars", "fourstars", "fivestars"])
MOODS = np.array([["quiet", "calm", "hushed", "still"], ["loud", "rowdy", "noisy", "wild"]])
CHATTER = np.array([a + b + "ish" for a in "bcdfghjk" for b in "aeiouy"])


@cache
def written(planted):
    """Stars follow a mood that only the text tells, or else are noise that the text states."""
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(USERS), EACH)
    where = np.concatenate([rng.permutation(PLACES)[:EACH] for _ in range(USERS)])
    stars = rng.integers(1, 6, len(who))
    words = STAR_WORDS[stars - 1, None].repeat(6, axis=1)
    if planted:
        stars = np.where(who % 2 == where % 2, 4, 2) + rng.choice([-1, 0, 0, 0, 1], len(who))
        words = MOODS[where[:, None] % 2, rng.integers(4, size=(len(who), 6))]
    texts = [" ".join(row) for row in np.hstack([words, rng.choice(CHATTER, (len(who), 3))])]
    reviews = pl.DataFrame({"user_id": who, "item_id": where, "rating": stars, "text": texts})
    kinds = rng.choice(["Pizza", "Thai", "Sushi", "Tacos"], PLACES)
    data = afield.read(reviews, pl.DataFrame({"item_id": range(PLACES), "categories": kinds}))
    held = rng.random(len(data)) < 0.25
    return data.where(~held), data.histories.where(held)


def error_against_a_constant(name, features, planted):
    train, unseen = written(planted)
    model = afield.star_model(name, features=features, dimensions=8).fit(train)
    guesses = model.predict_reviews(unseen), train.histories.ratings.mean()
    ours, constant = (np.sqrt(np.mean((guess - unseen.ratings) ** 2)) for guess in guesses)
    return ours / constant


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", MODELS)
def test_text_that_states_noisy_stars_gives_no_gain(name, method):
    """Nor a great loss, which is what a model pays for having learned from a leak."""
    assert 0.99 < error_against_a_constant(name, f"{method}+metadata", planted=False) < 1.08


@pytest.mark.parametrize("method", METHODS)
def test_no_feature_of_a_training_review_knows_its_stars(method):
    settings = FeatureSettings(features=f"{method}+metadata", dimensions=8)
    examples = Examples.of(written(planted=False)[0], settings)
    varying = examples.inputs[:, examples.inputs.std(axis=0) > 0]
    assert np.abs(np.corrcoef(examples.ratings, varying.T)[0, 1:]).max() < 0.1


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", MODELS)
def test_a_taste_that_only_text_carries_is_found(name, method):
    assert error_against_a_constant(name, method, planted=True) < 0.85


@pytest.mark.parametrize("name", MODELS)
def test_metadata_alone_misses_that_taste(name):
    assert error_against_a_constant(name, "metadata", planted=True) > 0.97


@pytest.mark.parametrize("features", get_args(FeatureSet))
def test_a_text_feature_set_needs_text(town, features):
    model, silent = afield.star_model("linear", features=features), replace(town, text=None)
    if features == "metadata":
        assert model.fit(silent).predict(town.table())["prediction"].std() > 0.1
    else:
        with pytest.raises(AfieldError, match=r"needs review text.*Use features=metadata"):
            model.fit(silent)


def test_sparse_attributes_are_left_out_unless_asked_for(town):
    blocks = {
        choice: FeatureSettings(attributes=choice, dimensions=64).profiler(town).blocks()
        for choice in ("none", "common", "all")
    }
    assert list(blocks["none"]) == ["categories"]
    assert blocks["common"]["attributes"].shape[1] < blocks["all"]["attributes"].shape[1]


@pytest.mark.parametrize("name", MODELS)
def test_a_text_model_serves_from_its_file_without_the_text(name, tmp_path):
    train = written(planted=True)[0]
    model = afield.star_model(name, features="word2vec+metadata", dimensions=8).fit(train)
    model_file.write(tmp_path / "model", model.to_tree())
    loaded = StarModel.from_tree(model_file.read(tmp_path / "model"), replace(train, text=None))
    assert loaded.predict(train.table()).equals(model.predict(train.table()))


def test_a_stranger_gets_a_list_that_follows_their_taste():
    model = afield.Recommender("linear", features="tfidf", dimensions=8)
    model.fit(written(planted=True)[0])
    for liked in 0, 1:
        history = {str(place): 5 if place % 2 == liked else 1 for place in range(10)}
        found = model.recommend(history=history, ranking="stars", adventure=0, n=6)
        assert (found["item_id"].cast(int) % 2 == liked).all()
