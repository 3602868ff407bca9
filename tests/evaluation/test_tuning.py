from dataclasses import replace

import pytest

import afield
from afield.evaluation import tuning
from afield.evaluation.tuned import read_tuned
from afield.runtime import threads

GRID = {"user_shrinkage": [0, 5, 500], "item_shrinkage": [3, 300]}
SEARCHES = [{"grid": GRID}, {"ranges": {"user_shrinkage": (0.1, 100)}, "trials": 14}]


@pytest.fixture
def fits(monkeypatch):
    """The fits that were made, on one thread. The one numbered `stop_at` is interrupted."""

    class Fits(list):
        stop_at = None

    made, outcome = Fits(), tuning._outcome

    def counted(folds, trial):
        if len(made) == made.stop_at:
            made.stop_at = None
            raise KeyboardInterrupt
        made.append(trial)
        return outcome(folds, trial)

    monkeypatch.setattr(tuning, "_outcome", counted)
    monkeypatch.setattr(threads, "_limit", 1)
    return made


def figures(found):
    return found.cells.drop("seconds").rows()


def test_the_best_cell_has_the_error_that_evaluate_gives(town):
    found = afield.tune(town, afield.star_model("baseline", form="report"), GRID)
    assert found.settings == {"form": "report", "user_shrinkage": 5, "item_shrinkage": 3}
    assert found.matrix().shape == (3, 3)
    best = afield.star_model(found.model, **found.settings)
    assert found.rmse == afield.evaluate(town, best, folds=3).summary["test_rmse"][0]


@pytest.mark.parametrize("search", SEARCHES)
def test_an_interrupted_search_resumes_without_repeating_a_fit(town, tmp_path, fits, search):
    whole = afield.tune(town, "baseline", **search)
    needed = len(fits)
    fits.clear()
    fits.stop_at = 8
    with pytest.raises(KeyboardInterrupt):
        afield.tune(town, "baseline", **search, journal=tmp_path)
    (journal,) = tmp_path.iterdir()
    journal.write_bytes(journal.read_bytes() + b'\n["a line cut sh')
    assert figures(afield.tune(town, "baseline", **search, journal=tmp_path)) == figures(whole)
    assert len(fits) == needed
    assert not journal.exists()


def test_a_search_takes_one_path_on_any_number_of_threads(town, monkeypatch):
    paths = []
    for count in 1, 3:
        monkeypatch.setattr(threads, "_limit", count)
        paths.append(figures(afield.tune(town, "baseline", trials=14)))
    assert paths[0] == paths[1]


def test_a_kept_journal_serves_a_wider_grid(town, tmp_path, fits):
    for values in [1, 2], [1, 2, 3]:
        afield.tune(town, "baseline", {"user_shrinkage": values}, journal=tmp_path / "journal")
    assert len(fits) == 3 * 3


def test_a_journal_of_other_data_or_folds_is_refused_and_left_alone(town, tmp_path):
    journal = tmp_path / "journal"
    afield.tune(town, "baseline", GRID, journal=journal)
    before, ratings = journal.read_bytes(), town.histories.ratings.copy()
    ratings[0] = ratings[0] % 5 + 1
    rerated = replace(town, histories=replace(town.histories, ratings=ratings))
    repriced = replace(town, catalog=replace(town.catalog, price=town.catalog.price[::-1]))
    changes = {"data": rerated}, {"data": repriced}, {"data": replace(town, text=None)}
    for change in *changes, {"folds": 4}, {"seed": 1}, {"min_reviews": 2}:
        with pytest.raises(afield.AfieldError, match="not a journal of this data"):
            afield.tune(**{"data": town} | change, model="baseline", grid=GRID, journal=journal)
    assert journal.read_bytes() == before


def test_a_cell_that_diverges_is_blank_and_the_search_goes_on(town, tmp_path):
    found = afield.tune(town, "svd", {"learning_rate": [0.005, 900], "factors": [2, 4]})
    assert found.cells["test_rmse"].is_null().to_list() == [False, False, True, True]
    found.report(tmp_path)
    assert (tmp_path / "heat-map.png").exists()
    assert read_tuned(tmp_path / "settings.json") == ("svd", found.settings)
    with pytest.raises(afield.AfieldError, match="diverged with every setting"):
        afield.tune(town, "svd", {"learning_rate": [900]})


@pytest.mark.parametrize(
    ("search", "message"),
    [
        ({"grid": {"shrink": [1]}}, "not known here"),
        ({"grid": {"user_shrinkage": [1, -1]}}, "user_shrinkage"),
        ({"grid": {"user_shrinkage": []}}, "at least one"),
        ({"grid": {"user_shrinkage": 5}}, "as a list"),
        ({"ranges": {"form": ["report", "sequential"]}}, "two numbers"),
        ({"grid": GRID, "ranges": {"user_shrinkage": (1, 2)}}, "twice"),
        ({"trials": 0}, "trials"),
    ],
)
def test_a_bad_search_is_refused_before_any_fit(town, fits, search, message):
    with pytest.raises(afield.AfieldError, match=message):
        afield.tune(town, "baseline", **search)
    assert not fits
