import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import afield
from afield import Recommender
from afield.demo.town import make_town


@pytest.fixture(scope="module")
def towns():
    return make_town(9_000, regions=3).dataset()


def test_each_region_gets_the_model_that_its_own_reviews_give(towns):
    split = Recommender("baseline").fit(towns, by_region=True)
    here = towns.catalog.region[towns.histories.items] == 1
    alone = afield.star_model("baseline").fit(towns.where(here))
    pairs = towns.where(here).table()
    assert len(split.stars.rule.rules) == 3
    assert_frame_equal(split.predict(pairs), alone.predict(pairs))


def test_a_split_model_saves_explains_updates_and_serves_as_one(towns, tmp_path):
    Recommender().fit(towns, by_region=True).save(tmp_path / "model")
    model = Recommender.load(tmp_path / "model")
    everywhere = [int(np.argmax(towns.catalog.region == region)) for region in range(3)]
    history = {towns.catalog.ids[place]: 5 for place in everywhere}
    for place in everywhere:
        rows = model.recommend(history=history, near=tuple(towns.catalog.coordinates[place]))
        parts = model.explain(history=history, item=rows["item_id"][0])
        assert parts["contribution"].sum() == pytest.approx(rows["prediction"][0], abs=1e-4)
    raves = pl.DataFrame({"user_id": list("abcdefghij"), "item_id": "new", "rating": 5})
    pair = [("someone", "new")]
    before = model.predict(pair)["prediction"][0]
    assert model.update(raves).predict(pair)["prediction"][0] > before + 0.2
