"""Places without categories get kinds. All the data here is made up."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import afield
from afield.data.catalog import Catalog
from afield.features.learned_kinds import with_kinds


def without_categories(data, hidden):
    table = data.catalog.table()
    shown = table.with_columns(categories=pl.when(pl.Series(~hidden)).then("categories"))
    return replace(data, catalog=Catalog.of(shown))


def sharing(kinds):
    """Places by places: whether two different ones have a kind in common."""
    return ((kinds.matrix() @ kinds.matrix().T).toarray() > 0) & ~np.eye(len(kinds), dtype=bool)


def two_crowds():
    rng = np.random.default_rng(0)
    rows = [
        (f"u{user}", f"{'ab'[user % 2]}{place}", 4)
        for user in range(200)
        for place in rng.permutation(15)[:5]
    ]
    return pl.DataFrame(rows, ["user_id", "item_id", "rating"], orient="row")


def test_a_place_borrows_the_kind_and_domain_of_those_that_read_alike(town):
    hidden = (np.arange(len(town.catalog)) % 6 == 0) & (town.item_counts >= 5)
    learned, truth = with_kinds(without_categories(town, hidden)).catalog, town.catalog
    for name in "kinds", "domains":
        found, real = getattr(learned, name), getattr(truth, name)
        right = [set(found.of_place(x)) & set(real.of_place(x)) for x in np.flatnonzero(hidden)]
        assert np.mean([bool(each) for each in right]) > 0.8
    for place in np.flatnonzero(~hidden & (np.diff(truth.kinds.starts) > 0)):
        assert learned.kinds.of_place(place) == truth.kinds.of_place(place)
    assert not any(learned.labels.of_place(place) for place in np.flatnonzero(hidden))


def test_without_text_a_few_bare_places_stay_bare(town):
    data = replace(without_categories(town, np.arange(len(town.catalog)) < 9), text=None)
    assert with_kinds(data) is data


def test_with_no_categories_text_clusters_follow_the_real_kinds(town):
    learned = with_kinds(without_categories(town, np.ones(len(town.catalog), bool))).catalog.kinds
    real = sharing(town.catalog.kinds)
    assert real[sharing(learned)].mean() > 6 * real.mean()
    assert np.array_equal(np.diff(learned.starts), town.item_counts > 0)
    assert learned.names.series.str.contains(r"^[A-Z][a-z]+ / [a-z]+$").mean() > 0.7


def test_bare_ratings_get_kinds_from_who_went_where():
    data = with_kinds(afield.read(two_crowds()))
    crowd = data.catalog.ids.series.str.head(1).to_numpy()
    first, second = np.nonzero(sharing(data.catalog.kinds))
    assert len(first) and (crowd[first] == crowd[second]).all()
    assert data.catalog.kinds.names.series.str.starts_with("Places like ").all()


def test_bare_ratings_get_a_working_dial(town):
    model = afield.Recommender("baseline").fit(afield.read(town.table()))
    user = town.users[int(np.argmax(town.histories.lengths == 10))]
    tame, bold = (model.recommend(user=user, adventure=x, n=6)["new"].sum() for x in (0, 1))
    assert tame < bold == 6


@pytest.mark.parametrize("rows", [1, 2, 7])
@pytest.mark.parametrize("text", [None, "soup"])
def test_next_to_no_data_is_no_error(rows, text):
    data = afield.read(two_crowds().head(rows).with_columns(text=pl.lit(text, pl.String)))
    assert len(with_kinds(data).catalog.kinds) == len(data.catalog)
