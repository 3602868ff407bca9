import json

import polars as pl
import pytest

from afield.evaluation.tuned import read_tuned


@pytest.fixture
def afield(command, town_folder, tmp_path, monkeypatch):
    """Run a line of words on the made-up town."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda line: command(*line.split(), town_folder)


def test_inspect_says_what_was_read(afield, town):
    figures = json.loads(afield("inspect --format json")[1])
    assert (figures["ratings"], figures["items"]) == (len(town), len(town.catalog))
    assert figures["columns"]["rating"] == "stars"
    assert {"users", "mean_rating", "categories", "skipped", "sparsity"} < set(figures)


def test_a_setting_goes_to_the_models_that_have_it_or_to_the_one_named(afield):
    _, out, _ = afield(
        "evaluate --model baseline --model category --folds 2 --format json "
        "--set category_shrinkage=7 --set baseline.form=report"
    )
    assert [row["model"] for row in json.loads(out)["summary"]] == [
        "baseline (form=report)",
        "category (category_shrinkage=7)",
        "baseline",
    ]


def test_tunes_result_is_what_evaluate_then_measures(afield, tmp_path):
    afield("tune --model baseline --grid user_shrinkage=0,4,400 --output best.json")
    assert read_tuned("best.json") == ("baseline", {"user_shrinkage": 4})
    assert not list((tmp_path / "cache" / "afield").iterdir())
    afield("evaluate --settings best.json --folds 3 --output errors.csv")
    tuned = json.loads((tmp_path / "best.json").read_text())["rmse"]
    assert pl.read_csv("errors.csv")["test_rmse"][0] == pytest.approx(tuned)


def test_a_two_way_grid_is_shown_as_one(afield):
    _, out, _ = afield("tune --model baseline --grid user_shrinkage=1,2 --grid passes=1,2")
    assert "user_shrinkage \\ passes" in out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("evaluate --model baselin", "Closest: baseline"),
        ("evaluate --model baseline --set colour=red", "not known here"),
        ("evaluate --model baseline --set svd.factors=3", "Add --model svd"),
        ("evaluate --category Thai", "Add --discovery"),
        ("evaluate --min-reviews 5000", "Ask for fewer"),
        ("tune --model baseline --grid passes", "KEY=VALUE"),
        ("tune --model baseline --grid passes=1 --grid passes=2", "twice"),
        ("tune --model baseline --range passes=3", "two numbers"),
        ("tune --model baseline --output absent/best.json", "no folder"),
    ],
)
def test_a_mistake_exits_2_with_its_mend(afield, line, message):
    status, out, err = afield(line)
    assert (status, out) == (2, "")
    assert message in err
