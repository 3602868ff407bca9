from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
import pytest

import afield
from afield.data import splits


def test_folds_test_each_review_once_and_never_train_on_it(town):
    parts = splits.k_fold(town, 3, seed=1)
    assert (sum(part.test.astype(int) for part in parts) == 1).all()
    assert all((part.train != part.test).all() for part in parts)
    assert (parts[0].test == splits.k_fold(town, 3, seed=1)[0].test).all()
    assert (parts[0].test != splits.k_fold(town, 3, seed=2)[0].test).any()


def test_each_cut_learns_from_before_it_and_tests_up_to_the_next(town):
    cuts = splits.usual_cuts(town)
    folds = splits.Folds(town, splits.by_date(town, cuts[::-1]))
    assert len(folds) == 3
    for at, (cut, following) in enumerate(zip(cuts, [*cuts[1:], date.max], strict=True)):
        tested = folds.test(at).table()["date"]
        assert folds.train(at).table()["date"].max() < cut <= tested.min()
        assert tested.max() < following


def test_an_undated_review_is_on_neither_side_of_a_cut(town):
    days = town.histories.days.copy()
    days[:10] = np.nan
    patchy = replace(town, histories=replace(town.histories, days=days))
    (split,) = splits.by_date(patchy, splits.usual_cuts(town)[0])
    assert (split.train | split.test).tolist() == (~np.isnan(days)).tolist()


def test_min_reviews_holds_among_what_is_kept(town):
    kept = splits.with_min_reviews(town, 4).table()
    assert 0 < len(kept) < len(town)
    for column in "user_id", "item_id":
        assert kept.group_by(column).agg(pl.len())["len"].min() >= 4


@pytest.mark.parametrize(
    ("folds", "cut", "message"),
    [
        (1, None, "from 2 to"),
        (3, "2020-01-01", "not both"),
        (None, "soon", "as a date"),
        (None, "1900-01-01", "no reviews to learn from"),
        (None, "2900-01-01", "no reviews to test"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(town, folds, cut, message):
    with pytest.raises(afield.AfieldError, match=message):
        splits.chosen(town, folds, cut, 0, 5)
