"""One prediction as a table of parts that sum to it."""

import numpy as np
import polars as pl

from afield.discovery.names import Names
from afield.discovery.people import People
from afield.discovery.request import Question
from afield.ratings.contract import Queries
from afield.ratings.star_model import StarModel

OWN_REVIEW = "your review"
_PARTS = pl.Schema(
    {
        "part": pl.String(),
        "item_id": pl.String(),
        "name": pl.String(),
        "rating": pl.Float64(),
        "contribution": pl.Float64(),
    }
)


def explain(question: Question, stars: StarModel, names: Names) -> pl.DataFrame:
    """The named parts, then the person's reviews from the weightiest down."""
    catalog = stars.data.catalog
    past = People.asking([question], stars.data, names).histories
    place = names.find([question.item])[0]
    parts = stars.parts(past, int(place[0]))
    forecast = stars.forecast(Queries.of(past, np.array([0, 1]), place))
    asked = catalog.ids[place[0]], catalog.name(place[0])
    rows: list[tuple] = [(part, *asked, None, value) for part, value in parts.named.items()]
    for at in np.argsort(-np.abs(parts.reviews), kind="stable").tolist():
        item, rating, value = past.items[at], float(past.ratings[at]), float(parts.reviews[at])
        rows.append((OWN_REVIEW, catalog.ids[item], catalog.name(item), rating, value))
    return pl.DataFrame(rows, _PARTS, orient="row").with_columns(
        pl.col("rating").fill_nan(None),
        prediction=float(forecast.stars[0]),
        chance_liked=float(forecast.chance_liked[0]),
    )
