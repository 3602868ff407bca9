"""The defaults of the sparse-graph report's models, on real data."""

import polars as pl
import pytest

import afield

NAMES = ["baseline", "item-knn", "svd", "category", "hybrid"]
TOWNS = ["ahwatukee", "airdrie", "ambridge", "brooklyn", "sun-city"]


def mean_rmse(folder, models, folds):
    found = afield.evaluate(afield.read(folder), models, folds=folds)
    return dict(found.by_split.group_by("model").agg(pl.mean("test_rmse")).rows())


def test_movielens_meets_surprises_published_table(shared_data):
    most = {"baseline": 0.946, "item-knn": 0.933, "svd": 0.936, "hybrid": 0.924}
    found = mean_rmse(shared_data / "ml-100k", list(most), 5)
    assert {name: rmse for name, rmse in found.items() if rmse > most[name]} == {}


@pytest.mark.parametrize(
    "folder", ["phoenix", "phoenix-text", "yelp-dense", *(f"towns/{town}" for town in TOWNS)]
)
def test_no_model_is_a_hundredth_worse_than_the_reports_baseline(shared_data, folder):
    report = afield.star_model("baseline", form="report", user_shrinkage=10, item_shrinkage=10)
    found = mean_rmse(shared_data / folder, {"report": report} | {x: x for x in NAMES}, 3)
    assert max(found.values()) <= 1.01 * found["report"], found
