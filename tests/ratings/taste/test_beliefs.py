"""The kernels against the textbook formulas, on made-up numbers."""

import numpy as np

from afield.ratings.taste.beliefs import DOUBT, NOISE, RATING, TICK, Beliefs, Reviews
from afield.ratings.taste.layout import PAIRED, WAVES
from afield.ratings.taste.traits import Traits
from afield.runtime.lanes import LANES

COUNT, EACH = 6, 5
OWN, SHARED = 0.2, 0.1


def problem(family):
    """Beliefs, a maker of fresh reviews, and the regression that those stand for."""
    rng = np.random.default_rng(0)
    rows = np.arange(COUNT * EACH, dtype=np.int32)
    messages = rng.normal(0, 0.5, (len(rows), LANES)).astype(np.float32)
    numbers = np.empty((len(rows), 4), np.float32)
    numbers[:, RATING], numbers[:, TICK] = rng.normal(size=len(rows)), rows * 2
    numbers[:, NOISE], numbers[:, DOUBT] = 0.4, 0.1
    traits = Traits.of(COUNT, {"family": (np.arange(COUNT), family)}, ())
    variances = np.outer((OWN, SHARED), np.ones(LANES)).astype(np.float32)
    beliefs = Beliefs(traits, np.arange(COUNT + 1) * EACH, rows, np.zeros(LANES), variances)
    x = messages * PAIRED + WAVES[rows * 2]
    y = numbers[:, RATING] - (messages * WAVES[rows * 2]).sum(axis=1)
    errors = np.empty((len(rows), 2), np.float32)
    return beliefs, lambda: Reviews(numbers.copy(), messages.copy(), errors), x, y


def ridge(x, y, variances):
    covariance = np.linalg.inv(x.T @ x / 0.5 + np.diag(1 / variances))
    return covariance @ x.T @ y / 0.5, covariance


def test_a_message_is_the_posterior_without_that_review():
    beliefs, fresh, x, y = problem(np.full(COUNT, -1))
    reviews, variances = fresh(), np.full(LANES, OWN)
    beliefs.listen(reviews, reply=True)
    np.testing.assert_allclose(beliefs.means[0], ridge(x[:EACH], y[:EACH], variances)[0], atol=1e-5)
    mean, covariance = ridge(x[1:EACH], y[1:EACH], variances)
    np.testing.assert_allclose(reviews.messages[0], mean, atol=1e-5)
    np.testing.assert_allclose(reviews.numbers[0, DOUBT], x[0] @ covariance @ x[0], rtol=1e-4)


def test_shared_effects_settle_on_the_joint_ridge_regression():
    family = np.arange(COUNT) % 2
    beliefs, fresh, x, y = problem(family)
    for _ in range(150):
        beliefs.listen(fresh(), reply=False)
        beliefs.pool(beliefs.variances, np.False_)
    member = np.column_stack([np.eye(2)[family], np.eye(COUNT)]).repeat(EACH, axis=0)
    design = (member[:, :, None] * x[:, None, :]).reshape(len(y), -1)
    joint = ridge(design, y, np.repeat([SHARED] * 2 + [OWN] * COUNT, LANES))[0]
    np.testing.assert_allclose(beliefs.effects.ravel(), joint[: 2 * LANES], atol=1e-3)
