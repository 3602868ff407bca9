"""From evidence to the chance of each star value, learned from reviews that the evidence left out.

    sum    = the effects' prediction + blend . echoes
    chance = softmax(intercepts + slopes x sum + network(evidence))

The three are fitted in that order. The network is penalised towards zero, so with little data the
chances follow the sum alone.
"""

from dataclasses import dataclass

import numpy as np

from afield.features.network import Network, Slope, softmax
from afield.ratings.taste.echoes import ECHOES
from afield.ratings.taste.evidence import PREDICTION, SUMMED
from afield.runtime.kernels import kernel

# What the blend is shrunk towards: an echo counts for half until the data say otherwise.
_USUAL_BLEND, _BLEND_PENALTY = 0.5, 4.0
_BATCH, _PASSES, _FEWEST_STEPS, _MOST_STEPS = 256, 6, 150, 4000


@dataclass(frozen=True, eq=False)
class Head:
    blend: np.ndarray  # the weight in the sum of each echo, and last of the effects' prediction
    network: Network  # with the intercepts and slopes in its linear path

    @classmethod
    def learn(
        cls,
        evidence: np.ndarray,
        level: np.ndarray,
        levels: np.ndarray,
        seed: int,
        *,
        heard: np.ndarray,
        bend: bool,
    ) -> "Head":
        """A review's standard rating is `levels[level]`.

        Columns that are not marked in `heard` are ignored. Without `bend` there is no network.
        """
        evidence = evidence * heard
        blend = _blend(evidence, levels[level]) * heard[SUMMED]
        total = np.einsum("re,e->r", evidence[:, SUMMED], blend)[:, None]

        def beyond(line: np.ndarray) -> Slope:
            base = (total * line[0] + line[1]).astype(np.float32)
            return lambda given, cases: _slope(softmax(given + base[cases]), level[cases], levels)

        # Everyone's ratings, tilted so that their mean follows the sum, are where the line starts.
        line = np.vstack([levels, np.log(np.bincount(level, minlength=len(levels)) + 0.5)])
        line += Network.learn(
            total, beyond(line), len(levels), hidden=0, steps=150, rate=0.1, seed=seed
        ).linear
        network = Network.learn(
            evidence,
            beyond(line),
            len(levels),
            steps=int(np.clip(_PASSES * len(level) // _BATCH, _FEWEST_STEPS, _MOST_STEPS)),
            batch=_BATCH,
            rate=0.005 if bend else 0,
            # On a few thousand reviews, a lighter penalty lets it learn noise.
            penalty=40 + 150 / (1 + len(level) / 5000),
            linear_penalty=2000,
            # What barely varies within the folds may differ by more in the fit to everything.
            least_spread=0.1,
            seed=seed,
        )
        linear = np.zeros_like(network.linear)
        linear[SUMMED], linear[-1] = np.outer(blend, line[0]), line[1]
        return cls(blend, network.plus(linear))

    def chances(self, evidence: np.ndarray) -> np.ndarray:
        return softmax(self.network(evidence))


def _blend(evidence: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """A ridge regression on the echoes of what the effects missed."""
    echoes = evidence[:, :ECHOES].astype(np.float64)
    gram = np.einsum("ra,rb->ab", echoes, echoes) + _BLEND_PENALTY * np.eye(ECHOES)
    pull = (
        np.einsum("ra,r->a", echoes, standard - evidence[:, PREDICTION])
        + _BLEND_PENALTY * _USUAL_BLEND
    )
    return np.append(np.linalg.solve(gram, pull), 1)


@kernel
def _slope(chances: np.ndarray, level: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The slope in the scores of -log(the rating's chance) + (mean - rating)^2 / 2, in place."""
    for row in range(len(chances)):
        mean = np.float32(0)
        for at in range(len(levels)):
            mean += chances[row, at] * levels[at]
        for at in range(len(levels)):
            chances[row, at] *= 1 + (mean - levels[level[row]]) * (levels[at] - mean)
        chances[row, level[row]] -= 1
    return chances
