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

_SPREAD = 0.03
# All of a person's errors move x and y in one step, which for a longer history would overshoot.
_LONGEST_STEP = 200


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
        reviews, unit = data.histories, np.float32(descent.unit_of(data))
        baseline = Baseline.learn(data, settings)
        residuals = baseline.residuals(reviews) / unit
        # How much a review raises b_u, so that taking it away leaves the bias of the others.
        others = np.maximum(settings.user_shrinkage + reviews.lengths - 1, 1).astype(np.float32)
        lifts = settings.leave_out * residuals / others[reviews.owners]
        rng = np.random.default_rng(settings.seed)
        # With the target left out, a single review has nothing to be predicted from.
        people = rng.permutation(np.flatnonzero(reviews.lengths > settings.leave_out))
        q = descent.random_factors(data, settings.factors, _SPREAD, rng)
        x, y = np.zeros_like(q), np.zeros_like(q)
        taken = reviews.starts, reviews.items.view(np.uint32), residuals, lifts
        own, steps = np.float32(settings.leave_out), settings.steps
        descent.descend(
            lambda: _epoch(people, *taken, own, q, x, y, *steps), len(data), settings, q, x, y
        )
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


@kernel
def _epoch(
    people: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    residuals: np.ndarray,
    lifts: np.ndarray,
    own: np.float32,
    q: np.ndarray,
    x: np.ndarray,
    y: np.ndarray,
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
    factors = q.shape[1]
    z, w = np.empty(factors, np.float32), np.empty(factors, np.float32)
    s, v = np.empty(factors, np.float32), np.empty(factors, np.float32)
    errors = np.empty(len(items), np.float32)
    keep = np.float32(1) - rate * regularisation
    squares = 0.0
    for person in people:
        first, stop = starts[person], starts[person + 1]
        c = np.float32(1 / np.sqrt(stop - first - own))
        pace = rate * c * np.float32(min(1.0, _LONGEST_STEP / (stop - first)))
        for f in range(factors):
            z[f] = w[f] = s[f] = v[f] = 0
        for at in range(first, stop):
            j, d = items[at], residuals[at]
            for f in range(factors):
                z[f] += d * x[j, f] + y[j, f]
                w[f] += x[j, f]
        for at in range(first, stop):
            i, lift = items[at], lifts[at]
            t, product = residuals[at] + lift, np.float32(0)
            for f in range(factors):
                product += q[i, f] * (z[f] + lift * w[f] - own * (t * x[i, f] + y[i, f]))
            e = errors[at] = t - c * product
            squares += e * e
            for f in range(factors):
                s[f] += e * q[i, f]
                v[f] += lift * e * q[i, f]
        for at in range(first, stop):
            j, d, lift, e = items[at], residuals[at], lifts[at], errors[at]
            t = d + lift
            for f in range(factors):
                qj, xj, yj = q[j, f], x[j, f], y[j, f]
                q[j, f] = keep * qj + rate * e * c * (z[f] + lift * w[f] - own * (t * xj + yj))
                x[j, f] = keep * xj + pace * (d * s[f] + v[f] - own * t * e * qj)
                y[j, f] = keep * yj + pace * (s[f] - own * e * qj)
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
