"""Small made-up villages, written out place by place."""

import datetime

import numpy as np
import polars as pl

from afield import Recommender
from afield.data.assembly import assemble
from afield.data.catalog import PLACES


def place(name, *kinds, umbrella="Restaurants", at=(10.0, 20.0), **more):
    latitude, longitude = at or (None, None)
    row = {"item_id": name.lower(), "name": name, "categories": [umbrella, *kinds]}
    return row | {"latitude": latitude, "longitude": longitude} | more


def village(places, people=60, visits=3, model="baseline"):
    """A recommender fitted on random reviews of the places."""
    random = np.random.default_rng(0)
    rows = [
        (f"u{person}", places[at]["item_id"], float(random.integers(2, 6)), _day(random))
        for person in range(people)
        for at in random.permutation(len(places))[:visits]
    ]
    reviews = pl.DataFrame(rows, ["user_id", "item_id", "rating", "date"], orient="row")
    return Recommender(model).fit(assemble(reviews, pl.DataFrame(places, schema=PLACES)))


def _day(random):
    return datetime.date(2020, 1, 1) + datetime.timedelta(int(random.integers(700)))
