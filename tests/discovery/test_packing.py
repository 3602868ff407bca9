from itertools import combinations

import numpy as np
import pytest

from afield.data import runs
from afield.discovery.packing import Caps, Problem, by_highs, pack


def made_up(seed, size, most):
    random = np.random.default_rng(seed)
    count = int(random.integers(3, size))
    uses = [np.unique(random.zipf(1.4, random.integers(0, 4)) % count) for _ in range(size)]
    caps = Caps(
        runs.starts_of([len(x) for x in uses]),
        np.concatenate(uses).astype(np.int32),
        random.integers(1, 4, count).astype(np.int32),
    )
    values = np.sort(random.lognormal(0, 1.5, size))[::-1].copy()
    familiar, room = random.random(size) < 0.5, int(random.integers(0, most + 1))
    places = random.permutation(size).astype(np.int32)
    return Problem(places, values, familiar, most * (seed % 3 > 0), most, room), caps


def holds(problem, caps, chosen):
    codes = caps.codes[runs.gather(caps.starts, problem.places[list(chosen)])[1]]
    within = (np.bincount(codes, minlength=len(caps.limits)) <= caps.limits).all()
    return within and problem.familiar[list(chosen)].sum() <= problem.room


@pytest.mark.parametrize(("size", "most", "cases"), [(20, 10, 60), (96, 10, 120), (300, 60, 10)])
def test_the_search_matches_an_exact_solver(size, most, cases):
    for seed in range(cases):
        problem, caps = made_up(seed, size, most)
        ours, exact = pack(problem, caps), by_highs(problem, caps)
        assert holds(problem, caps, ours)
        assert problem.values[ours].sum() == pytest.approx(problem.values[exact].sum(), rel=1e-9)


def test_the_search_matches_trying_every_choice():
    for seed in range(40):
        problem, caps = made_up(seed, 9, 4)
        every = (x for k in range(problem.least, 5) for x in combinations(range(9), k))
        worth = [problem.values[list(x)].sum() for x in every if holds(problem, caps, x)]
        assert problem.values[pack(problem, caps)].sum() == pytest.approx(max(worth, default=0))
