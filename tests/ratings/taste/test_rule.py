"""What `taste` promises beyond the contract. All the data here is made up."""

from dataclasses import replace
from functools import cache

import numpy as np
import polars as pl
import pytest

from afield.data.assembly import assemble
from afield.data.history import Histories
from afield.errors import AfieldError
from afield.ratings.contract import OWN_RECORD, Queries
from afield.ratings.star_model import star_model
from afield.ratings.taste import beliefs, folds, rule
from afield.runtime import threads

PLACES, PEOPLE = 240, 700
AT = np.arange(PLACES)
KIND, CHAIN = AT % 6, AT // 6 % 4 * 6 + AT % 6  # Each chain keeps to one kind.
UNREVIEWED = AT >= 216
LISTINGS = pl.DataFrame(
    {
        "item_id": [f"p{at:03}" for at in AT],
        "name": [f"Chain{chain}" for chain in CHAIN],
        "categories": [[f"Kind {kind}"] for kind in KIND],
    }
)
CHAIN_QUALITY = np.random.default_rng(0).normal(0, 0.6, 24)


@cache
def planted(signal="chains"):
    rng = np.random.default_rng(1)
    lengths = np.minimum(rng.geometric(1 / (30 if signal == "factors" else 8), PEOPLE), 100)
    who = np.repeat(np.arange(PEOPLE), lengths)
    where = np.concatenate([rng.permutation(216)[:length] for length in lengths])
    day = rng.integers(0, 1000, len(who))
    tastes, flavours = (rng.normal(0, 0.75, (count, 3)) for count in (PEOPLE, PLACES))
    liking = {
        "chains": CHAIN_QUALITY[CHAIN[where]]
        + rng.normal(0, 0.5, (PEOPLE, 6))[who, KIND[where]]
        + rng.normal(0, 0.5, (PEOPLE, 24))[who, CHAIN[where]],
        "factors": np.einsum("rf,rf->r", tastes[who], flavours[where]),
        "drift": np.where(where % 2, 1, -1) * (day - 500) / 400,
        "noise": rng.normal(0, 1.2, len(who)),
    }[signal]
    reviews = {
        "user_id": who.astype(str),
        "item_id": LISTINGS["item_id"].gather(where),
        "rating": np.clip(np.round(3.2 + liking + rng.normal(0, 0.5, len(who))), 1, 5),
        "date": pl.Series(18_000 + day).cast(pl.Date),
    }
    return assemble(pl.DataFrame(reviews), LISTINGS)


@cache
def trial(signal="chains", name="taste", **settings):
    """A model, and the reviews that were held out from it."""
    data = planted(signal)
    held = np.random.default_rng(2).random(len(data)) < 0.25
    return star_model(name, **settings).fit(data.where(~held)), data.histories.where(held)


def error(*case, **settings):
    model, unseen = trial(*case, **settings)
    return np.sqrt(np.mean((model.predict_reviews(unseen) - unseen.ratings) ** 2))


def everywhere(model, history):
    return model.stars(Queries.of(history, np.array([0, PLACES]), AT.astype(np.int32)))


@pytest.mark.parametrize(
    ("signal", "part"), [("chains", "own-echoes"), ("factors", "factors"), ("drift", "drift")]
)
def test_planted_structure_is_found_and_its_part_helps(signal, part):
    assert error(signal) < 0.93 * error(signal, "baseline")
    assert error(signal) < error(signal, without=part)


def test_pure_noise_gives_neither_gain_nor_much_loss():
    model, unseen = trial("noise")
    of_the_mean = np.sqrt(np.mean((model.data.histories.ratings.mean() - unseen.ratings) ** 2))
    assert 0.997 < error("noise") / of_the_mean < 1.01


def test_a_reviews_own_stars_never_reach_the_evidence_about_it(monkeypatch):
    data, lessons, learn = trial()[0].data, [], rule.Head.learn

    def noting(evidence, *rest, **named):
        lessons.append(evidence)
        return learn(evidence, *rest, **named)

    monkeypatch.setattr(rule.Head, "learn", noting)
    asked = folds.folds_of(data, 0)[0].asked
    # Shuffling them keeps the scale and its units as they were.
    ratings = data.histories.ratings.copy()
    ratings[asked] = np.random.default_rng(0).permutation(ratings[asked])
    for each in data, replace(data, histories=replace(data.histories, ratings=ratings)):
        star_model("taste").fit(each)
    changed = (lessons[0] != lessons[1]).any(axis=1)
    assert not changed[: asked.sum()].any()
    assert changed[asked.sum() :].all()


def test_chances_of_liking_come_true():
    model, unseen = trial()
    asked = Queries.of(model.data.histories, unseen.starts, unseen.items)
    chance = model.forecast(replace(asked, days=unseen.days)).chance_liked
    for band in chance < 0.25, (chance >= 0.25) & (chance < 0.6), chance >= 0.6:
        assert np.mean(unseen.ratings[band] >= 4) == pytest.approx(chance[band].mean(), abs=0.06)


def test_an_unreviewed_branch_takes_after_its_chain():
    model = trial()[0]
    stars = everywhere(model, Histories.one())[UNREVIEWED]
    assert np.corrcoef(stars, CHAIN_QUALITY[CHAIN[UNREVIEWED]])[0, 1] > 0.9
    best = AT[UNREVIEWED][stars.argmax()]
    named = model.parts(Histories.one(), best).named
    assert named["its chain"] > 0.1 > abs(named[OWN_RECORD])


@pytest.mark.parametrize("column", ["price", "attributes"])
def test_an_unreviewed_place_takes_after_its_price_or_attributes(column):
    good = AT % 2 == 1
    told = {"price": 1 + good, "attributes": [[f"Patio={x}"] for x in good]}[column]
    data = planted("noise")
    rating = np.clip(data.histories.ratings + 2 * good[data.histories.items] - 1, 1, 5)
    listings = pl.DataFrame({"item_id": LISTINGS["item_id"], column: told})
    model = star_model("taste").fit(assemble(data.table().with_columns(rating=rating), listings))
    stars = everywhere(model, Histories.one())
    assert stars[UNREVIEWED & good].min() > stars[UNREVIEWED & ~good].max() + 1


def test_one_rating_moves_its_chain_most_and_then_its_kind():
    model = trial()[0]
    moved = everywhere(model, Histories.one([0], [5])) - everywhere(model, Histories.one([0], [1]))
    chain, kind = CHAIN == 0, KIND == 0
    assert moved[chain].mean() - 0.1 > moved[kind & ~chain].mean() > moved[~kind].mean() + 0.1


def test_each_review_gets_its_due_share_and_little_is_left_over():
    parts = trial()[0].parts(Histories.one([0, 1, 6], [5, 3, 1]), 24)
    same_chain, unrelated, same_kind = parts.reviews
    assert same_chain > abs(unrelated)
    assert same_kind < -abs(unrelated)
    assert abs(parts.named["how these combine"]) < 0.2


def test_an_update_learns_the_places_from_new_reviews_and_keeps_the_head():
    data = planted()
    first = data.histories.items == 0
    model = star_model("taste").fit(data.where(~first))
    before, head = everywhere(model, Histories.one()), model.rule.head
    ratings = np.where(first, np.float32(1), data.histories.ratings)
    model.update(replace(data, histories=replace(data.histories, ratings=ratings)))
    moved = everywhere(model, Histories.one()) - before
    assert model.rule.head is head
    assert moved[0] < -0.5
    assert np.abs(moved[CHAIN != 0]).mean() < 0.1


def test_a_model_of_a_few_reviews_is_fitted_anew_when_many_come():
    data = trial()[0].data
    model = star_model("taste").fit(data.where(np.arange(len(data)) < 50))
    model.update(data)
    nobody = Histories.one()
    np.testing.assert_array_equal(everywhere(model, nobody), everywhere(trial()[0], nobody))


def test_the_way_of_fitting_large_data_is_as_sound_on_any_number_of_threads(monkeypatch):
    model, unseen = trial()
    monkeypatch.setattr(rule, "_LARGE", 100)
    monkeypatch.setattr(folds, "_ENOUGH", 700)
    monkeypatch.setattr(beliefs, "_REVIEWS_PER_TASK", 500)
    answers = []
    for count in 1, 3:
        monkeypatch.setattr(threads, "_limit", count)
        answers.append(star_model("taste").fit(model.data).predict_reviews(unseen))
    np.testing.assert_array_equal(*answers)
    assert np.sqrt(np.mean((answers[0] - unseen.ratings) ** 2)) < 1.03 * error()


def test_many_sweeps_stay_stable():
    assert error("factors", sweeps=50) < 1.01 * error("factors")


def test_ratings_with_no_noise_are_predicted_with_confidence():
    table = planted().table().with_columns(rating=pl.col("item_id").str.slice(1).cast(int) % 5 + 1)
    model = star_model("taste").fit(assemble(table, LISTINGS))
    assert np.abs(everywhere(model, Histories.one([7], [3]))[:216] - (AT[:216] % 5 + 1)).max() < 0.4


def test_a_very_long_history_is_still_split_among_its_reviews():
    rng = np.random.default_rng(3)
    who, where = np.divmod(np.arange(4500), 1500)
    rating = np.clip(np.round(rng.normal(2 + who)), 1, 5)
    date = pl.Series(rng.integers(18_000, 19_000, 4500)).cast(pl.Date)
    table = {"user_id": who.astype(str), "item_id": where.astype(str), "rating": rating}
    model = star_model("taste").fit(assemble(pl.DataFrame({**table, "date": date})))
    harsh, kind = (model.parts(model.data.histories.between(at, at + 1), 5) for at in (0, 2))
    assert np.count_nonzero(kind.reviews) == 1500
    assert kind.reviews.sum() > 0 > harsh.reviews.sum()


def test_parts_to_leave_out_are_named_in_text_and_checked():
    assert star_model("taste", without="chain, drift").settings.without == ("chain", "drift")
    with pytest.raises(AfieldError, match="without"):
        star_model("taste", without="colour")
