import tracemalloc
from functools import cache

import numpy as np
import pytest

from afield import star_model
from afield.ratings.contract import Diverged
from tests.ratings.made_up import data_of, errors, tastes

DESCENDING = [("svd", {}), ("hybrid", {}), ("item-knn", {"implicit": True})]


@pytest.mark.parametrize("epochs", [1, 20])
@pytest.mark.parametrize(("name", "settings"), DESCENDING)
def test_divergence_stops_with_advice(name, settings, epochs):
    with pytest.raises(Diverged, match=r"learning_rate=50\. Try 5 or less"):
        star_model(name, learning_rate=50, epochs=epochs, **settings).fit(tastes())


@pytest.mark.parametrize("name", ["svd", "hybrid"])
def test_the_seed_matters(name):
    assert errors(star_model(name, seed=1), tastes()) != errors(star_model(name), tastes())


@cache
def lopsided():
    """Three people with 20,000 reviews each, and a place with 100,000."""
    rng = np.random.default_rng(0)
    users = np.concatenate([np.arange(60_000) % 3, np.arange(100_000), np.arange(100_000)])
    places = [np.arange(60_000) // 3, np.zeros(100_000, int), rng.integers(1, 20_000, 100_000)]
    labels = [["Food", f"Kind {at % 50}"] for at in range(20_000)]
    return data_of(users, np.concatenate(places), rng.integers(1, 6, len(users)), labels)


@pytest.mark.parametrize(
    ("name", "settings"),
    [*DESCENDING, ("baseline", {}), ("category", {}), ("item-knn", {"similarity": "jaccard"})],
)
def test_a_huge_history_and_a_huge_place_stay_stable_and_small(name, settings):
    data = lopsided()
    star_model(name, **settings).fit(tastes())
    tracemalloc.start()
    try:
        model = star_model(name, **settings)
        error = errors(model, data)[1]
        parts = model.parts(data.histories.between(0, 1), 5)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert error < 1.1 * data.histories.ratings.std()
    assert len(parts.reviews) == 20_000
    assert peak < 200e6  # A square of that history would take 1,600 MB.


@pytest.mark.parametrize("times", [1e-20, 1e20])
@pytest.mark.parametrize(("name", "settings"), DESCENDING)
def test_the_unit_of_the_ratings_changes_nothing(name, settings, times):
    reviews = tastes().histories
    found = [
        star_model(name, **settings).fit(data).predict_reviews(data.histories)
        for data in (
            data_of(reviews.owners, reviews.items, reviews.ratings * x) for x in (1, times)
        )
    ]
    np.testing.assert_allclose(np.clip(found[1] / times, 1, 5), found[0], atol=1e-2)
