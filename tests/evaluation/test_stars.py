from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import afield
from afield.data import splits

FLAT = {"user_shrinkage": 1e9, "item_shrinkage": 1e9}


@pytest.fixture(scope="module")
def found(town):
    return afield.evaluate(town, {"flat": afield.star_model("baseline", **FLAT)}, folds=3)


def test_a_folds_figures_are_those_of_a_plain_fit_and_predict(town, found):
    train, test = found.folds.train(1), found.folds.test(1).table()
    model = afield.star_model("baseline").fit(train)
    row = found.by_split.filter(model="baseline", split="fold 2").row(0, named=True)
    for part, table in ("test", test), ("train", train.table()):
        misses = (model.predict(table)["prediction"] - table["rating"]).to_numpy()
        assert row[f"{part}_rmse"] == pytest.approx(np.sqrt(np.mean(misses**2)), abs=1e-5)
        assert row[f"{part}_mae"] == pytest.approx(np.abs(misses).mean(), abs=1e-5)
    assert row["cold_user"] == len(test.join(train.table(), "user_id", "anti")) > 0
    assert row["cold_item"] == len(test.join(train.table(), "item_id", "anti"))


def test_every_review_is_counted_cold_or_not(town, found):
    assert len(found.predictions) == len(town)
    bands = found.by_history.filter(model="flat")
    assert bands["ratings"].sum() == len(town)
    assert bands.row(0)[:3] == ("0", "flat", found.by_split.filter(model="flat")["cold_user"].sum())


def test_a_worse_model_is_told_from_the_baseline(found):
    flat, baseline = found.summary.rows(named=True)
    assert 0 < flat["difference_low"] < flat["difference"] < flat["difference_high"]
    assert baseline["difference"] == 0
    assert flat["test_rmse"] == found.by_split.filter(model="flat")["test_rmse"].median()


def test_ratings_after_a_cut_do_not_reach_the_predictions(town):
    cut = splits.usual_cuts(town)[-1]
    ratings = np.where(splits.by_date(town, cut)[0].test, np.float32(1), town.histories.ratings)
    altered = replace(town, histories=replace(town.histories, ratings=ratings))
    one, other = (afield.evaluate(x, "baseline", cut=cut).predictions for x in (town, altered))
    assert one["baseline"].equals(other["baseline"])
    assert not one["rating"].equals(other["rating"])


def test_the_report_lets_a_researcher_recompute_the_figures(town, found, tmp_path):
    assert "<img" in found.report(tmp_path).read_text()
    rows = pl.read_csv(tmp_path / "predictions.csv").filter(split="fold 1")
    rmse = ((rows["flat"] - rows["rating"]) ** 2).mean() ** 0.5
    assert rmse == pytest.approx(found.by_split["test_rmse"][0], abs=1e-5)
    assert len(pl.read_csv(tmp_path / "splits.csv").filter(pl.col("fold 1") == "test")) == len(rows)


def test_two_ratings_are_enough(made_up, tmp_path):
    found = afield.evaluate(made_up([("a", "x", 5), ("b", "y", 1)]), "baseline", folds=2)
    assert found.summary["test_rmse"].to_list() == [4]
    assert found.report(tmp_path).exists()
