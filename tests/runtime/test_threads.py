from itertools import count

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from afield.runtime import threads


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setattr(threads, "_limit", 2)


def test_parts_come_back_in_order_even_when_work_nests():
    sums = threads.each(lambda n: sum(threads.each(abs, range(n))), range(20))
    assert sums == [n * (n - 1) // 2 for n in range(20)]


def test_spans_cover_everything_once():
    assert np.concatenate(threads.over(np.arange, 10, 4)).tolist() == list(range(10))
    assert threads.spans(0, 4) == []


def test_a_failure_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        threads.each(lambda n: 1 / n, [2, 1, 0, 3])


def test_only_a_few_tasks_start_ahead_and_they_are_abandoned_with_the_stream():
    abandoned = []
    results = threads.collected(count(), str, 2, abandoned.append)
    assert next(results) == "0"
    results.close()
    assert abandoned == [1, 2, 3, 4]


def test_blas_stays_serial_until_the_last_of_overlapping_holders_is_done():
    def limits():
        return {x["num_threads"] for x in threadpool_info() if x["user_api"] == "blas"}

    with threadpool_limits(2):
        before, first, second = limits(), threads.serial_blas(), threads.serial_blas()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert limits() <= {1}
        assert limits() == before
