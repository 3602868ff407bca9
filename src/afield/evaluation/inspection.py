"""What was read, what was skipped, and the shape of the graph of reviews."""

from pathlib import Path
from typing import Any

import numpy as np

from afield.data.dataset import Dataset, check, dates_of
from afield.data.splits import check_seed
from afield.evaluation.graph import Shape
from afield.evaluation.locality import Locality
from afield.runtime import progress


def inspect(data: Dataset, *, report: str | Path | None = None, seed: int = 0) -> dict[str, Any]:
    """Figures about a data set, in plain values.

    `users` have a rating, `ratings` are distinct pairs, and `items` is the whole catalogue.
    `report` names a folder for a page of plots. `seed` picks the samples behind the estimates.
    """
    check(data)
    check_seed(seed)
    with progress.stage("Measuring the graph"):
        shape, locality = Shape.of(data, seed), Locality(data)
        figures = _figures(data, shape, locality)
    if report is not None:
        from afield.evaluation.reports.inspection import page

        with progress.stage("Drawing the plots"):
            page(data, figures, shape, locality, seed).write(report)
    return figures


def _figures(data: Dataset, shape: Shape, locality: Locality) -> dict[str, Any]:
    reviews, catalog, scale, reading = data.histories, data.catalog, data.scale, data.reading
    first, last = dates_of(np.array([np.fmin.reduce(reviews.days), data.last_day]))
    users = int(np.count_nonzero(reviews.lengths))
    return {
        "users": users,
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
        "sparsity": 1 - len(data) / (users * len(catalog)),
        "ratings_per_user": _degrees(reviews.lengths),
        "ratings_per_item": _degrees(data.item_counts),
        "items_without_ratings": int(np.count_nonzero(data.item_counts == 0)),
        "items_closed": int(np.count_nonzero(catalog.closed)),
        "liked_share": float(np.mean(reviews.ratings >= scale.liked)),
        "graph": {
            "components": shape.components,
            "largest_component_share": shape.largest_share,
            "diameter_estimate": shape.diameter,
            "diameter_at_most": shape.diameter_at_most,
            "effective_diameter": shape.effective_diameter,
        },
        "regions": locality.figures(),
    }


def _degrees(counts: np.ndarray) -> dict[str, float]:
    counts = counts[counts > 0]
    return {
        "median": float(np.median(counts)),
        "mean": float(counts.mean()),
        "most": int(counts.max()),
        "share_with_one": float(np.mean(counts == 1)),
        "share_under_five": float(np.mean(counts < 5)),
    }
