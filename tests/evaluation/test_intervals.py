import numpy as np
import pytest

from afield.evaluation.intervals import Estimate


def test_the_interval_is_that_of_a_bootstrap_over_people():
    rng = np.random.default_rng(0)
    person = rng.integers(400, size=4000)
    ours = np.square(rng.normal(size=400)[person] + rng.normal(size=4000))
    theirs, ones = ours * rng.uniform(0.8, 1.4, 400)[person], np.ones(4000)
    found = Estimate.ratio(ours, ones, person).root() - Estimate.ratio(theirs, ones, person).root()
    drawn = rng.multinomial(400, np.full(400, 1 / 400), 2000)
    a, b, rows = (drawn @ np.bincount(person, x) for x in (ours, theirs, ones))
    ends = np.quantile(np.sqrt(a / rows) - np.sqrt(b / rows), (0.025, 0.975))
    columns = found.columns("x")
    assert [columns["x_low"], columns["x_high"]] == pytest.approx(ends, abs=0.1 * np.ptp(ends))


def test_one_person_gives_a_figure_and_no_interval():
    columns = Estimate.ratio(np.array([1.0, 3.0]), np.ones(2), np.zeros(2, int)).columns("x")
    assert columns["x"] == 2
    assert np.isnan(columns["x_low"])
