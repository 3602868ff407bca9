import numpy as np
import pytest

from afield import star_model
from tests.ratings.made_up import data_of, dense, every_star, tastes


def shrunk(square, axis, shrinkage):
    counts = np.sum(~np.isnan(square), axis, keepdims=True)
    return np.nansum(square, axis, keepdims=True) / (shrinkage + counts)


def test_the_report_form_takes_each_bias_from_the_mean_alone():
    data = tastes()
    r, mean = dense(data), data.histories.ratings.mean()
    rule = star_model("baseline", form="report", user_shrinkage=3, item_shrinkage=10).fit(data).rule
    expected = mean + shrunk(r - mean, 1, 3) + shrunk(r - mean, 0, 10)
    np.testing.assert_allclose(every_star(rule, data), expected, atol=1e-5)


@pytest.mark.parametrize("passes", [1, 3])
def test_the_sequential_form_takes_each_bias_from_what_the_other_leaves(passes):
    data = tastes()
    r, mean, people = dense(data), data.histories.ratings.mean(), 0
    for _ in range(passes):
        places = shrunk(r - mean - people, 0, 2)
        people = shrunk(r - mean - places, 1, 0)
    rule = star_model("baseline", user_shrinkage=0, item_shrinkage=2, passes=passes).fit(data).rule
    np.testing.assert_allclose(every_star(rule, data), mean + people + places, atol=1e-5)


@pytest.mark.parametrize("spread", [0.25, 0.7])
def test_the_estimated_shrinkage_is_the_ratio_of_the_planted_variances(spread):
    rng = np.random.default_rng(0)
    places = np.arange(20_000) % 1000
    ratings = rng.normal(0, spread, 1000)[places] + rng.normal(size=len(places))
    data = data_of(np.arange(len(places)), places, ratings)
    found, best = (
        star_model("baseline", item_shrinkage=given).fit(data).rule.item_bias
        for given in (None, 1 / spread**2)
    )
    assert np.linalg.norm(found - best) < 0.07 * np.linalg.norm(best)
