import numpy as np
import pytest

from afield import star_model
from afield.ratings import descent, svd
from afield.runtime import threads
from tests.ratings.made_up import base_and_residuals, errors, every_star, tastes


@pytest.mark.parametrize("factors", [3, 37])
def test_training_follows_funks_rule(factors):
    data, rate, decay = tastes(), 0.1, 0.05
    settings = {"factors": factors, "epochs": 8, "learning_rate": rate, "regularisation": decay}
    rule = star_model("svd", **settings).fit(data).rule
    start = star_model("svd", **{**settings, "learning_rate": 1e-12}).fit(data).rule
    q, p = start.places.astype(float), np.zeros(start.people.shape)
    residuals = rule.baseline.residuals(data.histories) / np.float32(descent.unit_of(data))
    [[block]] = svd._rounds(data, residuals)
    for _ in range(8):
        for u, i, d in zip(*block, strict=True):
            e = d - p[u] @ q[i]
            p[u], q[i] = (
                p[u] + rate * (e * q[i] - decay * p[u]),
                q[i] + rate * (e * p[u] - decay * q[i]),
            )
    assert np.abs(q - start.places).max() > 0.1
    np.testing.assert_allclose(rule.places, q, atol=1e-4)


@pytest.mark.parametrize("shrinkage", [0.1, 4])
def test_a_persons_factors_are_a_ridge_regression(shrinkage):
    data = tastes()
    model = star_model("svd", factors=5, learning_rate=0.05, factor_shrinkage=shrinkage).fit(data)
    q = model.rule.places[:-1].astype(float)
    expected, d = base_and_residuals(model.rule, data)
    for user, rated in enumerate(~np.isnan(d)):
        penalty = shrinkage + model.settings.regularisation * rated.sum()
        gram = q[rated].T @ q[rated] + penalty * np.eye(q.shape[1])
        expected[user] += q @ np.linalg.solve(gram, q[rated].T @ d[user, rated])
    np.testing.assert_allclose(every_star(model.rule, data), expected, atol=1e-3)


def test_rounds_hold_each_review_once_and_their_blocks_share_nothing():
    data = tastes(700, 120)
    rounds = svd._rounds(data, np.arange(len(data)))
    assert len(rounds) > 1
    taken = np.concatenate([block[2] for blocks in rounds for block in blocks])
    np.testing.assert_array_equal(np.sort(taken), np.arange(len(data)))
    for blocks in rounds:
        for column in 0, 1:
            each = np.concatenate([np.unique(block[column]) for block in blocks])
            assert len(each) == len(np.unique(each))


def test_threads_that_share_an_epoch_change_nothing(monkeypatch):
    data, learned = tastes(700, 120), []
    for count in 1, 3:
        monkeypatch.setattr(threads, "_limit", count)
        learned.append(star_model("svd", epochs=3).fit(data).rule.people)
    np.testing.assert_array_equal(*learned)


def test_hidden_traits_are_found():
    data = tastes(300, 100)
    assert errors(star_model("svd"), data)[1] < 0.7 * errors(star_model("baseline"), data)[1]
