"""Support vector regression with a cubic kernel, in time linear in the cases."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from afield.features.network import standardiser
from afield.features.regressors.contract import Regressor
from afield.runtime import threads

_CASES_AT_ONCE = 8_192
_MOST_NEWTON_STEPS = 20
# Newton's method has settled once a smaller share of the cases than this crosses the margin.
_SETTLED = 1e-3
# A cube makes much of an outlier, so features are cut off at this many standard deviations.
_FURTHEST = 4.0


class SvmSettings(BaseModel):
    cost: float = Field(0.1, gt=0, le=1e4)
    epsilon: float = Field(0.1, ge=0)
    gamma: float = Field(0.1, gt=0, le=10)
    landmarks: int = Field(400, ge=1, le=4000)


@dataclass(frozen=True, eq=False)
class Svm(Regressor):
    """f(x) = sum_m weights_m k(x, landmark_m), with k(x, y) = (gamma x . y / features + 1)^3.

    It minimises |f|^2 / 2 + cost x sum max(0, |error| - epsilon)^2, over the functions that a
    random sample of the cases spans (Nystroem's method). With every case in the sample it is exact.
    """

    Settings = SvmSettings

    mean: np.ndarray
    scale: np.ndarray
    landmarks: np.ndarray  # features by landmarks: standardised, and times gamma / features
    weights: np.ndarray

    @classmethod
    def learn(
        cls, inputs: np.ndarray, targets: np.ndarray, settings: SvmSettings, seed: int
    ) -> Self:
        chosen = inputs[np.random.default_rng(seed).permutation(len(inputs))[: settings.landmarks]]
        svm = cls(*standardiser(inputs), np.empty(0), np.empty(0))
        svm = replace(svm, landmarks=svm._standard(chosen).T * (settings.gamma / inputs.shape[1]))
        with threads.serial_blas():
            strengths, axes = np.linalg.eigh(svm._kernel(chosen))
            kept = strengths > 1e-10 * strengths[-1]
            whitening = axes[:, kept] / np.sqrt(strengths[kept])
            parts = threads.over(
                lambda first, stop: (svm._kernel(inputs[first:stop]) @ whitening).astype("f4"),
                len(inputs),
                _CASES_AT_ONCE,
            )
            return replace(svm, weights=whitening @ _newton(parts, targets, settings))

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        return np.einsum("cm,m->c", self._kernel(inputs), self.weights)

    def _standard(self, inputs: np.ndarray) -> np.ndarray:
        return ((inputs - self.mean) * self.scale).clip(-_FURTHEST, _FURTHEST).astype(np.float64)

    def _kernel(self, inputs: np.ndarray) -> np.ndarray:
        base = self._standard(inputs) @ self.landmarks + 1
        return base * base * base


def _newton(parts: list[np.ndarray], targets: np.ndarray, settings: SvmSettings) -> np.ndarray:
    """Each step is a ridge regression of the cases outside the margin, to the margin's edge."""
    width = parts[0].shape[1]
    weights, gram = np.zeros(width), np.eye(width) / (2 * settings.cost)
    outside = np.zeros(len(targets), bool)

    def change(number: int) -> tuple[np.ndarray, np.ndarray, int]:
        rows, cases = parts[number], slice(number * _CASES_AT_ONCE, (number + 1) * _CASES_AT_ONCE)
        errors = targets[cases] - rows @ weights.astype(np.float32)
        now = np.abs(errors) >= settings.epsilon
        # Only the cases that crossed the margin alter the Gram matrix.
        left, came = (rows[x].astype(float) for x in (now > outside[cases], now < outside[cases]))
        outside[cases] = now
        edges = now * (targets[cases] - settings.epsilon * np.sign(errors))
        return left.T @ left - came.T @ came, edges.astype(float) @ rows, len(left) + len(came)

    for _ in range(_MOST_NEWTON_STEPS):
        pull, crossed = np.zeros(width), 0
        for bend, push, count in threads.stream(change, range(len(parts))):
            gram, pull, crossed = gram + bend, pull + push, crossed + count
        weights[:] = np.linalg.solve(gram, pull)
        if crossed <= _SETTLED * len(targets):
            break
    return weights
