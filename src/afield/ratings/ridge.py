"""A person's factors from their history: p = (Q'Q + penalty I)^-1 Q'd, Q being its places' rows."""

import numpy as np

from afield.runtime.kernels import kernel

_TOLERANCE = 1e-4


def influence(rows: np.ndarray, penalty: float, target: np.ndarray) -> np.ndarray:
    """The weight that each d_j has in p . target."""
    rows = rows.astype(np.float64)
    return rows @ np.linalg.solve(rows.T @ rows + penalty * np.eye(len(target)), target)


@kernel
def solve(
    starts: np.ndarray,
    items: np.ndarray,
    residuals: np.ndarray,
    q: np.ndarray,
    penalties: np.ndarray,
    into: np.ndarray,
) -> None:
    """By conjugate gradients, whose few steps are each linear in the history and in the factors."""
    factors = q.shape[1]
    left = np.empty(factors, np.float32)
    direction = np.empty(factors, np.float32)
    image = np.empty(factors, np.float32)
    for person in range(len(starts) - 1):
        first, stop = starts[person], starts[person + 1]
        penalty = np.float32(penalties[person])
        for f in range(factors):
            into[person, f] = left[f] = 0
        unit = np.float32(1e-30)  # Squares of a very large scale would not fit in a float32.
        for at in range(first, stop):
            unit = max(unit, abs(residuals[at]))
        for at in range(first, stop):
            j, residual = items[at], residuals[at] / unit
            for f in range(factors):
                left[f] += residual * q[j, f]
        size = np.float32(0)
        for f in range(factors):
            direction[f] = left[f]
            size += left[f] * left[f]
        enough = _TOLERANCE**2 * size
        for _ in range(4 * factors):
            if size <= enough or size < 1e-30:
                break
            for f in range(factors):
                image[f] = penalty * direction[f]
            for at in range(first, stop):
                j, along = items[at], np.float32(0)
                for f in range(factors):
                    along += q[j, f] * direction[f]
                for f in range(factors):
                    image[f] += along * q[j, f]
            bend = np.float32(0)
            for f in range(factors):
                bend += direction[f] * image[f]
            step, before, size = size / bend, size, np.float32(0)
            for f in range(factors):
                into[person, f] += unit * step * direction[f]
                left[f] -= step * image[f]
                size += left[f] * left[f]
            turn = size / before
            for f in range(factors):
                direction[f] = left[f] + turn * direction[f]
