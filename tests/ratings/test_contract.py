"""What every model in the registry must do. All the data here is made up."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

from afield.data import model_file
from afield.data.assembly import assemble, latest_reviews
from afield.data.catalog import Catalog, complete
from afield.data.history import Histories
from afield.errors import AfieldError
from afield.ratings import star_model as serving
from afield.ratings.contract import Queries
from afield.ratings.registry import MODELS
from afield.ratings.star_model import StarModel, star_model
from afield.runtime import threads

pytestmark = pytest.mark.parametrize("name", list(MODELS))

USERS, PLACES = 150, 40
KINDS = ["Pizza", "Thai", "Sushi", "Tacos", "Bakeries"]
LISTINGS = pl.DataFrame(
    {
        "item_id": [f"p{at:02}" for at in range(PLACES + 1)],  # Nobody has reviewed the last.
        "name": [f"Place {at % 30}" for at in range(PLACES + 1)],
        "categories": [["Restaurants", *KINDS[at % 6 :][: 1 + at % 2]] for at in range(PLACES + 1)],
    }
)


@cache
def reviews(users=USERS, signal=1.0):
    """From 1 to 20 reviews each, by people who differ in generosity and in taste."""
    rng = np.random.default_rng(1)
    lengths = np.minimum(rng.geometric(0.15, users), 20)
    who = np.repeat(np.arange(users), lengths)
    where = np.concatenate([rng.permutation(PLACES)[:length] for length in lengths])
    liking = rng.normal(0, 0.5, users)[who] + rng.normal(0, 0.8, PLACES)[where]
    liking += rng.normal(0, 0.4, (users, 6))[who, where % 6]
    stars = 3.4 + signal * liking + rng.normal(0, 1.2 - 0.7 * signal, len(who))
    return pl.DataFrame(
        {
            "user_id": [f"u{at:03}" for at in who],
            "item_id": LISTINGS["item_id"].gather(where),
            "rating": np.clip(stars.round(), 1, 5),
            "date": pl.Series(rng.integers(18_000, 19_000, len(who))).cast(pl.Date),
        }
    )


@cache
def fitted(name):
    return star_model(name).fit(assemble(reviews(), LISTINGS))


def everything(model, **options):
    """Predictions for known and unknown people, at known, unreviewed and unknown places."""
    people = pl.DataFrame({"user_id": [*(f"u{at:03}" for at in range(12)), "nobody"]})
    places = pl.DataFrame({"item_id": [*LISTINGS["item_id"], "nowhere"]})
    return model.predict(people.join(places, how="cross"), **options)


def stars_of(model):
    return everything(model)["prediction"].to_numpy()


def asking(history, items=range(PLACES + 1)):
    return Queries.of(history, np.array([0, len(items)]), np.array(items, np.int32))


def held_out_errors(name, table):
    """The RMSE of the model, and of the training mean."""
    data = assemble(table, LISTINGS)
    held = np.random.default_rng(2).random(len(data)) < 0.3
    model, unseen = star_model(name).fit(data.where(~held)), data.histories.where(held)
    guesses = model.predict_reviews(unseen), data.histories.ratings[~held].mean()
    return [np.sqrt(np.mean((guess - unseen.ratings) ** 2)) for guess in guesses]


def test_everyone_gets_stars_within_the_scale_and_unknowns_are_flagged(name):
    table = everything(fitted(name))
    assert table["prediction"].is_between(1, 5).all()
    assert table["user_known"].equals(table["user_id"] != "nobody")
    assert table["item_known"].equals(table["item_id"] != "nowhere")


def test_an_empty_history_is_an_unknown_user(name):
    unknown = everything(fitted(name)).filter(user_id="nobody")["prediction"][:-1]
    np.testing.assert_allclose(fitted(name).stars(asking(Histories.one())), unknown, atol=1e-4)


def test_a_stranger_with_a_stored_history_gets_the_same_stars(name):
    model = fitted(name)
    stored = stars_of(model).reshape(-1, PLACES + 2)
    for user in range(12):
        stranger = asking(model.data.histories.between(user, user + 1))
        np.testing.assert_allclose(model.stars(stranger), stored[user, :-1], atol=1e-3)


def test_a_visit_without_a_rating_changes_nothing(name):
    rated, visited = Histories.one([3], [5]), Histories.one([3, 7], [5, np.nan])
    model = fitted(name)
    np.testing.assert_array_equal(model.stars(asking(visited)), model.stars(asking(rated)))


def test_asking_about_nothing_gives_nothing(name):
    forecast = fitted(name).forecast(asking(Histories.one([3], [5]), []))
    assert len(forecast.stars) == len(forecast.chances) == 0


def test_saving_and_loading_changes_nothing(name, tmp_path):
    model = fitted(name)
    before = everything(model, chances=True)
    model_file.write(tmp_path / "model", model.to_tree())
    loaded = StarModel.from_tree(model_file.read(tmp_path / "model"), model.data)
    assert everything(loaded, chances=True).equals(before)


def test_parts_sum_to_the_prediction(name):
    model = fitted(name)
    longest = int(model.data.histories.lengths.argmax())
    typed = Histories.one([1, 4, 9, PLACES], [5, np.nan, 1, 4])
    for history in Histories.one(), typed, model.data.histories.between(longest, longest + 1):
        for item in 2, 9, PLACES, -1:
            parts = model.parts(history, item)
            assert len(parts.reviews) == len(history.items)
            total = sum(parts.named.values()) + parts.reviews.sum()
            assert total == pytest.approx(model.stars(asking(history, [item]))[0], abs=1e-3)


def test_chances_sum_to_one(name):
    table = everything(fitted(name), chances=True)
    chances = table.select(f"chance_{level}" for level in range(1, 6)).to_numpy()
    assert (chances >= 0).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-4)
    np.testing.assert_allclose(table["chance_liked"], chances[:, 3:].sum(axis=1), atol=1e-4)
    np.testing.assert_allclose(table["prediction"], stars_of(fitted(name)), atol=1e-4)


@pytest.mark.parametrize("top", [1, 100])
def test_any_scale_is_learned_as_well_as_five_stars(name, top):
    rescaled = reviews().with_columns((pl.col("rating") - 1) / 4 * top)
    stars = stars_of(star_model(name).fit(assemble(rescaled, LISTINGS)))
    assert np.abs(1 + 4 * stars / top - stars_of(fitted(name))).mean() < 0.1


def test_a_continuous_scale_has_chances_too(name):
    blur = np.random.default_rng(3).uniform(0, 19, reviews().height)
    fine = reviews().with_columns(pl.col("rating") * 20 - blur)
    table = everything(star_model(name).fit(assemble(fine, LISTINGS)), chances=True)
    assert table["prediction"].is_between(0, 100).all()
    assert table["chance_liked"].is_between(0, 1).all()


@pytest.mark.parametrize("case", ["one row", "one user", "one place", "constant"])
def test_degenerate_data_still_answers(name, case):
    table = {
        "one row": reviews().head(1),
        "one user": reviews().filter(pl.col("user_id") == pl.col("user_id").mode().min()),
        "one place": reviews().filter(item_id="p00").head(10),
        "constant": reviews().head(60).with_columns(rating=4.0),
    }[case]
    answer = everything(star_model(name).fit(assemble(table)), chances=True)
    assert answer["prediction"].is_between(0, 5).all()
    assert answer["chance_liked"].is_between(0, 1).all()
    if case == "constant":
        np.testing.assert_allclose(answer["prediction"], 4, atol=0.1)


def test_row_order_and_thread_count_change_nothing(name, monkeypatch):
    expected = stars_of(fitted(name))
    monkeypatch.setattr(threads, "_limit", 3 if threads.count() == 1 else 1)
    shuffled = reviews().sample(fraction=1, shuffle=True, seed=4)
    model = star_model(name).fit(assemble(shuffled, LISTINGS.reverse()))
    np.testing.assert_allclose(stars_of(model), expected, atol=1e-6)


def test_cutting_the_work_into_pieces_changes_nothing(name, monkeypatch):
    expected = stars_of(fitted(name))
    monkeypatch.setattr(serving, "_QUERIES_PER_TASK", 100)
    np.testing.assert_allclose(stars_of(fitted(name)), expected, atol=1e-5)


def test_an_update_takes_in_new_reviews_and_places(name):
    old = fitted(name).data
    added = pl.DataFrame({"user_id": "u000", "item_id": ["p39", "p38", "brand-new"], "rating": 1.0})
    catalog = Catalog.of(pl.concat([old.catalog.table(), complete(added[2:].select("item_id"))]))
    every = pl.concat([reviews(), added.with_columns(date=reviews()["date"].max())])
    grown = replace(
        old, catalog=catalog, histories=latest_reviews(every, old.users, catalog.ids)[0]
    )
    model = StarModel.from_tree(fitted(name).to_tree(), old)
    model.update(grown)
    answer = model.predict(
        catalog.ids.series.to_frame("item_id").with_columns(user_id=pl.lit("u000"))
    )
    assert answer["item_known"].all()
    stranger = asking(grown.histories.between(0, 1), range(len(catalog)))
    np.testing.assert_allclose(answer["prediction"], model.stars(stranger), atol=1e-3)
    assert np.abs(answer["prediction"][:-1] - stars_of(fitted(name))[: PLACES + 1]).max() > 1e-3


def test_planted_taste_is_found(name):
    error, of_the_mean = held_out_errors(name, reviews())
    assert error < (1.05 if name == "user-mean" else 0.97) * of_the_mean


def test_pure_noise_gives_no_gain(name):
    """A gain here could only come from seeing the held-out ratings."""
    error, of_the_mean = held_out_errors(name, reviews(signal=0.0))
    assert error > 0.985 * of_the_mean


def test_an_unknown_setting_is_refused_by_name(name):
    with pytest.raises(AfieldError, match="'colour' is not known"):
        star_model(name, colour=3)
