"""From evidence to the chance of each star value, learned from reviews that the evidence left out.

    sum    = the effects' prediction + blend . echoes
    chance = softmax(log(share of the level) + level x sum + network(evidence))

The first two terms tilt everyone's ratings towards the sum. The network's weights are penalised
towards zero, so with little data the tilt is all that is left.
"""

from dataclasses import dataclass

import numpy as np

from afield.features.network import Network
from afield.ratings.taste.evidence import ECHOES
from afield.runtime.kernels import kernel

# What the blend is shrunk towards: an echo counts for half until the data say otherwise.
_USUAL_BLEND, _BLEND_PENALTY = 0.5, 4.0
_PENALTY = 50.0
_BATCH, _PASSES, _FEWEST_STEPS, _MOST_STEPS = 256, 5, 150, 5000


@dataclass(frozen=True, eq=False)
class Head:
    blend: np.ndarray  # the weight in the sum of the effects' prediction, and then of each echo
    network: Network

    @classmethod
    def learn(
        cls,
        evidence: np.ndarray,
        standard: np.ndarray,
        level: np.ndarray,
        levels: np.ndarray,
        seed: int,
    ) -> "Head":
        """Each review's rating is `standard`, of level number `level`. `levels` are standard too."""
        blend = _blend(evidence, standard)
        counts = np.bincount(level, minlength=len(levels)) + 0.5
        tilt = np.zeros((evidence.shape[1] + 1, len(levels)), np.float32)
        tilt[: len(blend)], tilt[-1] = np.outer(blend, levels), np.log(counts)
        tilted = np.einsum("re,el->rl", evidence[:, : len(blend)], tilt[: len(blend)]) + tilt[-1]

        def slope(given: np.ndarray, cases: np.ndarray) -> np.ndarray:
            return _slope(softmax(given + tilted.take(cases, axis=0)), level[cases], levels)

        steps = min(max(_PASSES * len(level) // _BATCH, _FEWEST_STEPS), _MOST_STEPS)
        penalties = {"penalty": _PENALTY, "linear_penalty": _PENALTY}
        network = Network.learn(
            evidence, slope, len(levels), steps=steps, batch=_BATCH, seed=seed, **penalties
        )
        return cls(blend, network.plus(tilt))

    def chances(self, evidence: np.ndarray) -> np.ndarray:
        return softmax(self.network(evidence))


def _blend(evidence: np.ndarray, standard: np.ndarray) -> np.ndarray:
    """A ridge regression on the echoes of what the effects missed."""
    echoes = evidence[:, 1 : 1 + len(ECHOES)].astype(np.float64)
    gram = np.einsum("ra,rb->ab", echoes, echoes) + _BLEND_PENALTY * np.eye(len(ECHOES))
    pull = np.einsum("ra,r->a", echoes, standard - evidence[:, 0]) + _BLEND_PENALTY * _USUAL_BLEND
    return np.append(1, np.linalg.solve(gram, pull))


@kernel
def softmax(scores: np.ndarray) -> np.ndarray:
    """Of each row, in place."""
    for row in range(len(scores)):
        top, total = scores[row, 0], np.float32(0)
        for at in range(scores.shape[1]):
            top = max(top, scores[row, at])
        for at in range(scores.shape[1]):
            scores[row, at] = np.exp(scores[row, at] - top)
            total += scores[row, at]
        for at in range(scores.shape[1]):
            scores[row, at] /= total
    return scores


@kernel
def _slope(chances: np.ndarray, level: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """The slope in the scores of -log(chance of the rating) + (its mean's error)^2 / 2, in place."""
    for row in range(len(chances)):
        mean = np.float32(0)
        for at in range(len(levels)):
            mean += chances[row, at] * levels[at]
        for at in range(len(levels)):
            chances[row, at] *= 1 + (mean - levels[level[row]]) * (levels[at] - mean)
        chances[row, level[row]] -= 1
    return chances
