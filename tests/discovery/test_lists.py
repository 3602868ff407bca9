"""What holds of every list, checked against the catalogue in plain Python."""

import math
from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

from afield import AfieldError, Recommender, Request
from afield.data.hours import minute_of_week

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def km_between(a, b):
    (p, q), (r, s) = np.radians(a), np.radians(b)
    half = math.sin((r - p) / 2) ** 2 + math.cos(p) * math.cos(r) * math.sin((s - q) / 2) ** 2
    return 2 * 6371 * math.asin(math.sqrt(half))


def requests(town):
    catalog = town.catalog
    label = st.sampled_from(catalog.labels.names.series.to_list())
    item = st.sampled_from(catalog.ids.series.to_list())
    keen = town.users.take(np.argsort(-town.histories.lengths)[::15]).to_list()
    optional = {
        "history": st.dictionaries(item, st.integers(1, 5), max_size=40),
        "n": st.sampled_from([1, 3, 10, 40]),
        "adventure": st.sampled_from([0, 0.3, 0.7, 1, "auto"]),
        "ranking": st.sampled_from(["visits", "stars", "popular"]),
        "max_per_category": st.integers(1, 3),
        "max_per_chain": st.integers(1, 2),
    }
    filters = {
        "category": st.lists(label, min_size=1, max_size=4),
        "exclude_category": st.lists(label, max_size=2),
        "exclude": st.lists(item, max_size=20),
        "city": st.sampled_from(catalog.cities.names.series.to_list()),
        "near": st.sampled_from([tuple(x) for x in catalog.coordinates.tolist()]),
        "within_km": st.sampled_from([2, 8]),
        "open_at": st.sampled_from(["Fri 19:00", "Sun 01:00", "Mon 12:00"]),
        "max_price": st.integers(1, 3),
        "attribute": st.just(["WiFi=free"]),
        "min_chance": st.sampled_from([0.5, 0.8]),
    }
    few = st.lists(st.sampled_from(sorted(filters)), max_size=3, unique=True)
    return few.flatmap(
        lambda names: st.fixed_dictionaries(
            {"user": st.sampled_from(keen)} | {name: filters[name] for name in names},
            optional=optional,
        )
    )


def visited_by(town, request):
    user = town.users.code(request.user)
    typed = {town.catalog.ids.code(review.item) for review in request.history}
    return typed | set(town.histories.between(user, user + 1).items.tolist())


def passes(request, catalog, code):
    place = catalog.details(code)
    labels = {*place["categories"], *place["kinds"]}
    where = place["latitude"], place["longitude"]
    near = request.near and request.within_km
    return not (
        place["closed"]
        or (request.category and not labels & set(request.category))
        or labels & set(request.exclude_category)
        or place["item_id"] in request.exclude
        or (request.city and place["city"] != request.city)
        or (near and km_between(where, request.near) > request.within_km + 0.002)
        or (request.open_at and not catalog.hours.at(minute_of_week(request.open_at))[0][code])
        or (request.max_price and (place["price"] or 5) > request.max_price)
        or not set(request.attribute) <= set(place["attributes"])
    )


@settings(max_examples=250, deadline=None, derandomize=True)
@given(data=st.data())
def test_a_list_holds_only_eligible_places_and_says_why_it_is_not_as_asked(town_model, data):
    town, catalog = town_model.data, town_model.data.catalog
    request = Request(**data.draw(requests(town)))
    visited = visited_by(town, request)
    try:
        answer = town_model.answer(request)
    except AfieldError as error:
        assert "No place passes the filters" in str(error)
        return
    rows, places, notes = answer.rows(), answer.places.tolist(), " ".join(answer.notes)
    assert rows == answer.recommendations.to_dicts()
    assert len(set(places)) == len(places) and not visited & set(places)
    assert all(passes(request, catalog, place) for place in places)
    assert all(row["chance_liked"] >= (request.min_chance or 0) for row in rows)
    assert all(row["distance_km"] <= (request.within_km or math.inf) + 0.01 for row in rows)
    assert len(rows) == request.n or "can be offered" in notes or "leave room" in notes
    scores = [row["score"] for row in rows]
    assert all(a >= b * (1 - 1e-6) for a, b in pairwise(scores))

    tried = {kind for place in visited for kind in catalog.kinds.of_place(place)}
    chains = set(catalog.chain[list(visited)])
    for place, row in zip(places, rows, strict=True):
        unlike = not tried & set(row["kinds"]) and catalog.chain[place] not in chains
        assert row["new"] == (bool(row["kinds"]) and unlike)
    if request.ranking != "stars" and request.dial != "auto":
        daring = sum(row["new"] or row["fill_in"] for row in rows)
        assert daring >= min(round(request.dial * request.n - 1e-6), len(rows))
    assert any(row["fill_in"] for row in rows) == ("least familiar" in notes)

    exempt = set() if request.max_per_category else set(request.category)
    of_a_kind = Counter(kind for row in rows for kind in set(row["kinds"]) - exempt)
    of_a_chain = Counter(catalog.chain[places].tolist())
    for counts, cap, usual, word in [
        (of_a_kind, request.max_per_category, 2, "of a kind are allowed"),
        (of_a_chain, request.max_per_chain, 1, "of a chain are allowed"),
    ]:
        assert max(counts.values(), default=0) <= (cap or usual) or (not cap and word in notes)


@pytest.mark.parametrize("fields", [{}, {"adventure": "auto", "n": 30}, {"ranking": "stars"}])
def test_lists_made_together_are_those_made_one_by_one(town_model, fields):
    town = town_model.data
    users = town.users.take(np.argsort(-town.histories.lengths)[::40])
    together = pl.concat(town_model.recommend_each(users, **fields))
    apart = pl.concat(town_model.recommend(user=user, **fields) for user in users)
    assert_frame_equal(together, apart, abs_tol=2e-6)


def test_saving_and_loading_changes_nothing(town_model, town_model_file):
    loaded = Recommender.load(town_model_file)
    assert_frame_equal(*(pl.concat(x.recommend_each(), rechunk=True) for x in (town_model, loaded)))


def test_a_stranger_with_a_users_history_gets_that_users_list(town_model):
    town = town_model.data
    user = town.users[np.flatnonzero(town.histories.lengths == 8)[0]]
    history = town.table().filter(user_id=user).drop("user_id")
    lists = town_model.recommend(user=user), town_model.recommend(history=history)
    assert_frame_equal(*(x.drop("user_id", "user_known") for x in lists), abs_tol=2e-6)


def test_the_share_of_new_kinds_rises_along_the_dial(town_model):
    town = town_model.data
    users = town.users.take(np.flatnonzero(np.isin(town.histories.lengths, range(4, 8))))
    shares = [
        pl.concat(town_model.recommend_each(users, adventure=level))["new"].mean()
        for level in (0, 0.5, 1)
    ]
    assert shares[0] < shares[1] < shares[2] == 1


def test_an_unknown_user_is_an_error_alone_and_flagged_among_many(town_model, caplog):
    with pytest.raises(AfieldError, match="'nobody' is not in this model"):
        town_model.recommend(user="nobody")
    lists = pl.concat(town_model.recommend_each(["nobody", town_model.data.users[0]]))
    assert lists["user_known"].to_list() == [False] * 10 + [True] * 10
    assert lists["item_id"][:10].equals(town_model.recommend()["item_id"])
    assert "Unknown users" in caplog.text


def test_the_reports_blend_counts_familiarity_against(town_model):
    user = town_model.data.users[int(town_model.data.histories.lengths.argmax())]
    rows = town_model.recommend(user=user, ranking="stars", adventure=0.3)
    expected = 0.7 * rows["prediction"] / 5 + 0.3 * (1 - rows["familiarity"])
    np.testing.assert_allclose(rows["score"], expected, atol=1e-5)


def test_a_group_gets_places_new_to_all_at_the_least_keens_chance(town_model):
    town = town_model.data
    users = town.users.take(np.flatnonzero(town.histories.lengths == 3)[:3]).to_list()
    rows = town_model.recommend(group=users)
    been = town.catalog.ids.codes(town.table().filter(pl.col("user_id").is_in(users))["item_id"])
    tried = {kind for place in been for kind in town.catalog.kinds.of_place(place)}
    assert rows.height == 10 and not tried & set(rows["kinds"].explode())
    each = [
        town_model.predict([(user, item) for item in rows["item_id"]], chances=True)["chance_liked"]
        for user in users
    ]
    np.testing.assert_allclose(rows["chance_liked"], np.min(each, axis=0), atol=1e-5)
