"""Made-up ratings, and their dense form, for holding a model to its equation."""

import numpy as np
import polars as pl

from afield.data.assembly import assemble
from afield.ratings.contract import Queries


def data_of(users, places, ratings, labels=None):
    """Ids are padded numbers, so they keep their order as codes."""
    ids = [pl.Series(codes).cast(pl.String).str.zfill(6) for codes in (users, places)]
    reviews = pl.DataFrame({"user_id": ids[0], "item_id": ids[1], "rating": ratings * 1.0})
    if labels is None:
        return assemble(reviews)
    listed = {"item_id": [f"{at:06}" for at in range(len(labels))], "categories": labels}
    return assemble(reviews, pl.DataFrame(listed, {"item_id": pl.String, "categories": list[str]}))


def tastes(users=60, places=25, density=0.35, signal=1.0, seed=0):
    """People and places with two hidden traits each, and up to three categories a place."""
    rng = np.random.default_rng(seed)
    who, where = np.nonzero(rng.random((users, places)) < density * 2 * rng.random((users, 1)))
    liking = (rng.normal(size=(users, 2))[who] * rng.normal(size=(places, 2))[where]).sum(axis=1)
    stars = 3 + signal * 0.7 * liking + rng.normal(0, 1 - 0.7 * signal, len(who))
    labels = [rng.permutation(list("ABCDE"))[: at % 4].tolist() for at in range(places)]
    return data_of(who, where, np.clip(stars, 1, 5).round(2), labels)


def dense(data, values=None):
    """Users by places: a value for each review, by default its rating, and NaN elsewhere."""
    reviews = data.histories
    square = np.full((len(data.users), len(data.catalog)), np.nan)
    square[reviews.owners, reviews.items] = reviews.ratings if values is None else values
    return square


def every_star(rule, data):
    """Users by places: what a rule gives to strangers who have the users' histories."""
    users, places = len(data.users), len(data.catalog)
    items = np.tile(np.arange(places, dtype=np.int32), users)
    asked = Queries.of(data.histories, np.arange(users + 1) * places, items)
    return rule.stars(asked).reshape(users, places)


def base_and_residuals(rule, data):
    """b_ui and d_uj of the baseline that a rule contains."""
    base = every_star(rule.baseline, data)
    return base, dense(data) - base


def errors(model, data):
    """RMSE on the training reviews and on a held-out quarter."""
    held = np.random.default_rng(1).random(len(data)) < 0.25
    model.fit(data.where(~held))
    parts = data.histories.where(~held), data.histories.where(held)
    return [np.sqrt(np.mean((model.predict_reviews(x) - x.ratings) ** 2)) for x in parts]
