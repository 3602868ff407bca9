"""From signals to the log odds of a visit: a rule of thumb, corrected by a small network."""

import numpy as np

from afield.discovery.visits import signals
from afield.discovery.visits.lessons import Lessons
from afield.discovery.visits.proposal import USUAL
from afield.features.network import Network, softmax
from afield.runtime import threads

_NETWORKS = 2
_PASSES = 8
_BATCH = 48
_STEPS = 100, 3000  # the fewest and the most
_EXAMPLES_IMITATED = 4000


def learn_scorer(lessons: Lessons, usual: np.ndarray, seed: int) -> Network:
    """By a softmax over each example's places. With few examples it stays near `usual`."""
    rule_of_thumb = np.append(usual, np.float32(0))[:, None]
    if not len(lessons.visited):
        nothing = np.zeros_like(rule_of_thumb)
        return Network(rule_of_thumb, nothing, nothing[:1])
    offsets = lessons.standing_for + lessons.signals @ usual
    visits = lessons.visited.sum(axis=1, keepdims=True, dtype=np.float32)
    # Someone who makes many visits has more to teach, but not in proportion.
    weights = visits ** np.float32(-0.25)

    def slope(given: np.ndarray, cases: np.ndarray) -> np.ndarray:
        expected = softmax(given[..., 0] + offsets[cases]) * visits[cases]
        return (expected - lessons.visited[cases]) * weights[cases]

    steps = int(np.clip(_PASSES * len(visits) // _BATCH, *_STEPS))
    settings = {"steps": steps, "batch": _BATCH, "penalty": 30, "linear_penalty": 5}
    networks = threads.each(
        lambda start: Network.learn(lessons.signals, slope, 1, seed=start, **settings),
        range(_NETWORKS * seed, _NETWORKS * (seed + 1)),
    )
    # Their mean is itself a network, with all of their rectifiers.
    linear = np.mean([one.linear for one in networks], axis=0) + rule_of_thumb
    outer = np.vstack([one.outer for one in networks]) / np.float32(_NETWORKS)
    return Network(linear, np.hstack([one.inner for one in networks]), outer)


def imitate(scorer: Network, lessons: Lessons, usual: np.ndarray) -> np.ndarray:
    """Weights for the rough chance: the least-squares fit of its few signals to the scorer."""
    rows = lessons.signals[:: 1 + len(lessons.signals) // _EXAMPLES_IMITATED]
    columns = [*USUAL, *range(signals.OWN, len(usual))]
    gaps = scorer(rows.reshape(-1, len(usual))).reshape(rows.shape[:2]) - rows @ usual
    # Only differences within an example matter.
    design = rows[..., columns].astype(np.float64)
    design = (design - design.mean(axis=1, keepdims=True)).reshape(-1, len(columns))
    weights = usual.copy()
    weights[columns] += np.linalg.solve(
        design.T @ design + np.eye(len(columns)), gaps.ravel() @ design
    )
    return weights
