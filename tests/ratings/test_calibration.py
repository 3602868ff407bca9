import numpy as np

from afield.data.scale import Scale
from afield.ratings.calibration import Calibrator

SCALE = Scale.of(np.arange(1.0, 6))
STARS = np.linspace(1, 5, 50, dtype=np.float32)


def test_planted_curves_are_recovered():
    rng = np.random.default_rng(0)
    predicted, cuts = rng.uniform(1, 5, 100_000), np.array([1.2, 2.6, 3.1, 4.4])
    actual = 1 + np.searchsorted(cuts, predicted + rng.logistic(0, 0.5, len(predicted)))
    at_least = 1 / (1 + np.exp((cuts - STARS[:, None]) / 0.5))
    expected = -np.diff(at_least, prepend=1, append=0)
    chances = Calibrator.learn(predicted, actual, SCALE).chances(STARS)
    np.testing.assert_allclose(chances, expected, atol=0.01)


def test_with_nothing_to_go_on_more_stars_still_mean_a_better_chance():
    chances = Calibrator.learn(np.empty(0), np.empty(0), SCALE).chances(STARS)
    assert (np.diff(chances[:, 3:].sum(axis=1)) > 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-6)


def test_ratings_that_part_perfectly_give_no_negative_chance():
    predicted = np.linspace(1, 5, 2000)
    chances = Calibrator.learn(predicted, predicted.round(), SCALE).chances(STARS)
    assert (chances >= 0).all()
    assert chances[-1, -1] > 0.9
