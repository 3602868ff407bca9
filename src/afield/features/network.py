"""A small neural network: one layer of rectifiers beside a linear path, trained under any loss."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from afield.runtime import threads
from afield.runtime.kernels import inlined, kernel
from afield.runtime.lanes import LANES, Vector, filled, load, maximum, store

# Given a batch's outputs and its positions in the inputs: each case's d loss / d outputs.
Slope = Callable[[np.ndarray, np.ndarray], np.ndarray]

# Rows go through together, since each addition must wait for the last one in its own sum.
_AT_ONCE = 4


@dataclass(frozen=True, eq=False)
class Network:
    """outputs = x @ linear + max(x @ inner, 0) @ outer, where x is the inputs and then a 1."""

    linear: np.ndarray
    inner: np.ndarray
    outer: np.ndarray

    @classmethod
    def learn(
        cls,
        inputs: np.ndarray,
        slope: Slope,
        outputs: int,
        *,
        hidden: int = 32,
        steps: int = 2000,
        batch: int = 256,
        rate: float = 0.01,
        penalty: float = 10.0,
        linear_penalty: float = 1.0,
        least_spread: float = 0.0,
        seed: int = 0,
    ) -> "Network":
        """Minimise the cases' total loss plus penalty / 2 x the squared weights, by Adam.

        `inputs` is cases by features, or cases by members by features where a loss compares the
        members of a list. Features are standardised here, and the penalties apply on that scale.
        A feature that varies by less than `least_spread` is magnified only as if it varied so much.
        The step shrinks in a straight line from `rate` to nothing. Outputs start at zero.
        """
        rng = np.random.default_rng(seed)
        width = inputs.shape[-1] + 1
        mean, scale = standardiser(inputs.reshape(-1, width - 1))
        standard = mean, scale / np.maximum(scale * least_spread, 1)
        shapes = (width, outputs), (width, hidden), (hidden, outputs)
        ends = np.cumsum([rows * columns for rows, columns in shapes])
        flat = np.zeros((5, ends[-1]), np.float32)
        weights, gradient, penalties, speed, energy = flat
        (linear, inner, outer), slopes, costs = (
            [part.reshape(shape) for part, shape in zip(np.split(row, ends), shapes, strict=False)]
            for row in flat[:3]
        )
        inner[:] = rng.normal(0, width**-0.5, inner.shape)
        penalties[:] = penalty / len(inputs)
        costs[0][:] = linear_penalty / len(inputs)
        batch = min(batch, len(inputs))
        rounds = -(-steps * batch // len(inputs))
        order = np.concatenate([rng.permutation(len(inputs)) for _ in range(rounds)])
        ready = np.ones((*inputs.shape[:-1], width), np.float32)
        np.subtract(inputs, standard[0], out=ready[..., :-1])
        ready[..., :-1] *= standard[1]
        with threads.serial_blas():
            for step, cases in enumerate(order[: steps * batch].reshape(steps, batch), start=1):
                x = ready.take(cases, axis=0).reshape(-1, width)
                units = np.maximum(x @ inner, 0)
                given = (x @ linear + units @ outer).reshape(batch, *inputs.shape[1:-1], outputs)
                back = slope(given, cases).reshape(-1, outputs).astype(np.float32) / batch
                np.matmul(x.T, back, out=slopes[0])
                np.matmul(x.T, (back @ outer.T) * (units > 0), out=slopes[1])
                np.matmul(units.T, back, out=slopes[2])
                size = rate * (1 - (step - 1) / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
                _adam(weights, gradient, penalties, speed, energy, size)
        return cls(_on_raw(linear, *standard), _on_raw(inner, *standard), outer.copy())

    def __call__(self, inputs: np.ndarray) -> np.ndarray:
        """Rows by outputs, on this thread. A row's answer does not depend on the other rows."""
        rows = np.ascontiguousarray(inputs, np.float32)
        return _forward(rows, *self._blocks, self.outer.shape[1])

    def plus(self, linear: np.ndarray) -> "Network":
        """With more weights added to the linear path."""
        return replace(self, linear=(self.linear + linear).astype(np.float32))

    @cached_property
    def _blocks(self) -> tuple[np.ndarray, np.ndarray]:
        """Both layers in blocks of `LANES` columns; the second reads the units and then x."""
        outer = np.pad(self.outer, ((0, -len(self.outer) % LANES), (0, 0)))
        return _blocked(self.inner), _blocked(np.vstack([outer, self.linear]))


def standardiser(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean, and what brings its spread to one. A constant feature is ignored."""
    sample = rows[:: 1 + len(rows) // 100_000].astype(np.float64)
    mean, spread = sample.mean(axis=0), sample.std(axis=0)
    varies = spread > 1e-4 * np.maximum(np.abs(mean), 1e-2)
    return mean.astype(np.float32), (varies / np.where(varies, spread, 1)).astype(np.float32)


def _on_raw(weights: np.ndarray, mean: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """The weights that give the same sums from features that were not standardised."""
    scaled = weights[:-1] * scale[:, None]
    return np.vstack([scaled, weights[-1] - (scaled * mean[:, None]).sum(axis=0)])


def _blocked(weights: np.ndarray) -> np.ndarray:
    padded = np.pad(weights, ((0, 0), (0, -weights.shape[1] % LANES)))
    blocks = padded.reshape(len(weights), -1, LANES).swapaxes(0, 1)
    return np.ascontiguousarray(blocks, np.float32).reshape(-1, LANES)


@kernel
def _adam(
    weights: np.ndarray,
    gradient: np.ndarray,
    penalties: np.ndarray,
    speed: np.ndarray,
    energy: np.ndarray,
    size: float,
) -> None:
    for at in range(len(weights)):
        slope = gradient[at] + penalties[at] * weights[at]
        speed[at] += 0.1 * (slope - speed[at])
        energy[at] += 0.01 * (slope * slope + 1e-16 - energy[at])
        moved = weights[at] - size * speed[at] / np.sqrt(energy[at])
        # Weights that die away would become subnormal numbers, which are very slow to multiply.
        weights[at] = moved if abs(moved) > 1e-9 else 0


@kernel
def _forward(inputs: np.ndarray, inner: np.ndarray, outer: np.ndarray, outputs: int) -> np.ndarray:
    count, width = inputs.shape
    blocks = len(inner) // (width + 1)
    depth = blocks * LANES + width + 1
    units = np.empty((_AT_ONCE * blocks, LANES), np.float32)
    flat, sums = units.reshape(_AT_ONCE, blocks * LANES), np.empty((_AT_ONCE, LANES), np.float32)
    result = np.empty((count, outputs), np.float32)
    for row in range(0, count, _AT_ONCE):
        for block in range(blocks):
            top = block * (width + 1)
            _begin(sums, load(inner, top + width))
            _add_products(sums, inputs, row, inner, top)
            for at in range(_AT_ONCE):
                store(units, at * blocks + block, maximum(load(sums, at), filled(0)))
        for column in range(0, outputs, LANES):
            top = column // LANES * depth
            _begin(sums, load(outer, top + depth - 1))
            _add_products(sums, flat, 0, outer, top)
            _add_products(sums, inputs, row, outer, top + blocks * LANES)
            for at in range(min(_AT_ONCE, count - row)):
                for lane in range(min(LANES, outputs - column)):
                    result[row + at, column + lane] = sums[at, lane]
    return result


@inlined
def _begin(sums: np.ndarray, bias: Vector) -> None:
    for at in range(_AT_ONCE):
        store(sums, at, bias)


@inlined
def _add_products(sums: np.ndarray, x: np.ndarray, row: int, weights: np.ndarray, top: int) -> None:
    """sums += x[row : row + 4] @ weights[top:], with the last row repeated where x runs out."""
    last = len(x) - 1
    second, third, fourth = min(row + 1, last), min(row + 2, last), min(row + 3, last)
    a, b, c, d = load(sums, 0), load(sums, 1), load(sums, 2), load(sums, 3)
    for at in range(x.shape[1]):
        weight = load(weights, top + at)
        a, b = a + weight * x[row, at], b + weight * x[second, at]
        c, d = c + weight * x[third, at], d + weight * x[fourth, at]
    store(sums, 0, a)
    store(sums, 1, b)
    store(sums, 2, c)
    store(sums, 3, d)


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
