from collections import Counter, defaultdict

import numpy as np
import pytest

from afield import star_model
from afield.data.history import Histories
from afield.ratings import neighbours
from tests.ratings.made_up import base_and_residuals, data_of, errors, every_star, tastes


def pearson(d, shrinkage, cap):
    rated, d = 1.0 * ~np.isnan(d), np.nan_to_num(d)
    support = np.maximum(rated.T @ rated - 1, 0)
    squares = (d**2).T @ rated
    s = support / (support + shrinkage) * (d.T @ d) / np.sqrt(squares * squares.T + 1e-30)
    np.fill_diagonal(s, 0)
    np.put_along_axis(s, np.argsort(-s, kind="stable")[:, cap:], 0, axis=1)
    return s


def jaccard(data):
    has = data.catalog.labels.matrix().toarray()
    both = has @ has.T
    s = both / np.maximum(has.sum(axis=1)[:, None] + has.sum(axis=1) - both, 1)
    np.fill_diagonal(s, 0)
    return s


@pytest.mark.parametrize("implicit", [False, True])
@pytest.mark.parametrize(("k", "cap"), [(2, 5), (3, 100), (100, 100)])
@pytest.mark.parametrize("similarity", ["pearson", "jaccard"])
def test_stars_follow_the_equation(similarity, k, cap, implicit, monkeypatch):
    monkeypatch.setattr(neighbours, "_PLACES_PER_TASK", 7)
    data = tastes()
    settings = {"similarity": similarity, "k": k, "cap": cap, "shrinkage": 5, "damping": 0.3}
    descent = {"implicit": implicit, "epochs": 2, "learning_rate": 0.1, "regularisation": 0.2}
    model = star_model("item-knn", **settings, **descent).fit(data)
    expected, d = base_and_residuals(model.rule, data)
    s = pearson(d, 5, cap) if similarity == "pearson" else jaccard(data)
    near, terms = {}, np.zeros(d.shape)
    for u, i in np.ndindex(d.shape):
        ranked = np.argsort(-s[i], kind="stable")
        n = near[u, i] = [j for j in ranked if s[i, j] > 0 and not np.isnan(d[u, j])][:k]
        terms[u, i] = s[i, n] @ d[u, n] / (0.3 + s[i, n].sum())
    rated = list(zip(*np.nonzero(~np.isnan(d)), strict=True))
    linked, c = Counter((i, j) for u, i in rated for j in near[u, i]), defaultdict(float)

    def offset(u, i):
        return sum(c[i, j] for j in near[u, i]) / max(len(near[u, i]), 1) ** 0.5

    for u, i in rated * 2 * implicit:
        e = d[u, i] - terms[u, i] - offset(u, i)
        for j in near[u, i]:
            c[i, j] += (linked[i, j] > 1) * 0.1 * (e / len(near[u, i]) ** 0.5 - 0.2 * c[i, j])
    for u, i in np.ndindex(d.shape):
        expected[u, i] += terms[u, i] + offset(u, i)
    np.testing.assert_allclose(every_star(model.rule, data), expected, atol=1e-4)

    parts = model.parts(data.histories.between(0, 1), 3)
    assert sum(parts.named.values()) + parts.reviews.sum() == pytest.approx(
        expected[0, 3], abs=1e-4
    )


def test_the_cap_bounds_what_is_stored():
    stored = star_model("item-knn", cap=4).fit(tastes()).rule.pearson
    assert np.diff(stored.starts).max() == 4


def test_only_the_latest_of_a_very_long_history_take_part(monkeypatch):
    monkeypatch.setattr(neighbours, "LONGEST", 2)
    long = Histories.one([0, 1, 2, 3], [1, 2, 3, 4], [7, np.nan, 9, 5])
    both = Histories.joined([Histories.one([0, 1], [1, 2]), long])
    assert neighbours._latest(both).tolist() == [True, True, True, False, True, False]


def test_hidden_traits_are_found():
    data = tastes(300, 100)
    assert errors(star_model("item-knn"), data)[1] < 0.8 * errors(star_model("baseline"), data)[1]


def test_without_categories_jaccard_is_the_baseline():
    data = data_of([0, 0, 1, 1], [0, 1, 0, 1], np.array([1, 2, 4, 5]))
    rule = star_model("item-knn", similarity="jaccard", implicit=True).fit(data).rule
    np.testing.assert_array_equal(every_star(rule, data), every_star(rule.baseline, data))
