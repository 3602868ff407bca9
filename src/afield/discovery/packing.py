"""The most valuable choice of candidates that keeps to a set of caps.

Branch and bound solves the usual case in microseconds. Its bound lets each candidate count against
only its most crowded cap, apart for the familiar and the new. The caps are then nested, so taking
the best that fit is optimal. Where that choice breaks a real cap, the search branches on the
candidate that broke it; leaving one out leaves out its lesser twins too.
HiGHS takes the rare case that outlasts the budget.
"""

from typing import NamedTuple

import numpy as np

from afield.data import runs
from afield.runtime.kernels import kernel

GAVE_UP = -1
# Candidates looked at, which take about as long as HiGHS does.
_BUDGET = 1_000_000
_FREE, _OUT, _IN = 0, 1, 2


class Caps(NamedTuple):
    """Place i counts against the caps `codes[starts[i]:starts[i + 1]]`."""

    starts: np.ndarray
    codes: np.ndarray
    limits: np.ndarray


class Problem(NamedTuple):
    """Choose from `least` to `most` places, of which at most `room` are familiar."""

    places: np.ndarray
    values: np.ndarray  # falling; positive unless least == most
    familiar: np.ndarray
    least: int
    most: int
    room: int


def pack(problem: Problem, caps: Caps) -> np.ndarray:
    """The positions of the best choice, in order, or none if the caps cannot hold."""
    chosen = np.empty(problem.most, np.int64)
    count = search(problem, caps, scratch_for(caps), chosen)
    return by_highs(problem, caps) if count == GAVE_UP else chosen[:count]


@kernel
def scratch_for(caps: Caps) -> np.ndarray:
    """Counters by cap, which `search` leaves at zero."""
    return np.zeros((len(caps.limits), 4), np.int32)


_FORCED, _TRIED, _RELAXED = 0, 1, 2  # columns of the scratch; _RELAXED + 1 is for the familiar


@kernel
def search(problem: Problem, caps: Caps, scratch: np.ndarray, chosen: np.ndarray) -> int:
    """Write the best choice to `chosen` and return its length, or GAVE_UP."""
    places, values, familiar = problem.places, problem.values, problem.familiar
    starts, codes, limits = caps
    main, twin = _most_crowded(problem, caps, scratch), _twins(problem, caps)
    state = np.zeros(len(places), np.int8)
    path = np.empty(len(places), np.int64)
    trial = np.empty(problem.most, np.int64)
    depth = forced = forced_familiar = length = steps = 0
    best = -np.inf
    while True:
        # The bound: what has been forced in, and then the best of the rest under the nested caps.
        count, free, known, total, conflict = 0, problem.most - forced, forced_familiar, 0.0, -1
        for at in range(len(places)):
            if count == problem.most:
                break
            steps += 1
            if state[at] == _FREE:
                if free == 0 or (familiar[at] and known >= problem.room):
                    continue
                uses, fits = range(starts[places[at]], starts[places[at] + 1]), True
                for use in uses:
                    cap = codes[use]
                    relaxed = scratch[cap, _RELAXED + familiar[at]] if cap == main[at] else 0
                    fits &= scratch[cap, _FORCED] + relaxed < limits[cap]
                for step in range(depth if fits else 0):
                    out = path[step]
                    fits &= state[out] != _OUT or twin[out] != twin[at] or out > at
                if not fits:
                    continue
                free -= 1
                known += familiar[at]
                for use in uses:
                    cap = codes[use]
                    scratch[cap, _TRIED] += 1
                    scratch[cap, _RELAXED + familiar[at]] += cap == main[at]
                    taken = scratch[cap, _FORCED] + scratch[cap, _TRIED]
                    conflict = at if conflict < 0 and taken > limits[cap] else conflict
            if state[at] != _OUT:
                trial[count] = at
                count += 1
                total += values[at]
        for at in trial[:count]:
            for use in range(starts[places[at]], starts[places[at] + 1]):
                cap = codes[use]
                scratch[cap, _TRIED] = scratch[cap, _RELAXED] = scratch[cap, _RELAXED + 1] = 0

        if count >= problem.least and total > best + 1e-13 * abs(total) and steps < _BUDGET:
            if conflict >= 0:
                path[depth], state[conflict] = conflict, _OUT
                depth += 1
                continue
            best, length = total, count
            for at in range(count):
                chosen[at] = trial[at]

        # Back up to the latest candidate that was left out, and force it in.
        while depth > 0:
            at = path[depth - 1]
            change = 1 if state[at] == _OUT else -1
            forced += change
            forced_familiar += change * familiar[at]
            for use in range(starts[places[at]], starts[places[at] + 1]):
                cap = codes[use]
                scratch[cap, _FORCED] += change
            state[at] = _IN if change > 0 else _FREE
            if change > 0:
                break
            depth -= 1
        if depth == 0:
            return length if steps < _BUDGET else GAVE_UP


@kernel
def _twins(problem: Problem, caps: Caps) -> np.ndarray:
    """A hash that is equal for candidates that count against just the same caps."""
    twin = np.empty(len(problem.places), np.int64)
    for at, place in enumerate(problem.places):
        mixed = np.int64(problem.familiar[at])
        for use in range(caps.starts[place], caps.starts[place + 1]):
            mixed = (mixed + 2 * caps.codes[use] + 2) * 0x2545F4914F6CDD1D
        twin[at] = mixed
    return twin


@kernel
def _most_crowded(problem: Problem, caps: Caps, scratch: np.ndarray) -> np.ndarray:
    """For each candidate, its cap that the candidates overfill most, or -1 if it has none."""
    main = np.full(len(problem.places), -1, np.int32)
    for phase in range(3):
        for at, place in enumerate(problem.places):
            most = -1.0
            for use in range(caps.starts[place], caps.starts[place + 1]):
                cap = caps.codes[use]
                if phase == 0:
                    scratch[cap, _TRIED] += 1
                elif phase == 2:
                    scratch[cap, _TRIED] = 0
                elif scratch[cap, _TRIED] / caps.limits[cap] > most:
                    most, main[at] = scratch[cap, _TRIED] / caps.limits[cap], cap
    return main


def by_highs(problem: Problem, caps: Caps) -> np.ndarray:
    """As `pack`, by a general solver."""
    from scipy.optimize import Bounds, LinearConstraint, milp
    from scipy.sparse import csc_array

    starts, rows = runs.gather(caps.starts, problem.places)
    used, cap = np.unique(caps.codes[rows], return_inverse=True)
    uses = csc_array((np.ones(len(cap)), cap, starts), shape=(len(used), len(problem.places)))
    every = np.ones(len(problem.places))
    # Scaled so that the solver's absolute tolerance is far below any difference that matters.
    values = problem.values * (1e6 / max(np.abs(problem.values).max(), 1e-300))
    constraints = [
        LinearConstraint(uses, ub=caps.limits[used]),
        LinearConstraint(every, problem.least, problem.most),
        LinearConstraint(problem.familiar.astype(float), ub=problem.room),
    ]
    solved = milp(
        -values,
        integrality=every,
        bounds=Bounds(0, 1),
        constraints=constraints,
        options={"mip_rel_gap": 0},
    )
    return np.flatnonzero(solved.x > 0.5) if solved.success else np.array([], np.int64)
