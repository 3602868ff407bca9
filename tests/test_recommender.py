import datetime
import pickle

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import afield
from afield import AfieldError, Recommender
from afield.ratings.registry import MODELS
from afield.runtime import threads


def reviews(*rows):
    return pl.DataFrame(list(rows), ["user_id", "item_id", "rating"], orient="row")


@pytest.mark.parametrize(
    ("rows", "length"),
    [
        ([("a", "x", 4)], 0),
        ([("a", item, stars) for stars, item in enumerate("vwxyz", start=1)], 0),
        ([("a", "x", 3), ("b", "y", 3), ("b", "z", 3)], 2),
    ],
    ids=["one row", "one user who has been everywhere", "constant ratings"],
)
def test_the_smallest_data_works(rows, length, tmp_path, caplog):
    Recommender().fit(afield.read(reviews(*rows))).save(tmp_path / "model")
    model = Recommender.load(tmp_path / "model")
    assert model.recommend(user="a").height == length and "can be offered" in caplog.text
    assert model.recommend()["score"].is_finite().all()
    assert model.explain(user="a", item="x")["contribution"].is_finite().all()


@pytest.mark.parametrize("name", MODELS)
def test_every_star_model_makes_lists_for_a_stranger(name, town):
    few = town.where(town.histories.owners % 4 == 0)
    rows = Recommender(name).fit(few).recommend(history={town.catalog.ids[0]: 5})
    assert rows.height == 10 and rows["chance_liked"].is_between(0, 1).all()


def test_neither_threads_nor_the_order_of_rows_change_a_list(town):
    def lists(count, table):
        threads.set_threads(count)
        try:
            model = Recommender().fit(afield.read(table, town.catalog.table()))
            return pl.concat(model.recommend_each(town.users.series[:200]))
        finally:
            threads.set_threads(None)

    shuffled = town.table().sample(fraction=1, shuffle=True, seed=0)
    assert_frame_equal(lists(1, town.table()), lists(3, shuffled), abs_tol=1e-6)


def test_opposite_ratings_give_different_lists(town_model):
    best_known = town_model.data.catalog.ids.take(np.argsort(-town_model.data.item_counts)[:4])
    loved, loathed = (
        town_model.recommend(history=dict(zip(best_known, stars, strict=True)), adventure=0)
        for stars in ([5, 5, 1, 1], [1, 1, 5, 5])
    )
    assert set(loved["item_id"]) != set(loathed["item_id"])


def test_an_unfitted_model_says_so():
    with pytest.raises(AfieldError, match="not been fitted"):
        Recommender().recommend(user="a")


def test_a_pickled_model_answers_alike(town_model):
    assert_frame_equal(pickle.loads(pickle.dumps(town_model)).recommend(), town_model.recommend())


class TestUpdate:
    @pytest.fixture
    def model(self, town_model_file):
        return Recommender.load(town_model_file)

    def test_a_closed_place_leaves_the_lists_and_keeps_its_listing(self, model):
        top = model.recommend()["item_id"][0]
        before = model.place(top)
        model.update(items=pl.DataFrame({"business_id": [top], "is_open": [0]}))
        assert top not in model.recommend(n=100)["item_id"]
        assert model.place(top) == before | {"closed": True}

    def test_a_new_place_that_everyone_loves_is_recommended(self, model, tmp_path):
        latitude, longitude = model.data.catalog.coordinates[0]
        listing = {"item_id": "new", "name": "Fresh Start", "categories": "Restaurants;Uyghur"}
        listing |= {"latitude": latitude, "longitude": longitude}
        today = model.data.table()["date"].max()
        raves = reviews(*((f"fan{at}", "new", 5) for at in range(60))).with_columns(date=today)
        model.update(raves, pl.DataFrame([listing])).save(tmp_path / "model")
        loaded = Recommender.load(tmp_path / "model")
        row = loaded.recommend(user=loaded.data.users[0]).row(
            by_predicate=pl.col("item_id") == "new", named=True
        )
        assert row["kinds"] == ["Uyghur"] and row["prediction"] > 4.2
        assert "new" not in loaded.recommend(user="fan0")["item_id"]

    def test_of_a_repeated_pair_the_latest_wins(self, model):
        before = model.data.table()
        shift = pl.Series([datetime.timedelta(1), datetime.timedelta(-1)])
        again = before.filter(rating=5)[:2].with_columns(rating=1, date=pl.col("date") + shift)
        after = model.update(again).data.table()
        changed = after.filter(after["rating"] != before["rating"])
        assert changed.select("user_id", "item_id").rows() == [again.row(0)[:2]]

    def test_a_category_that_is_taken_away_is_no_longer_a_kind(self, model):
        top = model.recommend()["item_id"][0]
        model.update(items=pl.DataFrame({"business_id": [top], "categories": ["Restaurants"]}))
        assert model.place(top)["kinds"] == []

    def test_a_mistyped_id_is_pointed_out(self, model, caplog):
        model.update(items=pl.DataFrame({"business_id": ["nope"], "is_open": [0]}))
        assert "Newly closed: 0" in caplog.text and "such as 'nope'" in caplog.text

    def test_one_review_from_years_later_leaves_other_peoples_lists_alone(self, model):
        users = model.data.users.series[:100]
        before = pl.concat(model.recommend_each(users))
        late = model.data.table()[:1].with_columns(user_id=pl.lit("me"), date=pl.date(2040, 1, 1))
        after = pl.concat(model.update(late).recommend_each(users))
        assert after.join(before, ["user_id", "item_id"], "semi").height > 0.8 * before.height

    def test_a_refused_update_changes_nothing(self, model):
        before = model.recommend()
        with pytest.raises(AfieldError, match="off this model's scale"):
            model.update(reviews(("a", "b", 10)))
        assert_frame_equal(model.recommend(), before)
