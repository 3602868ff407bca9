"""What was read, what was skipped, and the shape of the graph of reviews."""

from typing import Any

import numpy as np

from afield.data.dataset import Dataset, dates_of


def inspect(data: Dataset) -> dict[str, Any]:
    """Figures about a data set, in plain values.

    `users` have a rating, `ratings` are distinct pairs, and `items` is the whole catalogue.
    """
    reviews, catalog, scale, reading = data.histories, data.catalog, data.scale, data.reading
    first, last = dates_of(np.array([np.fmin.reduce(reviews.days), data.last_day]))
    return {
        "users": int(np.count_nonzero(reviews.lengths)),
        "items": len(catalog),
        "ratings": len(data),
        "mean_rating": float(reviews.ratings.mean(dtype=np.float64)),
        "categories": len(catalog.labels.names),
        "kinds": len(catalog.kinds.names),
        "scale": {"low": scale.low, "high": scale.high, "liked_from": scale.liked},
        "dates": {"first": first and first.isoformat(), "last": last and last.isoformat()},
        "files": dict(reading.files),
        "columns": dict(reading.columns),
        "skipped": dict(reading.skipped),
        "notes": list(reading.notes),
    }
