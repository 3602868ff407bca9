"""A real Dask scheduler with two worker processes, all on loopback."""

import os
import signal

import pytest


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    """Each worker has a nanny, which starts another if it is killed."""
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        memory_limit=0,
        local_directory=str(tmp_path_factory.mktemp("dask")),
    ) as running:
        yield running


@pytest.fixture
def scheduler(cluster):
    """The address that `scheduler=` and `--scheduler` take."""
    cluster.wait_for_workers(2, timeout=120)
    return cluster.scheduler_address


@pytest.fixture
def kill_a_worker(cluster):
    """Call it to end one worker's process at once, as the kernel does when memory runs out."""

    def kill():
        nannies = list(cluster.workers.values())
        working = {x.address for x in cluster.scheduler.workers.copy().values() if x.processing}
        victim = next((x for x in nannies if x.worker_address in working), nannies[0])
        os.kill(victim.pid, signal.SIGKILL)

    return kill
