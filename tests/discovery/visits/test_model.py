"""The chance of going, on made-up data with habits planted in it."""

import numpy as np
import polars as pl
import pytest

from afield import Recommender
from afield.data.assembly import assemble
from afield.demo.town import make_town


def recall(model, hidden, **fields):
    users = hidden["user_id"].unique().sort()
    lists = pl.concat(model.recommend_each(users, adventure=0, max_per_category=10, **fields))
    return hidden.join(lists, ["user_id", "item_id"], "semi").height / hidden.height


def test_it_foresees_more_visits_than_popularity():
    town = make_town(12_000).dataset()
    reviews = town.histories
    early = reviews.days < np.quantile(reviews.days, 0.85)
    returning = (np.bincount(reviews.owners, early) > 0)[reviews.owners]
    model = Recommender("baseline").fit(town.where(early))
    hidden = town.where(~early & returning).table()
    assert recall(model, hidden) > 1.3 * recall(model, hidden, ranking="popular")


@pytest.fixture(scope="module")
def clubs():
    """A bare ratings file: no dates, categories or coordinates, and eight separate crowds."""
    random = np.random.default_rng(0)
    rows = [
        (f"u{person}", f"{person % 8}-{item}", float(random.integers(3, 6)))
        for person in range(400)
        for item in random.permutation(15)[:6]
    ]
    reviews = pl.DataFrame(rows, ["user_id", "item_id", "rating"], orient="row")
    return Recommender("baseline").fit(assemble(reviews))


def of_club(rows, club):
    return rows["item_id"].str.starts_with(f"{club}-").sum()


def test_co_visits_are_enough(clubs):
    rows = clubs.recommend(history={"3-0": 5, "3-1": 4}, adventure=0, max_per_category=10)
    assert of_club(rows, 3) == 10


def test_a_disliked_place_does_not_draw_its_look_alikes(clubs):
    history = {"3-0": 1, "3-1": 1, "3-2": 2, "5-0": 5}
    rows = clubs.recommend(history=history, adventure=0, max_per_category=20, n=14)
    assert (of_club(rows, 5), of_club(rows, 3)) == (14, 0)


def test_the_dial_works_on_kinds_that_were_learned(clubs):
    assert clubs.recommend(user="u3", adventure=1)["new"].all()


def test_someone_who_says_where_they_are_gets_places_nearby(town_model):
    coordinates = town_model.data.catalog.coordinates
    edge = tuple(coordinates[coordinates[:, 0].argmax()])
    anywhere = town_model.recommend(near=edge, ranking="popular")["distance_km"].mean()
    assert town_model.recommend(near=edge)["distance_km"].mean() < anywhere / 2


def test_chances_of_going_are_a_distribution_over_the_eligible_places(town_model):
    rows = town_model.recommend(user=town_model.data.users[0], n=1000)
    assert (rows["score"] / rows["chance_liked"]).sum() == pytest.approx(1, abs=1e-3)
