from datetime import date

import numpy as np
import polars as pl
import pytest

from afield import AfieldError, star_model
from afield.data.history import Histories
from afield.ratings.baseline import Baseline
from tests.ratings.made_up import tastes

PAIRS = [("000003", "000001"), ("nobody", "000002"), ("000001", "nowhere"), ("000003", "000000")]
IDS = {"user_id": pl.String, "item_id": pl.String}


@pytest.fixture(params=["svd", "hybrid"])  # With the short cut for stored users, and without.
def model(request):
    return star_model(request.param).fit(tastes())


def test_pairs_keep_their_order_and_repeats(model):
    together = model.predict(PAIRS * 2)
    assert together.select(*IDS).rows() == PAIRS * 2
    alone = [model.predict([pair])["prediction"].item() for pair in PAIRS * 2]
    np.testing.assert_allclose(together["prediction"], alone, atol=1e-6)


@pytest.mark.parametrize("odd", ["000004", " 000004 ", "", None])
@pytest.mark.parametrize("times", [1, 10_000])
def test_a_frame_is_read_as_any_other_source_is(model, odd, times):
    pairs = [*PAIRS * times, (odd, "000001")]
    frame = pl.DataFrame(pairs, IDS, orient="row")
    expected = model.predict(frame.rename({"item_id": "business_id"}))
    assert model.predict(frame).equals(expected)
    assert model.predict(frame.with_columns(date=date(2020, 1, 1))).equals(expected)


@pytest.mark.parametrize("chances", [False, True])
def test_no_pairs_give_an_empty_table(model, chances):
    empty = model.predict(pl.DataFrame(schema=IDS), chances=chances)
    assert empty.equals(model.predict(PAIRS, chances=chances).clear())


@pytest.mark.parametrize("broken", [np.nan, np.inf])
@pytest.mark.parametrize("chances", [False, True])
def test_a_prediction_that_is_not_a_number_is_never_served(model, broken, chances):
    model.rule.baseline.item_bias[1] = broken
    with pytest.raises(AfieldError, match="not a number"):
        model.predict(PAIRS, chances=chances)


def test_chances_that_are_not_numbers_are_never_served(monkeypatch):
    model = star_model("baseline").fit(tastes())
    shape = len(PAIRS), len(model.data.scale.levels)
    monkeypatch.setattr(Baseline, "chances", lambda *_: np.full(shape, np.nan))
    with pytest.raises(AfieldError, match="not a number"):
        model.predict(PAIRS, chances=True)


def test_clipping_to_the_scale_is_a_named_part():
    model = star_model("baseline", user_shrinkage=0).fit(tastes())
    bias = model.rule.item_bias
    parts = model.parts(Histories.one([bias.argmin()], [5]), int(bias.argmax()))
    assert parts.named["keeping to the scale"] < 0
    assert sum(parts.named.values()) + parts.reviews.sum() == pytest.approx(5, abs=1e-5)


def test_mistakes_name_their_mend():
    with pytest.raises(AfieldError, match="Closest: svd"):
        star_model("svdd")
    with pytest.raises(AfieldError, match="factors"):
        star_model("svd", factors=0)
    with pytest.raises(AfieldError, match=r"Call fit\(data\) first"):
        star_model("svd").predict(PAIRS)
    with pytest.raises(AfieldError, match=r"afield\.read"):
        star_model("svd").fit("reviews.csv")
