"""`user-knn`: what did people who rate as this person does think of the place?"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import Field

from afield.data import runs
from afield.data.dataset import Dataset
from afield.data.history import Histories
from afield.ratings.contract import Queries, Rule
from afield.ratings.user_mean import UserMean, UserMeanSettings
from afield.runtime.kernels import kernel


class UserKnnSettings(UserMeanSettings):
    user_shrinkage: float = Field(5, ge=0)
    k: int = Field(200, ge=1, le=10_000)
    shrinkage: float = Field(20, ge=0)
    prior: float = Field(0.2, ge=0, le=1)
    damping: float = Field(0.6, ge=0)
    cap: int = Field(1000, ge=1)


@dataclass(frozen=True, eq=False)
class UserKnn(Rule):
    """Eq. 5 of the divergent-recommendations report, over the k reviewers v of i most like u:

        r_ui = mean_u + sum_v s_uv (r_vi - mean_v) / (damping + sum_v |s_uv|)
        s_uv = (n x Pearson_uv + shrinkage x prior) / (n + shrinkage)

    Pearson is over the n places that both rated, about each one's mean. Most pairs share no place,
    and `prior` lets their opinions count a little. Similarities are worked out when asked for, so a
    stranger has neighbours too. An unknown place gets mean_u.
    """

    Settings = UserKnnSettings

    settings: UserKnnSettings
    means: UserMean
    people: int
    # Each place's `cap` keenest reviewers, the keenest first.
    starts: np.ndarray
    raters: np.ndarray
    deviations: np.ndarray

    @classmethod
    def learn(cls, data: Dataset, settings: UserKnnSettings) -> Self:
        reviews, means = data.histories, UserMean.learn(data, settings)
        order = np.lexsort((-reviews.lengths[reviews.owners], reviews.items))
        places = reviews.items[order]
        order = order[
            np.arange(len(order)) - runs.starts_of(data.item_counts)[places] < settings.cap
        ]
        starts = runs.starts_of(np.minimum(data.item_counts, settings.cap))
        deviations = _deviations(means, reviews)[order]
        return cls(settings, means, len(reviews), starts, reviews.owners[order], deviations)

    def stars(self, asked: Queries) -> np.ndarray:
        past, settings = asked.histories, self.settings
        pulls = _pulls(
            past.starts,
            past.items,
            _deviations(self.means, past),
            asked.starts,
            asked.items,
            self.starts,
            self.raters,
            self.deviations,
            self.people,
            settings.k,
            float(settings.shrinkage),
            float(settings.prior),
            float(settings.damping),
        )
        return self.means.stars(asked) + pulls

    def updated(self, data: Dataset, settings: UserKnnSettings) -> Self:
        return self.learn(data, settings)


def _deviations(means: UserMean, histories: Histories) -> np.ndarray:
    return (histories.ratings - means.of_people(histories)[histories.owners]).astype(np.float32)


@kernel
def _pulls(
    past_starts: np.ndarray,
    past: np.ndarray,
    mine: np.ndarray,
    starts: np.ndarray,
    items: np.ndarray,
    rater_starts: np.ndarray,
    raters: np.ndarray,
    theirs: np.ndarray,
    people: int,
    k: int,
    shrinkage: float,
    prior: float,
    damping: float,
) -> np.ndarray:
    """Eq. 5's fraction, for each query."""
    pulls = np.zeros(len(items))
    sums = np.zeros((people, 4))  # of 1, mine x theirs, mine^2 and theirs^2
    alike, opinions = np.empty(k + 1, np.float32), np.empty(k + 1)
    for person in range(len(starts) - 1):
        if starts[person] == starts[person + 1]:
            continue
        for at in range(past_starts[person], past_starts[person + 1]):
            for n in range(rater_starts[past[at]], rater_starts[past[at] + 1]):
                v, x, y = raters[n], np.float64(mine[at]), np.float64(theirs[n])
                sums[v, 0] += 1
                sums[v, 1] += x * y
                sums[v, 2] += x * x
                sums[v, 3] += y * y
        for query in range(starts[person], starts[person + 1]):
            if items[query] < 0:
                continue
            found = 0
            for n in range(rater_starts[items[query]], rater_starts[items[query] + 1]):
                v, similarity = raters[n], prior
                if sums[v, 0]:
                    pearson = sums[v, 1] / (np.sqrt(sums[v, 2] * sums[v, 3]) + 1e-30)
                    similarity += (pearson - prior) * sums[v, 0] / (sums[v, 0] + shrinkage)
                # Rounded, so that ties are exact and go to the keener reviewer.
                to, rounded = found, np.float32(similarity)
                while to and alike[to - 1] < rounded:
                    alike[to], opinions[to] = alike[to - 1], opinions[to - 1]
                    to -= 1
                alike[to], opinions[to] = rounded, theirs[n]
                found = min(found + 1, k)
            weight = damping + 1e-30
            for n in range(found):
                pulls[query] += alike[n] * opinions[n]
                weight += abs(alike[n])
            pulls[query] /= weight
        for at in range(past_starts[person], past_starts[person + 1]):
            for n in range(rater_starts[past[at]], rater_starts[past[at] + 1]):
                for term in range(4):
                    sums[raters[n], term] = 0
    return pulls
