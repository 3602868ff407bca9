import polars as pl
import pytest

from afield.data.assembly import assemble


@pytest.fixture
def made_up():
    """A data set from made-up (user, item, rating) rows, and perhaps columns of places."""

    def make(rows, **places):
        schema = {"user_id": pl.String, "item_id": pl.String, "rating": pl.Float64}
        reviews = pl.DataFrame(rows, schema, orient="row")
        return assemble(reviews, pl.DataFrame(places) if places else None)

    return make
