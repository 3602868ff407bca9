"""Naive Bayes over features cut into bins."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from pydantic import BaseModel, Field

from afield.features.network import softmax

_CASES_FOR_TRUST = 50_000


class BayesSettings(BaseModel):
    bins: int = Field(8, ge=2, le=256)
    smoothing: float = Field(1, gt=0)
    trust: float | None = Field(None, ge=0, le=1)  # None learns it


@dataclass(frozen=True, eq=False)
class Bayes:
    """P(class | x) is proportional to P(class) x product_f P(bin of x_f | class)^trust_f.

    With every trust at 1 this is the textbook's rule, which counts the same evidence again for
    each feature that repeats it.
    """

    edges: np.ndarray  # features by (bins - 1)
    log_prior: np.ndarray
    evidence: np.ndarray  # features by bins by classes: trust x log P(bin | class)

    @classmethod
    def learn(
        cls, inputs: np.ndarray, labels: np.ndarray, classes: int, settings: BayesSettings
    ) -> Self:
        bins = settings.bins
        edges = np.quantile(inputs, np.arange(1, bins) / bins, axis=0, method="lower").T
        found = _binned(inputs, edges)
        tallies = np.stack([np.bincount(x * classes + labels, None, bins * classes) for x in found])
        counts = tallies.reshape(-1, bins, classes) + settings.smoothing
        evidence = np.log(counts / counts.sum(axis=1, keepdims=True))
        sizes = np.bincount(labels, minlength=classes) + 1e-9
        plain = cls(np.ascontiguousarray(edges), np.log(sizes / sizes.sum()), evidence)
        if settings.trust is not None:
            return replace(plain, evidence=settings.trust * evidence)
        return replace(
            plain, evidence=_trusts(plain, counts, found, labels)[:, None, None] * evidence
        )

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Cases by classes."""
        scores = np.tile(self.log_prior, (len(inputs), 1))
        for evidence, found in zip(self.evidence, _binned(inputs, self.edges), strict=True):
            scores += evidence[found]
        return softmax(scores).astype(np.float32)


def _binned(inputs: np.ndarray, edges: np.ndarray) -> list[np.ndarray]:
    return [np.searchsorted(*pair) for pair in zip(edges, inputs.T, strict=True)]


def _trusts(
    plain: Bayes, counts: np.ndarray, found: list[np.ndarray], labels: np.ndarray
) -> np.ndarray:
    """The trusts, from 0 to 1, under which the cases are likeliest, each left out of the counts."""
    from scipy.optimize import minimize

    some = slice(None, None, 1 + len(labels) // _CASES_FOR_TRUST)
    own = np.eye(len(plain.log_prior))[labels[some]]
    evidence = np.empty((len(found), *own.shape), np.float32)
    for feature, table in enumerate(counts):
        evidence[feature] = np.log((table[found[feature][some]] - own) / (table.sum(axis=0) - own))

    def loss(trusts: np.ndarray) -> tuple[float, np.ndarray]:
        chances = softmax(plain.log_prior + np.einsum("f,fcl->cl", trusts, evidence))
        slope = np.einsum("fcl,cl->f", evidence, chances - own)
        return -np.log((chances * own).sum(axis=1) + 1e-30).mean(), slope / len(own)

    start, bounds = np.zeros(len(found)), [(0, 1)] * len(found)
    return minimize(loss, start, jac=True, bounds=bounds, options={"maxiter": 40}).x
