"""`hybrid`: Koren's factored neighbourhood, in time linear in a person's reviews."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import Field

from afield.data.dataset import Dataset
from afield.ratings import descent
from afield.ratings.baseline import Baseline
from afield.ratings.contract import Parts, Queries, Rule
from afield.runtime.kernels import kernel
from afield.runtime.lanes import LANES, dot, filled, load, store
from afield.runtime.prefetch import AHEAD, prefetch

_SPREAD = 0.03
# All of a person's errors move x and y in one step, which for a longer history would overshoot.
_LONGEST_STEP = 200
_CROWD, _STRETCH = 50_000, 256


class HybridSettings(descent.DescentSettings):
    factors: int = Field(32, ge=1, le=4096)
    learning_rate: float = Field(0.009, gt=0, le=1000)
    regularisation: float = Field(0.13, ge=0, le=1000)
    leave_out: bool = True


@dataclass(frozen=True, eq=False)
class Hybrid(Rule):
    """r_ui = b_ui + q_i . p_u, attempt 4 of the sparse-graph report, after Koren.

        p_u = |R(u)|^-1/2 sum_{j in R(u)} (d_uj x_j + y_j)

    Training takes one person at a time, and steps down the gradient of their squared errors. With
    `leave_out` each review is predicted from the person's others, in b_u and the d_uj too, as it
    will be in use. An unknown place or an empty history has no factors.
    """

    Settings = HybridSettings

    baseline: Baseline
    q: np.ndarray  # each table ends with zeros, which the unknown place -1 finds
    x: np.ndarray
    y: np.ndarray

    @classmethod
    def learn(cls, data: Dataset, settings: HybridSettings) -> Self:
        baseline, unit = Baseline.learn(data, settings), np.float32(descent.unit_of(data))
        rng = np.random.default_rng(settings.seed)
        reviews = data.histories.take(_in_turn(data.histories.lengths, settings.leave_out, rng))
        residuals = baseline.residuals(reviews) / unit
        # How much a review raises b_u, so that taking it away leaves the bias of the others.
        others = np.maximum(settings.user_shrinkage + reviews.lengths - 1, 1).astype(np.float32)
        lifts = settings.leave_out * residuals / others[reviews.owners]
        # A place's q, x and y lie together, each padded with zeros to whole vectors.
        factors = settings.factors
        table = descent.aligned_zeros(len(data.catalog) + 1, 3, -(-factors // LANES) * LANES)
        table[:, 0, :factors] = descent.random_factors(data, factors, _SPREAD, rng)
        taken = reviews.starts, reviews.items, residuals, lifts, np.float32(settings.leave_out)
        descent.descend(lambda: _epoch(*taken, table, *settings.steps), len(data), settings, table)
        q, x, y = (table[:, which, :factors].copy() for which in range(3))
        return cls(baseline, q, x, y * unit)

    def stars(self, asked: Queries) -> np.ndarray:
        stars, residuals = self.baseline.split(asked)
        past = asked.histories.starts, asked.histories.items, residuals
        _add_products(stars, asked.starts, asked.items, *past, self.q, self.x, self.y)
        return stars

    def parts(self, asked: Queries) -> Parts:
        past, target = asked.histories.items, self.q[asked.items[0]]
        residuals = self.baseline.residuals(asked.histories)
        terms = residuals * (self.x[past] @ target) + self.y[past] @ target
        return self.baseline.parts_with(asked, terms / max(len(past), 1) ** 0.5)

    def updated(self, data: Dataset, settings: HybridSettings) -> Self:
        q, x, y = (descent.grown(table, data) for table in (self.q, self.x, self.y))
        return replace(self, baseline=Baseline.learn(data, settings), q=q, x=x, y=y)


def _in_turn(lengths: np.ndarray, leave_out: bool, rng: np.random.Generator) -> np.ndarray:
    """The people to train on, shuffled. With the target left out, one review predicts nothing.

    In a large crowd, short stretches go by length, so that the processor foresees where loops end.
    """
    people = rng.permutation(np.flatnonzero(lengths > leave_out))
    if len(people) < _CROWD:
        return people
    return people[np.lexsort((lengths[people], np.arange(len(people)) // _STRETCH))]


@kernel
def _epoch(
    starts: np.ndarray,
    items: np.ndarray,
    residuals: np.ndarray,
    lifts: np.ndarray,
    own: np.float32,
    table: np.ndarray,
    rate: np.float32,
    regularisation: np.float32,
) -> float:
    """`own` is 1 to leave the target out. Leaving out i adds lift_i to each of the residuals.

    With z = sum (d_j x_j + y_j), w = sum x_j and t_i = d_i + lift_i:

        p_i = c (z + lift_i w - own (t_i x_i + y_i)),  e_i = t_i - q_i . p_i
        s = sum e_i q_i,  v = sum lift_i e_i q_i

    and the descent is e_j p_j for q_j, c (s - own e_j q_j) for y_j, and
    c (d_j s + v - own t_j e_j q_j) for x_j.
    """
    vectors, width = table.reshape(-1, LANES), table.shape[2] // LANES
    sums = np.empty((2 * width, LANES), np.float32)  # z and w, kept between the two halves
    errors = np.zeros(len(items), np.float32)
    keep = np.float32(1) - rate * regularisation
    squares = 0.0
    for person in range(len(starts) - 1):
        first, stop = starts[person], starts[person + 1]
        c = np.float32(1) / np.sqrt(np.float32(stop - first) - own)
        pace = rate * c * np.float32(min(1.0, _LONGEST_STEP / (stop - first)))
        for at in range(first, stop):
            prefetch(table, items[min(at + AHEAD, len(items) - 1)])
            errors[at] = residuals[at] + lifts[at]
        for part in range(width):
            z = w = filled(0)
            for at in range(first, stop):
                row = 3 * width * items[at] + part
                x, y = load(vectors, row + width), load(vectors, row + 2 * width)
                z, w = z + residuals[at] * x + y, w + x
            store(sums, part, z)
            store(sums, width + part, w)
            for at in range(first, stop):
                row, t = 3 * width * items[at] + part, residuals[at] + lifts[at]
                x, y = load(vectors, row + width), load(vectors, row + 2 * width)
                errors[at] -= c * dot(load(vectors, row), z + lifts[at] * w - own * t * x - own * y)
        for part in range(width):
            z, w = load(sums, part), load(sums, width + part)
            s = v = filled(0)
            for at in range(first, stop):
                q = load(vectors, 3 * width * items[at] + part)
                s, v = s + errors[at] * q, v + lifts[at] * errors[at] * q
            s, v = pace * s, pace * v
            for at in range(first, stop):
                row, d, e = 3 * width * items[at] + part, residuals[at], errors[at]
                q, t, back = load(vectors, row), d + lifts[at], pace * own * e
                x, y = load(vectors, row + width), load(vectors, row + 2 * width)
                others = z + lifts[at] * w - own * t * x - own * y
                store(vectors, row, keep * q + rate * e * c * others)
                store(vectors, row + width, keep * x + v + d * s - back * t * q)
                store(vectors, row + 2 * width, keep * y + s - back * q)
    for error in errors:
        squares += float(error * error)
    return squares


@kernel
def _add_products(
    stars: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    past_starts: np.ndarray,
    past: np.ndarray,
    residuals: np.ndarray,
    q: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
) -> None:
    p = np.empty(q.shape[1], np.float32)
    for person in range(len(starts) - 1):
        first, stop = past_starts[person], past_starts[person + 1]
        if first == stop or starts[person] == starts[person + 1]:
            continue
        for f in range(len(p)):
            p[f] = 0
        for at in range(first, stop):
            j, d = past[at], residuals[at]
            for f in range(len(p)):
                p[f] += d * x[j, f] + y[j, f]
        c = 1 / np.sqrt(stop - first)
        for query in range(starts[person], starts[person + 1]):
            i, product = items[query], np.float32(0)
            for f in range(len(p)):
                product += q[i, f] * p[f]
            stars[query] += c * product
