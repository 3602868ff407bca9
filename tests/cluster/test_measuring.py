import os
import socket

import pytest
from polars.testing import assert_frame_equal

import afield
from afield.data.splits import usual_cuts
from afield.evaluation.journal import Journal
from afield.runtime.workers import workers

GRID = {"user_shrinkage": [0, 2, 5, 10, 20], "item_shrinkage": [1, 5, 25]}


def test_evaluate_matches_the_local_result(town, scheduler):
    models = [afield.star_model("baseline", form="report")]
    here, there = (afield.evaluate(town, models, scheduler=x) for x in (None, scheduler))
    assert_frame_equal(here.predictions, there.predictions)
    assert_frame_equal(here.summary, there.summary)


def test_discovery_matches_the_local_result(town, scheduler):
    asked = {"cut": usual_cuts(town)[-1], "adventure": 1}
    here, there = (
        afield.evaluate_discovery(town, "baseline", **asked, scheduler=x) for x in (None, scheduler)
    )
    assert_frame_equal(here.scores, there.scores)


def test_data_reaches_each_worker_once_and_is_freed(cluster, scheduler):
    def whereabouts(shared, task):
        shared.append(task)
        return os.getpid(), len(shared)

    shared = []
    with workers(scheduler) as pool:
        seen = [x for _ in range(2) for x in pool.stream(whereabouts, shared, range(20))]
    # A second copy on a worker would count from one again.
    assert len(set(seen)) == 40
    assert os.getpid() not in dict(seen)
    assert not [name for name in cluster.scheduler.worker_plugins if name.startswith("afield")]


def test_a_users_mistake_on_a_worker_arrives_as_itself(scheduler):
    with workers(scheduler) as pool, pytest.raises(afield.AfieldError, match="No model is called"):
        list(pool.stream(lambda _, name: afield.star_model(name), None, ["nonesuch"]))


def test_killing_a_worker_in_the_middle_of_a_search_loses_nothing(
    town, cluster, scheduler, kill_a_worker, monkeypatch
):
    here = afield.tune(town, "baseline", GRID)
    before, add = set(cluster.scheduler.workers), Journal.add

    def add_and_kill(journal, key, figures):
        add(journal, key, figures)
        if len(journal.done) == 10:
            kill_a_worker()

    monkeypatch.setattr(Journal, "add", add_and_kill)
    there = afield.tune(town, "baseline", GRID, scheduler=scheduler)
    assert before - set(cluster.scheduler.workers)
    assert_frame_equal(here.cells.drop("seconds"), there.cells.drop("seconds"))


def test_an_address_with_no_scheduler_is_one_plain_error(town, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("afield.runtime.cluster.CONNECT_SECONDS", 0.2)
    with socket.socket() as held:  # The port is ours, and nothing listens on it.
        held.bind(("127.0.0.1", 0))
        with pytest.raises(afield.AfieldError, match="No Dask scheduler answers"):
            afield.evaluate(town, "baseline", scheduler=f"127.0.0.1:{held.getsockname()[1]}")
