import polars as pl
from polars.testing import assert_frame_equal

from afield import Recommender
from afield.demo.town import make_town


def test_lists_from_a_cluster_match_local_ones_though_a_worker_dies(
    town_model, scheduler, kill_a_worker
):
    local = pl.concat(town_model.recommend_each())
    stream = town_model.recommend_each(scheduler=scheduler)
    first = next(stream)
    kill_a_worker()
    assert_frame_equal(pl.concat([first, *stream]), local)


def test_regions_fitted_on_a_cluster_match_those_fitted_here(scheduler):
    towns = make_town(6_000, regions=2).dataset()
    here = Recommender().fit(towns, by_region=True)
    there = Recommender().fit(towns, scheduler=scheduler)
    users = towns.users.series[:300]
    assert_frame_equal(*(pl.concat(x.recommend_each(users)) for x in (here, there)), abs_tol=1e-6)
