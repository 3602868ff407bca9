"""What every form of familiarity must do, on the made-up town."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import afield
from afield.data.history import Histories
from afield.data.tags import Tags
from afield.errors import AfieldError
from afield.features import learned_likeness
from afield.features.familiarity import FORMS, SharedKinds, form_named

every_form = pytest.mark.parametrize("name", FORMS)


@pytest.fixture(scope="module")
def forms(town):
    return {name: form_named(name).learn(town, 0) for name in FORMS}


def everywhere(data, histories):
    count = len(data.catalog)
    starts = count * np.arange(len(histories) + 1)
    return histories, starts, np.tile(np.arange(count, dtype=np.int32), len(histories))


def regulars(data):
    return everywhere(data, data.histories.take(np.flatnonzero(data.histories.lengths > 4)[:30]))


@every_form
def test_it_runs_from_zero_to_one_and_rises_with_shared_kinds(town, forms, name):
    found = forms[name].of(*regulars(town))
    assert found.dtype == np.float32
    assert 0 <= found.min() < found.max() <= 1
    assert np.corrcoef(found, forms["category"].of(*regulars(town)))[0, 1] > 0.6


@every_form
def test_an_empty_history_finds_nothing_familiar_and_an_unrated_visit_counts(town, forms, name):
    assert not forms[name].of(*everywhere(town, Histories.one())).any()
    busiest = int(town.item_counts.argmax())
    found = forms[name].of(*everywhere(town, Histories.one([busiest], [np.nan])))
    assert found[busiest] > np.median(found) + 0.2


def test_the_formula_is_the_share_of_the_history_with_a_kind_in_common(town, forms):
    asked = regulars(town)
    histories = asked[0]
    kinds = town.catalog.kinds.matrix()
    alike = (kinds @ kinds.T).toarray() > 0
    pasts = np.split(histories.items, histories.starts[1:-1])
    expected = np.concatenate([alike[past].mean(axis=0) for past in pasts])
    np.testing.assert_allclose(forms["category"].of(*asked), expected, atol=1e-6)


def test_cosine_pearson_and_knn_are_what_their_names_say(town, forms):
    past = np.argsort(-town.item_counts)[:6]
    asked = everywhere(town, Histories.one(past, np.full(6, 4)))
    vectors = forms["cosine"].vectors
    described, profile = vectors.any(axis=1), vectors[past].mean(axis=0)
    vectors, cosines = vectors[described], vectors[described] @ vectors[past].T
    standard = (forms["cosine"].vectors[past].T / forms["cosine"].vectors[past].std(axis=1)).mean(1)
    expected = {
        "cosine": vectors @ profile / np.linalg.norm(profile),
        "pearson": np.corrcoef(standard, vectors)[0, 1:],
        "knn": np.sort(cosines.clip(0))[:, -3:].mean(axis=1),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(forms[name].of(*asked)[described], values.clip(0), atol=1e-4)


def test_a_learned_form_serves_places_without_categories(town):
    hidden = np.arange(len(town.catalog)) % 3 == 0
    kinds = (
        town.catalog.kinds.lists().to_frame("all").select(pl.when(~pl.Series(hidden)).then("all"))
    )
    data = replace(town, catalog=replace(town.catalog, kinds=Tags.of(kinds.to_series())))
    asked = regulars(town)
    bare = hidden[asked[2]]
    truth = SharedKinds.learn(town, 0).of(*asked)[bare]
    assert np.std(form_named("linear").learn(data, 0).of(*asked)[bare] - truth) < 0.7 * truth.std()


def test_cutting_the_pairs_into_pieces_changes_nothing(town, forms, monkeypatch):
    expected = forms["forest"].of(*regulars(town))
    monkeypatch.setattr(learned_likeness, "_PAIRS_AT_ONCE", 150)
    np.testing.assert_array_equal(forms["forest"].of(*regulars(town)), expected)


@every_form
def test_it_needs_neither_text_nor_categories_and_outlives_saving_and_updates(town, name, tmp_path):
    reviews = town.table()
    model = afield.Recommender("baseline", familiarity=name).fit(afield.read(reviews))
    request = {"user": town.users[int(town.histories.lengths.argmax())], "ranking": "stars"}
    before = model.recommend(**request, adventure=0.0)
    assert before["familiarity"].max() > 0
    model.save(tmp_path / "model")
    loaded = afield.Recommender.load(tmp_path / "model")
    assert loaded.recommend(**request, adventure=0.0).equals(before)
    loaded.update(
        reviews.head(1).with_columns(user_id=pl.lit(request["user"]), item_id=pl.lit("new"))
    )
    assert loaded.recommend(**request)["familiarity"].is_between(0, 1).all()


def test_a_learned_form_with_nothing_to_learn_from_says_so(town):
    first_reviews = town.where(np.isin(np.arange(len(town)), town.histories.starts))
    with pytest.raises(AfieldError, match="Use the familiarity `cosine`"):
        form_named("linear").learn(first_reviews, 0)
