"""`svd`: Funk's factorisation of what the baseline leaves."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from afield.data import groups
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.ratings import descent, ridge
from afield.ratings.baseline import Baseline
from afield.ratings.contract import Parts, Queries, Rule
from afield.runtime import threads
from afield.runtime.kernels import kernel
from afield.runtime.prefetch import AHEAD, prefetch

_SPREAD = 0.03
_USERS_PER_TASK = 256

Block = tuple[np.ndarray, np.ndarray, np.ndarray]  # the users, places and residuals of some reviews


class SvdSettings(descent.DescentSettings):
    factors: int = Field(32, ge=1, le=4096)
    learning_rate: float = Field(0.025, gt=0, le=1000)
    regularisation: float = Field(0.055, ge=0, le=1000)
    factor_shrinkage: float = Field(3, ge=0.01)


@dataclass(frozen=True, eq=False)
class Svd(Rule):
    """r_ui = b_ui + p_u . q_i, attempt 2 of the sparse-graph report. For each review in turn:

        e = d_ui - p_u . q_i
        p_u += learning_rate (e q_i - regularisation p_u)
        q_i += learning_rate (e p_u - regularisation q_i)

    Then every p_u, a stranger's too, is the ridge regression of the d_uj on the q_j, with the
    penalty factor_shrinkage + regularisation |R(u)|. An unknown place or an empty history has no
    factors.
    """

    Settings = SvdSettings

    settings: SvdSettings
    baseline: Baseline
    places: np.ndarray  # q; ends with zeros, which the unknown place -1 finds
    people: np.ndarray  # p of the training users, and likewise

    @classmethod
    def learn(cls, data: Dataset, settings: SvdSettings) -> Self:
        baseline = Baseline.learn(data, settings)
        residuals = baseline.residuals(data.histories) / np.float32(descent.unit_of(data))
        rng = np.random.default_rng(settings.seed)
        q = descent.random_factors(data, settings.factors, _SPREAD / settings.factors**0.5, rng)
        p = descent.aligned_zeros(len(data.histories) + 1, settings.factors)
        rounds = _rounds(data, residuals)

        def take(block: Block) -> float:
            return _steps(*block, p, q, *settings.steps)

        def epoch() -> float:
            return sum(error for blocks in rounds for error in threads.each(take, blocks))

        descent.descend(epoch, len(data), settings, q)
        return cls(settings, baseline, q, p)._solved(data.histories)

    def stars(self, asked: Queries) -> np.ndarray:
        stars, residuals = self.baseline.split(asked)
        if asked.stored.min(initial=0) >= 0:
            people, rows = self.people, asked.stored[asked.who]
        else:
            people = np.empty((len(asked.histories), self.settings.factors), np.float32)
            self._solve(asked.histories, residuals, people)
            rows = asked.who
        return _add_products(stars, rows, asked.items, people, self.places)

    def stored_stars(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        stars = self.baseline.stored_stars(users, items)
        return _add_products(stars, users, items, self.people, self.places)

    def parts(self, asked: Queries) -> Parts:
        history, target = asked.histories, self.places[asked.items[0]]
        penalty = self._penalties(history)[0]
        weights = ridge.influence(self.places[history.items], penalty, target)
        return self.baseline.parts_with(asked, weights * self.baseline.residuals(history))

    def updated(self, data: Dataset, settings: SvdSettings) -> Self:
        people = np.zeros((len(data.histories) + 1, settings.factors), np.float32)
        baseline, places = Baseline.learn(data, settings), descent.grown(self.places, data)
        return type(self)(settings, baseline, places, people)._solved(data.histories)

    def _solved(self, users: Histories) -> Self:
        def some(first: int, stop: int) -> None:
            histories = users.between(first, stop)
            self._solve(histories, self.baseline.residuals(histories), self.people[first:stop])

        threads.over(some, len(users), max(_USERS_PER_TASK, len(users) // 32))
        return self

    def _solve(self, histories: Histories, residuals: np.ndarray, into: np.ndarray) -> None:
        penalties = self._penalties(histories)
        ridge.solve(histories.starts, histories.items, residuals, self.places, penalties, into)

    def _penalties(self, histories: Histories) -> np.ndarray:
        return self.settings.factor_shrinkage + self.settings.regularisation * histories.lengths


def _rounds(data: Dataset, residuals: np.ndarray) -> list[list[Block]]:
    """An epoch's reviews as rounds of blocks. A round's blocks share no person and no place.

    So threads can take them side by side without a race (Gemulla's stratified descent).
    """
    reviews = data.histories
    side = 1 if len(data) < 20_000 else 2 if len(data) < 3_000_000 else 8

    def bands(counts: np.ndarray) -> np.ndarray:
        return ((np.cumsum(counts) - counts) * side // len(data)).astype(np.uint8)

    row, column = bands(reviews.lengths)[reviews.owners], bands(data.item_counts)[reviews.items]
    block = (side + column - row) % side * side + row
    blocks: list[Block] = []
    for rows in groups.members(block, side * side):
        # Taking four stretches of people in turn lets the processor overlap consecutive steps.
        even = len(rows) // 4 * 4
        rows[:even] = rows[:even].reshape(4, -1).T.flatten()
        codes = reviews.owners[rows].view(np.uint32), reviews.items[rows].view(np.uint32)
        blocks.append((*codes, residuals[rows]))
    return [blocks[first:stop] for first, stop in threads.spans(len(blocks), side)]


@kernel
def _steps(
    users: np.ndarray,
    items: np.ndarray,
    residuals: np.ndarray,
    p: np.ndarray,
    q: np.ndarray,
    rate: np.float32,
    regularisation: np.float32,
) -> float:
    keep = np.float32(1) - rate * regularisation
    squares = 0.0
    for at in range(len(users)):
        soon = min(at + AHEAD, len(users) - 1)
        prefetch(p, users[soon])
        prefetch(q, items[soon])
        u, i = users[at], items[at]
        error = residuals[at]
        for f in range(q.shape[1]):
            error -= p[u, f] * q[i, f]
        squares += error * error
        step = rate * error
        for f in range(q.shape[1]):
            mine, its = p[u, f], q[i, f]
            p[u, f] = keep * mine + step * its
            q[i, f] = keep * its + step * mine
    return squares


@kernel
def _add_products(
    stars: np.ndarray, users: np.ndarray, items: np.ndarray, p: np.ndarray, q: np.ndarray
) -> np.ndarray:
    for query in range(len(stars)):
        soon = min(query + AHEAD, len(users) - 1)
        prefetch(p, users[soon])
        prefetch(q, items[soon])
        u, i = users[query], items[query]
        product = np.float32(0)
        for f in range(q.shape[1]):
            product += p[u, f] * q[i, f]
        stars[query] += product
    return stars
