from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import afield
from afield.data import splits
from afield.evaluation.hindsight import as_it_stood

QUICK = {"models": "baseline", "adventure": [0, 1]}


@pytest.fixture(scope="module")
def found(town):
    return afield.evaluate_discovery(town, **QUICK)


def lists_of(found):
    return found.scores.select("ranker", "adventure", "user_id", "items")


def test_the_past_has_no_place_or_person_still_to_come_and_no_closure(town):
    train = town.where(town.histories.days < np.quantile(town.histories.days, 0.1))
    past = as_it_stood(train)
    assert past.table().equals(train.table())
    assert len(past.catalog) < len(town.catalog)
    assert past.item_counts.all() and past.histories.lengths.all()
    assert town.catalog.closed[train.item_counts > 0].any() and not past.catalog.closed.any()


def test_the_lists_judged_are_the_ones_served(found):
    model = afield.Recommender("baseline").fit(as_it_stood(found.folds.train(2)))
    rows = found.scores.filter(ranker="afield", adventure="1", split=found.folds.splits[2].name)
    for user, items in rows.select("user_id", "items").head(5).rows():
        assert model.recommend(user=user, adventure=1)["item_id"].to_list() == items


def test_the_dial_raises_the_share_of_new_kinds_for_every_ranker(found):
    shares = found.summary.pivot("adventure", index="ranker", values="new_share")
    assert shares["ranker"].to_list() == ["afield", "popularity", "report's blend"]
    assert (shares["1"] > shares["0"]).all()
    assert found.by_split["split"].n_unique() == 3
    assert found.by_history["lists"].sum() == found.summary["lists"].sum()


def test_asking_who_would_go_finds_more_than_stars_alone(found):
    row = found.differences.filter(against="report's blend", adventure="0", measure="recall")
    assert 0 < row["difference_low"].item() < row["difference"].item()


def test_nothing_recorded_after_the_cut_changes_a_list(town):
    cut = splits.usual_cuts(town)[-1]
    ratings = np.where(splits.by_date(town, cut)[0].test, np.float32(5), town.histories.ratings)
    altered = replace(
        town,
        histories=replace(town.histories, ratings=ratings),
        catalog=replace(town.catalog, closed=~town.catalog.closed),
    )
    one, other = (afield.evaluate_discovery(x, **QUICK, cut=cut) for x in (town, altered))
    assert lists_of(one).equals(lists_of(other))
    assert not one.summary.equals(other.summary)


def test_a_category_and_a_cap_bind_every_list(town, caplog):
    cut = splits.usual_cuts(town)[-1]
    found = afield.evaluate_discovery(
        town, **QUICK, cut=cut, category="restaurants", max_per_category=1, people=30
    )
    listed = found.scores.select(item_id=pl.col("items").explode()).drop_nulls()
    labels = listed.join(town.catalog.table(), "item_id")["categories"]
    assert labels.list.contains("Restaurants").all()
    assert found.summary.select("lists", "variety").unique().rows() == [(30, 1)]
    assert not [note for note in caplog.messages if note.startswith("Lists")]


def test_bare_ratings_get_a_random_hold_out_and_learned_kinds(town, made_up):
    found = afield.evaluate_discovery(made_up(town.table().drop("date").rows()), **QUICK)
    assert found.by_split["split"].unique().to_list() == ["hold-out"]
    assert found.summary.filter(adventure="1")["new_share"].min() > 0.5


def test_data_in_which_nobody_returns_is_refused(made_up):
    with pytest.raises(afield.AfieldError, match="no list can be judged"):
        afield.evaluate_discovery(made_up([(f"u{at}", "cafe", 4) for at in range(9)]), **QUICK)


def test_the_report_plots_the_trade_off_and_keeps_the_lists(found, tmp_path):
    found.report(tmp_path)
    assert (tmp_path / "trade-off.png").exists()
    assert pl.read_parquet(tmp_path / "lists.parquet").equals(found.scores)
