"""What is believed about one side, the people or the places, given the other side's messages.

    vector = base + the weighted effects of its traits + its own effects

Effects are independent normals around zero, with a variance for each family and lane. Variances
are learned by MacKay's rule: the sum of squared effects over the number that the data determine.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from afield.ratings.taste.layout import facing, observed
from afield.ratings.taste.traits import Traits
from afield.runtime import lanes, threads
from afield.runtime.kernels import kernel
from afield.runtime.lanes import LANES, dot, filled, load, store

# The rows of `Beliefs.state` for one place or person.
_PRIOR = 0  # base + traits
_PULL = 1  # slope of its reviews' log likelihood in the prior
_BOUND = 2  # a diagonal that is at least that likelihood's curvature, so steps never overshoot
_FIRMNESS = 3  # the curvature's own diagonal
_UNSURE = 4  # the prior's variance, from doubt about the traits' effects
_ROWS = 5

# The columns of `Reviews.numbers`.
RATING, NOISE, DOUBT, TICK = range(4)
# The columns of `Reviews.errors`: the rating less its fitted value, and an estimate of its noise,
# which is the squared leave-one-out error less both sides' doubt.
MISSED, EXCESS = range(2)

_REVIEWS_PER_TASK = 20_000


@dataclass(frozen=True, eq=False)
class Reviews:
    """Each review carries a message from whichever side went last.

    The message is that side's vector as estimated without this review. DOUBT is the variance that
    the estimate adds to the rating.
    """

    numbers: np.ndarray
    messages: np.ndarray
    errors: np.ndarray


class Beliefs:
    """Number e has the reviews `rows[starts[e]:starts[e + 1]]`."""

    def __init__(
        self,
        traits: Traits,
        starts: np.ndarray,
        rows: np.ndarray,
        base: np.ndarray,
        variances: np.ndarray,
    ) -> None:
        self.traits, self.starts, self.rows = traits, starts, rows
        self.variances = variances  # own, and then each family's
        self.effects = np.zeros((len(traits.family), LANES), np.float32)
        self.means = np.zeros((traits.count, LANES), np.float32)
        self.state = np.zeros((traits.count, _ROWS, LANES), np.float32)
        self.state[:, _PRIOR] = base
        cuts = np.searchsorted(starts, np.arange(0, len(rows), _REVIEWS_PER_TASK))
        edges = np.unique([0, *cuts, traits.count]).tolist()
        self._tasks = list(pairwise(edges))

    @property
    def priors(self) -> np.ndarray:
        return self.state[:, _PRIOR]

    def doubts(self, lane: int) -> np.ndarray:
        """The posterior variance of one lane."""
        before = self.variances[0, lane] + self.state[:, _UNSURE, lane]
        return before * (1 - before * self.state[:, _FIRMNESS, lane])

    def by_code(self, family: str, size: int) -> np.ndarray:
        """The effects of one family's traits, at their codes."""
        table, span = np.zeros((size, LANES), np.float32), self.traits.span(family)
        table[self.traits.code[span]] = self.effects[span]
        return table

    def totals(self, family: str, lane: int) -> np.ndarray:
        """What one family's traits add to a lane of each prior."""
        traits, span = self.traits, self.traits.span(family)
        starts = traits.starts[span.start : span.stop + 1]
        held = slice(starts[0], starts[-1])
        each = self.effects[span, lane].repeat(np.diff(starts)) * traits.weights[held]
        return np.bincount(traits.holders[held], each, traits.count)

    def listen(self, reviews: Reviews, *, reply: bool) -> None:
        """Update each posterior from its reviews; with `reply`, replace their messages too."""
        shared = self.rows, reviews.numbers, reviews.messages, reviews.errors, self.variances
        state = self.state.reshape(-1, LANES)
        threads.each(
            lambda task: _listen(*task, self.starts, *shared, state, self.means, reply), self._tasks
        )

    def pool(self, guess: np.ndarray, learning: np.ndarray) -> None:
        """Step each trait's effects, and the variances marked in `learning`.

        The `guess` at each variance counts as one effect, which keeps small data sane.
        """
        traits, state = self.traits, self.state.reshape(-1, LANES)
        squares, determined = guess.copy(), np.ones_like(guess)
        held = traits.starts, traits.holders, traits.weights, traits.family
        _pool(*held, self.variances, self.effects, state, squares, determined)
        self.variances = np.where(learning, squares / determined, self.variances)


@kernel
def _listen(
    first: int,
    stop: int,
    starts: np.ndarray,
    rows: np.ndarray,
    numbers: np.ndarray,
    messages: np.ndarray,
    errors: np.ndarray,
    variances: np.ndarray,
    state: np.ndarray,
    means: np.ndarray,
    reply: bool,
) -> None:
    longest = 0
    for one in range(first, stop):
        longest = max(longest, starts[one + 1] - starts[one])
    xs, seen = np.empty((longest, LANES), np.float32), np.empty((longest, 2), np.float32)
    for one in range(first, stop):
        start, count, home = starts[one], starts[one + 1] - starts[one], one * _ROWS
        for at in range(count):
            row = rows[start + at]
            x, offset = facing(load(messages, row), int(numbers[row, TICK]))
            store(xs, at, x)
            seen[at, 0] = numbers[row, RATING] - offset
            seen[at, 1] = numbers[row, NOISE] + numbers[row, DOUBT]

        # Take out of the prior what the traits learned from these same reviews.
        unsure = load(state, home + _UNSURE)
        prior = load(state, home + _PRIOR) - unsure * load(state, home + _PULL)
        variance = load(variances, 0) + unsure
        mean, covariance = prior, lanes.diagonal_square(variance)
        for at in range(count):
            mean, covariance = observed(mean, covariance, load(xs, at), seen[at, 0], seen[at, 1])

        precision, left = 1 / variance, lanes.diagonal(covariance)
        firmness = (variance - left) * precision * precision
        store(means, one, mean)
        store(state, home + _PULL, (mean - prior) * precision)
        store(state, home + _FIRMNESS, firmness)
        if not reply:
            # Gershgorin's bound, with lanes in units of their prior spread.
            unit = lanes.root(precision)
            beside = lanes.times(unit, lanes.sizes(covariance)) - left * unit
            bound = (firmness + beside * unit * precision) / (1 - unsure * firmness)
            store(state, home + _BOUND, bound)
            continue
        for at in range(count):
            row, x, noise = rows[start + at], load(xs, at), seen[at, 1]
            link = lanes.times(x, covariance)
            doubt = min(dot(link, x), np.float32(0.99) * noise)
            widening = noise / (noise - doubt)
            error = (seen[at, 0] - dot(mean, x)) * widening
            store(messages, row, mean - link * (error / noise))
            errors[row, MISSED] = error / widening
            errors[row, EXCESS] = error * error - doubt * widening - numbers[row, DOUBT]
            numbers[row, DOUBT] = doubt * widening


@kernel
def _pool(
    starts: np.ndarray,
    holders: np.ndarray,
    weights: np.ndarray,
    family: np.ndarray,
    variances: np.ndarray,
    effects: np.ndarray,
    state: np.ndarray,
    squares: np.ndarray,
    determined: np.ndarray,
) -> None:
    for home in range(0, len(state), _ROWS):
        own = load(variances, 0) * load(state, home + _PULL)
        store(squares, 0, load(squares, 0) + own * own)
        store(
            determined, 0, load(determined, 0) + load(variances, 0) * load(state, home + _FIRMNESS)
        )
        store(state, home + _UNSURE, filled(0))
    for trait in range(len(family)):
        kin = 1 + family[trait]
        precision, effect = 1 / load(variances, kin), load(effects, trait)
        pull, bound, firmness = 0 - effect * precision, precision, precision
        for at in range(starts[trait], starts[trait + 1]):
            home, weight = holders[at] * _ROWS, weights[at]
            pull += load(state, home + _PULL) * weight
            bound += load(state, home + _BOUND) * (weight * weight)
            firmness += load(state, home + _FIRMNESS) * (weight * weight)
        step, doubt = pull / bound, 1 / firmness
        store(effects, trait, effect + step)
        store(squares, kin, load(squares, kin) + (effect + step) * (effect + step))
        store(determined, kin, load(determined, kin) + (1 - doubt * precision))
        for at in range(starts[trait], starts[trait + 1]):
            home, weight = holders[at] * _ROWS, weights[at]
            eased = load(state, home + _BOUND) * step * weight
            store(state, home + _PRIOR, load(state, home + _PRIOR) + step * weight)
            store(state, home + _PULL, load(state, home + _PULL) - eased)
            store(state, home + _UNSURE, load(state, home + _UNSURE) + doubt * (weight * weight))
