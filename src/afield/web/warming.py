"""Asking a model one of everything, so that no caller waits for a kernel to load."""

from contextlib import suppress
from importlib import import_module
from typing import Any

import numpy as np

from afield.discovery.request import Request
from afield.errors import AfieldError
from afield.recommender import Recommender


def warm(model: Recommender) -> None:
    import_module("scipy.optimize")  # About one list in a thousand needs its solver.
    data, catalog = model.data, model.data.catalog
    user, place = data.users[0], int(data.item_counts.argmax())
    item = catalog.ids[place]
    stranger = {"history": [(item, data.scale.high)]}
    asks: list[dict[str, Any]] = [
        {"user": user, "adventure": "auto"},
        {"group": [user, stranger], "exclude": catalog.name(place)},
        {**stranger, "ranking": "stars"},
        {**stranger, "ranking": "popular"},
        # Lists that cannot be filled have kernels of their own.
        {**stranger, "n": 60, "max_per_category": 1, "min_chance": 0.7},
        {**stranger, "min_chance": 1},
    ]
    if np.isfinite(point := catalog.coordinates[place]).all():
        asks += [{"near": point.tolist(), "within_km": km, "n": 50} for km in (0.2, 2)]
    for fields in asks:
        with suppress(AfieldError):
            model.answer(Request.of(**fields)).rows()
    with suppress(AfieldError):
        model.guide.rows_together([Request.of(user=user), Request.of(**stranger)])
        model.predict([(user, item), ("", "")], chances=True)
        model.explain(item=item, user=user)
    model.search(catalog.name(place)[:8] + "qq")
