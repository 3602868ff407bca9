"""`user-mean` and `user-knn` against their equations, written out slowly."""

import numpy as np
import pytest

import afield
from afield.data.history import Histories
from afield.ratings.contract import Queries


def asking(history, items):
    return Queries.of(history, np.array([0, len(items)]), np.array(items, np.int32))


def test_user_mean_is_the_mean_of_the_history_or_else_of_everyone(town):
    model = afield.star_model("user-mean").fit(town)
    assert model.stars(asking(Histories.one([1, 2], [2, 5]), [0, 7])).tolist() == [3.5, 3.5]
    assert model.stars(asking(Histories.one(), [0])) == pytest.approx(town.histories.ratings.mean())


@pytest.mark.parametrize(("k", "prior", "damping"), [(200, 0.2, 0.6), (3, 0.2, 0.0), (200, 0, 0)])
def test_user_knn_is_equation_five(town, k, prior, damping):
    settings = {"k": k, "prior": prior, "damping": damping, "shrinkage": 4, "user_shrinkage": 2}
    rule = afield.star_model("user-knn", **settings).fit(town).rule
    stars, everyone = town.matrix().toarray().astype(float), town.histories.ratings.mean()
    rated = stars > 0
    means = (stars.sum(axis=1) + 2 * everyone) / (rated.sum(axis=1) + 2)
    deviations = (stars - means[:, None]) * rated
    keenest_first = np.argsort(-rated.sum(axis=1), kind="stable")
    user = keenest_first[0]
    mine, shared = deviations[user], rated @ rated[user].astype(int)
    spreads = np.sqrt((rated @ mine**2) * (deviations**2 @ rated[user]))
    alike = (shared * (deviations @ mine) / (spreads + 1e-30) + 4 * prior) / (shared + 4)
    places, expected = np.flatnonzero(~rated[user]), []
    for place in places:
        raters = keenest_first[rated[keenest_first, place]]
        near = raters[np.argsort(-alike[raters].round(6), kind="stable")[:k]]
        pull = alike[near] @ deviations[near, place] / (damping + np.abs(alike[near]).sum() + 1e-30)
        expected.append(means[user] + pull)
    found = rule.stars(asking(town.histories.between(user, user + 1), places))
    np.testing.assert_allclose(found, expected, atol=1e-4)
