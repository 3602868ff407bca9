"""The real pipeline on the made-up town, and a person in it worth showing."""

from pathlib import Path

import numpy as np
import polars as pl

from afield.demo.town import make_town
from afield.readers import read
from afield.recommender import Recommender

MODEL_FILE = "town.afield"
_SHOWN_HISTORY = 6


def fitted_town(folder: Path, reviews: int, regions: int, seed: int) -> Recommender:
    """Write the town's files to `folder`, read them, fit, and save the model beside them."""
    model = Recommender(seed=seed).fit(read(make_town(reviews, regions, seed).write(folder)))
    model.save(folder / MODEL_FILE)
    return model


def creature_of_habit(model: Recommender) -> tuple[str, pl.DataFrame]:
    """A user with a short history of few kinds, and that history."""
    data = model.data
    reviews, catalog = data.histories, data.catalog
    gap = np.abs(reviews.lengths - _SHOWN_HISTORY)
    people = np.flatnonzero(gap == gap.min())[:1000]
    kinds = (data.matrix()[people] @ catalog.kinds.matrix() > 0).sum(axis=1)
    user = int(people[kinds.argmin()])
    past = reviews.between(user, user + 1)
    history = {
        "place": [catalog.name(place) for place in past.items],
        "kinds": [", ".join(catalog.kinds.of_place(place)) for place in past.items],
        "stars": past.ratings.astype(int),
    }
    return data.users[user], pl.DataFrame(history).sort(
        "stars", descending=True, maintain_order=True
    )
