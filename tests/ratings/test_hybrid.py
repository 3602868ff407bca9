import numpy as np
import pytest

from afield import star_model
from afield.ratings import hybrid
from tests.ratings.made_up import base_and_residuals, data_of, errors, every_star, tastes


def quadratic_epoch(data, model, q, x, y):
    """The gradient of each person's squared errors, with every prediction formed afresh."""
    settings, baseline, reviews = model.settings, model.rule.baseline, data.histories
    rate, own = settings.learning_rate, settings.leave_out
    # The seed orders the people first.
    order = np.random.default_rng(0).permutation(np.flatnonzero(reviews.lengths > own))
    for person in order:
        history = reviews.between(person, person + 1)
        past = history.items
        left = (history.ratings - baseline.mean - baseline.item_bias[past]) / reviews.ratings.std()
        dq, dx, dy = (-settings.regularisation * table[past] for table in (q, x, y))
        for at, i in enumerate(past):
            seen = (past != i) | (not own)
            d = left - left[seen].sum() / (settings.user_shrinkage + seen.sum())
            c = seen.sum() ** -0.5
            p = c * (d[seen, None] * x[past[seen]] + y[past[seen]]).sum(axis=0)
            e = d[at] - q[i] @ p
            dq[at] += e * p
            dx[seen] += e * c * d[seen, None] * q[i]
            dy[seen] += e * c * q[i]
        for table, change in (q, dq), (x, dx), (y, dy):
            table[past] += rate * change


@pytest.mark.parametrize("factors", [3, 20])
@pytest.mark.parametrize("leave_out", [True, False])
def test_linear_training_equals_the_quadratic_gradient(leave_out, factors):
    data = tastes()
    settings = {"factors": factors, "epochs": 4, "leave_out": leave_out}
    model = star_model("hybrid", **settings, learning_rate=0.1).fit(data)
    q = star_model("hybrid", **settings, learning_rate=1e-12).fit(data).rule.q.astype(float)
    x, y = np.zeros_like(q), np.zeros_like(q)
    for _ in range(4):
        quadratic_epoch(data, model, q, x, y)
    assert np.abs(x).max() > 0.1
    rule, unit = model.rule, data.histories.ratings.std()
    np.testing.assert_allclose([rule.q, rule.x, rule.y], [q, x, y * unit], atol=1e-3)


def test_stars_follow_the_equation():
    data = tastes()
    rule = star_model("hybrid", learning_rate=0.05).fit(data).rule
    base, d = base_and_residuals(rule, data)
    rated = ~np.isnan(d)
    p = (np.nan_to_num(d) @ rule.x[:-1] + rated @ rule.y[:-1]) / rated.sum(1, keepdims=True) ** 0.5
    np.testing.assert_allclose(every_star(rule, data), base + p @ rule.q[:-1].T, atol=1e-4)


def test_leaving_the_target_out_keeps_noise_from_being_learned_by_heart():
    rng = np.random.default_rng(0)
    noise = data_of(np.arange(6000) // 3, rng.integers(0, 30, 6000), rng.integers(1, 6, 6000))
    fair, kept_in = (errors(star_model("hybrid", leave_out=x), noise) for x in (True, False))
    assert kept_in[0] < 0.7 * fair[0]
    assert kept_in[1] > fair[1]


def test_in_a_crowd_everyone_with_two_reviews_has_one_turn():
    lengths = np.arange(100_000) % 7
    people = hybrid._in_turn(lengths, True, np.random.default_rng(0))
    np.testing.assert_array_equal(np.sort(people), np.flatnonzero(lengths > 1))


def test_hidden_traits_are_found():
    data = tastes(300, 100)
    assert errors(star_model("hybrid"), data)[1] < 0.7 * errors(star_model("baseline"), data)[1]
