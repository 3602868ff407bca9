import numpy as np
import pytest

from afield import star_model
from tests.ratings.made_up import base_and_residuals, every_star, tastes


@pytest.mark.parametrize("shrinkage", [0, 4])
def test_stars_follow_the_equation(shrinkage):
    data = tastes()
    rule = star_model("category", category_shrinkage=shrinkage).fit(data).rule
    base, d = base_and_residuals(rule, data)
    has = data.catalog.labels.matrix().toarray()
    theta = np.nan_to_num(d) @ has / np.maximum(shrinkage + ~np.isnan(d) @ has, 1)
    expected = base + theta @ has.T / np.maximum(has.sum(axis=1), 1)
    np.testing.assert_allclose(every_star(rule, data), expected, atol=1e-5)


def test_only_reviews_of_the_same_category_have_a_part_beyond_the_baseline():
    data = tastes()
    history, labels = (
        data.histories.take(data.histories.lengths.argmax()[None]),
        data.catalog.labels,
    )
    ours, plain = (
        star_model(name).fit(data).parts(history, 1) for name in ("category", "baseline")
    )
    alike = [labels.of_place(1)[0] in labels.of_place(place) for place in history.items]
    assert any(alike)
    assert (ours.reviews != plain.reviews).tolist() == alike
